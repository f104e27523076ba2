"""Runs SQL on DuckDB, and manages transactions."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import duckdb

from footsql.sql.parameters import Parameters
from footsql.stats.stopping import checkpoint

Rows = list[tuple[Any, ...]]


class Connection:
    """A DuckDB connection that honours a cancel. It runs whatever it is given: the guard is in `user_sql.py`."""

    def __init__(self, driver: duckdb.DuckDBPyConnection) -> None:
        self.driver = driver

    def relation(self, sql: str, params: Parameters = None) -> duckdb.DuckDBPyRelation:
        checkpoint()  # DuckDB forgets an interrupt that came between two queries
        return self.driver.sql(sql, params=params)

    def execute(self, sql: str, params: Parameters = None) -> Rows:
        checkpoint()
        return self.driver.execute(sql, params).fetchall()

    def stream(self, sql: str, size: int) -> Generator[Rows, None, None]:
        try:
            self.driver.execute(sql)
            while rows := self.driver.fetchmany(size):
                yield rows
        finally:
            with suppress(duckdb.Error):
                self.driver.abort()  # frees the connection, if rows are left

    def in_transaction(self) -> bool:
        # Outside a transaction each statement gets a new id.
        first = self.execute("SELECT current_transaction_id()")
        second = self.execute("SELECT current_transaction_id()")
        return first == second

    @contextmanager
    def transaction(self) -> Iterator[None]:
        is_joining = self.in_transaction()
        if not is_joining:
            self.execute("BEGIN")
        try:
            yield
            if not is_joining:
                self.execute("COMMIT")
        except BaseException:
            # There is no SAVEPOINT, so half a change must never reach the caller's COMMIT.
            undo = "SELECT error('abort')" if is_joining else "ROLLBACK"
            with suppress(duckdb.Error):
                self.driver.execute(undo).fetchall()  # not `execute`, which a cancel would stop
            raise

    @contextmanager
    def outside_transaction(self) -> Iterator[None]:
        own = self.driver
        with own.cursor() as other:
            self.driver = other
            try:
                yield
            finally:
                self.driver = own
