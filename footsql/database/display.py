"""Values as text for people: rounded, and safe to print."""

import math
import re
from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

from footsql.errors import counted

FLOATS = ("float", "double")
_SIZES = ("tiny", "small", "big", "huge")
_NUMBERS = {
    *FLOATS,
    "decimal",
    "bignum",
    "integer",
    "uinteger",
    *(f"{u}{size}int" for u in ("", "u") for size in _SIZES),
}
_NESTED = ("list", "array", "struct", "map", "tuple")
_MOST_DECIMALS = 6
# Control codes, and the marks that reverse the direction of text.
CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}


def is_number(kind: Any) -> bool:
    return kind.id in _NUMBERS


def as_text(position: int, kind: Any) -> str:
    """SQL for a column as text at full precision. Lists and structs become JSON."""
    if kind.id == "decimal":  # DuckDB writes .5 where the type has no whole digits
        return rf"regexp_replace(CAST(#{position} AS VARCHAR), '^(-?)[.]', '\10.')"
    return f"CAST({f'to_json(#{position})' if kind.id in _NESTED else f'#{position}'} AS VARCHAR)"


def printable(text: str, keep: str = "") -> str:
    """Spell out the characters that would drive a terminal, as JSON does, except those in `keep`."""

    def spell(found: re.Match[str]) -> str:
        return found[0] if found[0] in keep else _ESCAPES.get(found[0]) or f"\\u{ord(found[0]):04x}"

    return CONTROLS.sub(spell, text)


def rounded(column: Sequence[float | None]) -> list[str | None]:
    """A column of floats to the same number of decimals. A value that this would lose gets an exponent."""
    sizes = [abs(value) for value in column if value and math.isfinite(value)]
    usual = sorted(size for size in sizes if size >= 1e-4) or [1]
    middle, least = (-math.floor(math.log10(size)) for size in (usual[(len(usual) - 1) // 2], usual[0]))
    # Four digits of the middle value, and three of the least if four decimals will give them.
    most = min(max(middle + 3, min(least + 2, 4), 1), _MOST_DECIMALS)
    decimals = next((n for n in range(most) if all(round(size, n) == size for size in usual)), most)

    def text(value: float) -> str:
        is_lost = abs(value) < 10 ** (1 - decimals) and round(value, decimals) != value
        return f"{value:.3g}" if is_lost or abs(value) >= 1e15 else f"{value:.{decimals}f}"

    return [None if value is None else text(value) for value in column]


class Column(NamedTuple):
    name: str
    is_number: bool
    cells: Sequence[str | None]


class Preview(NamedTuple):
    """The first rows of a result, by column."""

    columns: list[Column]
    is_cut: bool

    @classmethod
    def of(cls, names: Sequence[str], types: Sequence[Any], rows: Sequence[Sequence[Any]], is_cut: bool) -> "Preview":
        columns = []
        for index, (name, kind) in enumerate(zip(names, types)):
            cells = [row[index] for row in rows]
            columns.append(Column(name, is_number(kind), rounded(cells) if kind.id in FLOATS else cells))
        return cls(columns, is_cut)

    @property
    def size(self) -> str:
        count = len(self.columns[0].cells)
        return f"The first {count} rows; there are more." if self.is_cut else counted(count, "row")

    def html(self, notes: Sequence[str]) -> str:
        def cell(tag: str, text: str | None, column: Column) -> str:
            content = "<i>NULL</i>" if text is None else escape(text)
            return f'<{tag} style="text-align: {"right" if column.is_number else "left"}">{content}</{tag}>'

        head = "".join(cell("th", column.name, column) for column in self.columns)
        rows = zip(*([cell("td", text, column) for text in column.cells] for column in self.columns))
        body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
        below = "<br>".join(map(escape, [self.size, *notes]))
        # The classes stop Jupyter from typesetting the text between two dollar signs.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><p>{below}</p></div>"
        )
