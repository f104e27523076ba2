"""Splits a text file into a grid of cells, however ragged it is."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from footsql.errors import LoadError
from footsql.load.reading.decoding import tidy
from footsql.stats.arrays import Bools, Ints

MAX_LINE = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 250_000_000
_LIMITS = f"The limits are {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells: split the file."
_SEPARATORS = ";\t|,"  # of two that fit equally, the first
_PADDING = " \t\n\u200b\ufeff\x1a"
_SAMPLE_LINES = 60
_BLOCK_ROWS = 10_000
_BLANKS = ["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"]

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


class NoTable(LoadError):
    """It holds no table of the kind that was asked for, as opposed to one that cannot be read."""


@dataclass(frozen=True)
class Grid:
    """The rows that are not empty. Each distinct text is held once, so that it is parsed once."""

    values: pa.StringArray  # trimmed; the first is NULL and stands for every blank
    codes: Ints  # (rows, columns), as positions in `values`
    lines: Ints  # each row's line in the file
    separator: str

    def row(self, index: int) -> list[str]:
        return self.texts(self.codes[index])

    def texts(self, codes: Ints) -> list[str]:
        return [text or "" for text in self.values.take(codes).to_pylist()]


def read_grid(text: str) -> Grid:
    text, separator = _find_separator(text)
    rows, lines = _split(text, separator)
    return _unpasted(rows) or _lay_out(rows, lines, separator)


def grid_of_records(rows: Iterable[list[str]]) -> Grid:
    """Make a grid of a header and records. A row's line is its record's number."""
    cells = _tidied(rows)
    return _lay_out(cells, np.arange(len(cells)), ",")


def grid_of_sheet(rows: Iterable[list[str]], first_line: int) -> Grid:
    cells = _tidied(rows)
    return _unpasted(cells) or _lay_out(cells, np.arange(len(cells)) + first_line, ",")


def check_shape(rows: int, columns: int) -> None:
    if not rows or not columns:
        raise NoTable("It is empty.")
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise LoadError(f"It has {rows:,} rows of {columns:,} cells. {_LIMITS}")


def _tidied(rows: Iterable[list[str]]) -> pa.ListArray:
    return pa.array(([tidy(cell) for cell in row] for row in rows), pa.list_(pa.string()))


def _unpasted(rows: pa.ListArray) -> Grid | None:
    pasted = _pasted_into_one_column(rows)
    if not pasted:
        return None
    rows, lines = _split(pasted, ",")
    return _lay_out(rows, lines, ",")


def _lay_out(rows: pa.ListArray, lines: Ints, separator: str) -> Grid:
    widths = np.diff(rows.offsets.to_numpy())
    _check_size(widths, lines)
    values, cells = _encode(rows.flatten())
    # Each row's cells fill it from the left, and a short row ends in blanks.
    is_in_row = np.arange(widths.max(), dtype=widths.dtype) < widths[:, None]
    codes = np.zeros(is_in_row.shape, np.int32)
    codes[is_in_row] = cells

    filled = codes.any(axis=1)
    if not filled.any():
        raise NoTable("It is empty.")
    return Grid(values, codes[filled], lines[filled], separator)


def matching(texts: pa.StringArray, pattern: str) -> Bools:
    """Return in which texts a regular expression is found. It is never found in NULL."""
    found = pc.match_substring_regex(texts, pattern).fill_null(False)
    is_found: Bools = found.to_numpy(zero_copy_only=False)
    return is_found


def _check_size(widths: Ints, lines: Ints) -> None:
    widest = int(widths.max())
    if widest > MAX_COLUMNS or len(widths) * widest > MAX_CELLS:
        raise LoadError(f"Line {lines[widths.argmax()]:,} has {widest:,} cells. {_LIMITS}")


def _encode(cells: pa.StringArray) -> tuple[pa.StringArray, Ints]:
    """Return the distinct texts after a NULL, and each cell's position among them."""
    encoded = cells.dictionary_encode()
    distinct = pc.utf8_trim(encoded.dictionary, _PADDING)
    is_blank = pc.is_in(distinct, pa.array(_BLANKS, pa.string())).to_numpy(zero_copy_only=False)
    positions = np.arange(1, len(distinct) + 1, dtype=np.int32)
    positions[is_blank] = 0
    values = pa.concat_arrays([pa.nulls(1, pa.string()), distinct])
    return values, positions.take(encoded.indices.to_numpy())


def _find_separator(text: str) -> tuple[str, str]:
    """Return the text without Excel's first line `sep=;`, if it has one, and the separator."""
    hint = re.match(r'"?sep=(.)"?\W*?\n', text, re.IGNORECASE)
    if hint:
        text = text[hint.end() - 1 :]  # the line break stays, so that lines keep their numbers
        if hint[1] in _SEPARATORS:
            return text, hint[1]
    return text, _guess_separator(text)


