"""Puts an estimate and its interval into a sentence: "One more goes with a rise of 3% in goals"."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from footsql.report import words
from footsql.report.rows import Row

PERCENT = "%"
POINTS = " percentage points"
_LARGEST_LOG = 700  # exp() overflows a little above this


class Effect(NamedTuple):
    about: str
    sentence: str
    is_clear: bool = True


def with_interval(
    row: Row, step: float = 1, parts: Sequence[str] = ("estimate", "conf_low", "conf_high")
) -> list[float]:
    """An estimate and then the ends of its interval, as far as they are known, for a change of `step`."""
    return [row[part] * step for part in parts if row[part] is not None]


def percent_changes(logs: Sequence[float]) -> list[float]:
    """Turn changes b on a log scale into percent: 100 (exp(b) - 1)."""
    return [100 * math.expm1(min(value, _LARGEST_LOG)) for value in logs]


def effect_sentence(
    about: str, change: str, values: Sequence[float], outcome: str, interval: str, unit: str = ""
) -> Effect:
    """Say what a `change` does to an `outcome`. `values` are the estimate, and then its interval's ends if known."""
    estimate, *ends = values
    decimals = _decimals(estimate, ends)
    # A percent sign follows every number, but words follow only the last in a phrase.
    sign, unit_words = (PERCENT, "") if unit == PERCENT else ("", unit)

    def size(value: float) -> str:
        return _rounded(abs(value), decimals) + sign

    if ends and ends[0] <= 0 <= ends[1]:
        fall, rise = map(size, ends)
        reach = f"from a fall of {fall} to a rise of {rise}{unit_words}"
        sentence = f"No clear effect. {change} could go with anything {reach} in {outcome} ({interval})."
        return Effect(about, sentence, is_clear=False)
    uncertainty = "no interval"
    if ends:
        sizes = map(size, sorted(ends, key=abs))
        uncertainty = f"{interval}: {' to '.join(sizes)}"
    direction = "rise" if estimate > 0 else "fall"
    response = f"a {direction} of {size(estimate)}{unit_words} in {outcome}"
    return Effect(about, f"{change} goes with {response} ({uncertainty}).")


def _decimals(estimate: float, ends: Sequence[float]) -> int:
    """The decimals that give the estimate two digits or, if its interval holds zero, the interval's far end."""
    scale = abs(estimate)
    if ends and min(ends) * max(ends) <= 0:
        scale = max(map(abs, ends))
    magnitude = math.floor(math.log10(scale or 1))
    return max(1 - magnitude, 0)


def _rounded(size: float, decimals: int) -> str:
    is_moderate = decimals < 7 and size < 1e12
    text = f"{size:,.{decimals}f}" if is_moderate else words.number(size, 2)
    if not text.strip("0."):  # an end near zero is not zero
        return words.number(size, 1)
    return text
