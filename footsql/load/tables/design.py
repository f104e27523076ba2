"""What a user has put on a table besides its rows: keys, checks, indexes, defaults and comments."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from footsql.engine import Engine
from footsql.load.queries import column_types
from footsql.sql.quoting import identifier, literal

_OF_TABLE = "database_name = current_database() AND schema_name = 'main' AND lower(table_name) = lower(?)"


@dataclass(frozen=True)
class Column:
    name: str
    sql_type: str
    default: str | None = None
    is_nullable: bool = True
    comment: str | None = None

    def definition(self) -> str:
        sql = f"{identifier(self.name)} {self.sql_type}"
        if self.default:
            sql += f" DEFAULT {self.default}"
        if not self.is_nullable:
            sql += " NOT NULL"
        return sql


class Constraint(NamedTuple):
    sql: str
    columns: list[str]


class Index(NamedTuple):
    name: str
    sql: str
    comment: str | None
    expressions: object


class Design:
    """A table's design, read before the table is built anew. That of a table which does not exist is empty."""

    def __init__(self, engine: Engine, name: str) -> None:
        def read(catalogue: str, columns: str, more: str = "") -> list[tuple[Any, ...]]:
            return engine.execute(f"SELECT {columns} FROM duckdb_{catalogue}() WHERE {_OF_TABLE} {more}", [name])

        tables = read("tables", "table_name, comment")
        columns = read(
            "columns", "column_name, data_type, column_default, is_nullable, comment", "ORDER BY column_index"
        )
        constraints = read(
            "constraints", "constraint_text, constraint_column_names", "AND constraint_type <> 'NOT NULL'"
        )
        indexes = read("indexes", "index_name, sql, comment, expressions")

        self.name, self.comment = tables[0] if tables else (name, None)
        self.columns = {row[0].lower(): Column(*row) for row in columns}
        self.constraints = [Constraint(*row) for row in constraints]
        self.indexes = [Index(*row) for row in indexes]

    @property
    def table(self) -> str:
        return f"main.{identifier(self.name)}"

    @property
    def is_plain(self) -> bool:
        """Whether the user has put nothing on the table."""
        if self.comment or self.constraints or self.indexes:
            return False
        return not any(map(self._refers_to, self.columns.values()))

    def build(self, engine: Engine, rows: str) -> None:
        """Make the table hold these rows."""
        table = self.table
        if self.is_plain:
            engine.execute(f"CREATE OR REPLACE TABLE {table} AS {rows}")
            return
        columns = self._columns_for(column_types(engine, rows))
        parts = [column.definition() for column in columns]
        parts += [constraint.sql for constraint in self.constraints]
        engine.execute(f"DROP TABLE {table}")
        engine.execute(f"CREATE TABLE {table} ({', '.join(parts)})")
        engine.execute(f"INSERT INTO {table} BY NAME {rows}")

        for index in self.indexes:
            engine.execute(index.sql)
            engine.execute(f"COMMENT ON INDEX main.{identifier(index.name)} IS {literal(index.comment)}")
        engine.execute(f"COMMENT ON TABLE {table} IS {literal(self.comment)}")
        for column in columns:
            if column.comment:
                engine.execute(f"COMMENT ON COLUMN {table}.{identifier(column.name)} IS {literal(column.comment)}")

    def _columns_for(self, types: Mapping[str, str]) -> list[Column]:
        """Return the columns for rows of these types. One that they lack stays, empty, if the design refers to it."""
        columns = []
        for name, sql_type in types.items():
            column = self.columns.get(name.lower(), Column(name, sql_type))
            columns.append(replace(column, sql_type=sql_type))
        present = {name.lower() for name in types}
        for name, column in self.columns.items():
            if name not in present and self._refers_to(column):
                columns.append(column)
        return columns

    def _refers_to(self, column: Column) -> bool:
        if column.comment or column.default or not column.is_nullable:
            return True
        if any(column.name in constraint.columns for constraint in self.constraints):
            return True
        word = re.compile(rf"(?<!\w){re.escape(column.name)}(?!\w)", re.IGNORECASE)
        return any(word.search(str(index.expressions)) for index in self.indexes)
