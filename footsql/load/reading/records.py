"""Lays nested records flat: a field of a field gets a dotted heading, and a list stays one cell of JSON."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

Record = dict[str, Any]
NESTED = (dict, list, tuple, np.ndarray)


def flatten(record: Mapping[Any, Any], prefix: str = "") -> Record:
    flat: Record = {}
    for name, value in record.items():
        if isinstance(value, dict) and not _is_set_of_codes(value):
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


def _is_set_of_codes(record: Record) -> bool:
    """Tell the likes of Opta's {28: None}, where the key says it all, and a column would be blank."""
    return all(str(name).isdigit() for name in record) and any(value is None for value in record.values())


def headings_of(records: list[Record]) -> list[str]:
    """Return the fields of flat records, in order. A `shot` that is null beside others' `shot.xg` is not one."""
    headings = list(dict.fromkeys(name for record in records for name in record))
    parents = {name[:end] for name in headings for end, letter in enumerate(name) if letter == "."}
    parents.intersection_update(headings)
    empty_parents = {name for name in parents if all(record.get(name) is None for record in records)}
    return [name for name in headings if name not in empty_parents]


def cell_text(value: object) -> str:
    """Write a value as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, NESTED):
        return _JSON.encode(value)
    return str(value)


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


_JSON = json.JSONEncoder(ensure_ascii=False, default=_plain)
