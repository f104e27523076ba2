"""What belongs to the running statement: its notes, its progress, its cancel and the rows that it holds."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count

import duckdb

from footsql.engine.connection import Connection
from footsql.errors import Cancelled
from footsql.stats.memory import Claim
from footsql.stats.stopping import stopped_by

_serial = count(1)


class Activity:
    """The state of one statement at a time. `reset` clears it for the next."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.notes: list[str] = []
        self.on_progress: Callable[[str], None] = lambda message: None
        self._registered: list[str] = []
        self._held: list[duckdb.DuckDBPyRelation] = []
        self._claims: list[Claim] = []
        self._interrupted = threading.Event()

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def progress(self, message: str) -> None:
        if self._interrupted.is_set():
            raise Cancelled from duckdb.InterruptException()
        self.on_progress(message)

    def interrupt(self) -> None:
        self._interrupted.set()
        self._connection.driver.interrupt()

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        try:
            with stopped_by(self._interrupted):
                yield
        except Cancelled as error:
            raise error from duckdb.InterruptException()

    def register(self, data: object) -> str:
        name = f"footsql_rows_{next(_serial)}"
        self._connection.driver.register(name, data)
        self._registered.append(name)
        return name

    def hold(self, relation: duckdb.DuckDBPyRelation) -> str:
        """Return a query for the rows. Registering them would make a view, whose listed SQL spells out every row."""
        rows = relation.materialize()
        self._held.append(rows)  # the query works for as long as this lives
        return rows.sql_query()

    def keep(self, claim: Claim) -> None:
        self._claims.append(claim)

    def reset(self) -> None:
        self.notes = []  # a new list, as the last result still holds the old one
        self._interrupted.clear()
        self.release_rows()

    def release_rows(self) -> None:
        self._held = []
        self._claims = []
        with suppress(duckdb.Error):  # an aborted transaction cannot drop them yet
            while self._registered:
                self._connection.driver.unregister(self._registered[-1])
                self._registered.pop()