def _guess_separator(text: str) -> str:
    """Return the separator on which most of the first lines agree."""
    unquoted = re.sub(r'"[^"]*"', "", text[:30_000])
    sample = unquoted.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    best = ","
    best_score = (0, 0)
    present = [separator for separator in _SEPARATORS if separator in unquoted]
    if len(present) == 1 and present[0] in sample[0]:  # the usual case, quickly
        return present[0]
    for separator in present:
        lines_by_count = Counter(line.count(separator) for line in sample)
        for count, lines in lines_by_count.items():
            if count and (lines, count) > best_score:
                best = separator
                best_score = (lines, count)
    return best


def _split(text: str, separator: str) -> tuple[pa.ListArray, Ints]:
    """Return each row's cells, and the line on which it starts."""
    data = np.frombuffer(bytearray(text + "\n", "utf-8"), np.uint8)
    is_break = data == ord("\n")
    breaks = np.flatnonzero(is_break)
    lengths = np.diff(breaks, prepend=-1) - 1
    if lengths.max() > MAX_LINE:
        raise LoadError(f"Line {lengths.argmax() + 1:,} is longer than the limit of {MAX_LINE:,} bytes. Is it CSV?")
    if '"' in text:
        return _split_quoted(text, separator)

    # Each cell keeps the byte that ends it, as a line break that is trimmed later, so no text has to be moved.
    ends = np.flatnonzero(is_break | (data == ord(separator)))
    data[ends] = ord("\n")
    cells = pa.StringArray.from_buffers(len(ends), pa.py_buffer(_offsets(ends)), pa.py_buffer(data))
    last_cells = np.searchsorted(ends, breaks)
    return pa.ListArray.from_arrays(_offsets(last_cells), cells), np.arange(1, len(breaks) + 1)


def _offsets(lasts: Ints) -> Ints:
    """Return Arrow's offsets for runs that end at these positions."""
    offsets = np.zeros(len(lasts) + 1, np.int32)
    np.add(lasts, 1, out=offsets[1:], casting="unsafe")
    return offsets


def _split_quoted(text: str, separator: str) -> tuple[pa.ListArray, Ints]:
    """Split with the csv module, which is slower but knows that a quoted cell may hold anything."""
    lines = pc.split_pattern(pa.array([text]), "\n").flatten()
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    row_type = pa.list_(pa.string())
    blocks = []
    rows = []
    first_lines = []
    lines_read = 0
    with suppress(csv.Error):  # an endless cell, which is refused below
        for row in reader:
            spans_lines = reader.line_num > lines_read + 1
            if spans_lines and not _closes_its_quotes(lines[lines_read : reader.line_num], separator):
                break
            rows.append(row)
            first_lines.append(lines_read + 1)
            lines_read = reader.line_num
            if len(rows) == _BLOCK_ROWS:  # Python's strings take far more room than Arrow's
                blocks.append(pa.array(rows, row_type))
                rows = []
    blocks.append(pa.array(rows, row_type))

    last_line = len(lines) - 1 if text.endswith("\n") else len(lines)
    if lines_read < last_line:
        raise LoadError(f'A quote (") on line {lines_read + 1:,} is never closed. Close it or remove it.')
    return pa.concat_arrays(blocks), np.array(first_lines)


def _pasted_into_one_column(rows: pa.ListArray) -> str | None:
    """Return the CSV text that was pasted into a spreadsheet's first column, as FBref's often is, and then saved."""
    first_cells = pc.list_slice(rows[:2], 0, 2)
    if _fill_other_columns(_as_lists(first_cells)):  # the usual case, quickly
        return None
    sample = [row for row in _as_lists(rows[:_SAMPLE_LINES]) if any(row)]
    if _fill_other_columns(sample):
        return None
    like_csv = [row for row in sample if row[0].count(",") >= 4]
    if len(like_csv) <= len(sample) / 2:
        return None
    return "\n".join(row[0] if row else "" for row in _as_lists(rows))


def _as_lists(rows: pa.ListArray) -> list[list[str]]:
    return [[cell.removesuffix("\n") for cell in row] for row in rows.to_pylist()]


def _fill_other_columns(rows: list[list[str]]) -> bool:
    return any(any(row[1:]) for row in rows)


def _closes_its_quotes(lines: pa.StringArray, separator: str) -> bool:
    """Tell a cell with line breaks from a stray quote, which would swallow the rows after it."""
    reader = csv.reader(lines.to_pylist(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return bool(list(reader))
    except csv.Error:
        return False
