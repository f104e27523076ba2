"""Reads a column of dates, deciding once for the whole column whether the day or the month comes first."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache

# How each month's name starts in English, German, Spanish, Portuguese, Italian, French and Dutch, without accents.
_MONTHS = [
    ("jan", "ene", "gen"), ("feb", "fev"), ("mar", "mrz", "maa", "mrt"), ("apr", "abr", "avr"),
    ("may", "mai", "mag", "mei"), ("jun", "giu", "juin"), ("jul", "lug", "juil"), ("aug", "ago", "aou"),
    ("sep", "set"), ("oct", "okt", "out", "ott"), ("nov",), ("dec", "dez", "dic"),
]  # fmt: skip
_WEEKDAY = re.compile(r"^[a-z]+(?:-feira)?\.?,? *")
_ASIDE = re.compile(r"\(.*?\)|\bde\b|\bof\b")  # as in (Wed) 25 May 2005 (W21), and 25 de mayo de 2005
# Whatever follows the day, from a time such as 19:45 or 20h45 on.
_FROM_TIME = re.compile(r"(?:t|[ ,@-]+(?:at )?)\d{1,2}[:h]\d\d.*")
_TIME = re.compile(r"(?:t|,? +(?:at )?)(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?) ?(z|utc|gmt|[-+][\d:]{2,5})?$")
_PARTS = re.compile(
    r"(\d{1,4}|[a-z]{3,10})(?:st|nd|rd|th)?([-/., ]+)(\d\d?|[a-z]{3,10})(?:st|nd|rd|th)?[-/., ]+(\d{1,4})\.?"
)
_SPREADSHEET_ZERO = date(1899, 12, 30)
_UNIX_ZERO = date(1970, 1, 1)
_SECONDS_A_DAY = 86_400


def read_dates(texts: Sequence[str]) -> tuple[list[date | None], str | None]:
    """Return the dates, and one of the texts if they could all be read either way. Those are read day first."""
    both_ways = [_read(text) for text in texts]
    day_first = [pair[0] for pair in both_ways]
    month_first = [pair[1] for pair in both_ways]
    if month_first.count(None) < day_first.count(None):
        return month_first, None
    if month_first.count(None) == day_first.count(None):
        for text, (one_way, other_way) in zip(texts, both_ways):
            if one_way != other_way:
                return day_first, text
    return day_first, None


def is_date(text: str) -> bool:
    """Return whether a cell could be read as a date, from its words or as a number."""
    if _read(text) != (None, None):
        return True
    return bool(re.fullmatch(r"\d{5,13}([.,]\d+)?", text)) and from_number(float(text.replace(",", "."))) is not None


def time_of_day(text: str) -> tuple[str, str] | None:
    """Return the clock time after a date, and its zone, which may be blank."""
    found = _TIME.search(text.lower())
    if not found:
        return None
    clock, zone = found.groups("")
    return clock.replace(",", "."), zone


def is_day_count(number: float) -> bool:
    """Return whether a number could be a spreadsheet's date, which counts days, from 1954 to 2119."""
    return 20_000 < number < 80_000


def full_year(two_digits: int) -> int:
    century = 1900 if two_digits >= 50 else 2000
    return century + two_digits


def from_number(number: float) -> date | None:
    """Read a number in a column of dates: a spreadsheet's day count, 20210813, or Unix time."""
    if is_day_count(number):
        return _SPREADSHEET_ZERO + timedelta(int(number))
    if 18_500_000 < number < 22_000_000:
        year, month_and_day = divmod(int(number), 10_000)
        month, day = divmod(month_and_day, 100)
        return _date(year, month, day)
    for seconds in (number, number / 1000):  # JavaScript counts milliseconds
        if 5e8 < seconds < 4e9:
            return _UNIX_ZERO + timedelta(seconds // _SECONDS_A_DAY)
    return None


@lru_cache(maxsize=50_000)
def _read(text: str) -> tuple[date | None, date | None]:
    """Return the date with the day first, and with the month first. They differ only for the likes of 01/02/2021."""
    text = text.lower()[:60]
    parts = _PARTS.fullmatch(text)
    if not parts:
        unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
        bare = _FROM_TIME.sub("", _ASIDE.sub("", unaccented)).strip()
        parts = _PARTS.fullmatch(bare) or _PARTS.fullmatch(_WEEKDAY.sub("", bare))
    if not parts:
        return None, None

    first, between, second, third = parts.groups()
    if first.isdigit() and len(first) == 4:
        day = _from_parts(year=first, month=second, day=third)
    elif first.isalpha():
        day = _from_parts(year=third, month=first, day=second)
    else:
        day = _from_parts(year=third, month=second, day=first)
        if second.isdigit() and "." not in between:  # 1.2.2021 is never American
            return day, _from_parts(year=third, month=first, day=second)
    return day, day


def _from_parts(year: str, month: str, day: str) -> date | None:
    if not day.isdigit() or len(year) not in (2, 4):
        return None
    if month.isdigit():
        month_number = int(month)
    else:
        month_number = next((number for number, starts in enumerate(_MONTHS, 1) if month.startswith(starts)), 0)
    year_number = int(year) if len(year) == 4 else full_year(int(year))
    return _date(year_number, month_number, int(day))


def _date(year: int, month: int, day: int) -> date | None:
    if not 1800 <= year < 2200:
        return None
    try:
        return date(year, month, day)
    except ValueError:
        return None
