"""Gives rows their league and season: from the file, from --league and --season, or from the dates."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from footsql.engine import Engine
from footsql.leagues import KNOWN_LEAGUES, MAIN_LEAGUES
from footsql.load.reading.columns import Objects, among, blank, translated
from footsql.load.reading.season_names import is_lone_year, season_option, seasons_of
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
        """Apply --league. It may rename a file's one league, but never turns one known league into another."""
        if not self.league:
            return found
        given = self.league_code(self.league)
        protected = KNOWN_LEAGUES if given in KNOWN_LEAGUES else ()
        return _apply_option(sheet, found, "league", given, protected)

    def fill_seasons(self, sheet: Sheet, found: Objects, leagues: Objects, dates: Objects) -> Objects:
        """Apply --season, and take what is still missing from each league's dates."""
        seasons = found
        # Where seasons span two years, a lone year could be either of them, so the date decides.
        for year in filter(is_lone_year, set(seasons)):
            spans_two_years = among(leagues, MAIN_LEAGUES)
            seasons[(seasons == year) & spans_two_years & ~blank(dates)] = None
        if self.season:
            seasons = _apply_option(sheet, seasons, "season", self.season)

        missing = blank(seasons)
        for league in set(leagues[missing]):
            rows = missing & (leagues == league)
            by_date = seasons_of(set(dates[rows]) - {None}, league)
            seasons[rows] = translated(dates[rows], by_date)
        return seasons


def _apply_option(sheet: Sheet, found: Objects, option: str, given: str, protected: Collection[str] = ()) -> Objects:
    """Fill the blanks with an option's value. It also replaces a file's only value, unless that is protected."""
    own = sorted(set(found) - {None})
    if own and own != [given]:
        if len(own) == 1 and own[0] not in protected:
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
