"""Names, units and numbers as a reader wants them."""

import math
from collections.abc import Sequence

# The columns of footsql's views whose names do not say what they are, each with its unit.
_COLUMNS = {
    "age": ("age", "years"),
    "angle": ("angle between the posts", "radians"),
    "angle_degrees": ("angle between the posts", "degrees"),
    "centre_distance": ("distance to the side", "m"),
    "distance": ("distance", "m"),
    "goal_line_distance": ("distance from the goal line", "m"),
    "is_counter": ("counter-attack", ""),
    "is_free_kick": ("free kick", ""),
    "is_goal": ("goal", ""),
    "is_header": ("header", ""),
    "is_home": ("at home", ""),
    "is_penalty": ("penalty", ""),
    "is_rebound": ("rebound", ""),
    "provider_xg": ("provider's xG", ""),
    "shots_ot": ("shots on target", ""),
    "shots_ot_against": ("shots on target against", ""),
    "shots_ot_for": ("shots on target for", ""),
}


def name(column: str) -> str:
    """A column in words. An expression stays as it was typed."""
    if column in _COLUMNS:
        return _COLUMNS[column][0]
    return column.replace("_", " ").strip() or column if column.isidentifier() else column


def unit(column: str) -> str:
    return _COLUMNS.get(column, ("", ""))[1]


def heading(column: str) -> str:
    """A column's name for the start of a line."""
    words = name(column)
    return words[0].upper() + words[1:] if column.isidentifier() else words


def axis(column: str) -> str:
    return heading(column) + (f" ({unit(column)})" if unit(column) else "")


def amount(value: float, column: str) -> str:
    """Such as '10 m' or '1 year'."""
    return f"{number(value)} {unit(column).removesuffix('s' if value == 1 else '')}".strip()


def number(value: float | None, digits: int = 3) -> str:
    """Round to so many significant digits, but never in the whole part."""
    if value is None or not math.isfinite(value):
        return "–"
    is_long = 10**digits - 0.5 <= abs(value) < 1e12
    return (f"{value:,.0f}" if is_long else f"{value + 0.0:,.{digits}g}").replace("-", "−")


def percent(share: float, digits: int = 3) -> str:
    return f"{number(100 * share, digits)}%"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def shortened(text: str, most: int) -> str:
    """Cut the middle, as names often differ only at an end."""
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-most // 2 :]}"
