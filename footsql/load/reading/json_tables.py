"""Finds the tables in a JSON document: its lists of records, however they are wrapped."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

from footsql.load.reading.grid import Grid, check_shape, grid_of_records
from footsql.load.reading.json_shapes import KEY, are_alike, as_records, fields_of, is_records
from footsql.load.reading.records import Record, cell_text, flatten, headings_of
from footsql.load.reading.sheet import key

Path = tuple[str, ...]  # the names of the fields that lead to a place

_MAX_CONTEXT = 30  # a larger object beside a list is data of its own, and says nothing about each row
_MAX_WRAPPER_FIELDS = 3


@dataclass
class JsonTable:
    """The records at one place in a document, each with the plain fields of the objects around it."""

    path: Path
    depth: int  # how many lists of records it is inside
    records: list[Record] = field(default_factory=list)
    contexts: list[Record] = field(default_factory=list)
    joined: list[str] = field(default_factory=list)  # the names of the lists that it was made of

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @cached_property
    def fields(self) -> set[str]:
        return fields_of(self.records)

    def size(self) -> int:
        return sum(map(len, self.records))

    def grid(self) -> Grid:
        """Lay the records out under a header."""
        records = [flatten(record) for record in self.records]
        own = headings_of(records)
        inherited = headings_of(self.contexts)
        header = own + _inherited_headings(inherited, own)
        check_shape(len(records), len(header))
        rows = (
            [cell_text(record.get(name)) for name in own] + [cell_text(context.get(name)) for name in inherited]
            for record, context in zip(records, self.contexts)
        )
        return grid_of_records(chain([header], rows))

    def is_wrapper(self) -> bool:
        """Whether its records do little but hold other records, as rounds hold matches."""
        if not all(any(map(is_records, record.values())) for record in self.records):
            return False
        return all(len(_context(record)) <= _MAX_WRAPPER_FIELDS for record in self.records)


def find_tables(document: Any) -> list[JsonTable]:
    """Return a table for each place that holds records. A document with none is one record."""
    found: dict[tuple[Path, int], JsonTable] = {}
    _search(document, (), 0, {}, found)
    if not found and isinstance(document, dict):
        return [JsonTable((), 0, [document], [{}])]
    return list(found.values())


def join_alike(tables: list[JsonTable]) -> list[JsonTable]:
    """Join neighbouring lists of like records, such as `h` and `a`, or `home.shots` and `away.shots`."""
    groups: list[list[JsonTable]] = []
    for table in tables:
        for group in groups:
            if _are_siblings(table, group[0]):
                group.append(table)
                break
        else:
            groups.append([table])
    return [_joined(group) if len(group) > 1 else group[0] for group in groups]


def _are_siblings(one: JsonTable, other: JsonTable) -> bool:
    if (one.depth, len(one.path)) != (other.depth, len(other.path)):
        return False
    return len(_own_names(one.path, other.path)) == 1 and are_alike([one.fields, other.fields])


def _own_names(path: Path, other: Path) -> list[str]:
    return [name for name, other_name in zip(path, other) if name != other_name]


def _joined(group: list[JsonTable]) -> JsonTable:
    """Each row gets its list's name as its `key`. A list that only repeats others, as goals do shots, is left out."""
    first, second, *_ = group
    whole = JsonTable(first.path, first.depth)
    seen: set[str] = set()
    for table in sorted(group, key=JsonTable.size, reverse=True):
        texts = set(map(repr, table.records))
        if texts <= seen:
            continue
        seen |= texts
        (name,) = _own_names(table.path, second.path if table is first else first.path)
        whole.records += [{KEY: name} | record for record in table.records]
        whole.contexts += table.contexts
        whole.joined.append(table.name)
    return whole


def _search(value: Any, path: Path, depth: int, context: Record, found: dict[tuple[Path, int], JsonTable]) -> None:
    """Add the tables at and under one place to `found`."""
    records = as_records(value, is_in_record=depth > 0)
    if records:
        table = found.setdefault((path, depth), JsonTable(path, depth))
        table.records += records
        table.contexts += [context] * len(records)
        objects = records
        depth += 1
    else:
        objects = [value] if isinstance(value, dict) else []

    for fields in objects:
        branches = [name for name, inner in fields.items() if _may_hold_table(inner, depth)]
        inner_context = context | _context(fields) if branches else context
        for name in branches:
            _search(fields[name], (*path, name), depth, inner_context, found)


def _may_hold_table(value: Any, depth: int) -> bool:
    if not depth:
        return isinstance(value, dict | list)
    if isinstance(value, dict):
        return any(_may_hold_table(inner, depth) for inner in value.values())
    return is_records(value)


def _context(record: Record) -> Record:
    """Return an object's single values, and those of the small objects in it."""
    context: Record = {}
    for name, value in record.items():
        if isinstance(value, dict):
            fields = flatten(value, f"{name}.")
            plain = {heading: cell for heading, cell in fields.items() if not isinstance(cell, list)}
            if len(plain) <= _MAX_CONTEXT:
                context |= plain
        elif not isinstance(value, list):
            context[name] = value
        elif isinstance(value, dict):  # its own few fields may still name the match
            own = {f"{name}.{inner}": cell for inner, cell in value.items() if not isinstance(cell, dict | list)}
            if len(own) <= _MAX_CONTEXT:
                context |= own
    return context


def _inherited_headings(inherited: list[str], own: list[str]) -> list[str]:
    """Mark a wrapper's field that could pass for the record's own: its `id`, or its `date` beside `utcDate`."""
    own_keys = [key(name) for name in own]

    def clashes(name: str) -> bool:
        return name == "id" or any(other.startswith(name) or other.endswith(name) for other in own_keys)

    return [f"parent.{name}" if clashes(key(name)) else name for name in inherited]
