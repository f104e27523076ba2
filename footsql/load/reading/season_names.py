"""A season's one spelling, 2021-22 or 2021, and the seasons of a file that only has dates."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache
from itertools import pairwise

from footsql.errors import LoadError
from footsql.leagues import CALENDAR_LEAGUES, MAIN_LEAGUES
from footsql.load.reading.dates import full_year

_SUMMER_BREAK_DAYS = 21
_TOURNAMENT_DAYS = 45  # a World Cup is shorter, and is named for its year
_LONGEST_SEASON_DAYS = 450


@cache  # it is asked for every date
def winter_season(year: int) -> str:
    """Return the name of the season that starts in this year and ends in the next."""
    return f"{year}-{(year + 1) % 100:02}"


def is_lone_year(season: str | None) -> bool:
    return season is not None and len(season) == 4


def read_season(text: str) -> str | None:
    """Return 2021-22 for 2021/2022, 21-22 or 2122, and a lone year as it is."""
    text = re.sub(r"[.,]0+$", "", text.strip())  # pandas writes 2021.0
    if re.fullmatch(r"18[5-9]\d|19\d\d|20\d\d", text) and text != "1920":  # that is 2019-20
        return text
    parts = re.fullmatch(r"(18|19|20)?(\d\d) ?[-/–_]? ?(?:19|20)?(\d\d)", text)
    if not parts:
        return None
    century, start, end = parts.groups()
    if (int(start) + 1) % 100 != int(end):
        return None
    year = int(century + start) if century else full_year(int(start))
    return winter_season(year)


def season_option(text: str) -> str:
    if season := read_season(text):
        return season
    raise LoadError(f"'{text}' is not a season. Write 2021-22, or 2021 for a calendar-year league.")


def fits(season: str, day: date) -> bool:
    """Whether a day can be in a season, with its qualifying rounds and play-offs."""
    year = int(season[:4])
    if not is_lone_year(season):
        return date(year, 6, 1) <= day < date(year + 1, 9, 1)
    last_month = 8 if year == 2020 else 2  # the pandemic put off Euro 2020 by a year
    return date(year, 1, 1) <= day < date(year + 1, last_month + 1, 1)


def winter_seasons(days_by_year: Mapping[str, list[date]]) -> dict[str, str]:
    """Return the seasons that a league's lone years stand for, or nothing if most of them are calendar years.

    Sources call 2020-21 either 2020 or 2021, so the dates decide.
    """
    winters = sum(_is_winter(int(year), min(days), max(days)) for year, days in days_by_year.items())
    if 2 * winters <= len(days_by_year):
        return {}
    seasons = {}
    for year, days in days_by_year.items():
        middle = sorted(days)[len(days) // 2]
        seasons[year] = winter_season(middle.year if middle.month >= 7 else middle.year - 1)
    return seasons


def _is_winter(year: int, first: date, last: date) -> bool:
    length = (last - first).days
    if first.year != last.year:
        return first.month >= 6 and length <= _LONGEST_SEASON_DAYS
    if first.month >= 7:  # an autumn alone
        return year > first.year or length > _TOURNAMENT_DAYS
    return year < first.year and last.month < 7


def seasons_of(days: Iterable[date], league: str | None) -> dict[date, str]:
    """Split a league's dates into seasons at its summer breaks. No month will do: 2019-20 ended in August."""
    ordered = sorted(days)
    if _has_calendar_seasons(league, ordered):
        return {day: str(day.year) for day in ordered}
    openings = _opening_days(ordered)
    seasons = {}
    for day in ordered:
        has_opened = day >= openings.get(day.year, date.max)
        first_year = day.year if has_opened else day.year - 1
        seasons[day] = winter_season(first_year)
    return seasons


def _opening_days(days: list[date]) -> dict[int, date]:
    """Return each year's first match after the summer break, or else its first from September on."""
    openings: dict[int, date] = {}
    for before, day in pairwise([date.min, *days]):
        earliest_month = 8 if day.year == 2020 else 7  # in 2020 the pandemic's break ended in June or July
        follows_break = (day - before).days >= _SUMMER_BREAK_DAYS
        if day.month >= 9 or (day.month >= earliest_month and follows_break):
            openings.setdefault(day.year, day)
    return openings


def _has_calendar_seasons(league: str | None, days: list[date]) -> bool:
    """Where the league's code does not say, it has them if it plays from a spring to an autumn, or through a summer."""
    if league in CALENDAR_LEAGUES:
        return True
    if league in MAIN_LEAGUES:
        return False
    if days and _runs_from_spring_to_autumn(days):
        return True
    for before, after in pairwise(days):
        spans_midsummer = before < date(before.year, 7, 1) <= after
        if spans_midsummer and (after - before).days < 30 and before.year != 2020:  # the pandemic's summer
            return True
    return False


def _runs_from_spring_to_autumn(days: list[date]) -> bool:
    """A file of winter seasons starts in summer, even where the league rests in January."""
    rests_in_january = all(day.month != 1 for day in days)
    return rests_in_january and 2 <= days[0].month <= 5 and days[-1].month >= 9
