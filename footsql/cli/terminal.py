"""A result as a table for a person at a terminal."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from footsql.database import Result
from footsql.database.display import printable
from footsql.database.preview import Column

MOST_ROWS = 200
_WIDEST = 60  # of a column of text beside others; longer text wraps
_GAP = 2


def print_table(result: Result) -> None:
    """As in R, columns that do not fit across continue below, so that no value is cut short."""
    preview = result.preview(MOST_ROWS)
    console = Console()
    columns = [_printable_column(column) for column in preview.columns]
    *earlier, last = _numbered_blocks(columns, console.width)
    for block in earlier:
        console.print(_table(block), "\n", end="")
    console.print(_table(last), end="")
    advice = " Use --format csv for them all." if preview.is_cut else ""
    console.print(Text(preview.size + advice, "dim"))


def _printable_column(column: Column) -> Column:
    cells = [None if cell is None else printable(cell, keep="\n") for cell in column.cells]
    return Column(printable(column.name), column.is_number, cells)


def _width(column: Column) -> int:
    texts = ["NULL" if cell is None else cell for cell in column.cells]
    lines = "\n".join([column.name, *texts]).split("\n")
    return max(map(cell_len, lines))


def _numbered_blocks(columns: Sequence[Column], room: int) -> list[list[Column]]:
    """Split the columns into blocks that fit. If there are several, row numbers tie a row's parts together."""
    blocks = list(_blocks(columns, room))
    if len(blocks) == 1:
        return blocks
    row_count = len(columns[0].cells)
    numbers = Column("#", True, [str(index + 1) for index in range(row_count)])
    room_left = room - _width(numbers) - _GAP
    return [[numbers, *block] for block in _blocks(columns, room_left)]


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
        side: JustifyMethod = "right" if column.is_number else "left"
        table.add_column(Text(column.name), justify=side, overflow="fold", no_wrap=is_short)
    for row in zip(*(column.cells for column in columns)):
        table.add_row(*map(_cell, row))
    return table


def _cell(text: str | None) -> Text:
    return Text("NULL", "dim") if text is None else Text(text)  # Text is never read as markup
