"""What a statement gives back."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import duckdb

from footsql.database.failures import plain_errors
from footsql.sql.statements import Statement

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


class Result:
    """The rows of one statement, and its notes.

    `command` is what ran, such as `SELECT`, `INSERT` or `CREATE MODEL`. `has_rows` is false where the rows are
    only DuckDB's acknowledgement, such as the count of an INSERT.
    """

    def __init__(
        self, relation: duckdb.DuckDBPyRelation, statement: Statement, command: str, has_rows: bool, notes: list[str]
    ) -> None:
        self._relation = relation
        self._statement = statement
        self.command = command
        self.has_rows = has_rows
        self.notes = notes
        self.columns: list[str] = relation.columns
        self.types = relation.types

    def keep(self) -> "Result":
        """Run the query now and hold its rows, so that they can be read later and more than once."""
        with plain_errors(self._statement):
            self._relation = self._relation.materialize()
        return self

    def fetchall(self) -> list[tuple[Any, ...]]:
        with plain_errors(self._statement):
            return self._relation.fetchall()

    def fetchone(self) -> tuple[Any, ...] | None:
        """Return the first row, or None if there is none."""
        with plain_errors(self._statement):
            return next(iter(self._relation.limit(1).fetchall()), None)

    def df(self) -> "pd.DataFrame":
        with plain_errors(self._statement):
            return self._relation.df()

    def arrow(self) -> "pa.Table":
        with plain_errors(self._statement):
            return self._relation.to_arrow_table().rename_columns(self.columns)

    def batches(self, size: int = 100_000) -> Iterator["pa.RecordBatch"]:
        """Stream the rows as Arrow batches. The connection is busy until the iterator ends or is closed."""
        with plain_errors(self._statement), self._relation.to_arrow_reader(size) as reader:
            yield from reader

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.fetchall())

    def __repr__(self) -> str:
        with plain_errors(self._statement):
            return "\n".join([str(self._relation) if self.has_rows else self.command, *self.notes])
