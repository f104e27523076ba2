"""Prints results: rounded for a person at a terminal, and whole for anything else."""

import sys
from collections.abc import Iterable
from contextlib import closing

from footsql.cli.context import progress, safe, say
from footsql.cli.plain import FORMATS
from footsql.database import Database, Result

_LONGEST_FORMULA = 40
_MODELS_IN_BRIEF = f"""
    SELECT * REPLACE (
        CASE WHEN length(formula) <= {_LONGEST_FORMULA} THEN formula
             ELSE left(formula, {_LONGEST_FORMULA - 3}) || '...' END AS formula)
    FROM (SHOW MODELS) ORDER BY model"""


def models_query(style: str) -> str:
    """The statement that lists the models. In a terminal's table, a long formula would bury the list."""
    return _MODELS_IN_BRIEF if style == "table" and sys.stdout.isatty() else "SHOW MODELS"


def print_results(db: Database, script: str, style: str) -> None:
    """Run each statement, and print its rows as a `table`, `csv` or `json`, and then its notes."""
    for result in db.stream(script):
        print_result(db, result, style)
        if result.command.endswith(" MODEL") and not result.has_rows:
            say([result.command])


def print_result(db: Database, result: Result, style: str) -> None:
    progress.clear()
    if result.command == "EXPLAIN" and style == "table":
        _write(safe(plan) + "\n" for *_, plan in result)
    elif result.has_rows:
        _print_rows(db, result, style)
    say(result.notes)


def _print_rows(db: Database, result: Result, style: str) -> None:
    is_terminal = sys.stdout.isatty()
    if is_terminal and style == "table":
        from footsql.cli.terminal import print_table

        print_table(result)
        return
    with closing(FORMATS[style](db, result)) as pieces:
        _write(map(safe, pieces) if is_terminal else pieces)


def _write(pieces: Iterable[str]) -> None:
    """Write bytes, so that a file is UTF-8 with the same line ends on every system."""
    sys.stdout.flush()
    for piece in pieces:
        sys.stdout.buffer.write(piece.encode())
        sys.stdout.buffer.flush()
