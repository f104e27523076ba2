"""Writes names and values into SQL, so that a user's text stays text."""

import datetime
import math
from collections.abc import Mapping
from decimal import Decimal
from numbers import Integral, Real
from uuid import UUID

from footsql.errors import SQLError


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    """Return SQL for a Python value. A float reads back as the same DOUBLE."""
    match value:
        case None:
            return "NULL"
        case bool():
            return "true" if value else "false"
        case str():
            return _string(value)
        case Integral():
            # The brackets keep a minus from joining the one before it, which would start a comment.
            return f"({value})" if int(value) < 0 else str(value)
        case Decimal() if value.is_finite():
            return f"({value:f})"
        case Real() | Decimal():
            return _double(float(value))
        case datetime.datetime():
            sql_type = "TIMESTAMPTZ" if value.tzinfo else "TIMESTAMP"
            return f"{sql_type} '{value.isoformat(' ')}'"
        case datetime.date():
            return f"DATE '{value.isoformat()}'"
        case datetime.time():
            sql_type = "TIMETZ" if value.tzinfo else "TIME"
            return f"{sql_type} '{value.isoformat()}'"
        case datetime.timedelta():
            return f"INTERVAL '{value.days} days {value.seconds} seconds {value.microseconds} microseconds'"
        case UUID():
            return f"UUID '{value}'"
        case bytes():
            return f"from_hex('{value.hex()}')"
        case list() | tuple():
            return "[" + ", ".join(map(literal, value)) + "]"
        case Mapping():
            return _struct(value)
    raise SQLError(f"A {type(value).__name__} cannot be used as a value in SQL. Pass text, a number, a date or a list.")


def _string(value: str) -> str:
    quoted = "'" + value.replace("'", "''") + "'"
    if "\0" not in value:
        return quoted
    # SQL text cannot hold a NUL.
    joined = quoted.replace("\0", "' || chr(0) || '")
    return f"({joined})"


def _struct(values: Mapping[object, object]) -> str:
    fields = []
    for key, value in values.items():
        name = _string(str(key))
        fields.append(f"{name}: {literal(value)}")
    return "{" + ", ".join(fields) + "}"


def _double(value: float) -> str:
    if not math.isfinite(value):
        return f"CAST('{value}' AS DOUBLE)"
    digits = repr(value)
    if "e" not in digits:
        digits += "e0"  # without an exponent DuckDB would read a DECIMAL
    return f"({digits})" if digits.startswith("-") else digits
