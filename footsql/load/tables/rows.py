"""Compares the rows of two files of `load table`, whose columns may differ in order, case and type."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from footsql.engine import Engine
from footsql.sql.quoting import identifier, literal


@dataclass(frozen=True)
class Rows:
    """A query, with the kind of value in each of its columns, by lower-case name."""

    query: str
    kinds: dict[str, str]

    def __str__(self) -> str:
        return f"({self.query})"

    def size(self, engine: Engine) -> int:
        return int(engine.execute(f"SELECT count(*) FROM {self}")[0][0])

    def filled(self, engine: Engine) -> set[str]:
        """Return the columns that hold any value."""
        counts = ", ".join(f"count({identifier(name)})" for name in self.kinds)
        return {name for name, count in zip(self.kinds, engine.execute(f"SELECT {counts} FROM {self}")[0]) if count}

    def cell(self, name: str, other: "Rows", alias: str) -> str:
        """Return SQL for a column in a form that can be compared with the other's, where 2 may be the text '2.0'."""
        column, kinds = f"{alias}.{identifier(name)}", {self.kinds[name], other.kinds[name]}
        if len(kinds) == 1:
            return column
        sql_type = "DOUBLE" if "numbers" in kinds else "TIMESTAMP" if "dates" in kinds else "VARCHAR"
        # Long ids keep their digits, which a DOUBLE would round.
        is_long = f"regexp_full_match({column}::VARCHAR, '\\d{{16,}}')"
        return f"coalesce(if({is_long}, NULL, try_cast({column}::VARCHAR AS {sql_type})::VARCHAR), {column}::VARCHAR)"

    def row_hash(self) -> str:
        """Return SQL that is the same for equal rows, whatever their columns' order, and whether 1 is written 1.0."""
        cells = [
            f"{literal(name + '=')} || {identifier(name)}{'::DOUBLE' if kind == 'numbers' else ''}::VARCHAR"
            for name, kind in sorted(self.kinds.items())
        ]
        return f"md5_number_lower(concat_ws(chr(31), {', '.join(cells)}))"


def described(engine: Engine, query: str, without: Collection[str] = ()) -> Rows:
    columns = engine.execute(f"DESCRIBE {query}")
    return Rows(query, {fold(name): kind_of(sql_type) for name, sql_type, *_ in columns if fold(name) not in without})


def fold(name: str) -> str:
    """Return a name in lower case as DuckDB sees it, which leaves letters beyond ASCII alone."""
    return name.encode().lower().decode()


def kind_of(sql_type: str) -> str:
    if re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)", sql_type):
        return "numbers"
    if sql_type.startswith("ENUM"):
        return "VARCHAR"
    return "dates" if re.fullmatch(r"DATE|TIMESTAMP[\w ]*", sql_type) else sql_type


def shared_rows(engine: Engine, old: Rows, new: Rows, names: Collection[str]) -> int:
    """Count the rows that are equal in these columns. A row that one has twice and the other once counts once."""
    if not names:
        return 0
    ours = ", ".join(old.cell(name, new, "old") for name in names)
    theirs = ", ".join(new.cell(name, old, "new") for name in names)
    both = f"SELECT {ours} FROM {old} old INTERSECT ALL SELECT {theirs} FROM {new} new"
    return int(engine.execute(f"SELECT count(*) FROM ({both})")[0][0])
