"""Season files in football-data.co.uk's two layouts."""

from collections.abc import Hashable

import numpy as np
import pyarrow as pa

from footsql.errors import LoadError
from footsql.leagues import MAIN_LEAGUES, OTHER_LEAGUES
from footsql.load.reading.columns import Objects, blank, integers, strings
from footsql.load.reading.extra import extra
from footsql.load.reading.grid import Grid
from footsql.load.reading.labels import Labels
from footsql.load.reading.result import Reading, require_rows
from footsql.load.reading.season_names import read_season
from footsql.load.reading.sheet import Sheet, find_header, key
from footsql.load.seasons.odds import best_odds
from footsql.stats.arrays import Bools, Floats

_DATE = ("Date", "match_date")
_HOME_TEAM = ("HomeTeam", "Home", "HT")
_AWAY_TEAM = ("AwayTeam", "Away", "AT")
_HOME_GOALS = ("FTHG", "HG")
_AWAY_GOALS = ("FTAG", "AG")
_RESULT = ("FTR", "Res", "Score", "Result", "FT")
_STATISTICS = {
    "home_shots": "HS", "away_shots": "AS", "home_shots_ot": "HST", "away_shots_ot": "AST",
    "home_fouls": "HF", "away_fouls": "AF", "home_corners": "HC", "away_corners": "AC",
    "home_yellows": "HY", "away_yellows": "AY", "home_reds": "HR", "away_reds": "AR",
}  # fmt: skip


def read_seasons(grid: Grid, labels: Labels) -> Reading:
    header = find_header(grid, _is_header, "Date, HomeTeam and AwayTeam. Is it a season file?")
    sheet = Sheet(grid, header)
    goal_columns = _goal_columns(sheet)
    _set_aside_shifted(sheet)
    require_rows(sheet, "matches")

    fixtures = _Fixtures(sheet, labels)
    fixtures.set_aside_incomplete()
    fixtures.set_aside_repeats()
    named_seasons = sheet.parse(sheet.take("Season"), read_season, "not a season")
    seasons = labels.fill_seasons(sheet, named_seasons, fixtures.leagues, fixtures.dates)
    home_goals, away_goals = _goals(sheet, *goal_columns)

    columns = {
        "home_team": strings(fixtures.home),
        "away_team": strings(fixtures.away),
        "match_date": pa.array(fixtures.dates, pa.date32()),
        "league": strings(fixtures.leagues),
        "season": strings(seasons),
        "home_goals": integers(home_goals),
        "away_goals": integers(away_goals),
    }
    for ours, theirs in _STATISTICS.items():
        counts = sheet.counts(sheet.take(theirs, ours))
        columns[ours] = integers(counts)
    columns |= best_odds(sheet)
    columns["referee"] = sheet.texts(sheet.take("Referee"))
    columns["extra"] = extra(sheet)

    # Two files may give one match different seasons, so its date counts as well.
    scope: set[Hashable] = set(zip(fixtures.leagues, seasons))
    scope.update(zip(fixtures.leagues, fixtures.dates))
    return Reading(pa.table(columns), sheet.problems, sheet.notes, scope)


def _is_header(keys: set[str]) -> bool:
    required = (_DATE, _HOME_TEAM, _AWAY_TEAM)
    return all(keys.intersection(map(key, names)) for names in required)


def _goal_columns(sheet: Sheet) -> tuple[int | None, int | None]:
    """A list of fixtures has neither column. A file with results needs both."""
    home = sheet.take(*_HOME_GOALS, "home_goals")
    away = sheet.take(*_AWAY_GOALS, "away_goals")
    has_results = home or away or sheet.find(*_RESULT) is not None
    if has_results and None in (home, away):
        raise LoadError("It has results, but not the goals of each side. Name those columns FTHG and FTAG.")
    return home, away


def _goals(sheet: Sheet, home_column: int | None, away_column: int | None) -> tuple[Floats, Floats]:
    """Read the scores. Half a score is none."""
    home = sheet.counts(home_column)
    away = sheet.counts(away_column)
    lacks_home = np.isnan(home)
    lacks_away = np.isnan(away)
    reason = "the other side's goals are missing"
    sheet.complain(home_column, lacks_away & ~lacks_home, reason)
    sheet.complain(away_column, lacks_home & ~lacks_away, reason)
    home[lacks_away] = np.nan
    away[lacks_home] = np.nan
    return home, away


