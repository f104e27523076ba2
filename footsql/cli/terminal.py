"""A result as a table for a person at a terminal."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from footsql.database import Result
from footsql.database.display import Column, printable

MOST_ROWS = 200
_WIDEST = 60  # of a column of text beside others; longer text wraps
_GAP = 2


def print_table(result: Result) -> None:
    """As in R, columns that do not fit across continue below, so that no value is cut short."""
    preview, console = result.preview(MOST_ROWS), Console()
    columns = [
        Column(printable(name), is_number, [cell and printable(cell, keep="\n") for cell in cells])
        for name, is_number, cells in preview.columns
    ]
    blocks = list(_blocks(columns, console.width))
    if len(blocks) > 1:  # numbers tie a row's parts together
        numbers = Column("#", True, [str(n + 1) for n in range(len(columns[0].cells))])
        blocks = [[numbers, *block] for block in _blocks(columns, console.width - _width(numbers) - _GAP)]
    for block in blocks:
        console.print(_table(block), *["\n"] * (block is not blocks[-1]), end="")
    console.print(Text(preview.size + " Use --format csv for them all." * preview.is_cut, "dim"))


def _width(column: Column) -> int:
    lines = (line for cell in [column.name, *column.cells] for line in ("NULL" if cell is None else cell).split("\n"))
    return max(map(cell_len, lines))


def _blocks(columns: Sequence[Column], room: int) -> Iterator[list[Column]]:
    block: list[Column] = []
    used = 0
    for column in columns:
        width = min(_width(column), _WIDEST)
        if block and used + width > room:
            yield block
            block, used = [], 0
        block.append(column)
        used += width + _GAP
    yield block


def _table(columns: Sequence[Column]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False, border_style="dim")
    for column in columns:
        is_short = _width(column) <= _WIDEST // 3
        table.add_column(
            Text(column.name), justify="right" if column.is_number else "left", overflow="fold", no_wrap=is_short
        )
    for row in zip(*(column.cells for column in columns)):
        table.add_row(*(Text("NULL", "dim") if cell is None else Text(cell) for cell in row))  # Text is never markup
    return table
