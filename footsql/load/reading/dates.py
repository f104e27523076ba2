"""Reads a column of dates, deciding once for the whole column whether the day or the month comes first."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? *")
_TIME = re.compile(r"(?:t|,? +(?:at )?)(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?) ?(z|utc|gmt|[-+][\d:]{2,5})?$")
_PARTS = re.compile(
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/., ]+)(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{1,4})\.?"
)
_SPREADSHEET_ZERO = date(1899, 12, 30)


def read_dates(texts: Sequence[str]) -> tuple[list[date | None], str | None]:
    """Return the dates, and one of the texts if they could all be read either way. Those are read day first."""
    both = list(map(_read, texts))
    day_first, month_first = [pair[0] for pair in both], [pair[1] for pair in both]
    if month_first.count(None) < day_first.count(None):
        return month_first, None
    if month_first.count(None) > day_first.count(None):
        return day_first, None
    return day_first, next((text for text, a, b in zip(texts, day_first, month_first) if a != b), None)


def time_of_day(text: str) -> tuple[str, str] | None:
    """Return the clock time after a date, and its zone, which may be blank."""
    found = _TIME.search(text.lower())
    return (found[1].replace(",", "."), found[2] or "") if found else None


def from_number(number: float) -> date | None:
    """Read a number in a column of dates: a spreadsheet's day count, 20210813, or Unix time."""
    if 20_000 < number < 80_000:
        return _SPREADSHEET_ZERO + timedelta(int(number))
    if 18_500_000 < number < 22_000_000:
        return _date(int(number // 10_000), int(number // 100 % 100), int(number % 100))
    for per_second in (1, 1000):
        if 5e8 < number / per_second < 4e9:
            return date(1970, 1, 1) + timedelta(number / per_second // 86_400)
    return None


@lru_cache(maxsize=50_000)
def _read(text: str) -> tuple[date | None, date | None]:
    """Return the date with the day first, and with the month first. They differ only for the likes of 01/02/2021."""
    bare = text.lower()[:60]
    parts = _PARTS.fullmatch(bare) or _PARTS.fullmatch(_TIME.sub("", _WEEKDAY.sub("", bare)))
    if not parts:
        return None, None
    first, between, second, third = parts.groups()
    if first.isdigit() and len(first) == 4:
        day = _spelled(first, second, third)
    elif first.isalpha():
        day = _spelled(third, first, second)
    else:
        day = _spelled(third, second, first)
        if second.isdigit() and "." not in between:  # 1.2.2021 is never American
            return day, _spelled(third, first, second)
    return day, day


def _spelled(year: str, month: str, day: str) -> date | None:
    if not day.isdigit() or len(year) not in (2, 4) or not (month.isdigit() or month[:3] in _MONTHS):
        return None
    century = 0 if len(year) == 4 else 1900 if int(year) >= 50 else 2000
    return _date(century + int(year), int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1, int(day))


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if 1800 <= year < 2200 else None
    except ValueError:
        return None