def _set_aside_shifted(sheet: Sheet) -> None:
    """Real files have rows that run past the header. But a stray separator also pushes text into a count."""
    overlong = sheet.overlong()
    if not overlong.any():
        return
    has_text = np.zeros(len(sheet), bool)
    for names in (_HOME_GOALS, _AWAY_GOALS, ["HTHG"], ["HS"], ["Attendance"]):
        column = sheet.find(*names)
        has_text |= sheet.filled(column) & np.isnan(sheet.peek_numbers(column))
    sheet.set_aside(overlong & has_text, "the row has more cells than the header")


class _Fixtures:
    """The teams, date and league of each row, kept in step with the sheet as rows are set aside."""

    def __init__(self, sheet: Sheet, labels: Labels) -> None:
        self.sheet = sheet
        self._spellings: dict[str, str] = {}
        self.home = sheet.parse(sheet.take(*_HOME_TEAM), self._spell)
        self.away = sheet.parse(sheet.take(*_AWAY_TEAM), self._spell)
        self.dates = sheet.dates(sheet.take(*_DATE), usually_day_first=not _looks_american(sheet))
        self.leagues = labels.fill_leagues(sheet, _leagues(sheet, labels))

    def set_aside_incomplete(self) -> None:
        self._set_aside(blank(self.home) | blank(self.away), "a team is missing")
        self._set_aside(blank(self.dates), "the date is missing or cannot be read")
        require_rows(self.sheet, "matches")
        if blank(self.leagues).all():
            raise LoadError("It does not say which league it holds. Give --league, such as --league E0.")
        self._set_aside(blank(self.leagues), "the league is missing")

    def set_aside_repeats(self) -> None:
        """Of the rows of one match, keep the last that has a score, or else the last."""
        matches = list(zip(self.home, self.away, self.dates, self.leagues))
        if len(set(matches)) == len(matches):
            return
        is_played = self.sheet.filled(self.sheet.find(*_HOME_GOALS, "home_goals"))
        played_last = np.argsort(is_played, kind="stable")
        kept = {matches[row]: row for row in played_last}
        is_repeat = np.ones(len(matches), bool)
        is_repeat[list(kept.values())] = False
        self._set_aside(is_repeat, "another row holds the same match")

    def _spell(self, team: str) -> str:
        """Return a team's name with single spaces, and with the capitals that it has first in the file."""
        name = " ".join(team.split())
        return self._spellings.setdefault(name.lower(), name)

    def _set_aside(self, rows: Bools, reason: str) -> None:
        if not rows.any():
            return
        self.sheet.set_aside(rows, reason)
        self.home = self.home[~rows]
        self.away = self.away[~rows]
        self.dates = self.dates[~rows]
        self.leagues = self.leagues[~rows]


def _looks_american(sheet: Sheet) -> bool:
    """Many matches, all on the 8th of different months, are more likely one week of August."""
    texts, _ = sheet.distinct(sheet.find(*_DATE))
    first_numbers = {text[:2] for text in texts}
    return len(sheet) >= 6 and len(texts) > 1 and len(first_numbers) == 1


def _leagues(sheet: Sheet, labels: Labels) -> Objects:
    names = sheet.parse(sheet.take("Div", "Division", "League", "Competition"), str)
    countries = sheet.parse(sheet.take("Country"), str)
    pairs = list(zip(countries, names))
    codes = {pair: _league_code(labels, *pair) for pair in set(pairs)}
    return np.array([codes[pair] for pair in pairs], object)


def _league_code(labels: Labels, country: str | None, name: str | None) -> str | None:
    if not country or not name:
        either = country or name
        return labels.league_code(either) if either else None
    top_league = labels.league_code(country)
    if top_league in OTHER_LEAGUES:  # Brazil's Serie A is not Italy's, and a sponsor may rename it
        return top_league
    named = labels.league_code(name)
    is_same_country = top_league[:-1] == named[:-1]  # as with E0 and E1
    if is_same_country and {top_league, named} <= MAIN_LEAGUES:
        return named
    return labels.league_code(f"{country} {name}")
