"""Compares the rows of two files of `load table`, whose columns may differ in order, case and type."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from footsql.engine import Engine
from footsql.load.queries import column_types, count_rows
from footsql.sql.quoting import identifier, literal


@dataclass(frozen=True)
class Rows:
    """A query, with the kind of value in each of its columns, by lower-case name."""

    query: str
    kinds: dict[str, str]

    def __str__(self) -> str:
        return f"({self.query})"

    def size(self, engine: Engine) -> int:
        return count_rows(engine, str(self))

    def filled(self, engine: Engine) -> set[str]:
        """Return the columns that hold any value."""
        counters = ", ".join(f"count({identifier(name)})" for name in self.kinds)
        (counts,) = engine.execute(f"SELECT {counters} FROM {self}")
        return {name for name, count in zip(self.kinds, counts) if count}

    def cell(self, name: str, other: "Rows", alias: str) -> str:
        """Return SQL for a column in a form that can be compared with the other's, where 2 may be the text '2.0'."""
        column = f"{alias}.{identifier(name)}"
        kinds = {self.kinds[name], other.kinds[name]}
        if len(kinds) == 1:
            return column
        if "numbers" in kinds:
            sql_type = "DOUBLE"
        elif "dates" in kinds:
            sql_type = "TIMESTAMP"
        else:
            sql_type = "VARCHAR"
        text = f"{column}::VARCHAR"
        is_long = f"regexp_full_match({text}, '\\d{{16,}}')"  # long ids keep their digits, which a DOUBLE would round
        return f"coalesce(if({is_long}, NULL, try_cast({text} AS {sql_type})::VARCHAR), {text})"

    def row_hash(self) -> str:
        """Return SQL that is the same for equal rows, whatever their columns' order, and whether 1 is written 1.0."""
        cells = []
        for name, kind in sorted(self.kinds.items()):
            value = identifier(name)
            if kind == "numbers":
                value += "::DOUBLE"
            cells.append(f"{literal(name + '=')} || {value}::VARCHAR")
        return f"md5_number_lower(concat_ws(chr(31), {', '.join(cells)}))"


def described(engine: Engine, query: str, without: Collection[str] = ()) -> Rows:
    kinds = {}
    for name, sql_type in column_types(engine, query).items():
        if fold(name) not in without:
            kinds[fold(name)] = kind_of(sql_type)
    return Rows(query, kinds)


def fold(name: str) -> str:
    """Return a name in lower case as DuckDB sees it, which leaves letters beyond ASCII alone."""
    return name.encode().lower().decode()


def kind_of(sql_type: str) -> str:
    """Return one name for all the types that can stand in one column."""
    if re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)", sql_type):
        return "numbers"
    if re.fullmatch(r"DATE|TIMESTAMP[\w ]*", sql_type):
        return "dates"
    if sql_type.startswith("ENUM"):
        return "VARCHAR"
    return sql_type


def shared_rows(engine: Engine, old: Rows, new: Rows, names: Collection[str]) -> int:
    """Count the rows that are equal in these columns. A row that one has twice and the other once counts once."""
    if not names:
        return 0
    ours = ", ".join(old.cell(name, new, "old") for name in names)
    theirs = ", ".join(new.cell(name, old, "new") for name in names)
    return count_rows(engine, f"(SELECT {ours} FROM {old} old INTERSECT ALL SELECT {theirs} FROM {new} new)")


def equal_in(old: Rows, new: Rows, names: list[str]) -> str:
    """Return SQL for whether two rows, with the aliases old and new, are equal in these columns."""
    tests = []
    for name in names:
        ours = old.cell(name, new, "old")
        theirs = new.cell(name, old, "new")
        tests.append(f"{ours} IS NOT DISTINCT FROM {theirs}")
    return " AND ".join(tests)
