"""PostgreSQL's transactions on top of DuckDB's.

Every statement runs in a DuckDB transaction that the server began. It is READ ONLY unless the account may write and
has asked to. As in PostgreSQL, statements sent together outside BEGIN succeed or fail together.
"""

from contextlib import suppress
from typing import NamedTuple

import duckdb

from footsql.engine import Engine
from footsql.server.failures import ServerError, unsupported
from footsql.server.limits import OPEN_OBJECTS
from footsql.server.session.settings import READ_ONLY, Settings, Snapshot


class _Savepoint(NamedTuple):
    name: str
    writes: int
    settings: Snapshot


class Transaction:
    def __init__(self, engine: Engine, settings: Settings, may_write: bool) -> None:
        self._engine = engine
        self._settings = settings
        self._may_write = may_write
        self.status = "I"  # I outside BEGIN, T inside, E after an error inside
        self._begun: str | None = None
        self._writes = 0
        self._savepoints: list[_Savepoint] = []

    @property
    def is_read_only(self) -> bool:
        return self._settings.values[READ_ONLY] == "on"

    def check_may_become_writable(self) -> None:
        if self.is_read_only and (self._begun or self._savepoints):
            raise ServerError("25001", "transaction read-write mode must be set before any query or savepoint")

    def check(self) -> None:
        if self.status == "E":
            raise ServerError(
                "25P02", "current transaction is aborted, commands ignored until end of transaction block"
            )

    def enter(self, writes: bool) -> None:
        """Get ready for a statement."""
        self.check()
        wanted = "BEGIN" if writes or (self._may_write and self.status == "T") else "BEGIN READ ONLY"
        if self._begun not in ("BEGIN", wanted):
            self._finish("COMMIT")
            self._engine.execute(wanted)
            self._begun = wanted
        self._writes += writes

    def end(self, commit: bool) -> None:
        commit = commit and self.status != "E"
        self.status, self._savepoints = "I", []
        if not commit:
            self._settings.roll_back()
        self._finish("COMMIT" if commit else "ROLLBACK")
        self._settings.commit()

    def fail(self) -> None:
        """Note an error inside BEGIN. The settings go back at once, to the last savepoint."""
        self.status = "E"
        self._settings.roll_back(self._savepoints[-1].settings if self._savepoints else None)

    def _finish(self, command: str) -> None:
        if self._begun:
            self._begun, self._writes = None, 0
            try:
                self._engine.execute(command)
            except duckdb.Error:
                with suppress(duckdb.Error):  # an interrupt can stop the command before it starts
                    self._engine.execute("ROLLBACK")
                if command == "COMMIT":
                    raise

    def savepoint(self, name: str) -> None:
        if self.status == "I":
            raise ServerError("25P01", "SAVEPOINT can only be used in transaction blocks")
        if len(self._savepoints) >= OPEN_OBJECTS:
            raise ServerError("54000", f"A transaction holds at most {OPEN_OBJECTS:,} savepoints. Release some.")
        self._savepoints.append(_Savepoint(name, self._writes, self._settings.snapshot))

    def release(self, name: str) -> None:
        index = self._find(name)
        read_only = self._savepoints[index].settings.current[READ_ONLY]
        self._settings.set(READ_ONLY, read_only)  # this one setting lasts no longer than its savepoint
        del self._savepoints[index:]

    def roll_back_to(self, name: str) -> None:
        """DuckDB has no savepoints, so this works where all of the changes are to be undone, or none."""
        del self._savepoints[self._find(name) + 1 :]
        earlier = self._savepoints[-1].writes
        if earlier != self._writes or not self._is_alive():
            if earlier:
                raise unsupported("Changes made before the savepoint cannot be kept. ROLLBACK and start again.")
            self._finish("ROLLBACK")
        self._settings.roll_back(self._savepoints[-1].settings)
        self.status = "T"

    def _is_alive(self) -> bool:
        try:
            self._engine.execute("SELECT 1")
        except duckdb.Error:
            return False
        return True

    def _find(self, name: str) -> int:
        for index in reversed(range(len(self._savepoints))):
            if self._savepoints[index].name == name:
                return index
        raise ServerError("3B001", f'savepoint "{name}" does not exist')
