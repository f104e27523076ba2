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
from footsql.server.failures import ServerError
from footsql.server.limits import OPEN_OBJECTS, Limits
from footsql.server.session.clock import Clock
from footsql.server.session.rows import Outcome, Rows
from footsql.server.session.settings import Settings
from footsql.server.session.transaction import Transaction
from footsql.server.values.types import columns_of
from footsql.sql.statements import Statement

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
        self.settings = Settings(self.db.engine)
        self.transaction = Transaction(self.db.engine, account.role == "analyst")
        self.clock = Clock(self.db.interrupt, lambda: self.settings.statement_seconds(limits.statement_seconds))
        self.prepared: Named[Prepared] = Named("prepared statement", "26000", "42P05")
        self.portals: Named[Portal] = Named("cursor", "34000", "42P03")
        self._streaming: Rows | None = None

    def run(self, statement: Statement, values: Sequence[Any]) -> Outcome:
        """Run a statement of footsql's or DuckDB's."""
        with self.adapted(statement, values) as adapted:
            change = self.permissions.classify(adapted.statement.text)
            if change and self.is_read_only:
                raise ServerError("25006", f"cannot execute {change.tag} in a read-only transaction")
            self.transaction.enter(writes=change is not None)
            for name, value, local in adapted.settings:
                self.settings.set(name, value, local)
            with self.permissions.making(change):
                result = self.db.run(adapted.statement, adapted.values or None)
            notes = [] if self.settings.get("client_min_messages") in ("warning", "error") else list(result.notes)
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
        try:
            adapted = adapt(statement, values)
            if adapted.in_catalogue:
                publish(self.db.engine, self.account.name, self.pid, self.settings.values)
            yield adapted
        except Error as error:
            if error.script != statement.script or statement.text not in statement.script:
                error.offset = None  # it points into text that the client has not seen
            raise

    @property
    def is_read_only(self) -> bool:
        chosen = self.transaction.read_only
        return self.settings.get("default_transaction_read_only") == "on" if chosen is None else chosen

    def free_connection(self) -> None:
        """DuckDB streams one result at a time, so a portal that is still open has to put its rows aside."""
        rows, self._streaming = self._streaming, None
        if rows and any(portal.rows is rows for portal in self.portals.values()):
            rows.park(self.clock.check)
        elif rows:
            rows.close()

    def resume(self, rows: Rows) -> None:
        """Get ready to take rows, perhaps from a portal that was put aside before it had started."""
        if rows is not self._streaming and not rows.has_started:
            self.free_connection()
            self._streaming = rows

    def end_transaction(self, commit: bool) -> None:
        commit = commit and self.transaction.status != "E"
        for name, portal in list(self.portals.items()):
            portal.is_committed |= commit and portal.is_held
            if not portal.is_committed:
                del self.portals[name]
        self.free_connection()
        self.transaction.end(commit)
        self.settings.end_transaction()

    def sync(self) -> None:
        """Commit what was sent outside BEGIN."""
        if self.transaction.status == "I":
            self.end_transaction(commit=True)

    def fail(self) -> None:
        if self.transaction.status == "I":
            self.end_transaction(commit=False)
        else:
            self.transaction.status = "E"

    def close(self) -> None:
        self.portals.clear()
        with suppress(Error, duckdb.Error):
            self.end_transaction(commit=False)
        with suppress(Error):
            self.db.close()
