"""Reads a JSON file: parses it, and picks which of its tables to load."""

import json
import re
from collections.abc import Callable
from typing import Any

from footsql.errors import LoadError
from footsql.load.reading.grid import Grid, NoTable
from footsql.load.reading.json_tables import JsonTable, find_tables, join_alike
from footsql.load.reading.parts import PART_MARK, no_such_part
from footsql.load.reading.result import Reading

_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{])')
_SPACE = re.compile(r"\s*")
_LISTS_NAMED = 5


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def read_json(text: str, wanted: str, read: Callable[[Grid], Reading]) -> Reading:
    """Read the table that the user named, or else the likeliest in which `read` finds what it looks for."""
    try:
        tables = find_tables(_parse(text))
        if wanted:
            return read(_named(tables, wanted).grid())
        return _read_likeliest(join_alike(tables), read)
    except RecursionError:
        raise LoadError("Its JSON is nested too deeply to be a table.") from None


def _parse(text: str) -> Any:
    """Read one document, or several in a row, as JSON lines are."""
    decoder = json.JSONDecoder(strict=False)
    documents = []
    position = _after_space(text, 0)
    while position < len(text):
        try:
            document, end = decoder.raw_decode(text, position)
        except ValueError as error:
            raise LoadError(f"Its JSON is cut off or damaged ({error}). Download or export it again.") from error
        documents.append(document)
        position = _after_space(text, end)
    return documents[0] if len(documents) == 1 else documents


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _named(tables: list[JsonTable], wanted: str) -> JsonTable:
    by_name = {table.name: table for table in tables}
    if wanted not in by_name:
        raise no_such_part(wanted, list(by_name))
    return by_name[wanted]


def _read_likeliest(tables: list[JsonTable], read: Callable[[Grid], Reading]) -> Reading:
    """Try the outer tables before the inner, so that matches come before their goals, and then the large first."""
    misses = []
    for table in sorted(tables, key=lambda table: (table.is_wrapper(), table.depth, -table.size())):
        try:
            reading = read(table.grid())
        except NoTable as miss:
            misses.append(miss)
            continue
        reading.notes += _choice_notes(table, tables)
        return reading
    raise misses[0] if misses else NoTable("Its JSON holds no records.")


def _choice_notes(chosen: JsonTable, tables: list[JsonTable]) -> list[str]:
    notes = []
    if len(chosen.joined) > 1:
        notes.append(f"Its lists {_listed(chosen.joined)} were read as one.")
    rivals = [table for table in tables if table is not chosen and table.depth == chosen.depth]
    others = [table.name for table in rivals if not table.is_wrapper()]
    if others:
        advice = f"To choose, end the file's name with {PART_MARK}{others[0]}."
        notes.append(f"Its list {chosen.name} was read, not {_listed(others)}. {advice}")
    return notes


def _listed(names: list[str]) -> str:
    more = [f"{len(names) - _LISTS_NAMED:,} more"] if len(names) > _LISTS_NAMED else []
    return ", ".join(names[:_LISTS_NAMED] + more)
