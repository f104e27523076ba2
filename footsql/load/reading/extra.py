"""Keeps the columns that have no place of their own, as one JSON object a row."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from footsql.load.reading.grid import matching
from footsql.load.reading.sheet import Sheet
from footsql.stats.arrays import Ints

_TEXT = pa.large_string()
_NOTHING, _OPEN, _CLOSE, _COMMA = (pa.scalar(mark, _TEXT) for mark in ("", "{", "}", ","))
_quote = json.JSONEncoder(ensure_ascii=False).encode
# Digits that are a label, not a quantity: 007, or an id too long for a float.
LABEL = r"^(0\d|\d{16,}$)"


def unique_names(names: Iterable[str]) -> list[str]:
    """Name blank headings by position, and number the repeated ones: Gls, Gls_2."""
    taken: dict[str, str] = {}
    for position, name in enumerate(names, 1):
        candidate = name or f"column_{position}"
        repeat = 1
        while candidate.lower() in taken:
            repeat += 1
            candidate = f"{name or 'column'}_{repeat}"
        taken[candidate.lower()] = candidate
    return list(taken.values())


def is_index(sheet: Sheet, column: int) -> bool:
    """Tell the row numbers that pandas and R write in front."""
    return column < 2 and bool(re.fullmatch(r"|Unnamed: \d+|\.\.\.1", sheet.header[column]))


def extra(sheet: Sheet) -> pa.Array:
    """Return each row's unused cells as a JSON object. Call it once every other column has been taken."""
    columns = _unused_columns(sheet)
    codes = sheet.codes[:, columns]
    is_present = codes > 0
    cells = codes[is_present]

    # The JSON is made of pieces: first each distinct value with a comma, then each column's name with a colon.
    name_pieces = _name_pieces(tuple(sheet.header), tuple(columns))
    value_pieces = _as_json(sheet, cells)
    pieces = pa.concat_arrays([value_pieces, name_pieces])

    # One gather lays out name, value, name, value for the whole file. A season file has too many cells for a loop.
    name_codes = np.arange(len(value_pieces), len(pieces), dtype=np.int32)
    order = np.empty(2 * len(cells), np.int32)
    order[0::2] = np.broadcast_to(name_codes, codes.shape)[is_present]
    order[1::2] = cells
    members = _join_runs(pieces.take(order), lengths=2 * is_present.sum(axis=1))

    members = pc.ascii_rtrim(members, ",")
    objects = pc.binary_join_element_wise(_OPEN, members, _CLOSE, _NOTHING)
    return pa.ExtensionArray.from_storage(pa.json_(_TEXT), objects)  # so that DuckDB need not parse it again


@lru_cache(maxsize=200)  # a folder's files have few layouts
def _name_pieces(header: tuple[str, ...], columns: tuple[int, ...]) -> pa.LargeStringArray:
    names = unique_names(header)
    return pa.array([f"{_quote(names[column])}:" for column in columns], _TEXT)


def _unused_columns(sheet: Sheet) -> list[int]:
    filled = np.flatnonzero(sheet.codes.any(axis=0)).tolist()
    unused = [column for column in filled if column not in sheet.used]
    return [column for column in unused if not is_index(sheet, column)]


def _join_runs(texts: pa.LargeStringArray, lengths: Ints) -> pa.LargeStringArray:
    """Join consecutive texts into one for each length. Arrow keeps them end to end, so only the offsets change."""
    _, offsets, characters = texts.buffers()
    firsts = np.append(0, np.cumsum(lengths))
    starts = np.frombuffer(offsets, np.int64)[firsts]
    return pa.LargeStringArray.from_buffers(len(lengths), pa.py_buffer(starts), characters)


def _as_json(sheet: Sheet, cells: Ints) -> pa.LargeStringArray:
    """Return the file's distinct values as JSON, each with a comma after it. Only those in `cells` are sure to be."""
    values = sheet.grid.values
    numbers = sheet.as_numbers.values
    is_label = matching(values, f"{LABEL}| ")  # digits with spaces are more often a list of tags than thousands
    is_needed = np.bincount(cells, minlength=len(values)) > 0
    is_text = is_needed & (np.isnan(numbers) | is_label)

    texts = [_text_as_json(text) for text in values.filter(is_text).to_pylist()]
    written = pa.array(numbers).cast(_TEXT)
    written = pc.replace_with_mask(written, is_text, pa.array(texts, _TEXT))
    return pc.binary_join_element_wise(written, _COMMA, _NOTHING)


def _text_as_json(text: str) -> str:
    lower = text.lower()
    return lower if lower in ("true", "false") else _quote(text)
