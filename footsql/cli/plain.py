"""The formats at full precision. DuckDB writes the text, and it streams a chunk of rows at a time.

Each format yields nothing until it has its first rows, so that a query that fails prints no header.
"""

import json
import re
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import Any

from footsql.database import Database, Result
from footsql.database.display import CONTROLS, as_text, is_number, printable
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
    values = [f"coalesce({as_text(n, kind)}, 'NULL')" for n, kind in enumerate(result.types, 1)]
    with closing(result.chunks(db.engine, values)) as chunks:
        rows = _printable_rows([tuple(result.columns), *next(chunks, [])])
        widths = [max(map(len, column)) for column in zip(*rows)]
        cells = [f"%{width if is_number(kind) else -width}s" for width, kind in zip(widths, result.types)]
        layout = "  ".join(cells if is_number(result.types[-1]) else [*cells[:-1], "%s"]) + "\n"
        while rows:
            yield "".join([layout % row for row in rows])
            rows = _printable_rows(next(chunks, []))


def _printable_rows(rows: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    text = "".join(map("".join, rows))
    is_safe = text.isprintable() or not CONTROLS.search(text)  # the first test is the quicker
    return rows if is_safe else [tuple(map(printable, row)) for row in rows]


def _csv(db: Database, result: Result) -> Pieces:
    cells = [
        as_text(n, kind) if is_number(kind) or kind.id.startswith(_NEVER_TEXT) else _csv_text(as_text(n, kind))
        for n, kind in enumerate(result.types, 1)
    ]
    header = ",".join(map(_csv_name, result.columns)) + "\n"
    with closing(result.chunks(db.engine, [f"""concat({", ',', ".join(cells)}, chr(10))"""])) as chunks:
        yield header + _joined(next(chunks, []))
        yield from map(_joined, chunks)


def _csv_text(text: str) -> str:
    is_formula = f"regexp_matches({text}, {literal(_FORMULA)}) AND NOT regexp_full_match({text}, {literal(_NEGATIVE)})"
    safe = f"CASE WHEN {is_formula} THEN '''' || {text} ELSE {text} END"
    quoted = f"""'"' || replace({safe}, '"', '""') || '"'"""
    return f"CASE WHEN regexp_matches({text}, {literal(_NEEDS_QUOTES)}) THEN {quoted} ELSE {safe} END"


def _csv_name(name: str) -> str:
    safe = "'" + name if re.match(_FORMULA, name) and not re.fullmatch(_NEGATIVE, name) else name
    return '"' + safe.replace('"', '""') + '"' if re.search(_NEEDS_QUOTES, name) else safe


def _json(db: Database, result: Result) -> Pieces:
    """One array of objects, on one line."""
    members: list[str] = []
    for n, name in enumerate(_distinct(result.columns), 1):
        key = (", " if members else ", {") + json.dumps(name, ensure_ascii=False) + ": "
        members += [literal(key), f"coalesce(CAST(to_json(#{n}) AS VARCHAR), 'null')"]
    with closing(result.chunks(db.engine, [f"concat({', '.join(members)}, '}}')"])) as chunks:
        texts = map(_valid_json, map(_joined, chunks))
        yield "[" + next(texts, "").removeprefix(", ")
        yield from texts
    yield "]\n"


def _valid_json(text: str) -> str:
    """DuckDB writes NaN and Infinity, which JSON lacks."""
    if "NaN" not in text and "Infinity" not in text:
        return text
    return _STRING_OR_NOT_FINITE.sub(lambda found: _NOT_FINITE.get(found[0], found[0]), text)


def _distinct(names: Sequence[str]) -> list[str]:
    """A repeated name gets a number, or one value would overwrite the other."""
    found: dict[str, None] = {}
    for name in names:
        key, number = name, 0
        while key in found or (number and key in names):
            number += 1
            key = f"{name}_{number}"
        found[key] = None
    return list(found)


def _joined(rows: list[tuple[Any, ...]]) -> str:
    return "".join([text for (text,) in rows])


FORMATS: dict[str, Callable[[Database, Result], Pieces]] = {"table": _table, "csv": _csv, "json": _json}
