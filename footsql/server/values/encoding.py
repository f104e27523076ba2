"""Turns columns into PostgreSQL's text or binary values, a whole batch at a time.

DuckDB goes first, by the SQL from `conversion`, and leaves only numbers, dates, strings and lists of them.
`cells` then makes bytes of those.
"""

import re
import struct
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from footsql.server.values import numeric
from footsql.server.values.charsets import UTF8, Charset, each_distinct
from footsql.server.values.types import VECTOR, PgType, element_of

# PostgreSQL counts from the year 2000.
_DAYS_TO_2000 = 10_957
_INFINITE_DAYS = 2**31 - 1
_MICROSECONDS = (
    "CASE WHEN isfinite({0}) THEN epoch_us({0}) - 946684800000000 "
    "WHEN {0} > '2000-01-01' THEN 9223372036854775807 WHEN {0} IS NOT NULL THEN -9223372036854775808 END::BIGINT"
)
# The SQL that readies a value, which is {0}. Any other type is cast to text.
_AS_BINARY = {
    "time": "epoch_us({0}::TIME)",
    "timestamp": _MICROSECONDS.format("{0}::TIMESTAMP"),
    "timestamptz": _MICROSECONDS,
    "interval": "{0}",
    "uuid": "unhex(replace({0}::VARCHAR, '-', ''))",
    "bytea": "{0}",
}
_AS_TEXT = {
    "time": "{0}::TIME::VARCHAR",
    "timestamp": "{0}::TIMESTAMP::VARCHAR",
    "interval": "replace({0}::VARCHAR, 'month', 'mon')",
    "bytea": r"'\x' || lower(hex({0}))",
}
# NumPy's layouts of the binary values that have a fixed width.
_NUMBERS = {"bool": "u1", "int2": ">i2", "int4": ">i4", "int8": ">i8", "oid": ">u4", "float4": ">f4", "float8": ">f8"}
_FIXED = _NUMBERS | {"time": ">i8", "timestamp": ">i8", "timestamptz": ">i8"}
_SAMPLE = 1024  # the values that are looked at to tell whether a column repeats
_ARROW_INTERVAL = np.dtype([("months", "i4"), ("days", "i4"), ("nanoseconds", "i8")])
_TRUE, _FALSE = pa.scalar("t"), pa.scalar("f")
_AS_STRING = pc.CastOptions.safe(pa.string())  # made once, as that takes longer than casting a few values
_NULL_LENGTH = (-1).to_bytes(4, signed=True)
_NEEDS_QUOTES = re.compile(rb'[\s{},"\\]|^$|^null$', re.IGNORECASE)


def conversion(sql: str, kind: PgType, source: str, binary: bool) -> str:
    """Return SQL that readies the value `sql`, whose DuckDB type is `source`, for `cells`."""
    if kind is VECTOR and not binary:
        return f"array_to_string({sql}, ' ')"
    if kind.element:
        item = conversion("item", kind.element, element_of(source), binary)
        return f"list_transform({sql}, lambda item: {item})"
    if kind.name in _NUMBERS or source in ("VARCHAR", "JSON", "DATE"):
        return sql
    if kind.name == "json":
        return f"CASE WHEN {sql} IS NOT NULL THEN {sql}::JSON END"
    templates = _AS_BINARY if binary else _AS_TEXT
    return templates.get(kind.name, "{0}::VARCHAR").format(sql)


def cells(values: pa.Array, kind: PgType, binary: bool, charset: Charset) -> pa.BinaryArray:
    """Return each value's bytes, with NULLs kept."""
    if not len(values):  # the items of empty lists
        return pa.array([], pa.binary())
    if kind.element and pa.types.is_list(values.type):
        return _arrays(values, kind.element, binary, charset)
    if kind.name == "date":
        return _dates(values, binary)
    if not binary:
        return charset.convert(_text(values).view(pa.binary()))
    if kind.name in _FIXED:
        return _fixed_width(values, kind)
    if kind.name == "interval":
        return _intervals(values)
    if kind.name == "numeric":
        return each_distinct(numeric.pack, values)
    data = values.cast(pa.binary())
    return data if kind.name in ("bytea", "uuid") else charset.convert(data)


def _fixed_width(values: pa.Array, kind: PgType) -> pa.BinaryArray:
    numbers = values.cast(pa.uint8()) if kind.name == "bool" else values
    if values.null_count:
        numbers = numbers.fill_null(0)
    items = numbers.to_numpy().astype(_FIXED[kind.name])
    return _packed(items, values)


