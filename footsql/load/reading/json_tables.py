"""Finds the tables in a JSON document: its lists of records, however they are wrapped."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from footsql.errors import LoadError
from footsql.load.reading.grid import Grid, check_shape, grid_of
from footsql.load.reading.json_shapes import as_records, is_records
from footsql.load.reading.records import Record, cell_text, flatten, headings_of
from footsql.load.reading.sheet import key

_START = re.compile(r'\s*(\{\s*["}]|\[\s*(\{|\]|\[\s*["\d]))')
_SPACE = re.compile(r"\s*")
_MAX_CONTEXT = 30  # a larger object beside a list is data of its own, and says nothing about each row
_MAX_WRAPPER_FIELDS = 3


@dataclass
class JsonTable:
    """The records at one place in a document, each with the plain fields of the objects around it."""

    path: str
    depth: int  # how many lists of records it is inside
    records: list[Record] = field(default_factory=list)
    contexts: list[Record] = field(default_factory=list)

    def grid(self) -> Grid:
        """Lay the records out under a header. A row's line is its record's number."""
        records = [flatten(record) for record in self.records]
        own = headings_of(records)
        inherited = headings_of(self.contexts)
        header = own + _inherited_headings(inherited, own)
        check_shape(len(records), len(header))
        rows = (
            [cell_text(record.get(name)) for name in own] + [cell_text(context.get(name)) for name in inherited]
            for record, context in zip(records, self.contexts)
        )
        return grid_of(header, rows, first_line=0)

    def is_wrapper(self) -> bool:
        """Whether its records do little but hold other records, as rounds hold matches."""
        if not all(any(map(is_records, record.values())) for record in self.records):
            return False
        return all(len(_context(record)) <= _MAX_WRAPPER_FIELDS for record in self.records)


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def json_tables(text: str) -> list[JsonTable]:
    """Return a document's tables, the likeliest first: the outer before the inner, then the long before the short."""
    found: dict[str, JsonTable] = {}
    try:
        document = _parse(text)
        _search(document, "", 0, {}, found)
    except RecursionError:
        raise LoadError("Its JSON is nested too deeply to be a table.") from None
    if not found and isinstance(document, dict):
        return [JsonTable("", 0, [document], [{}])]
    return sorted(found.values(), key=lambda table: (table.is_wrapper(), table.depth, -len(table.records)))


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


def _search(value: Any, path: str, depth: int, context: Record, found: dict[str, JsonTable]) -> None:
    """Add the tables at and under one place to `found`."""
    records = as_records(value, is_in_record=depth > 0)
    if records:
        table = found.setdefault(path, JsonTable(path, depth))
        table.records += records
        table.contexts += [context] * len(records)
        for record in records:
            _search_fields(record, path or "[]", depth + 1, context, found)
    elif isinstance(value, dict):
        _search_fields(value, path, depth, context, found)


def _search_fields(record: Record, path: str, depth: int, outer: Record, found: dict[str, JsonTable]) -> None:
    branches = {name: value for name, value in record.items() if _may_hold_table(value, depth)}
    if not branches:
        return
    context = outer | _context(record)
    for name, value in branches.items():
        _search(value, f"{path}.{name}" if path else name, depth, context, found)


def _may_hold_table(value: Any, depth: int) -> bool:
    if not depth:
        return isinstance(value, dict | list)
    if isinstance(value, dict):
        return any(_may_hold_table(inner, depth) for inner in value.values())
    return is_records(value)


def _context(record: Record) -> Record:
    return dict(_plain_fields(record))


def _plain_fields(record: Record) -> Iterator[tuple[str, Any]]:
    """Yield an object's single values, and those of the small objects in it that hold no table."""
    for name, value in record.items():
        fields = flatten({name: value})
        plain = {heading: cell for heading, cell in fields.items() if not isinstance(cell, list)}
        if len(plain) <= _MAX_CONTEXT:
            yield from plain.items()


def _inherited_headings(inherited: list[str], own: list[str]) -> list[str]:
    """Mark a wrapper's field that could pass for the record's own: its `id`, or its `date` beside `utcDate`."""
    own_keys = [key(name) for name in own]

    def clashes(name: str) -> bool:
        return name == "id" or any(other.startswith(name) or other.endswith(name) for other in own_keys)

    return [f"parent.{name}" if clashes(key(name)) else name for name in inherited]
