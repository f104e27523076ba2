"""Leagues and seasons: their one spelling, and the seasons of a file that only has dates."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise

import numpy as np

from footsql.engine import Engine
from footsql.errors import LoadError
from footsql.leagues import CALENDAR_LEAGUES, KNOWN_LEAGUES, MAIN_LEAGUES
from footsql.load.reading.sheet import Sheet, blank, key

_SUMMER_BREAK_DAYS = 21


@dataclass(frozen=True)
class Labels:
    """The --league and --season options, and the names of leagues that the database knows."""

    league: str | None = None
    season: str | None = None
    leagues: Mapping[str, str] = field(default_factory=dict)  # by `key`

    def league_code(self, name: str) -> str:
        return self.leagues.get(key(name), name.upper() if name.upper() in KNOWN_LEAGUES else name)

    def fill_leagues(self, sheet: Sheet, found: np.ndarray) -> np.ndarray:
        """Apply --league. It may rename a file's one league, but never turns one known league into another."""
        given = self.league and self.league_code(self.league)
        return _fill(sheet, found, given, "league", lambda own: not {own, given} <= KNOWN_LEAGUES)

    def fill_seasons(self, sheet: Sheet, found: np.ndarray, leagues: np.ndarray, dates: np.ndarray) -> np.ndarray:
        """Apply --season, and take what is still missing from each league's dates."""
        for year in {season for season in set(found) if season and len(season) == 4}:
            # Where seasons span two years, a lone year could be either of them.
            found[(found == year) & np.array([league in MAIN_LEAGUES for league in leagues]) & ~blank(dates)] = None
        seasons = _fill(sheet, found, self.season, "season", lambda own: True)
        missing = blank(seasons)
        for league in set(leagues[missing]):
            rows = missing & (leagues == league)
            by_date = seasons_of(set(dates[rows]) - {None}, league)
            seasons[rows] = list(map(by_date.get, dates[rows]))
        return seasons


def _fill(
    sheet: Sheet, found: np.ndarray, given: str | None, what: str, may_rename: Callable[[str], bool]
) -> np.ndarray:
    if not given:
        return found
    own = sorted(set(found) - {None})
    if own and own != [given]:
        if len(own) == 1 and may_rename(own[0]):
            sheet.notes.append(f"The file's {what} is {own[0]}. It was loaded as {given}, as --{what} says.")
            return np.full(len(found), given, object)
        sheet.notes.append(f"The file names its own {what} ({', '.join(own[:5])}), which was kept over --{what}.")
    return np.where(blank(found), given, found)


def winter_season(year: int) -> str:
    return f"{year}-{(year + 1) % 100:02}"


def read_season(text: str) -> str | None:
    """Return 2021-22 for 2021/2022, 21-22 or 2122, and a lone year as it is."""
    text = re.sub(r"[.,]0+$", "", text.strip())
    if re.fullmatch(r"18[5-9]\d|19\d\d|20\d\d", text) and text != "1920":
        return text
    parts = re.fullmatch(r"(18|19|20)?(\d\d) ?[-/–_]? ?(?:19|20)?(\d\d)", text)
    if not parts or (int(parts[2]) + 1) % 100 != int(parts[3]):
        return None
    return winter_season(int((parts[1] or ("19" if int(parts[2]) >= 50 else "20")) + parts[2]))


def season_option(text: str) -> str:
    if season := read_season(text):
        return season
    raise LoadError(f"'{text}' is not a season. Write 2021-22, or 2021 for a calendar-year league.")


def seasons_of(days: Iterable[date], league: str | None) -> dict[date, str]:
    """Split a league's dates into seasons at its summer breaks. No month will do: 2019-20 ended in August."""
    ordered = sorted(days)
    if league in CALENDAR_LEAGUES or (league not in MAIN_LEAGUES and _plays_through_summer(ordered)):
        return {day: str(day.year) for day in ordered}
    starts: dict[int, date] = {}
    for before, day in pairwise([date.min, *ordered]):
        after_summer = day >= date(day.year, 8 if day.year == 2020 else 7, 1)
        if day.month >= 9 or (after_summer and (day - before).days >= _SUMMER_BREAK_DAYS):
            starts.setdefault(day.year, day)
    return {day: winter_season(day.year - (day < starts.get(day.year, date.max))) for day in ordered}


def _plays_through_summer(days: list[date]) -> bool:
    return any(
        before.year != 2020 and before < date(before.year, 7, 1) <= after and (after - before).days < 30
        for before, after in pairwise(days)
    )


def labels_of(engine: Engine, league: str | None = None, season: str | None = None) -> Labels:
    """Check the two options, and look up the leagues that the database knows. An alias wins over a code."""
    aliases = engine.execute("SELECT alias, league FROM league_aliases")
    codes = engine.execute("SELECT DISTINCT league, league FROM matches WHERE league IS NOT NULL")
    return Labels(
        league=league.strip() if league else None,
        season=season_option(str(season)) if season else None,
        leagues={key(name): code for name, code in codes + aliases},
    )