def _intervals(values: pa.Array) -> pa.BinaryArray:
    start = values.offset * _ARROW_INTERVAL.itemsize
    parts = np.frombuffer(values.buffers()[1], _ARROW_INTERVAL, len(values), start)
    microseconds = parts["nanoseconds"] // 1000
    fields = [microseconds, parts["days"], parts["months"]]
    return _packed(np.rec.fromarrays(fields, formats=">i8,>i4,>i4"), values)


def _arrays(values: pa.ListArray, element: PgType, binary: bool, charset: Charset) -> pa.BinaryArray:
    """Text is converted after quoting, as in some encodings half a character looks like a backslash."""
    item_cells = cells(values.flatten(), element, binary, charset if binary else UTF8)
    items = iter(item_cells.to_pylist())
    write = _binary_array if binary else _text_array
    rows: list[bytes | None] = []
    for size in values.value_lengths().to_pylist():
        if size is None:
            rows.append(None)
        else:
            rows.append(write(list(islice(items, size)), element))
    arrays = pa.array(rows, pa.binary())
    return arrays if binary else charset.convert(arrays)


def _text(values: pa.Array) -> pa.Array:
    if pa.types.is_boolean(values.type):
        return pc.if_else(values, _TRUE, _FALSE)
    if not pa.types.is_floating(values.type):
        return values if values.type == pa.string() else _cast_to_string(values)
    text = _strings(values)
    if b"n" in text.buffers()[2].to_pybytes():  # inf or nan
        text = pc.replace_substring(text, "inf", "Infinity")
        text = pc.replace_substring(text, "nan", "NaN")
    return text


def _strings(values: pa.Array) -> pa.Array:
    """Floats and dates are slow to write, so where they repeat, as odds and match days do, each is written once."""
    if len(values) > 4 * _SAMPLE:
        bits = values.view(pa.int64() if values.type.bit_width == 64 else pa.int32())
        if len(bits[:_SAMPLE].unique()) < _SAMPLE // 2:
            coded = bits.dictionary_encode()
            distinct = coded.dictionary.view(values.type)
            return _cast_to_string(distinct).take(coded.indices)
    return _cast_to_string(values)


def _cast_to_string(values: pa.Array) -> pa.Array:
    return pc.call_function("cast", [values], _AS_STRING)


def _dates(values: pa.Array, binary: bool) -> pa.BinaryArray:
    days = np.frombuffer(values.buffers()[1], np.int32, len(values), 4 * values.offset)
    is_finite = np.abs(days) != _INFINITE_DAYS
    if binary:
        since_2000 = days - _DAYS_TO_2000
        if not is_finite.all():
            since_2000[days == _INFINITE_DAYS] = _INFINITE_DAYS
            since_2000[days == -_INFINITE_DAYS] = -_INFINITE_DAYS - 1  # PostgreSQL's is one lower than DuckDB's
        return _packed(since_2000.astype(">i4"), values)
    text = _strings(values)
    if not is_finite.all():
        is_finite |= values.is_null().to_numpy(zero_copy_only=False)
        infinities = pc.if_else(days > 0, "infinity", "-infinity")
        text = pc.if_else(is_finite, text, infinities)
    return text.view(pa.binary())


def _packed(items: NDArray[np.generic], original: pa.Array) -> pa.BinaryArray:
    """Make each item's bytes a value, which is NULL where the original is."""
    validity = original.is_valid().buffers()[1] if original.null_count else None
    offsets = np.arange(len(items) + 1, dtype=np.int32) * items.itemsize
    buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(items)]
    return pa.Array.from_buffers(pa.binary(), len(items), buffers)


def _text_array(items: list[bytes | None], element: PgType) -> bytes:
    return b"{" + b",".join(map(_text_item, items)) + b"}"


def _text_item(item: bytes | None) -> bytes:
    if item is None:
        return b"NULL"
    if not _NEEDS_QUOTES.search(item):
        return item
    escaped = item.replace(b"\\", b"\\\\").replace(b'"', b'\\"')
    return b'"' + escaped + b'"'


def _binary_array(items: list[bytes | None], element: PgType) -> bytes:
    """The header has the dimensions, whether there is a NULL, the items' type, their count and their first index."""
    if not items:
        return struct.pack(">iiI", 0, 0, element.oid)
    header = struct.pack(">iiIii", 1, None in items, element.oid, len(items), 1)
    body = [_NULL_LENGTH if item is None else len(item).to_bytes(4) + item for item in items]
    return header + b"".join(body)
