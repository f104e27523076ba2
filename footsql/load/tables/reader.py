"""Any other table: finds the header, and gives each column the narrowest type that holds it."""

import re
from collections import Counter
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa

from footsql.errors import LoadError
from footsql.load.reading.columns import blank
from footsql.load.reading.dates import read_dates, time_of_day
from footsql.load.reading.extra import LABEL, is_index, unique_names
from footsql.load.reading.grid import Grid
from footsql.load.reading.result import Reading, require_rows
from footsql.load.reading.sheet import NO_VALUE, TITLE_ROWS, Sheet, truth

_MOSTLY = 0.9  # the share of a column's cells that makes the rest unreadable, rather than the column text
_DATE_NAME = re.compile(r"(^|[\W_])[Dd]ate$|[a-z]Date$|DATE$")


def read_table(grid: Grid) -> Reading:
    header = _header(grid)
    sheet = Sheet(grid, header)
    if not np.isnan(sheet.as_numbers.values[grid.codes[header]]).all():
        sheet.notes.append(f"Line {grid.lines[header]} was taken for the header, though it holds numbers.")
    sheet.set_aside_overlong()
    _set_aside_remarks(sheet)
    _set_aside_wordy_ends(sheet)
    require_rows(sheet, "rows")
    columns = [
        column
        for column in range(sheet.width)
        if not (is_index(sheet, column) and _counts_rows(sheet, column))
        and (sheet.header[column] or sheet.filled(column).any())
    ]
    names = unique_names(" ".join(name.split()) for name in sheet.header)
    return Reading(pa.table({names[column]: _typed(sheet, column) for column in columns}), sheet.problems, sheet.notes)


def typed_rows(rows: pd.DataFrame | pa.Table) -> Reading:
    """Take a DataFrame or a Parquet file with the types that it has."""
    if isinstance(rows, pd.DataFrame):
        try:
            rows = pa.Table.from_pandas(
                rows.set_axis(unique_names(map(str, rows.columns)), axis=1), preserve_index=False
            )
        except (pa.ArrowException, OverflowError) as error:
            raise LoadError(f"A column mixes types. Convert it with astype. ({error})") from error
    rows = rows.drop_columns([name for name in rows.column_names if name.startswith("__index_level_")])
    if not rows.num_columns:
        raise LoadError("It has no columns.")
    return Reading(rows.rename_columns(unique_names(rows.column_names)))


def _header(grid: Grid) -> int:
    """Return the first row that is about as full as the rows of data. Titles are not."""
    filled = grid.codes[: 2 * TITLE_ROWS] > 0
    counts, ends = filled.sum(axis=1), filled.shape[1] - filled[:, ::-1].argmax(axis=1)
    usual = max(Counter(ends.tolist()).items(), key=lambda pair: pair[::-1])[0]
    full = (ends >= usual if usual <= 4 else ends > usual / 2) & (2 * counts >= usual)
    full &= counts >= min(2, np.median(counts))
    return int(full.argmax())


def _set_aside_remarks(sheet: Sheet) -> None:
    """Comments, a source line or a total under the rows would otherwise count as data."""
    first = sheet.parse(int(sheet.codes.any(axis=0).argmax()), str.lower)
    alone = np.count_nonzero(sheet.codes, axis=1) == 1
    if sheet.width > 2 and not alone.all():
        at_end = np.logical_and.accumulate(alone[::-1])[::-1]
        is_prose = np.array([text is not None and (" " in text or text[0] == "#") for text in first])
        remarks = alone & is_prose & (at_end | np.array([(text or "").startswith("#") for text in first]))
        sheet.set_aside(remarks, "a remark, not a row")
        first = first[~remarks]
    if len(sheet) > 1 and re.fullmatch(r"(grand )?totals?:?|sum", first[-1] or "") and first[-1] not in first[:-1]:
        sheet.set_aside(np.arange(len(sheet)) == len(sheet) - 1, "a total, not a row")


def _set_aside_wordy_ends(sheet: Sheet) -> None:
    """A first or last row with words where all others have numbers is a row of units, or a footer."""
    if len(sheet) > 5:
        is_number, filled = ~np.isnan(sheet.as_numbers.values[sheet.codes]), sheet.codes > 0
        numeric = is_number[1:-1].any(axis=0) & (is_number == filled)[1:-1].all(axis=0)
        wordy = (filled[:, numeric].sum(axis=1) >= np.minimum(2, filled.sum(axis=1))) & ~is_number.any(axis=1)
        wordy[1:-1] = False
        sheet.set_aside(wordy, "words where the other rows have numbers")


def _counts_rows(sheet: Sheet, column: int) -> bool:
    return bool((np.diff(sheet.as_numbers.values[sheet.cells(column)]) == 1).all())


def _typed(sheet: Sheet, column: int) -> pa.Array:
    texts, spread = sheet.distinct(column)
    present = spread([text.lower() not in NO_VALUE for text in texts]).astype(bool)
    if not present.any():
        return sheet.texts(column) if texts else pa.nulls(len(sheet))
    enough = _MOSTLY * np.count_nonzero(present)

    is_number = ~np.isnan(sheet.as_numbers.values[sheet.cells(column)])
    if np.count_nonzero(is_number) >= enough:
        if any(map(re.compile(LABEL).match, texts)):
            return _labels(sheet, column, texts)
        numbers = sheet.numbers(column)
        if _DATE_NAME.search(sheet.header[column]) and np.nanmin(numbers) > 20_000 and np.nanmax(numbers) < 80_000:
            return pa.array(sheet.dates(column), pa.date32())  # a spreadsheet's day counts
        whole = (numbers == np.floor(numbers))[is_number].all() and np.nanmax(np.abs(numbers)) < 2**53
        return pa.array(numbers, from_pandas=True).cast(pa.int64() if whole else pa.float64())
    if all(text.lower() in NO_VALUE or (len(text) > 3 and truth(text) is not None) for text in texts):
        return pa.array(sheet.parse(column, truth), pa.bool_())
    if read_dates(texts[:100])[0].count(None) < len(texts[:100]):
        dates = spread(read_dates(texts)[0])
        if np.count_nonzero(~blank(dates)) >= enough:
            return _moments(sheet, column)
    return sheet.texts(column)


def _labels(sheet: Sheet, column: int, texts: list[str]) -> pa.Array:
    """Keep 007 as text, and an id that is too long for a float as an exact integer."""
    exact = all(re.fullmatch(r"0|[1-9]\d{0,17}", text) for text in texts)
    return sheet.texts(column).cast(pa.int64() if exact else pa.string())


def _moments(sheet: Sheet, column: int) -> pa.Array:
    """Return dates, or timestamps if any has a time of day. A time with a zone is given in UTC."""
    dates = sheet.dates(column)
    sheet.complain(column, blank(dates), "not a date")
    clocks = sheet.parse(column, time_of_day)
    if not any(re.search("[1-9]", clock[0]) for clock in set(clocks) if clock):
        return pa.array(dates, pa.date32())
    pairs = list(zip(dates, clocks))
    moments = {pair: _moment(*pair) for pair in set(pairs)}
    result = np.array([moments[pair] for pair in pairs], object)
    sheet.complain(column, blank(result) & ~blank(dates), "not a time")
    return pa.array(result, pa.timestamp("us"))


def _moment(day: date | None, clock: tuple[str, str] | None) -> datetime | None:
    try:
        moment = pd.Timestamp(f"{day} {' '.join(clock or ()).upper()}")
    except ValueError:
        return None
    return (moment.tz_convert(None) if moment.tzinfo else moment).to_pydatetime(warn=False)
