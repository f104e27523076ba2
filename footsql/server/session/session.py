"""Runs an account's statements on a connection of its own."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

from footsql.database import Database
from footsql.errors import Error
from footsql.rights.vetting import Vetting
from footsql.server.access.accounts import Account
from footsql.server.access.permissions import Permissions
from footsql.server.catalogue.dialect import Adapted, adapt
from footsql.server.catalogue.schema import publish
from footsql.server.catalogue.set_config import set_config_calls
from footsql.server.failures import ServerError, unsupported
from footsql.server.limits import OPEN_OBJECTS, Limits
from footsql.server.session.clock import Clock
from footsql.server.session.rows import Outcome, Rows
from footsql.server.session.settings import READ_ONLY, Settings
from footsql.server.session.spellings import boolean
from footsql.server.session.transaction import Transaction
from footsql.server.session.zones import read_zone
from footsql.server.values.types import columns_of
from footsql.sql.quoting import literal
from footsql.sql.statements import Statement
from footsql.sql.tokens import Edit, splice

if TYPE_CHECKING:
    from footsql.server.session.prepared import Portal, Prepared

T = TypeVar("T")


class Named(dict[str, T]):
    """A session's prepared statements or portals. Only the unnamed one may be overwritten."""

    def __init__(self, noun: str, missing_state: str, taken_state: str) -> None:
        self._noun, self._missing, self._taken = noun, missing_state, taken_state

    def add(self, name: str, item: T) -> None:
        if name and name in self:
            raise ServerError(self._taken, f'{self._noun} "{name}" already exists')
        if name and len(self) >= OPEN_OBJECTS:
            raise ServerError("54000", f"A connection holds at most {OPEN_OBJECTS:,} {self._noun}s. Close some.")
        self[name] = item

    def find(self, name: str) -> T:
        if name not in self:
            raise ServerError(self._missing, f'{self._noun} "{name}" does not exist')
        return self[name]


class Session:
    def __init__(self, root: Database, account: Account, vetting: Vetting, limits: Limits, pid: int) -> None:
        self.account, self.limits, self.pid = account, limits, pid
        self.db = root.session(lambda sql: self.permissions.guard(sql))
        self.permissions: Permissions = Permissions(self.db.engine, account, vetting)
        self.settings = Settings()
        self.transaction = Transaction(self.db.engine, self.settings, account.role == "analyst")
        self.clock = Clock(self.db.interrupt, lambda: self.settings.statement_seconds(limits.statement_seconds))
        self.prepared: Named[Prepared] = Named("prepared statement", "26000", "42P05")
        self.portals: Named[Portal] = Named("cursor", "34000", "42P03")
        self._streaming: Rows | None = None
        self._zone: str | None = None  # the one that DuckDB was last given

    def run(self, statement: Statement, values: Sequence[Any]) -> Outcome:
        """Run a statement of footsql's or DuckDB's."""
        with self.adapted(statement, values) as adapted:
            change = self.permissions.classify(adapted.statement.text)
            if change and self.transaction.is_read_only:
                raise ServerError("25006", f"cannot execute {change.tag} in a read-only transaction")
            self.transaction.enter(writes=change is not None)
            configured = self._configure(adapted.statement)
            with self.permissions.making(change):
                result = self.db.run(configured, adapted.values or None)
            is_quiet = self.settings.values["client_min_messages"] in ("warning", "error")
            notes = [] if is_quiet else list(result.notes)
            tag = change.tag if change else "SELECT"
            if change and change.counts_rows:
                tag = "INSERT 0" if tag == "INSERT" else tag
                if not result.has_rows:
                    return Outcome(f"{tag} {result.fetchall()[0][0]}", notes=notes)
            elif change:
                return Outcome(tag, notes=notes)
            self._streaming = Rows(result, columns_of(result.columns, result.types, adapted.in_catalogue))
            return Outcome(tag, self._streaming, notes)

    @contextmanager
    def adapted(self, statement: Statement, values: Sequence[Any]) -> Iterator[Adapted]:
        """Free the connection, and give the statement as DuckDB needs it."""
        self.transaction.check()
        self.free_connection()
        self._follow_zone()
        try:
            adapted = adapt(statement, values)
            if adapted.in_catalogue:
                publish(self.db.engine, self.account.name, self.pid, self.shown_settings)
            yield adapted
        except Error as error:
            if error.script != statement.script or statement.text not in statement.script:
                error.offset = None  # it points into text that the client has not seen
            raise

    @property
    def shown_settings(self) -> dict[str, str]:
        return self.settings.values | ({READ_ONLY: "on"} if self.account.role == "reader" else {})

    def set(self, name: str, value: str | None, local: bool = False) -> None:
        if self.settings.read(name, value) == (READ_ONLY, "off"):
            self.transaction.check_may_become_writable()
        self.settings.set(name, value, local)

    def _configure(self, statement: Statement) -> Statement:
        """Carry out the statement's calls of set_config(), and have each give its value as SHOW would."""
        edits = []
        for call in set_config_calls(statement.text):
            name, value = self.settings.read(call.name, call.value)
            is_local = _is_true(call.is_local)
            if call.is_certain:
                self.set(name, value, is_local)
            elif value != self.settings.values[name]:
                raise unsupported("set_config() changes a setting only in a SELECT with no FROM or condition. Use SET.")
            edits.append(Edit(*call.span, ", ".join(map(literal, (name, value, is_local)))))
        if not edits:
            return statement
        self._follow_zone()
        text = splice(statement.text, edits)
        return Statement(text, text, 0)

    def _follow_zone(self) -> None:
        """DuckDB's settings know no transactions, so it is told the zone only when a query is about to need it."""
        if (zone := self.settings.values["TimeZone"]) != self._zone:
            self.db.engine.execute("SET SESSION TimeZone = ?", [read_zone(zone).duckdb])
            self._zone = zone

    def free_connection(self) -> None:
        """DuckDB streams one result at a time, so a portal that is still open has to put its rows aside."""
        rows, self._streaming = self._streaming, None
        if rows and any(portal.rows is rows for portal in self.portals.values()):
            rows.park(self.clock.check)
        elif rows:
            rows.close()

    def resume(self, rows: Rows) -> None:
        """Get ready to take rows, perhaps from a portal that was put aside before it had started."""
        rows.use_charset(self.settings.charset)
        if rows is not self._streaming and not rows.has_started:
            self.free_connection()
            self._follow_zone()
            self._streaming = rows

    def end_transaction(self, commit: bool) -> None:
        commit = commit and self.transaction.status != "E"
        for name, portal in list(self.portals.items()):
            portal.is_committed |= commit and portal.is_held
            if not portal.is_committed:
                del self.portals[name]
        self.free_connection()
        self.transaction.end(commit)
        if not self.portals:
            self.db.engine.reset()  # an idle client must not hold the memory of its last statement

    def sync(self) -> None:
        """Commit what was sent outside BEGIN."""
        if self.transaction.status == "I":
            self.end_transaction(commit=True)

    def fail(self) -> None:
        if self.transaction.status == "I":
            self.end_transaction(commit=False)
        else:
            self.transaction.fail()

    def close(self) -> None:
        self.portals.clear()
        with suppress(Error, duckdb.Error):
            self.end_transaction(commit=False)
        with suppress(Error):
            self.db.close()


def _is_true(text: str) -> bool:
    try:
        return boolean(text.strip()) == "on"
    except ValueError:
        raise ServerError("22P02", f"'{text}' is not a valid boolean.") from None
