"""The first rows of a result, ready for a terminal or a notebook."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from footsql.errors import counted


class Column(NamedTuple):
    name: str
    is_number: bool
    cells: Sequence[str | None]


class Preview(NamedTuple):
    """The first rows of a result, by column. `is_cut` says that there are more."""

    columns: list[Column]
    is_cut: bool

    @property
    def row_count(self) -> int:
        return len(self.columns[0].cells)

    @property
    def size(self) -> str:
        if self.is_cut:
            return f"The first {self.row_count} rows; there are more."
        return counted(self.row_count, "row")

    def html(self, notes: Sequence[str]) -> str:
        head = "".join(_cell("th", column.name, column) for column in self.columns)
        body = "".join(map(self._html_row, range(self.row_count)))
        below = "<br>".join(map(escape, [self.size, *notes]))
        # The classes stop Jupyter from typesetting the text between two dollar signs.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><p>{below}</p></div>"
        )

    def _html_row(self, index: int) -> str:
        cells = [_cell("td", column.cells[index], column) for column in self.columns]
        return f"<tr>{''.join(cells)}</tr>"


def _cell(tag: str, text: str | None, column: Column) -> str:
    content = "<i>NULL</i>" if text is None else escape(text)
    side = "right" if column.is_number else "left"
    return f'<{tag} style="text-align: {side}">{content}</{tag}>'
