"""The ways in which JSON spells a table: by rows, by columns or by id."""

from collections.abc import Collection, Iterable
from typing import Any

from footsql.load.reading.records import Record

KEY = "key"  # the heading for the name that a record, or its group, is filed under


def is_records(value: Any) -> bool:
    """Whether it is a list of objects. A null among them is an empty row."""
    if not isinstance(value, list):
        return False
    return {type(item) for item in value} - {type(None)} == {dict}


def as_records(value: Any, is_in_record: bool) -> list[Record]:
    """Return the rows of a table in any shape, or none. Within a record, an object of objects is just its fields."""
    if is_records(value):
        return [record for record in value if record]
    if isinstance(value, list):
        return _from_lists(value)
    if is_in_record or not isinstance(value, dict) or not value:
        return []
    if "schema" in value and is_records(value.get("data")):  # pandas' orient="table"
        return list(filter(None, value["data"]))
    return _from_split(value) or _from_column_lists(value) or _from_objects(value)


def _from_lists(rows: list[Any]) -> list[Record]:
    """Read pages of records, or rows of cells of which the first may be a header."""
    if not rows or not _all_are(list, rows):
        return []
    if all(is_records(page) for page in rows if page):
        return [record for page in rows for record in page if record]
    first, *others = rows
    widest = max(map(len, rows))
    is_header = _all_are(str, first) and len(set(first)) == widest
    if is_header:
        return [dict(zip(first, row)) for row in others]
    return [{f"column_{place}": cell for place, cell in enumerate(row, 1)} for row in rows]


def _from_split(table: Record) -> list[Record]:
    """Read pandas' {"columns": [...], "index": [...], "data": [[...]]}."""
    names = table.get("columns")
    rows = table.get("data")
    if not isinstance(names, list) or not isinstance(rows, list) or not _all_are(list, rows):
        return []
    records = [dict(zip(map(str, names), row)) for row in rows]
    index = table.get("index")
    if isinstance(index, list) and len(index) == len(records):
        return _with_keys(list(map(str, index)), records)
    return records


def _from_column_lists(columns: Record) -> list[Record]:
    """Read {"date": [...], "home": [...]}."""
    lists = list(columns.values())
    if len(lists) < 2 or not _all_are(list, lists) or len(set(map(len, lists))) > 1 or any(map(is_records, lists)):
        return []
    return [dict(zip(columns, row)) for row in zip(*lists)]


def _from_objects(objects: Record) -> list[Record]:
    """Read records by id, or pandas' columns by row label."""
    inner = list(objects.values())
    if not _all_are(dict, inner) or not are_alike([set(record) for record in inner]):
        return []
    if len(inner) == 1 and not _are_numbers(objects):  # {"data": {...}} is a wrapper
        return []
    if not _is_by_column(objects):
        return _with_keys(list(objects), inner)
    labels = list(dict.fromkeys(label for column in inner for label in column))
    records = [{name: column.get(label) for name, column in objects.items()} for label in labels]
    return _with_keys(labels, records)


def _is_by_column(objects: Record) -> bool:
    """Numbers label rows. Failing those, a column holds values of one type and a row seldom does."""
    if _are_numbers(objects):
        return False
    if _are_numbers(fields_of(objects.values())):
        return True
    types = [{_type_of(value) for value in inner.values() if value is not None} for inner in objects.values()]
    return all(len(own) <= 1 for own in types) and len(set().union(*types)) > 1


def _type_of(value: object) -> type:
    return float if type(value) is int else type(value)


def _with_keys(keys: list[str], records: list[Record]) -> list[Record]:
    """Keep what the records are filed under, unless it only counts them."""
    if keys == [str(place) for place in range(len(keys))]:
        return records
    return [{KEY: name} | record for name, record in zip(keys, records)]


def are_alike(field_sets: list[set[str]]) -> bool:
    """Whether each has most of its fields in common with the fullest."""
    fullest = max(field_sets, key=len)
    return all(2 * len(fields & fullest) > len(fields | fullest) for fields in field_sets)


def fields_of(records: Iterable[Record]) -> set[str]:
    return {name for record in records for name in record}


def _are_numbers(names: Collection[str]) -> bool:
    return all(name.isdigit() for name in names)


def _all_are(kind: type, values: Iterable[object]) -> bool:
    return all(isinstance(value, kind) for value in values)
