"""Joins columns of encoded values into one message a row, with no Python loop over the rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from footsql.server.values.charsets import UTF8, Charset

_GAP = pa.scalar(bytes(4), pa.binary())
_SIGNATURE = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def data_rows(columns: Sequence[pa.BinaryArray], kind: bytes = b"D") -> pa.BinaryArray:
    """Return messages in which each value follows its length. Arrow leaves gaps, and NumPy fills them in."""
    rows, starts, numbers = _joined(kind + bytes(4) + len(columns).to_bytes(2), columns, _GAP)
    at = starts + 7
    for column in columns:
        offsets = _offsets(column)
        sizes = offsets[1:] - offsets[:-1]
        if column.null_count:
            valid = column.is_valid().to_numpy(zero_copy_only=False)
            sizes *= valid
            numbers[at] = sizes - ~valid
        else:
            numbers[at] = sizes
        at += sizes
        at += 4
    return rows


def _joined(
    header: bytes, pieces: Sequence[pa.Array | pa.Scalar], separator: pa.Scalar
) -> tuple[pa.BinaryArray, np.ndarray, np.ndarray]:
    """Return the messages, where each starts, and a view of them as a 32-bit number at every byte."""
    rows = pc.binary_join_element_wise(pa.scalar(header, pa.binary()), *pieces, separator, null_handling="replace")
    offsets, data = _offsets(rows), rows.buffers()[2]
    numbers = np.ndarray((data.size - 3,), ">i4", data, strides=(1,))
    starts = offsets[:-1].astype(np.intp)
    numbers[starts + 1] = offsets[1:] - offsets[:-1] - 1
    return rows, starts, numbers


def _offsets(values: pa.BinaryArray) -> np.ndarray:
    return np.frombuffer(values.buffers()[1], np.int32, len(values) + 1, 4 * values.offset)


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
        return contents(self.rows([pa.array([name], pa.binary()) for name in names])) if self.header else b""

    def rows(self, columns: Sequence[pa.BinaryArray]) -> pa.BinaryArray:
        if self.is_binary:
            return data_rows(columns, b"d")
        escaped = [self._escape(column).fill_null(self.null.encode()) for column in columns]
        lines = self.charset.convert(pc.binary_join_element_wise(*escaped, self.delimiter.encode()))
        return _joined(b"d" + bytes(4), [lines, pa.scalar(b"\n")], pa.scalar(b""))[0]

    def signed(self, messages: bytes | memoryview) -> bytes:
        """Put the binary format's signature inside the first message, where some clients need it."""
        size = int.from_bytes(messages[1:5]) + len(_SIGNATURE)
        return b"d" + size.to_bytes(4) + _SIGNATURE + messages[5:]

    def closing(self, is_empty: bool) -> bytes:
        trailer = b"d\0\0\0\6\xff\xff"
        return b"" if not self.is_binary else self.signed(trailer) if is_empty else trailer

    def _escape(self, values: pa.BinaryArray) -> pa.BinaryArray:
        if self.format == "text":
            for plain, escaped in (
                _ESCAPES | {self.delimiter: _ESCAPES.get(self.delimiter, "\\" + self.delimiter)}
            ).items():
                values = pc.replace_substring(values, plain, escaped)
            return values
        special = rf"[\x{ord(self.delimiter):02x}\x{ord(self.quote):02x}\r\n]|^\\\.$"
        needs_quotes = pc.or_(pc.match_substring_regex(values, special), pc.equal(values, self.null.encode()))
        if not pc.any(needs_quotes).as_py():
            return values
        quote = self.quote.encode()
        doubled = pc.replace_substring(values, self.quote, 2 * self.quote)
        return pc.if_else(needs_quotes, pc.binary_join_element_wise(quote, doubled, quote, b""), values)
