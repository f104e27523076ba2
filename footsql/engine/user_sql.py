"""The way that a user's SQL reaches DuckDB: through the guard."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb

from footsql.engine.connection import Connection
from footsql.sql.parameters import Parameters

# Sees SQL before it runs, and raises to refuse it.
Guard = Callable[[str], None]


@dataclass(frozen=True)
class Source:
    """A table, view or query that was passed to a function. In an f-string it is a bracketed query."""

    query: str

    def __str__(self) -> str:
        return f"({self.query}\n)"  # the line break ends any comment


class UserSQL:
    """Runs SQL that holds any of a user's, once the guard has passed it."""

    def __init__(self, connection: Connection, guard: Guard | None) -> None:
        self._connection = connection
        self.guard = guard
        self.is_stored = False  # true only inside `storing`

    def query(self, sql: str, params: Parameters = None) -> duckdb.DuckDBPyRelation:
        if self.guard:
            self.guard(sql)
        return self._connection.relation(sql, params)

    @contextmanager
    def storing(self) -> Iterator[None]:
        was_stored = self.is_stored
        self.is_stored = True
        try:
            yield
        finally:
            self.is_stored = was_stored
