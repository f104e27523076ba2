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
    # A row is made of pairs of pieces: a name and a value for each cell, and then a blank's pair that closes it.
    codes = np.zeros((len(sheet), len(columns) + 1), np.int32)
    codes[:, :-1] = sheet.codes[:, columns]
    is_written = codes > 0
    is_written[:, -1] = True
    cells = codes[is_written]
    value_pieces = _as_json(sheet, cells)
    name_pieces = _name_pieces(tuple(sheet.header), tuple(columns))

    name_codes = len(value_pieces) + 2 * np.arange(codes.shape[1], dtype=np.int32)
    names = np.broadcast_to(name_codes, codes.shape)[is_written]
    starts = np.append(0, np.cumsum(np.count_nonzero(is_written, axis=1)))
    names[starts[:-1]] += 1  # a row's first name opens the object

    # One gather lays out name, value, name, value for the whole file. A season file has too many cells for a loop.
    order = np.column_stack([names, cells]).ravel()
    pieces = pa.concat_arrays([value_pieces, name_pieces]).take(order)
    objects = _join_runs(pieces, 2 * starts)
    return pa.ExtensionArray.from_storage(pa.json_(_TEXT), objects)  # so that DuckDB need not parse it again


@lru_cache(maxsize=200)  # a folder's files have few layouts
def _name_pieces(header: tuple[str, ...], columns: tuple[int, ...]) -> pa.LargeStringArray:
    """Return two pieces for each column and for the row's end: one to follow a value, and one to start a row."""
    names = unique_names(header)
    pieces = []
    for column in columns:
        name = _quote(names[column])
        pieces += [f",{name}:", f"{{{name}:"]
    return pa.array([*pieces, "}", "{}"], _TEXT)


def _unused_columns(sheet: Sheet) -> list[int]:
    filled = np.flatnonzero(sheet.codes.any(axis=0)).tolist()
    unused = [column for column in filled if column not in sheet.used]
    return [column for column in unused if not is_index(sheet, column)]


def _join_runs(texts: pa.LargeStringArray, starts: Ints) -> pa.LargeStringArray:
    """Join the texts from each start to the next. Arrow keeps them end to end, so only the offsets change."""
    _, offsets, characters = texts.buffers()
    joined_offsets = np.frombuffer(offsets, np.int64)[starts]
    return pa.LargeStringArray.from_buffers(len(starts) - 1, pa.py_buffer(joined_offsets), characters)


def _as_json(sheet: Sheet, cells: Ints) -> pa.LargeStringArray:
    """Return the file's distinct values as JSON, and the blank as nothing. Only those in `cells` are sure to be."""
    values = sheet.grid.values
    numbers = sheet.as_numbers.values
    is_label = matching(values, f"{LABEL}| ")  # digits with spaces are more often a list of tags than thousands
    is_needed = np.bincount(cells, minlength=len(values)) > 0
    is_text = is_needed & (np.isnan(numbers) | is_label)

    texts = [_text_as_json(text) for text in values.filter(is_text).to_pylist()]
    written = pa.array(numbers).cast(_TEXT)
    return pc.replace_with_mask(written, is_text, pa.array(texts, _TEXT))


def _text_as_json(text: str | None) -> str:
    if text is None:
        return ""
    lower = text.lower()
    return lower if lower in ("true", "false") else _quote(text)
