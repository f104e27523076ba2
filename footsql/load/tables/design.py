"""What a user has put on a table besides its rows: keys, checks, indexes, defaults and comments."""

import re
from dataclasses import dataclass
from typing import Any

from footsql.engine import Engine
from footsql.sql.quoting import identifier, literal

_OF_TABLE = "database_name = current_database() AND schema_name = 'main' AND lower(table_name) = lower(?)"


@dataclass(frozen=True)
class Column:
    name: str
    sql_type: str
    default: str | None = None
    is_nullable: bool = True
    comment: str | None = None

    def definition(self, sql_type: str) -> str:
        default = f" DEFAULT {self.default}" if self.default else ""
        return f"{identifier(self.name)} {sql_type}{default}{'' if self.is_nullable else ' NOT NULL'}"


class Design:
    """A table's design, read before the table is built anew. That of a table which does not exist is empty."""

    def __init__(self, engine: Engine, name: str) -> None:
        def read(columns: str, catalogue: str, more: str = "") -> list[tuple[Any, ...]]:
            return engine.execute(f"SELECT {columns} FROM duckdb_{catalogue}() WHERE {_OF_TABLE} {more}", [name])

        tables = read("table_name, comment", "tables")
        self.name, self.comment = tables[0] if tables else (name, None)
        columns = read(
            "column_name, data_type, column_default, is_nullable, comment", "columns", "ORDER BY column_index"
        )
        self.columns = {row[0].lower(): Column(*row) for row in columns}
        self.constraints = read(
            "constraint_text, constraint_column_names", "constraints", "AND constraint_type <> 'NOT NULL'"
        )
        self.indexes = read("index_name, sql, comment, expressions", "indexes")

    @property
    def is_plain(self) -> bool:
        return not (self.comment or self.constraints or self.indexes or any(map(self._is_used, self.columns.values())))

    def build(self, engine: Engine, rows: str) -> None:
        """Make the table hold these rows. A column that they lack stays, empty, if the design refers to it."""
        table = f"main.{identifier(self.name)}"
        types = {name: sql_type for name, sql_type, *_ in engine.execute(f"DESCRIBE {rows}")}
        columns = [
            (self.columns.get(name.lower(), Column(name, sql_type)), sql_type) for name, sql_type in types.items()
        ]
        absent = [column for name, column in self.columns.items() if name not in map(str.lower, types)]
        columns += [(column, column.sql_type) for column in absent if self._is_used(column)]
        if self.is_plain:
            engine.execute(f"CREATE OR REPLACE TABLE {table} AS {rows}")
            return
        parts = [column.definition(sql_type) for column, sql_type in columns] + [text for text, _ in self.constraints]
        engine.execute(f"DROP TABLE {table}")
        engine.execute(f"CREATE TABLE {table} ({', '.join(parts)})")
        engine.execute(f"INSERT INTO {table} BY NAME {rows}")
        for index, sql, comment, _ in self.indexes:
            engine.execute(sql)
            engine.execute(f"COMMENT ON INDEX main.{identifier(index)} IS {literal(comment)}")
        engine.execute(f"COMMENT ON TABLE {table} IS {literal(self.comment)}")
        for column, _ in columns:
            if column.comment:
                engine.execute(f"COMMENT ON COLUMN {table}.{identifier(column.name)} IS {literal(column.comment)}")

    def _is_used(self, column: Column) -> bool:
        is_constrained = any(column.name in names for _, names in self.constraints)
        word = re.compile(rf"(?<!\w){re.escape(column.name)}(?!\w)", re.IGNORECASE)
        is_indexed = any(word.search(str(expressions)) for *_, expressions in self.indexes)
        return bool(column.comment or column.default or not column.is_nullable or is_constrained or is_indexed)
