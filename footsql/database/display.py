"""Values as text for people: rounded, and safe to print."""

import math
import re
from collections.abc import Sequence
from statistics import median_low

from duckdb.sqltypes import DuckDBPyType

FLOATS = ("float", "double")
_SIGNED = ("tinyint", "smallint", "integer", "bigint", "hugeint")
_UNSIGNED = ("utinyint", "usmallint", "uinteger", "ubigint", "uhugeint")
_NUMBERS = {*FLOATS, *_SIGNED, *_UNSIGNED, "decimal", "bignum"}
_NESTED = ("list", "array", "struct", "map", "tuple")
_MOST_DECIMALS = 6
_TINY = 1e-4  # a smaller value has no say in its column's decimals
_HUGE = 1e15  # past this, a float lacks the digits to be written in full
# Control codes, and the marks that reverse the direction of text.
CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}


def is_number(kind: DuckDBPyType) -> bool:
    return kind.id in _NUMBERS


def as_text(position: int, kind: DuckDBPyType) -> str:
    """Return SQL for a column as text at full precision. Lists and structs become JSON."""
    column = f"#{position}"
    if kind.id == "decimal":  # DuckDB writes .5 where the type has no whole digits
        return rf"regexp_replace(CAST({column} AS VARCHAR), '^(-?)[.]', '\10.')"
    if kind.id in _NESTED:
        return f"CAST(to_json({column}) AS VARCHAR)"
    return f"CAST({column} AS VARCHAR)"


def printable(text: str, keep: str = "") -> str:
    """Spell out the characters that would drive a terminal, as JSON does, except those in `keep`."""

    def spell(found: re.Match[str]) -> str:
        character = found[0]
        if character in keep:
            return character
        return _ESCAPES.get(character) or f"\\u{ord(character):04x}"

    return CONTROLS.sub(spell, text)


def rounded(column: Sequence[float | None]) -> list[str | None]:
    """Write a column of floats to the same number of decimals. A value that this would lose gets an exponent."""
    decimals = _decimals_for(column)
    return [None if value is None else _to_decimals(value, decimals) for value in column]


def _decimals_for(column: Sequence[float | None]) -> int:
    sizes = [abs(value) for value in column if value is not None]
    usual = [size for size in sizes if _TINY <= size < math.inf] or [1]
    # Show four digits of the median, and three of the least value if four decimals will give them.
    for_median = _first_digit_place(median_low(usual)) + 3
    for_least = min(_first_digit_place(min(usual)) + 2, 4)
    most = min(max(for_median, for_least, 1), _MOST_DECIMALS)
    for decimals in range(most):
        if all(round(size, decimals) == size for size in usual):
            return decimals  # any more would be zeros
    return most


def _first_digit_place(size: float) -> int:
    """Return the decimal place of the first significant digit: 2 for 0.03, and -1 for 45."""
    return -math.floor(math.log10(size))


def _to_decimals(value: float, decimals: int) -> str:
    has_one_digit_at_most = abs(value) < 10 ** (1 - decimals)
    is_lost = has_one_digit_at_most and round(value, decimals) != value
    if is_lost or abs(value) >= _HUGE:
        return f"{value:.3g}"
    return f"{value:.{decimals}f}"
