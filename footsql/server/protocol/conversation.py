"""Answers a logged-in client's messages: simple queries, and the steps of extended ones."""

import logging
import struct
from collections.abc import Callable

from footsql.database.failures import plain_errors
from footsql.errors import Error, OutOfMemory, counted
from footsql.server.failures import CANCELLED, OUT_OF_MEMORY, Fatal, ServerError, sqlstate, unsupported
from footsql.server.protocol.messages import Fields, Gone, Wire, malformed, text
from footsql.server.session.commands import describe, execute, is_plain_query
from footsql.server.session.parameters import prepare
from footsql.server.session.prepared import Portal, Prepared
from footsql.server.session.rows import Outcome, formats_for
from footsql.server.session.session import Session
from footsql.server.values.decoding import decode
from footsql.server.values.types import Column
from footsql.sql.statements import statements

_log = logging.getLogger("footsql.server")


class Conversation:
    def __init__(self, wire: Wire, session: Session) -> None:
        self._wire = wire
        self._session = session
        self._reported: dict[str, str] = {}
        self._handlers: dict[bytes, Callable[[Fields], None]] = {
            b"Q": self._query,
            b"P": self._parse,
            b"B": self._bind,
            b"D": self._describe,
            b"E": self._execute,
            b"C": self._close,
            b"S": lambda _: session.sync(),
            b"H": lambda _: wire.flush(),
            b"F": self._call,
        }
        # After a COPY FROM was refused, the client's data may still be on its way.
        self._handlers |= dict.fromkeys((b"d", b"c", b"f"), lambda _: None)

    def run(self) -> None:
        self._ready()
        limit = self._session.limits.message_megabytes << 20
        failed = False  # after an error, the rest of an extended query is skipped
        while True:
            self._follow_encoding()
            kind, fields = self._wire.read(limit)
            if kind == b"X":
                return
            if kind not in self._handlers:
                raise malformed(f"there is no message of kind {kind!r}")
            if failed and kind != b"S":
                continue
            failed = not self._handle(kind, fields)
            if kind in b"QSF":
                failed = False
                self._ready()
            elif failed:
                self._wire.flush()

    def _handle(self, kind: bytes, fields: Fields) -> bool:
        try:
            with self._session.clock, plain_errors():
                self._handlers[kind](fields)
            return True
        except (Fatal, Gone):
            raise
        except Error as error:
            state = sqlstate(error)
            self._wire.report("ERROR", *self._explain(state, error.message), error.offset)
        except Exception as error:  # a fault, here or in a plug-in, should cost only this statement
            _log.exception("A statement failed unexpectedly.")
            self._wire.report("ERROR", "XX000", f"The statement failed unexpectedly: {error!r}")
        self._session.fail()
        return False

    def _explain(self, state: str, message: str) -> tuple[str, str]:
        if reason := self._session.clock.reason:
            return CANCELLED, reason
        if state == OUT_OF_MEMORY and not message.startswith(OutOfMemory.PREFIX):  # a fit names its own cause
            memory = self._session.limits.memory
            return state, f"The statement needs more than the server's {memory} of memory. Ask for less at a time."
        return state, message

    def _follow_encoding(self) -> None:
        self._wire.charset = self._session.settings.charset

    def _ready(self) -> None:
        self._follow_encoding()
        for name, value in self._session.settings.reported().items():
            if self._reported.get(name) != value:
                self._reported[name] = value
                self._wire.send(b"S", text(name) + text(value, self._wire.charset))
        self._wire.send(b"Z", self._session.transaction.status.encode())
        self._wire.flush()

    def _query(self, fields: Fields) -> None:
        found = list(statements(fields.text()))
        self._session.portals.pop("", None)
        if not found:
            self._wire.send(b"I")
        for statement in found:
            self._session.clock.restart()
            outcome = self._start(Portal(Prepared(statement)))
            if outcome.rows and not outcome.copy:
                self._wire.describe(outcome.rows.columns, outcome.rows.binary)
            self._finish(outcome, 0)
        self._session.sync()

    def _parse(self, fields: Fields) -> None:
        name, found = fields.text(), list(statements(fields.text()))
        oids = [fields.int32() for _ in range(fields.count())]
        if (unnamed := self._session.portals.get("")) and unnamed.outcome:
            del self._session.portals[""]  # or the rows that a client with a row limit never wants would be kept
        if len(found) > 1:
            raise ServerError("42601", "A prepared statement holds one statement. Send them one at a time.")
        self._session.prepared.add(name, prepare(self._session, found[0], oids) if found else Prepared(None))
        self._wire.send(b"1")

    def _bind(self, fields: Fields) -> None:
        name, prepared = fields.text(), self._session.prepared.find(fields.text())
        formats = _formats(fields)
        data = [fields.value() for _ in range(fields.count())]
        if len(data) != len(prepared.types):
            wanted = counted(len(prepared.types), "parameter")
            raise ServerError("08P01", f"The statement takes {wanted}, but was given {len(data)}.")
        if len(formats) not in (0, 1, len(data)):
            raise ServerError("08P01", "The parameters and their formats differ in number.")
        binary = formats if len(formats) > 1 else [any(formats)] * len(data)
        values = [decode(*parameter, self._wire.charset) for parameter in zip(data, prepared.types, binary)]
        self._session.portals.add(name, Portal(prepared, values, _formats(fields)))
        self._wire.send(b"2")

    def _describe(self, fields: Fields) -> None:
        if _names_a_statement(fields):
            prepared = self._session.prepared.find(fields.text())
            columns = prepared.columns = describe(self._session, prepared, prepared.samples)
            oids = [kind.oid for kind in prepared.types]
            self._wire.send(b"t", struct.pack(f">H{len(oids)}I", len(oids), *oids))
            binary = [False] * len(columns)
        else:
            columns, binary = self._portal_columns(self._session.portals.find(fields.text()))
        if columns:
            self._wire.describe(columns, binary)
        else:
            self._wire.send(b"n")

    def _portal_columns(self, portal: Portal) -> tuple[list[Column], list[bool]]:
        """Return a portal's columns, and whether each is binary. Whatever it changes waits for Execute."""
        if portal.outcome is None and not is_plain_query(portal.prepared):
            columns = portal.columns = describe(self._session, portal.prepared, portal.values)
            return columns, formats_for(columns, portal.formats) if columns else []
        outcome = self._start(portal)  # Execute almost always follows, and a fit should run only once
        if outcome.copy or not outcome.rows:
            return [], []
        return outcome.rows.columns, outcome.rows.binary

    def _execute(self, fields: Fields) -> None:
        portal = self._session.portals.find(fields.text())
        if portal.prepared.statement is None:
            self._wire.send(b"I")
        else:
            self._finish(self._start(portal), max(fields.int32(), 0))

    def _close(self, fields: Fields) -> None:
        if _names_a_statement(fields):
            self._session.prepared.pop(fields.text(), None)
        else:
            self._session.portals.pop(fields.text(), None)
        self._wire.send(b"3")

    def _call(self, fields: Fields) -> None:
        raise unsupported("Fast-path function calls are not supported. Use SELECT.")

    def _start(self, portal: Portal) -> Outcome:
        if portal.outcome is None:
            portal.outcome = execute(self._session, portal)
            self._follow_encoding()
            for note in portal.outcome.notes:
                self._wire.report("NOTICE", "00000", note)
        elif portal.outcome.rows:
            self._session.transaction.check()
        return portal.outcome

    def _finish(self, outcome: Outcome, limit: int) -> None:
        """Send up to `limit` rows, or all if it is 0, and then what the command did."""
        if not outcome.rows:
            self._wire.send(b"C", text(outcome.tag))
            return
        self._session.resume(outcome.rows)
        copy, sent = outcome.copy, 0
        if copy:
            width, limit = len(outcome.rows.columns), 0
            self._wire.send(b"H", struct.pack(f">BH{width}H", copy.is_binary, width, *[copy.is_binary] * width))
            self._wire.write(copy.opening([column.name for column in outcome.rows.columns]))
        for count, data in outcome.take(limit):
            self._session.clock.check()
            self._wire.write(copy.signed(data) if copy and copy.is_binary and not sent else data)
            sent += count
        if copy:
            self._wire.write(copy.closing(is_empty=not sent))
            self._wire.send(b"c")
        if limit and sent == limit:
            self._wire.send(b"s")
        else:
            self._wire.send(b"C", text(f"{outcome.tag} {sent}"))


def _formats(fields: Fields) -> list[bool]:
    codes = [fields.count() for _ in range(fields.count())]
    if any(code > 1 for code in codes):
        raise ServerError("22023", "A format is 0 for text or 1 for binary.")
    return [bool(code) for code in codes]


def _names_a_statement(fields: Fields) -> bool:
    kind = fields.take(1)
    if kind not in (b"S", b"P"):
        raise malformed("a message names neither a statement nor a portal")
    return kind == b"S"
