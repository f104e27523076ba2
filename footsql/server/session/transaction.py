"""PostgreSQL's transactions on top of DuckDB's.

Every statement runs in a DuckDB transaction that the server began. It is READ ONLY unless the account may write and
has asked to. As in PostgreSQL, statements sent together outside BEGIN succeed or fail together.
"""

from contextlib import suppress

import duckdb

from footsql.engine import Engine
from footsql.server.failures import ServerError, unsupported
from footsql.server.limits import OPEN_OBJECTS


class Transaction:
    def __init__(self, engine: Engine, may_write: bool) -> None:
        self._engine = engine
        self._may_write = may_write
        self.status = "I"  # I outside BEGIN, T inside, E after an error inside
        self.read_only: bool | None = None  # None leaves it to the session's default
        self._begun: str | None = None
        self._writes = 0
        self._savepoints: list[tuple[str, int]] = []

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
        self.status, self.read_only, self._savepoints = "I", None, []
        self._finish("COMMIT" if commit else "ROLLBACK")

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
        self._savepoints.append((name, self._writes))

    def release(self, name: str) -> None:
        del self._savepoints[self._find(name) :]

    def roll_back_to(self, name: str) -> None:
        """DuckDB has no savepoints, so this works where all of the changes are to be undone, or none."""
        del self._savepoints[self._find(name) + 1 :]
        earlier = self._savepoints[-1][1]
        if earlier != self._writes or not self._is_alive():
            if earlier:
                raise unsupported("Changes made before the savepoint cannot be kept. ROLLBACK and start again.")
            self._finish("ROLLBACK")
        self.status = "T"

    def _is_alive(self) -> bool:
        try:
            self._engine.execute("SELECT 1")
        except duckdb.Error:
            return False
        return True

    def _find(self, name: str) -> int:
        for index in reversed(range(len(self._savepoints))):
            if self._savepoints[index][0] == name:
                return index
        raise ServerError("3B001", f'savepoint "{name}" does not exist')
