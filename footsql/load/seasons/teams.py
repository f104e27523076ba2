"""Reads who played: from a column for each side, from one cell, or from rows that each give one team's view."""

import re
from dataclasses import dataclass

import numpy as np

from footsql.errors import LoadError
from footsql.load.reading.columns import Objects, blank, translated
from footsql.load.reading.sheet import Sheet, key
from footsql.load.seasons.columns import MatchColumns, Pair
from footsql.load.seasons.notation import SIDES, Pairing, read_pairing
from footsql.stats.arrays import Bools, Floats

# Around a name: footballcsv's country and count of matches, or a place in the table.
_DECORATION = re.compile(r"^\(\d+\.?\) +| +› +[A-Z]{3}\b| +\(\d+\.?\)$")
# In cups between countries, FBref puts a country's code on the side of the name that faces the score.
_CODE_AFTER = re.compile(r"(?<=\S) [a-z]{2,3}$")
_CODE_BEFORE = re.compile(r"^[a-z]{2,3} (?=[^a-z])")


@dataclass
class Teams:
    home: Objects
    away: Objects
    scores: Objects | None = None  # as text, where they share a cell with the teams
    sides: Objects | None = None  # home, away or neutral, where a row is one team's view
    is_turned: Bools | np.bool_ = np.False_  # whether that team is the away side

    def home_first(self, for_and_against: Floats) -> Floats:
        """Turn a team's and its opponent's numbers, shaped (2, rows), into the home side's and the away side's."""
        return np.where(self.is_turned, for_and_against[::-1], for_and_against)


def read_teams(columns: MatchColumns, dates: Objects) -> Teams:
    sheet = columns.sheet
    prefers_pair = not columns.is_named("teams", "team")
    if prefers_pair and (pair := columns.take_pair("team")):
        return _from_pair(sheet, pair)
    if columns.find("team") is not None and columns.find("opponent") is not None:
        return _from_views(columns, dates)
    if columns.find("teams") is not None:
        return _from_one_cell(sheet, columns.take("teams"))
    raise LoadError(
        "No columns hold the names of both teams. Name them, even if they hold ids, with "
        "--column home_team=HEADING --column away_team=HEADING."
    )


def _from_pair(sheet: Sheet, pair: Pair) -> Teams:
    home, spread_home = sheet.distinct(pair[0])
    away, spread_away = sheet.distinct(pair[1])
    if _most_have(home, _CODE_AFTER) and _most_have(away, _CODE_BEFORE):
        home = [_CODE_AFTER.sub("", name) for name in home]
        away = [_CODE_BEFORE.sub("", name) for name in away]
    spellings = _spellings(home + away)
    return Teams(spread_home([spellings[name] for name in home]), spread_away([spellings[name] for name in away]))


def _from_one_cell(sheet: Sheet, column: int | None) -> Teams:
    pairings = sheet.parse(column, read_pairing)
    nobody = Pairing("", "", None)
    home, away, scores = np.array([pairing or nobody for pairing in pairings], object).T
    spellings = _spellings([name for name in (*home, *away) if name])
    has_scores = not blank(scores).all()
    return Teams(translated(home, spellings), translated(away, spellings), scores if has_scores else None)


def _from_views(columns: MatchColumns, dates: Objects) -> Teams:
    sheet = columns.sheet
    teams = sheet.parse(columns.take("team"), str)
    opponents = sheet.parse(columns.take("opponent"), lambda name: _CODE_BEFORE.sub("", name))
    sides = sheet.parse(columns.take("side"), lambda text: SIDES.get(key(text)))
    if blank(sides).all():
        raise LoadError(
            "Each row has a team and its opponent, but not which was at home. Name that column with "
            "--column side=HEADING, or give --column home_team=HEADING --column away_team=HEADING."
        )
    opponents = _as_teams_spell_themselves(teams, opponents, dates)
    spellings = _spellings([name for name in (*teams, *opponents) if name])
    teams = translated(teams, spellings)
    opponents = translated(opponents, spellings)
    teams[blank(sides)] = None

    # On neutral ground the alphabet decides, so that both teams' rows give the same match.
    is_later = teams.astype(str) > opponents.astype(str)
    is_turned = (sides == "away") | ((sides == "neutral") & is_later)
    home = np.where(is_turned, opponents, teams)
    away = np.where(is_turned, teams, opponents)
    return Teams(home, away, sides=sides, is_turned=is_turned)


def _as_teams_spell_themselves(teams: Objects, opponents: Objects, dates: Objects) -> Objects:
    """A club may be Manchester United in its own rows and Manchester Utd in the others' rows for the same days."""
    opponent_of = dict(zip(zip(teams, dates), opponents))
    own_names = set(teams)
    names = {}
    for team, opponent, day in zip(teams, opponents, dates):
        other_name = opponent_of.get((opponent, day))
        if other_name and other_name not in own_names:
            names[other_name] = team
    return np.array([names.get(opponent, opponent) for opponent in opponents], object)


def _spellings(names: list[str]) -> dict[str, str]:
    """Give each name single spaces, no decoration, and the capitals that it has first in the file."""
    names = list(dict.fromkeys(names))
    is_decorated = _most_have(names, _DECORATION)
    first: dict[str, str] = {}
    spellings = {}
    for name in names:
        plain = " ".join(name.split())
        if is_decorated:
            plain = _DECORATION.sub("", plain)
        spellings[name] = first.setdefault(plain.lower(), plain)
    return spellings


def _most_have(names: list[str], mark: re.Pattern[str]) -> bool:
    marked = list(filter(mark.search, names))
    return 2 * len(marked) > len(names)
