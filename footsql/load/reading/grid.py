"""Splits a text file into a grid of cells, however ragged it is."""

import csv
import io
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes

from footsql.errors import LoadError

MAX_LINE = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 250_000_000
_SEPARATORS = ";\t|,"
_BLANKS = pa.array(["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"])
_OTHER_FORMATS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "It is a workbook or a zip archive. Save it as CSV, or unpack it.",
    rb"(?i)\W*<(!doctype|!--|\?xml|html|head|body|title|h1|div|table|meta|script)": (
        "It is a web page, not a CSV file: most likely an error page. Download it again."
    ),
    rb'\s*(\[\s*)?\{\s*"': "It is JSON, not a CSV file. Flatten it to one row a record, or pass a DataFrame.",
}

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


@dataclass(frozen=True)
class Grid:
    """The rows that are not empty. Each distinct text is held once, so that it is parsed once."""

    values: pa.StringArray  # trimmed; the first is NULL and stands for every blank
    codes: np.ndarray  # rows x columns, as positions in `values`
    lines: np.ndarray  # each row's line in the file
    separator: str

    def row(self, index: int) -> list[str]:
        return [text or "" for text in self.values.take(self.codes[index]).to_pylist()]


def read_grid(data: bytes) -> Grid:
    text = _decode(data)
    if declared := re.match(r'"?sep=(.)"?\W*?\n', text, re.IGNORECASE):  # Excel's hint
        text = text[declared.end() - 1 :]
    separator = declared[1] if declared and declared[1] in _SEPARATORS else _separator(text)
    rows, lines = _split(text, separator)
    if pasted := _pasted_into_one_column(rows):
        rows, lines = _split(pasted, separator := ",")

    cells = rows.flatten().dictionary_encode()
    values = pc.utf8_trim(cells.dictionary, " \t\n\u200b\ufeff\x1a")
    is_blank = pc.is_in(values, _BLANKS).to_numpy(zero_copy_only=False)
    flat = np.where(is_blank, 0, np.arange(1, len(values) + 1, dtype=np.int32))[cells.indices.to_numpy()]
    widths = np.diff(rows.offsets.to_numpy())
    if widths.max() > MAX_COLUMNS or len(widths) * int(widths.max()) > MAX_CELLS:
        raise LoadError(
            f"Line {lines[widths.argmax()]:,} has {widths.max():,} cells. "
            f"The limits are {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells: split the file."
        )
    codes = np.zeros((len(widths), widths.max()), np.int32)
    codes[np.arange(widths.max()) < widths[:, None]] = flat
    filled = codes.any(axis=1)
    if not filled.any():
        raise LoadError("It is empty.")
    return Grid(pa.concat_arrays([pa.nulls(1, pa.string()), values]), codes[filled], lines[filled], separator)


def _decode(data: bytes) -> str:
    for start, message in _OTHER_FORMATS.items():
        if re.match(start, data[:1000]):
            raise LoadError(message)
    decoded = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    text = "\0" if decoded is None else str(decoded).lstrip("\ufeff").rstrip("\0")
    if "\0" in text:
        raise LoadError("It is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV in UTF-8.")
    if not text.isascii():  # names that look the same must be the same
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _separator(text: str) -> str:
    """Return the separator on which most of the first lines agree."""
    sample = re.sub(r'"[^"]*"', "", text[:30_000]).split("\n", 60)[:60]

    def agreement(separator: str) -> tuple[int, int]:
        counts = Counter(line.count(separator) for line in sample if separator in line)
        return max(((lines, count) for count, lines in counts.items()), default=(0, 0))

    return max(_SEPARATORS, key=agreement) if any(mark in "".join(sample) for mark in _SEPARATORS) else ","


def _split(text: str, separator: str) -> tuple[pa.ListArray, np.ndarray]:
    """Return each row's cells, and the line on which it starts."""
    lines = pc.split_pattern(pa.array([text]), "\n").flatten()
    lengths = pc.binary_length(lines).to_numpy()
    if lengths.max() > MAX_LINE:
        raise LoadError(f"Line {lengths.argmax() + 1:,} is longer than the limit of {MAX_LINE:,} bytes. Is it CSV?")
    if '"' not in text:
        return pc.split_pattern(lines, separator), np.arange(1, len(lines) + 1)

    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    blocks, rows, ends = [], [], [0]
    with suppress(csv.Error):  # an endless cell, which is refused below
        for row in reader:
            if reader.line_num > ends[-1] + 1 and not _closes_its_quotes(lines[ends[-1] : reader.line_num], separator):
                break
            rows.append(row)
            ends.append(reader.line_num)
            if len(rows) == 10_000:  # Python's strings take far more room than Arrow's
                blocks.append(pa.array(rows, pa.list_(pa.string())))
                rows = []
    if ends[-1] < len(lines) - text.endswith("\n"):
        raise LoadError(f'A quote (") on line {ends[-1] + 1:,} is never closed. Close it or remove it.')
    return pa.concat_arrays([*blocks, pa.array(rows, pa.list_(pa.string()))]), np.array(ends[:-1]) + 1


def _pasted_into_one_column(rows: pa.ListArray) -> str | None:
    """Return the CSV text that was pasted into a spreadsheet's first column, as FBref's often is, and then saved."""
    if any(any((rows[index].as_py() or [])[1:]) for index in range(min(2, len(rows)))):  # the usual case, quickly
        return None
    sample = [row for row in rows[:60].to_pylist() if any(row)]
    if any(any(row[1:]) for row in sample) or 2 * sum(row[0].count(",") >= 4 for row in sample) <= len(sample):
        return None
    return "\n".join(row[0] if row else "" for row in rows.to_pylist())


def _closes_its_quotes(lines: pa.StringArray, separator: str) -> bool:
    """Tell a cell with line breaks from a stray quote, which would swallow the rows after it."""
    try:
        return bool(list(csv.reader(lines.to_pylist(), delimiter=separator, skipinitialspace=True, strict=True)))
    except csv.Error:
        return False
