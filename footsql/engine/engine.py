"""The one object that loaders, models and plug-ins are handed. The files beside this one do its work."""

from collections.abc import Callable, Generator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import duckdb
from duckdb.sqltypes import DuckDBPyType

from footsql.engine.activity import Activity
from footsql.engine.connection import Connection, Rows
from footsql.engine.user_sql import Guard, Source, UserSQL
from footsql.sql.parameters import Parameters
from footsql.stats.memory import Claim

if TYPE_CHECKING:
    import pandas as pd


class Engine:
    """Runs SQL and collects the notes of the current statement.

    SQL that holds any of a user's SQL goes through `query`, so that the server's guard sees what finally runs.
    `execute` is for footsql's own SQL.
    """

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, expand: Callable[["Engine", str], str], guard: Guard | None = None
    ) -> None:
        self._connection = Connection(connection)
        self._user_sql = UserSQL(self._connection, guard)
        self._activity = Activity(self._connection)
        self._expand = expand
        self.account: str | None = None  # whose session it is, on a server. None is the database's owner

    # A user's SQL

    @property
    def guard(self) -> Guard | None:
        return self._user_sql.guard

    def query(self, sql: str, params: Parameters = None) -> duckdb.DuckDBPyRelation:
        """Return a lazy relation for a query. Any other statement runs at once."""
        return self._user_sql.query(sql, params)

    def source(self, query: str) -> Source:
        """Turn a query that may call footsql's functions into one that DuckDB can run."""
        return Source(self._expand(self, query))

    def df(self, sql: str, params: Parameters = None) -> "pd.DataFrame":
        """Run a query, which may call footsql's functions, and return its rows."""
        return self.query(self.source(sql).query, params).df()

    def column_types(self, source: Source) -> dict[str, DuckDBPyType]:
        """Return a source's columns and their DuckDB types, without reading a row."""
        relation = self.query(f"FROM {source} LIMIT 0")  # DuckDB runs a query at once if it draws on a sequence
        return dict(zip(relation.columns, relation.types))

    def storing(self) -> AbstractContextManager[None]:
        """Expand the block's calls for a view or a macro, whose query runs later."""
        return self._user_sql.storing()

    @property
    def is_stored(self) -> bool:
        """Whether this is inside `storing`, where no rows are to be read yet."""
        return self._user_sql.is_stored

    # The connection

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        """DuckDB's own connection, which passes no guard."""
        return self._connection.driver

    def execute(self, sql: str, params: Parameters = None) -> Rows:
        """Run footsql's own SQL, and return its rows."""
        return self._connection.execute(sql, params)

    def stream(self, sql: str, size: int) -> Generator[Rows, None, None]:
        """Yield a query's rows, `size` at a time. It passes no guard. The connection is busy until this is closed."""
        return self._connection.stream(sql, size)

    def in_transaction(self) -> bool:
        return self._connection.in_transaction()

    def transaction(self) -> AbstractContextManager[None]:
        """Make a block whole or absent. Inside an open transaction it joins that one, and a failure aborts it."""
        return self._connection.transaction()

    def outside_transaction(self) -> AbstractContextManager[None]:
        """Run a block on a second connection, where a failure aborts nothing. The guard and a cancel still apply."""
        return self._connection.outside_transaction()

    # The running statement

    @property
    def notes(self) -> list[str]:
        return self._activity.notes

    def note(self, text: str) -> None:
        """Tell the user something about the result, such as rows left out."""
        self._activity.note(text)

    @property
    def on_progress(self) -> Callable[[str], None]:
        """The function that is given each message of `progress`."""
        return self._activity.on_progress

    @on_progress.setter
    def on_progress(self, show: Callable[[str], None]) -> None:
        self._activity.on_progress = show

    def progress(self, message: str) -> None:
        """Say how far a long job is. This is also where a cancelled job stops."""
        self._activity.progress(message)

    def interrupt(self) -> None:
        """Cancel the running statement, from another thread."""
        self._activity.interrupt()

    def interruptible(self) -> AbstractContextManager[None]:
        """Let `interrupt` stop the block at its next query or `checkpoint`."""
        return self._activity.interruptible()

    def register(self, data: object) -> str:
        """Return a table name for a DataFrame or an Arrow table. It lasts until the next statement."""
        return self._activity.register(data)

    def hold(self, source: Source) -> Source:
        """Run a query, and return a source of its rows. It lasts until the next statement."""
        return Source(self._activity.hold(self.query(f"FROM {source}")))

    def keep(self, claim: Claim) -> None:
        """Hold a claim on memory for as long as the statement's registered rows."""
        self._activity.keep(claim)

    def release_rows(self) -> None:
        """Let go of the registered and held rows early, between the parts of a long statement."""
        self._activity.release_rows()

    def reset(self) -> None:
        """Forget the previous statement's notes and registered rows."""
        self._activity.reset()
