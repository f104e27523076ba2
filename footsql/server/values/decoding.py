"""Reads a parameter. What comes out is cast to the parameter's type in SQL, so dates and the like may stay text."""

import re
import struct
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from footsql.server.failures import ServerError, unsupported
from footsql.server.values import numeric
from footsql.server.values.charsets import Charset
from footsql.server.values.types import PgType

_EPOCH = datetime(2000, 1, 1)
_BOOLEANS = dict.fromkeys(("t", "true", "y", "yes", "on", "1"), True)
_BOOLEANS |= dict.fromkeys(("f", "false", "n", "no", "off", "0"), False)
_ITEM = re.compile(r'\s*(?:"((?:[^"\\]|\\.)*)"\s*|([^,"{}]+))(?:,|$)', re.DOTALL)


def decode(data: bytes | None, kind: PgType, binary: bool, charset: Charset) -> Any:
    if data is None:
        return None
    try:
        return _from_binary(data, kind, charset) if binary else _from_text(charset.decode(data), kind)
    except (ValueError, LookupError, ArithmeticError, struct.error):
        shown = "The binary value" if binary else repr(data[:80].decode(charset.codec, errors="replace"))
        raise ServerError("22P03" if binary else "22P02", f"{shown} is not a valid {kind.title}.") from None


def _from_text(text: str, kind: PgType) -> Any:
    if kind.element:
        return [None if item is None else _from_text(item, kind.element) for item in items(text)]
    return _TEXT.get(kind.name, str)(text)


def _from_binary(data: bytes, kind: PgType, charset: Charset) -> Any:
    if kind.element:
        return _binary_array(data, kind.element, charset)
    if kind.name == "jsonb":
        return charset.decode(data[1:])  # after the number of its format
    return _BINARY.get(kind.name, charset.decode)(data)


def items(text: str) -> list[str | None]:
    """Read an array such as `{1,NULL,"a b"}`."""
    text = text.strip()
    if not (text.startswith("{") and text.endswith("}")):
        raise ValueError(text)
    body, at, found = text[1:-1].strip(), 0, list[str | None]()
    while at < len(body):
        if not (item := _ITEM.match(body, at)):
            raise ValueError(text)
        at = item.end()
        value = re.sub(r"\\(.)", r"\1", item[2].strip() if item[1] is None else item[1], flags=re.DOTALL)
        found.append(None if item[1] is None and value.upper() == "NULL" else value)
    return found


def _binary_array(data: bytes, element: PgType, charset: Charset) -> list[Any]:
    dimensions = struct.unpack_from(">i", data)[0]
    if dimensions > 1:
        raise unsupported("An array parameter has one dimension. Pass nested lists as JSON.")
    found, at = [], 20
    for _ in range(struct.unpack_from(">i", data, 12)[0] if dimensions else 0):
        size = struct.unpack_from(">i", data, at)[0]
        item = None if size < 0 else struct.unpack_from(f"{size}s", data, at + 4)[0]
        found.append(decode(item, element, True, charset))
        at += 4 + max(size, 0)
    return found


def _without_zone(text: str) -> str:
    """JDBC adds its zone to every date and time, and PostgreSQL ignores it where the type has none."""
    return re.sub(r"(:\d\d(?:\.\d+)?|\d ) ?[+-]\d\d(:?\d\d){0,2}$", r"\1", text).strip()


def _bytea(text: str) -> bytes:
    if text.startswith("\\x"):
        return bytes.fromhex(text[2:])
    return re.sub(rb"\\(\\|[0-7]{3})", lambda m: m[1] if m[1] == b"\\" else bytes([int(m[1], 8)]), text.encode())


def _number(layout: str) -> Callable[[bytes], Any]:
    return lambda data: struct.unpack(layout, data)[0]


def _moment(layout: str, convert: Callable[[int], date]) -> Callable[[bytes], Any]:
    def read(data: bytes) -> Any:
        count, limit = struct.unpack(layout, data)[0], 1 << (8 * len(data) - 1)
        return {limit - 1: "infinity", -limit: "-infinity"}.get(count) or str(convert(count))

    return read


_TEXT: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("int2", "int4", "int8", "oid"), int),
    **dict.fromkeys(("float4", "float8"), float),
    **dict.fromkeys(("date", "time", "timestamp"), _without_zone),
    "bool": lambda text: _BOOLEANS[text.strip().lower()],
    "bytea": _bytea,
    "numeric": Decimal,
}
_BINARY: dict[str, Callable[[bytes], Any]] = {
    "bool": _number("?"),
    "int2": _number(">h"),
    "int4": _number(">i"),
    "int8": _number(">q"),
    "oid": _number(">I"),
    "float4": _number(">f"),
    "float8": _number(">d"),
    "numeric": numeric.unpack,
    "bytea": bytes,
    "uuid": lambda data: str(UUID(bytes=data)),
    "date": _moment(">i", lambda days: _EPOCH.date() + timedelta(days)),
    "time": lambda data: str(timedelta(microseconds=struct.unpack(">q", data)[0])),
    "timestamp": _moment(">q", lambda count: _EPOCH + timedelta(microseconds=count)),
    "timestamptz": _moment(">q", lambda count: _EPOCH.replace(tzinfo=UTC) + timedelta(microseconds=count)),
    "interval": lambda data: "{} microseconds {} days {} months".format(*struct.unpack(">qii", data)),
}
