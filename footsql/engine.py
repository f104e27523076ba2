"""One DuckDB connection, as loaders, models and plug-ins see it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

import duckdb

from footsql.errors import Cancelled
from footsql.sql.parameters import Parameters
from footsql.stats.memory import Claim
from footsql.stats.stopping import checkpoint, stopped_by

if TYPE_CHECKING:
    import pandas as pd

_serial = count(1)


@dataclass(frozen=True)
class Source:
    """A table, view or query that was passed to a function. In an f-string it is a bracketed query."""

    query: str

    def __str__(self) -> str:
        return f"({self.query}\n)"  # the line break ends any comment


class Engine:
    """Runs SQL and collects the notes of the current statement.

    SQL that holds any of a user's SQL goes through `query`, so that the server's guard sees what finally runs.
    `execute` is for footsql's own SQL.
    """

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        expand: Callable[["Engine", str], str],
        guard: Callable[[str], None] | None = None,
    ) -> None:
        self.connection = connection
        self.guard = guard
        self.notes: list[str] = []
        self.on_progress: Callable[[str], None] = lambda message: None
        self.is_stored = False  # the query being expanded is for a view, so no rows are to be read yet
        self._expand = expand
        self._registered: list[str] = []
        self._claims: list[Claim] = []
        self._interrupted = threading.Event()

    def query(self, sql: str, params: Parameters = None) -> duckdb.DuckDBPyRelation:
        """Return a lazy relation for a query. Any other statement runs at once."""
        if self.guard:
            self.guard(sql)
        checkpoint()  # DuckDB forgets an interrupt that came between two queries
        return self.connection.sql(sql, params=params)

    def execute(self, sql: str, params: Parameters = None) -> list[tuple[Any, ...]]:
        checkpoint()
        return self.connection.execute(sql, params).fetchall()

    def df(self, sql: str, params: Parameters = None) -> "pd.DataFrame":
        """Run a query, which may call footsql's functions, and return its rows."""
        return self.query(self.source(sql).query, params).df()

    def source(self, query: str) -> Source:
        """Turn a query that may call footsql's functions into one that DuckDB can run."""
        return Source(self._expand(self, query))

    def column_types(self, source: Source) -> dict[str, Any]:
        """A source's columns and their DuckDB types, without reading a row."""
        relation = self.query(f"FROM {source} LIMIT 0")  # DuckDB runs a query at once if it draws on a sequence
        return dict(zip(relation.columns, relation.types))

    def register(self, data: Any) -> str:
        """Return a table name for a DataFrame or an Arrow table. It lasts until the next statement."""
        name = f"footsql_rows_{next(_serial)}"
        self.connection.register(name, data)
        self._registered.append(name)
        return name

    def keep(self, claim: Claim) -> None:
        """Hold a claim on memory for as long as the statement's registered rows."""
        self._claims.append(claim)

    def note(self, text: str) -> None:
        """Tell the user something about the result, such as rows left out."""
        if text not in self.notes:
            self.notes.append(text)

    def progress(self, message: str) -> None:
        """Say how far a long job is. This is also where a cancelled job stops."""
        if self._interrupted.is_set():
            raise Cancelled from duckdb.InterruptException()
        self.on_progress(message)

    def interrupt(self) -> None:
        """Cancel the running statement, from another thread."""
        self._interrupted.set()
        self.connection.interrupt()

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Let `interrupt` stop the block at its next query or `checkpoint`."""
        try:
            with stopped_by(self._interrupted):
                yield
        except Cancelled as error:
            raise error from duckdb.InterruptException()

    def reset(self) -> None:
        """Forget the previous statement's notes and registered rows."""
        self.notes, self._claims = [], []
        self._interrupted.clear()
        with suppress(duckdb.Error):  # an aborted transaction cannot drop them yet
            while self._registered:
                self.connection.unregister(self._registered[-1])
                self._registered.pop()

    def in_transaction(self) -> bool:
        # Outside a transaction each statement gets a new id.
        return self.execute("SELECT current_transaction_id()") == self.execute("SELECT current_transaction_id()")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make a block whole or absent. Inside an open transaction it joins that one, and a failure aborts it."""
        joined = self.in_transaction()
        if not joined:
            self.execute("BEGIN")
        try:
            yield
            if not joined:
                self.execute("COMMIT")
        except BaseException:
            with suppress(duckdb.Error):
                # There is no SAVEPOINT, so half a change must never reach the caller's COMMIT.
                self.connection.execute("SELECT error('abort')" if joined else "ROLLBACK").fetchall()
            raise
