"""Joins columns of encoded values into one message a row, with no Python loop over the rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from footsql.server.values.charsets import UTF8, Charset

_DATA_ROW = b"D"
_COPY_DATA = b"d"
_LENGTH_GAP = bytes(4)  # room for a length that is written later
_VALUE_GAP = pa.scalar(_LENGTH_GAP, pa.binary())
# COPY's binary format starts with a signature, flags and an empty extension, and ends with a row of -1 columns.
_SIGNATURE = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_TRAILER = b"d\0\0\0\6\xff\xff"
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def data_rows(columns: Sequence[pa.BinaryArray], kind: bytes = _DATA_ROW) -> pa.BinaryArray:
    """Return a message for each row: its kind, its length, the count of values, and each value after its length.

    Arrow joins the values with gaps for the lengths, and NumPy fills those in, a column at a time.
    """
    header = kind + _LENGTH_GAP + len(columns).to_bytes(2)
    rows, starts, int32_at = _joined(header, columns, _VALUE_GAP)
    gaps = starts + len(header)  # where each row has the length of the present column's value
    for column in columns:
        sizes = _sizes(_offsets(column))
        if column.null_count:
            nulls = np.flatnonzero(column.is_null().to_numpy(zero_copy_only=False))
            sizes[nulls] = -1  # NULL has the length -1,
            int32_at[gaps] = sizes
            sizes[nulls] = 0  # and takes no room
        else:
            int32_at[gaps] = sizes
        gaps += sizes
        gaps += len(_LENGTH_GAP)
    return rows


def _joined(
    header: bytes, pieces: Sequence[pa.Array | pa.Scalar], separator: pa.Scalar
) -> tuple[pa.BinaryArray, NDArray[np.intp], NDArray[np.int32]]:
    """Return the messages, where each starts, and a view of them as a 32-bit number at every byte."""
    rows = pc.binary_join_element_wise(pa.scalar(header, pa.binary()), *pieces, separator, null_handling="replace")
    offsets = _offsets(rows)
    data = rows.buffers()[2]
    int32_at: NDArray[np.int32] = np.ndarray((data.size - 3,), ">i4", data, strides=(1,))
    starts = offsets[:-1].astype(np.intp)
    int32_at[starts + 1] = _sizes(offsets) - 1  # a message's length follows its kind, and leaves that byte out
    return rows, starts, int32_at


def _offsets(values: pa.BinaryArray) -> NDArray[np.int32]:
    """Where each value starts in the array's data, and then where the last one ends."""
    return np.frombuffer(values.buffers()[1], np.int32, len(values) + 1, 4 * values.offset)


def _sizes(offsets: NDArray[np.int32]) -> NDArray[np.int32]:
    return offsets[1:] - offsets[:-1]


def contents(rows: pa.BinaryArray) -> memoryview:
    """Return the messages end to end, without copying."""
    offsets = _offsets(rows)
    return memoryview(rows.buffers()[2])[offsets[0] : offsets[-1]]


@dataclass(frozen=True)
class Copy:
    """The layout of COPY ... TO STDOUT."""

    format: str
    delimiter: str
    null: str
    quote: str
    header: bool
    charset: Charset

    @property
    def is_binary(self) -> bool:
        return self.format == "binary"

    @property
    def cell_charset(self) -> Charset:
        """Lines are converted whole, after escaping, as in some encodings half a character looks like a backslash."""
        return self.charset if self.is_binary else UTF8

    def opening(self, names: list[str]) -> bytes | memoryview:
        if not self.header:
            return b""
        columns = [pa.array([name], pa.binary()) for name in names]
        return contents(self.rows(columns))

    def rows(self, columns: Sequence[pa.BinaryArray]) -> pa.BinaryArray:
        if self.is_binary:
            return data_rows(columns, _COPY_DATA)
        escaped = [self._escape(column).fill_null(self.null.encode()) for column in columns]
        lines = pc.binary_join_element_wise(*escaped, self.delimiter.encode())
        pieces = [self.charset.convert(lines), pa.scalar(b"\n")]
        messages, _, _ = _joined(_COPY_DATA + _LENGTH_GAP, pieces, separator=pa.scalar(b""))
        return messages

    def signed(self, messages: bytes | memoryview) -> bytes:
        """Put the binary format's signature inside the first message, where some clients need it."""
        size = int.from_bytes(messages[1:5]) + len(_SIGNATURE)
        return _COPY_DATA + size.to_bytes(4) + _SIGNATURE + messages[5:]

    def closing(self, is_empty: bool) -> bytes:
        if not self.is_binary:
            return b""
        return self.signed(_TRAILER) if is_empty else _TRAILER

    def _escape(self, values: pa.BinaryArray) -> pa.BinaryArray:
        return self._backslashed(values) if self.format == "text" else self._quoted(values)

    def _backslashed(self, values: pa.BinaryArray) -> pa.BinaryArray:
        escapes = dict(_ESCAPES)
        escapes.setdefault(self.delimiter, "\\" + self.delimiter)
        for plain, escaped in escapes.items():
            values = pc.replace_substring(values, plain, escaped)
        return values

    def _quoted(self, values: pa.BinaryArray) -> pa.BinaryArray:
        """Quote the values that CSV would misread, or that look like NULL or like the mark at the end of the data."""
        special = rf"[\x{ord(self.delimiter):02x}\x{ord(self.quote):02x}\r\n]|^\\\.$"
        is_special = pc.match_substring_regex(values, special)
        looks_null = pc.equal(values, self.null.encode())
        needs_quotes = pc.or_(is_special, looks_null)
        if not pc.any(needs_quotes).as_py():
            return values
        quote = self.quote.encode()
        doubled = pc.replace_substring(values, self.quote, self.quote + self.quote)
        quoted = pc.binary_join_element_wise(quote, doubled, quote, b"")
        return pc.if_else(needs_quotes, quoted, values)
