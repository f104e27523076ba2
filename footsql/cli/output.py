"""Prints results as a table, CSV or JSON."""

import csv
import json
import math
import sys
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from footsql.cli.context import progress, say
from footsql.database import Database, Result

# A spreadsheet runs a cell that starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def print_results(db: Database, script: str, style: str) -> None:
    for result in db.stream(script):
        if result.has_rows:
            progress.clear()
            _WRITERS[style](result)
            sys.stdout.flush()
        say(result.notes)


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return json.dumps(_jsonable(value), ensure_ascii=False) if isinstance(value, list | dict | tuple) else str(value)


def _write_table(result: Result) -> None:
    rows = [["NULL" if value is None else _text(value) for value in row] for row in result.fetchall()]
    widths = [max(map(len, column)) for column in zip(result.columns, *rows)]
    for row in [result.columns, *rows]:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip())


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return "'" + value if value.startswith(_FORMULA_STARTS) else value
    return _text(value) if isinstance(value, bool | list | dict | tuple) else value


def _write_csv(result: Result) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_csv_cell, result.columns))
    writer.writerows(map(_csv_cell, row) for row in result.fetchall())


def _jsonable(value: Any) -> Any:
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else None if math.isnan(value) else str(value)
        case Decimal():
            return int(value) if value == int(value) else float(value)
        case list() | tuple():
            return [_jsonable(item) for item in value]
        case dict():
            return {str(key): _jsonable(item) for key, item in value.items()}
    return str(value)


def _write_json(result: Result) -> None:
    print(json.dumps([dict(zip(result.columns, map(_jsonable, row))) for row in result], ensure_ascii=False))


_WRITERS: dict[str, Callable[[Result], None]] = {"table": _write_table, "csv": _write_csv, "json": _write_json}
