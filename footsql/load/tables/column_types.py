"""Gives a column of text the narrowest type that holds it."""

import re
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa

from footsql.load.reading.columns import blank, floats
from footsql.load.reading.dates import is_day_count, read_dates, time_of_day
from footsql.load.reading.extra import LABEL
from footsql.load.reading.numbers import is_whole
from footsql.load.reading.sheet import NO_VALUE, Sheet, truth

_MOSTLY = 0.9  # the share of a column's cells that makes the rest unreadable, rather than the column text
_DATE_NAME = re.compile(r"(^|[\W_])[Dd]ate$|[a-z]Date$|DATE$")
_MAX_EXACT = 2**53  # a float holds every whole number below it


def typed_column(sheet: Sheet, column: int) -> pa.Array:
    """Try numbers, true and false, and dates, in that order. Anything else is text."""
    texts, spread = sheet.distinct(column)
    if not texts:
        return pa.nulls(len(sheet))
    is_value = [text.lower() not in NO_VALUE for text in texts]
    if not any(is_value):
        return sheet.texts(column)
    enough = _MOSTLY * np.count_nonzero(spread(is_value).astype(bool))

    is_number = ~np.isnan(sheet.peek_numbers(column))
    if np.count_nonzero(is_number) >= enough:
        if any(map(re.compile(LABEL).match, texts)):
            return _labels(sheet, column, texts)
        return _numbers(sheet, column)
    if all(map(_could_be_flag, texts)):
        return pa.array(sheet.parse(column, truth), pa.bool_())
    sample, _ = read_dates(texts[:100])  # spares reading all of a column of names
    if any(sample):
        dates, _ = read_dates(texts)
        if np.count_nonzero(~blank(spread(dates))) >= enough:
            return _dates_or_timestamps(sheet, column)
    return sheet.texts(column)


def _could_be_flag(text: str) -> bool:
    """Only whole words such as true count, as a short one such as F or NO may be a code."""
    if text.lower() in NO_VALUE:
        return True
    return len(text) > 3 and truth(text) is not None


def _numbers(sheet: Sheet, column: int) -> pa.Array:
    numbers = sheet.numbers(column)
    present = numbers[~np.isnan(numbers)]
    is_named_date = _DATE_NAME.search(sheet.header[column])
    if is_named_date and is_day_count(present.min()) and is_day_count(present.max()):
        return pa.array(sheet.dates(column), pa.date32())
    if is_whole(present).all() and np.abs(present).max() < _MAX_EXACT:
        return floats(numbers).cast(pa.int64())
    return floats(numbers)


def _labels(sheet: Sheet, column: int, texts: list[str]) -> pa.Array:
    """Keep 007 as text, and an id that is too long for a float as an exact integer."""
    if all(re.fullmatch(r"0|[1-9]\d{0,17}", text) for text in texts):
        return sheet.texts(column).cast(pa.int64())
    return sheet.texts(column)


def _dates_or_timestamps(sheet: Sheet, column: int) -> pa.Array:
    """Return dates, or timestamps if any has a time of day other than midnight."""
    dates = sheet.dates(column)
    sheet.complain(column, blank(dates), "not a date")
    clocks = sheet.parse(column, time_of_day)
    times = [clock for clock, _ in set(clocks) - {None}]
    if not re.search("[1-9]", "".join(times)):
        return pa.array(dates, pa.date32())

    pairs = list(zip(dates, clocks))
    by_pair = {pair: _timestamp(*pair) for pair in set(pairs)}
    timestamps = np.array([by_pair[pair] for pair in pairs], object)
    sheet.complain(column, blank(timestamps) & ~blank(dates), "not a time")
    return pa.array(timestamps, pa.timestamp("us"))


def _timestamp(day: date | None, clock: tuple[str, str] | None) -> datetime | None:
    """A time with a zone is given in UTC."""
    time_and_zone = " ".join(clock or ()).upper()
    try:
        moment = pd.Timestamp(f"{day} {time_and_zone}")
    except ValueError:
        return None
    if moment.tzinfo:
        moment = moment.tz_convert(None)
    timestamp: datetime = moment.to_pydatetime(warn=False)
    return timestamp
