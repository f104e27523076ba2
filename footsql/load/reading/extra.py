"""Keeps the columns that have no place of their own, as one JSON object a row."""

import json
import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from footsql.load.reading.sheet import Sheet

_TEXT = pa.large_string()
_NOTHING, _OPEN, _CLOSE, _COMMA = (pa.scalar(mark, _TEXT) for mark in ("", "{", "}", ","))
_quote = json.JSONEncoder(ensure_ascii=False).encode
# Digits that are a label, not a quantity: 007, or an id too long for a float.
LABEL = r"^(0\d|\d{16,}$)"


def unique_names(names: Iterable[str]) -> list[str]:
    """Name blank headings by position, and number the repeated ones: Gls, Gls_2."""
    taken: dict[str, str] = {}
    for position, name in enumerate(names, 1):
        candidate, repeat = name or f"column_{position}", 1
        while candidate.lower() in taken:
            repeat += 1
            candidate = f"{name or 'column'}_{repeat}"
        taken[candidate.lower()] = candidate
    return list(taken.values())


def is_index(sheet: Sheet, column: int) -> bool:
    """Tell the row numbers that pandas and R write in front."""
    return column < 2 and bool(re.fullmatch(r"|Unnamed: \d+|\.\.\.1", sheet.header[column]))


def extra(sheet: Sheet) -> pa.Array:
    filled = np.flatnonzero(sheet.codes.any(axis=0)).tolist()
    columns = [column for column in filled if column not in sheet.used and not is_index(sheet, column)]
    names = unique_names(sheet.header)
    codes = sheet.codes[:, columns]
    present = codes > 0
    cells = codes[present]

    # One gather lays out every name and value in order, so each row is then a slice of the result.
    pieces = pa.concat_arrays([_as_json(sheet, cells), pa.array([f"{_quote(names[c])}:" for c in columns], _TEXT)])
    order = np.empty(2 * len(cells), np.int32)
    order[0::2] = np.broadcast_to(len(sheet.grid.values) + np.arange(len(columns), dtype=np.int32), codes.shape)[
        present
    ]
    order[1::2] = cells
    _, offsets, characters = pieces.take(order).buffers()
    starts = np.frombuffer(offsets, np.int64)[np.append(0, 2 * np.cumsum(present.sum(axis=1)))]
    members = pa.LargeStringArray.from_buffers(len(sheet), pa.py_buffer(starts), characters)
    objects = pc.binary_join_element_wise(_OPEN, pc.ascii_rtrim(members, ","), _CLOSE, _NOTHING)
    return pa.ExtensionArray.from_storage(pa.json_(_TEXT), objects)  # so that DuckDB need not parse it again


def _as_json(sheet: Sheet, cells: np.ndarray) -> pa.LargeStringArray:
    """Return the file's distinct values as JSON, each with a comma after it."""
    values, numbers = sheet.grid.values, sheet.as_numbers.values
    # Digits with spaces are more often a list of tags than thousands.
    is_label = pc.match_substring_regex(values, f"{LABEL}| ").fill_null(False).to_numpy(zero_copy_only=False)
    is_text = (np.isnan(numbers) | is_label) & (np.bincount(cells, minlength=len(values)) > 0)
    texts = [
        text.lower() if text.lower() in ("true", "false") else _quote(text)
        for text in values.filter(is_text).to_pylist()
    ]
    written = pc.replace_with_mask(pa.array(numbers).cast(_TEXT), is_text, pa.array(texts, _TEXT))
    return pc.binary_join_element_wise(written, _COMMA, _NOTHING)
