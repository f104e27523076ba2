"""Reads a table of unknown layout: finds its header, and tells its rows from the remarks around them."""

import re
from statistics import multimode

import numpy as np
import pyarrow as pa

from footsql.load.reading.extra import is_index, unique_names
from footsql.load.reading.grid import Grid, matching
from footsql.load.reading.result import Reading, require_rows
from footsql.load.reading.sheet import TITLE_ROWS, Sheet
from footsql.load.tables.column_types import typed_column


def read_table(grid: Grid) -> Reading:
    header = _header(grid)
    sheet = Sheet(grid, header)
    header_numbers = sheet.as_numbers.values[grid.codes[header]]
    if not np.isnan(header_numbers).all():
        sheet.notes.append(f"Line {grid.lines[header]} was taken for the header, though it holds numbers.")

    sheet.set_aside_overlong()
    first_column = int(sheet.codes.any(axis=0).argmax())
    _set_aside_remarks(sheet, first_column)
    _set_aside_total(sheet, first_column)
    _set_aside_wordy_ends(sheet)
    require_rows(sheet, "rows")

    names = unique_names(" ".join(name.split()) for name in sheet.header)
    columns = {}
    for column in range(sheet.width):
        if _holds_data(sheet, column):
            columns[names[column]] = typed_column(sheet, column)
    return Reading(pa.table(columns), sheet.problems, sheet.notes)


def _header(grid: Grid) -> int:
    """Return the first row that is about as full as the rows of data. Titles are not."""
    filled = grid.codes[: 2 * TITLE_ROWS] > 0
    counts = filled.sum(axis=1)
    trailing_blanks = filled[:, ::-1].argmax(axis=1)
    widths = filled.shape[1] - trailing_blanks
    usual_width = max(multimode(widths.tolist()))

    # A wide table's header may stop short of its rows. A narrow one's could not then be told from a title.
    is_wide = widths >= usual_width if usual_width <= 4 else widths > usual_width / 2
    fewest_cells = max(usual_width / 2, min(2, np.median(counts)))
    could_be_header = is_wide & (counts >= fewest_cells)
    return int(could_be_header.argmax())


def _set_aside_remarks(sheet: Sheet, first_column: int) -> None:
    """Comments anywhere, and lines of prose under the rows, would otherwise count as data."""
    is_alone = sheet.has_one_cell()
    if sheet.width <= 2 or is_alone.all():
        return
    texts = sheet.texts(first_column)
    is_comment = matching(texts, "^#")
    is_prose = matching(texts, " ")
    is_under_rows = np.logical_and.accumulate(is_alone[::-1])[::-1]
    is_remark = is_comment | (is_prose & is_under_rows)
    sheet.set_aside(is_alone & is_remark, "a remark, not a row")


def _set_aside_total(sheet: Sheet, first_column: int) -> None:
    """A last row called Total is one, unless other rows are called so too."""
    if len(sheet) <= 1:
        return
    labels = sheet.parse(first_column, str.lower)
    last = labels[-1] or ""
    if re.fullmatch(r"(grand )?totals?:?|sum", last) and last not in labels[:-1]:
        sheet.set_aside(labels == last, "a total, not a row")


def _set_aside_wordy_ends(sheet: Sheet) -> None:
    """A first or last row with words where all others have numbers is a row of units, or a footer."""
    if len(sheet) <= 5:
        return
    inner = slice(1, -1)
    filled = sheet.codes > 0
    is_number = ~np.isnan(sheet.as_numbers.values[sheet.codes])
    is_word = filled & ~is_number
    numeric_columns = is_number[inner].any(axis=0) & ~is_word[inner].any(axis=0)

    misplaced = filled[:, numeric_columns].sum(axis=1)
    enough = np.minimum(2, filled.sum(axis=1))  # one word among others may just be a bad cell
    is_wordy = (misplaced >= enough) & ~is_number.any(axis=1)
    is_wordy[inner] = False
    sheet.set_aside(is_wordy, "words where the other rows have numbers")


def _holds_data(sheet: Sheet, column: int) -> bool:
    """Row numbers do not, and nor does an empty column without a name."""
    if is_index(sheet, column):
        steps = np.diff(sheet.peek_numbers(column))
        if (steps == 1).all():
            return False
    return bool(sheet.header[column] or sheet.filled(column).any())
