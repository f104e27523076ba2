"""Gives rows their league and season: from the file, from --league and --season, or from the dates."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from footsql.engine import Engine
from footsql.errors import LoadError
from footsql.leagues import CALENDAR_LEAGUES, KNOWN_LEAGUES, MAIN_LEAGUES
from footsql.load.reading.columns import Objects, among, blank, translated
from footsql.load.reading.season_names import fits, is_lone_year, season_option, seasons_of, winter_seasons
from footsql.load.reading.sheet import Sheet, key


@dataclass(frozen=True)
class Labels:
    """The --league and --season options, and the names of leagues that the database knows."""

    league: str | None = None
    season: str | None = None
    leagues: Mapping[str, str] = field(default_factory=dict)  # by `key`

    def league_code(self, name: str) -> str:
        """Return the code for a league's name, or the name itself if it has none."""
        if key(name) in self.leagues:
            return self.leagues[key(name)]
        return name.upper() if name.upper() in KNOWN_LEAGUES else name

    def fill_leagues(self, sheet: Sheet, found: Objects) -> Objects:
        """Apply --league."""
        if not self.league:
            return found
        return _apply_option(sheet, found, "league", self.league_code(self.league))

    def fill_seasons(self, sheet: Sheet, found: Objects, leagues: Objects, dates: Objects) -> Objects:
        """Apply --season, and take what is still missing from each league's dates."""
        seasons = _settle_lone_years(found, leagues, dates)
        if self.season:
            seasons = _apply_option(sheet, seasons, "season", self.season)

        missing = blank(seasons)
        for league in set(leagues[missing]):
            rows = missing & (leagues == league)
            by_date = seasons_of(set(dates[rows]) - {None}, league)
            seasons[rows] = translated(dates[rows], by_date)
        return seasons

    def check_season(self, seasons: Objects, leagues: Objects, dates: Objects) -> None:
        """Refuse a --season that most of the dates given to it lie outside."""
        if not self.season:
            return
        rows = seasons == self.season
        fitting = sum(fits(self.season, day) for day in dates[rows])
        if 2 * fitting >= rows.sum():
            return
        days = set(dates[rows])
        by_date = sorted(set(seasons_of(days, leagues[rows][0]).values()))
        span = by_date[0] if len(by_date) == 1 else f"{by_date[0]} to {by_date[-1]}"
        raise LoadError(
            f"Its dates, {min(days)} to {max(days)}, are those of {span}, not of {self.season}. "
            "Correct --season, or leave it out."
        )


def _settle_lone_years(seasons: Objects, leagues: Objects, dates: Objects) -> Objects:
    """Where seasons span two years, a lone year could be either of them, so the dates decide."""
    names = set(seasons)
    if "2019-20" in names:  # it may have been written 1920, and have meant that year
        for row in np.flatnonzero((seasons == "2019-20") & ~blank(dates)):
            if dates[row].year < 1922:
                seasons[row] = "1920"
    lone_years = set(filter(is_lone_year, set(seasons)))
    if not lone_years:
        return seasons
    is_lone = among(seasons, lone_years)
    can_be_dated = is_lone & ~blank(dates)
    for league in set(leagues[can_be_dated]) - CALENDAR_LEAGUES:
        in_league = leagues == league
        rows = can_be_dated & in_league
        tells_them_apart = (in_league & ~is_lone & ~blank(seasons)).any()  # as Argentina's files must
        if league in MAIN_LEAGUES:
            seasons[rows] = None
        elif not tells_them_apart:
            days_by_year = {year: list(dates[rows & (seasons == year)]) for year in set(seasons[rows])}
            winters = winter_seasons(days_by_year)
            seasons[rows] = [winters.get(year, year) for year in seasons[rows]]
    return seasons


def _apply_option(sheet: Sheet, found: Objects, option: str, given: str) -> Objects:
    """Fill the blanks with an option's value. It also replaces a file's only value."""
    own = sorted(set(found) - {None})
    if own and own != [given]:
        if len(own) == 1:
            sheet.notes.append(f"The file's {option} is {own[0]}. It was loaded as {given}, as --{option} says.")
            return np.full(len(found), given, object)
        examples = ", ".join(own[:5])
        sheet.notes.append(f"The file names its own {option} ({examples}), which was kept over --{option}.")
    return np.where(blank(found), given, found)


def labels_of(engine: Engine, league: str | None = None, season: str | None = None) -> Labels:
    """Check the two options, and look up the leagues that the database knows. An alias wins over a code."""
    aliases = engine.execute("SELECT alias, league FROM league_aliases")
    codes = engine.execute("SELECT DISTINCT league, league FROM matches WHERE league IS NOT NULL")
    return Labels(
        league=league.strip() if league else None,
        season=season_option(str(season)) if season else None,
        leagues={key(name): code for name, code in codes + aliases},
    )
