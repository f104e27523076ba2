"""The formats at full precision. DuckDB writes the text, and it streams a chunk of rows at a time.

Each format yields nothing until it has its first rows, so that a query that fails prints no header.
"""

import json
import re
from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from duckdb.sqltypes import DuckDBPyType

from footsql.database import Database, Result
from footsql.database.display import CONTROLS, as_text, is_number, printable
from footsql.engine.connection import Rows
from footsql.sql.quoting import literal

Pieces = Generator[str, None, None]

# A spreadsheet runs text that starts like this, unless it is just a negative number. Python and DuckDB both read these.
_FORMULA = r"^(\s*[-=+@]|[\t\r])"
_NEGATIVE = r"-[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?"
_NEEDS_QUOTES = '^$|[",;\t\r\n]'  # an empty text is quoted, to tell it from NULL
_NEVER_TEXT = ("boolean", "date", "time", "uuid")  # the starts of type names
_STRING_OR_NOT_FINITE = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity')
_NOT_FINITE = {"NaN": "null", "Infinity": '"inf"', "-Infinity": '"-inf"'}


def _table(db: Database, result: Result) -> Pieces:
    """The first chunk sets the widths. A longer value further down pushes its own row out of line."""
    texts = [as_text(position, kind) for position, kind in enumerate(result.types, 1)]
    values = [f"coalesce({text}, 'NULL')" for text in texts]
    with closing(result.chunks(db.engine, values)) as chunks:
        header = tuple(result.columns)
        rows = _printable_rows([header, *next(chunks, [])])
        layout = _layout(rows, result.types)
        while rows:
            yield "".join([layout % row for row in rows])
            rows = _printable_rows(next(chunks, []))


def _layout(rows: Rows, types: Sequence[DuckDBPyType]) -> str:
    """Return a % format for one line, with numbers to the right and text to the left."""
    cells = []
    for column, kind in zip(zip(*rows), types):
        width = max(map(len, column))
        cells.append(f"%{width}s" if is_number(kind) else f"%-{width}s")
    if not is_number(types[-1]):
        cells[-1] = "%s"  # or the line would end in spaces
    return "  ".join(cells) + "\n"


def _printable_rows(rows: Rows) -> Rows:
    text = "".join(map("".join, rows))
    if text.isprintable() or not CONTROLS.search(text):  # the first test is the quicker
        return rows
    return [tuple(map(printable, row)) for row in rows]


def _csv(db: Database, result: Result) -> Pieces:
    header = ",".join(map(_csv_name, result.columns)) + "\n"
    cells = [_csv_cell(position, kind) for position, kind in enumerate(result.types, 1)]
    separated = ", ',', ".join(cells)
    line = f"concat({separated}, chr(10))"
    with closing(result.chunks(db.engine, [line])) as chunks:
        yield header + _joined(next(chunks, []))
        yield from map(_joined, chunks)


def _csv_cell(position: int, kind: DuckDBPyType) -> str:
    """Return SQL for a column's cells: quoted where needed, and with a ' before what a spreadsheet would run."""
    text = as_text(position, kind)
    if is_number(kind) or kind.id.startswith(_NEVER_TEXT):
        return text
    is_formula = f"regexp_matches({text}, {literal(_FORMULA)}) AND NOT regexp_full_match({text}, {literal(_NEGATIVE)})"
    safe = f"CASE WHEN {is_formula} THEN '''' || {text} ELSE {text} END"
    quoted = f"""'"' || replace({safe}, '"', '""') || '"'"""
    return f"CASE WHEN regexp_matches({text}, {literal(_NEEDS_QUOTES)}) THEN {quoted} ELSE {safe} END"


def _csv_name(name: str) -> str:
    """Do for a column's name what `_csv_cell` does for its values."""
    is_formula = re.match(_FORMULA, name) and not re.fullmatch(_NEGATIVE, name)
    safe = f"'{name}" if is_formula else name
    if not re.search(_NEEDS_QUOTES, name):
        return safe
    escaped = safe.replace('"', '""')
    return f'"{escaped}"'


def _json(db: Database, result: Result) -> Pieces:
    """One array of objects, on one line."""
    with closing(result.chunks(db.engine, [_json_object(result.columns)])) as chunks:
        texts = (_valid_json(_joined(chunk)) for chunk in chunks)
        yield "[" + next(texts, "").removeprefix(", ")
        yield from texts
    yield "]\n"


def _json_object(names: Sequence[str]) -> str:
    """Return SQL for a row as an object, with a comma before it."""
    parts = []
    for position, name in enumerate(_distinct(names), 1):
        before = ", {" if position == 1 else ", "
        key = json.dumps(name, ensure_ascii=False)
        parts.append(literal(f"{before}{key}: "))
        parts.append(f"coalesce(CAST(to_json(#{position}) AS VARCHAR), 'null')")
    return f"concat({', '.join(parts)}, '}}')"


def _valid_json(text: str) -> str:
    """DuckDB writes NaN and Infinity, which JSON lacks."""
    if "NaN" not in text and "Infinity" not in text:
        return text
    return _STRING_OR_NOT_FINITE.sub(lambda found: _NOT_FINITE.get(found[0], found[0]), text)


def _distinct(names: Sequence[str]) -> list[str]:
    """A repeated name gets a number, or one value would overwrite the other."""
    keys = []
    used: set[str] = set()
    for name in names:
        key = name
        number = 0
        while key in used or (key != name and key in names):  # nor may it take another column's name
            number += 1
            key = f"{name}_{number}"
        keys.append(key)
        used.add(key)
    return keys


def _joined(rows: Rows) -> str:
    return "".join([text for (text,) in rows])


FORMATS: dict[str, Callable[[Database, Result], Pieces]] = {"table": _table, "csv": _csv, "json": _json}
