"""What a statement gives back."""

from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import duckdb

from footsql.database.display import FLOATS, as_text, is_number, printable, rounded
from footsql.database.failures import plain_errors
from footsql.database.preview import Column, Preview
from footsql.engine import Engine
from footsql.engine.connection import Rows
from footsql.sql.statements import Statement

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

_NOTEBOOK_ROWS = 50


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

    def select(self, values: Sequence[str]) -> "Result":
        """Return the same rows as other SQL values, in which `#1` is the first column."""
        named = [f"{sql} AS c{index}" for index, sql in enumerate(values)]
        relation = self._relation.select(", ".join(named))
        return Result(relation, self._statement, self.command, self.has_rows, self.notes)

    def fetchall(self) -> Rows:
        with plain_errors(self._statement):
            return self._relation.fetchall()

    def fetchone(self) -> tuple[Any, ...] | None:
        """Return the first row, or None if there is none."""
        with plain_errors(self._statement):
            rows = self._relation.limit(1).fetchall()
        return rows[0] if rows else None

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

    def chunks(self, engine: Engine, values: Sequence[str], size: int = 10_000) -> Generator[Rows, None, None]:
        """Stream SQL values of each row, in which `#1` is the first column, on the engine that ran the statement.

        Unlike `batches`, this imports nothing, and Ctrl-C stops it at once.
        """
        with plain_errors(self._statement):
            query = self._relation.select(", ".join(values)).sql_query()
            yield from engine.stream(query, size)

    def preview(self, most: int) -> Preview:
        """Return the first rows, rounded for reading."""
        values = []
        for position, kind in enumerate(self.types, 1):
            # Floats are rounded below, as a column at a time. DuckDB writes everything else.
            values.append(f"#{position}" if kind.id in FLOATS else as_text(position, kind))
        with plain_errors(self._statement):
            selected = self._relation.select(", ".join(values))
            rows = selected.limit(most + 1).fetchall()
        columns = []
        for index, kind in enumerate(self.types):
            cells = [row[index] for row in rows[:most]]
            if kind.id in FLOATS:
                cells = rounded(cells)
            columns.append(Column(self.columns[index], is_number(kind), cells))
        return Preview(columns, is_cut=len(rows) > most)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.fetchall())

    def __repr__(self) -> str:
        with plain_errors(self._statement):
            body = str(self._relation) if self.has_rows else self.command
        return printable("\n".join([body, *self.notes]), keep="\n")

    def _repr_html_(self) -> str | None:
        """A table in a notebook. Where there are no rows to show, the notebook falls back on `repr`."""
        return self.preview(_NOTEBOOK_ROWS).html(self.notes) if self.has_rows else None
