"""Values as text for people: rounded, and safe to print."""

import math
import re
from collections.abc import Sequence
from statistics import median

_DIGITS = 4
_MOST_DECIMALS = 6
# Control codes, and the marks that reverse the direction of text.
CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}


def printable(text: str, keep: str = "") -> str:
    """Spell out the characters that would drive a terminal, as JSON does, except those in `keep`."""

    def spell(found: re.Match[str]) -> str:
        return found[0] if found[0] in keep else _ESCAPES.get(found[0]) or f"\\u{ord(found[0]):04x}"

    return CONTROLS.sub(spell, text)


def rounded(column: Sequence[float | None]) -> list[str | None]:
    """A column of floats to the same number of decimals. A value that this would lose gets an exponent."""
    sizes = [abs(value) for value in column if value and math.isfinite(value)]
    usual = [size for size in sizes if size >= 1e-4] or [1]
    most = min(max(_DIGITS - 1 - math.floor(math.log10(median(usual))), 1), _MOST_DECIMALS)
    decimals = next((n for n in range(most) if all(round(size, n) == size for size in usual)), most)

    def text(value: float) -> str:
        is_lost = abs(value) < 10 ** (1 - decimals) and round(value, decimals) != value
        return f"{value:.3g}" if is_lost or abs(value) >= 1e15 else f"{value:.{decimals}f}"

    return [None if value is None else text(value) for value in column]
