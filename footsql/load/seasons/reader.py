"""Reads any table of dates, teams and scores."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields
from functools import partial

import numpy as np
import pyarrow as pa

from footsql.errors import LoadError
from footsql.load.reading.columns import Objects, blank, floats, integers, strings
from footsql.load.reading.dates import read_dates
from footsql.load.reading.extra import extra
from footsql.load.reading.grid import Grid
from footsql.load.reading.labels import Labels
from footsql.load.reading.result import Reading, require_rows
from footsql.load.reading.season_names import read_season
from footsql.load.reading.sheet import Sheet, find_header, truth
from footsql.load.seasons.checks import check_goals, check_repeats, check_schedule, glance
from footsql.load.seasons.columns import MatchColumns, roles_among
from footsql.load.seasons.competitions import read_leagues
from footsql.load.seasons.goals import read_goals
from footsql.load.seasons.odds import best_odds
from footsql.load.seasons.teams import Teams, read_teams
from footsql.stats.arrays import Bools, Floats

_STATISTICS = ("shots", "shots_ot", "fouls", "corners", "yellows", "reds")
_DATE_PARTS = ("year", "month", "day")
_EXPECTED = (
    "Date, HomeTeam and AwayTeam, or other usual names for them. If it holds matches, name its columns, as in "
    "--column match_date=HEADING --column home_team=HEADING --column away_team=HEADING."
)


def read_seasons(grid: Grid, labels: Labels, named: Mapping[str, str]) -> Reading:
    sheet = Sheet(grid, find_header(grid, partial(_is_header, named=named), _EXPECTED))
    columns = MatchColumns(sheet, named)
    _set_aside_shifted(columns)
    require_rows(sheet, "matches")

    matches = _read_matches(columns, labels)
    named_seasons = sheet.parse(columns.take("season"), read_season, "not a season")
    seasons = labels.fill_seasons(sheet, named_seasons, matches.leagues, matches.dates)
    labels.check_season(seasons, matches.leagues, matches.dates)

    rows = {
        "home_team": strings(matches.home),
        "away_team": strings(matches.away),
        "match_date": pa.array(matches.dates, pa.date32()),
        "league": strings(matches.leagues),
        "season": strings(seasons),
        "home_goals": integers(matches.goals[0]),
        "away_goals": integers(matches.goals[1]),
        "home_provider_xg": floats(matches.xg[0]),
        "away_provider_xg": floats(matches.xg[1]),
        "is_neutral": pa.array(matches.is_neutral, pa.bool_()),
        "stage": sheet.texts(columns.take("stage")),
        "referee": sheet.texts(columns.take("referee")),
    }
    check_goals(columns, matches.goals, matches.dates)
    rows |= _statistics(columns)
    rows |= best_odds(sheet, matches.dates)
    rows["extra"] = extra(sheet)

    league_seasons = set(zip(matches.leagues, seasons))
    # Two files may give one match different seasons, so its date counts as well.
    scope: set[Hashable] = {*league_seasons, *zip(matches.leagues, matches.dates)}
    summary = glance(matches.goals, matches.dates, league_seasons)
    return Reading(pa.table(rows), sheet.problems, sheet.notes, scope, columns.taken, summary)


def _is_header(keys: set[str], named: Mapping[str, str]) -> bool:
    roles = roles_among(keys, named)
    has_date = "match_date" in roles or roles.issuperset(_DATE_PARTS)
    has_teams = "teams" in roles or roles >= {"home_team", "away_team"} or roles >= {"team", "opponent"}
    return has_date and has_teams


def _set_aside_shifted(columns: MatchColumns) -> None:
    """Real files have rows that run past the header. But a stray separator also pushes text into a count."""
    sheet = columns.sheet
    overlong = sheet.overlong()
    if not overlong.any():
        return
    has_text = np.zeros(len(sheet), bool)
    for column in (*(columns.find_pair("goals") or ()), *map(sheet.find, ("HTHG", "HS", "Attendance"))):
        has_text |= sheet.filled(column) & np.isnan(sheet.peek_numbers(column))
    sheet.set_aside(overlong & has_text, "the row has more cells than the header")


@dataclass
class _Matches:
    """What has been read of each row. The rows are the last axis."""

    home: Objects
    away: Objects
    dates: Objects
    leagues: Objects
    goals: Floats
    xg: Floats
    is_neutral: Objects

    def drop(self, sheet: Sheet, rows: Bools, reason: str | None) -> None:
        """Leave rows out, here and in the sheet. With a reason, they are problems."""
        if not rows.any():
            return
        if reason:
            sheet.set_aside(rows, reason)
        else:
            sheet.keep(~rows)
        for field in fields(self):
            setattr(self, field.name, getattr(self, field.name)[..., ~rows])

    def repeats(self) -> Bools:
        """Of the rows of one match, all but the last that has a score, or else the last."""
        matches = list(zip(self.home, self.away, self.dates, self.leagues))
        if len(set(matches)) == len(matches):
            return np.zeros(len(matches), bool)
        played_last = np.argsort(~np.isnan(self.goals[0]), kind="stable")
        kept = {matches[row]: row for row in played_last}
        is_repeat = np.ones(len(matches), bool)
        is_repeat[list(kept.values())] = False
        return is_repeat


def _read_matches(columns: MatchColumns, labels: Labels) -> _Matches:
    """Return one row for each match, and set the others aside."""
    sheet = columns.sheet
    dates = _dates(columns)
    teams = read_teams(columns, dates)
    leagues = read_leagues(columns, labels, teams, dates)
    goals = read_goals(columns, teams, dates)
    xg = np.where(np.isnan(goals), np.nan, _provider_xg(columns, teams))
    matches = _Matches(teams.home, teams.away, dates, leagues, goals, xg, _is_neutral(columns, teams))

    matches.drop(sheet, blank(matches.home) | blank(matches.away), "a team is missing")
    matches.drop(sheet, blank(matches.dates), "the date is missing or cannot be read")
    matches.drop(sheet, matches.home == matches.away, "a team cannot play itself")
    require_rows(sheet, "matches")
    if blank(matches.leagues).all():
        raise LoadError("It does not say which league it holds. Give --league, such as --league E0.")
    matches.drop(sheet, blank(matches.leagues), "the league is missing")
    is_repeat = matches.repeats()
    if teams.sides is None:
        check_repeats(is_repeat)
        matches.drop(sheet, is_repeat, "another row holds the same match")
    else:
        matches.drop(sheet, is_repeat, reason=None)
        check_schedule(matches.home, matches.away, matches.dates)
    return matches


def _dates(columns: MatchColumns) -> Objects:
    sheet = columns.sheet
    column = columns.take("match_date")
    if column is not None:
        return sheet.dates(column, usually_day_first=not _looks_american(sheet, column))
    parts = [columns.take(role) for role in _DATE_PARTS]
    if None not in parts:
        years, months, days = (sheet.parse(part, lambda text: text.removesuffix(".0")) for part in parts)
        joined = [f"{year}-{month}-{day}" for year, month, day in zip(years, months, days)]
        dates, _ = read_dates(joined)
        return np.array(dates, object)
    candidate = next(columns.candidates("match_date"), None)
    texts, _ = sheet.distinct(candidate)
    raise LoadError(
        f"Its dates cannot be read: {min(texts, default='')!r} is not a day, month and year. "
        "Save them as 2021-08-13, or name another column with --column match_date=HEADING."
    )


def _looks_american(sheet: Sheet, column: int) -> bool:
    """Many matches, all on the 8th of different months, are more likely one week of August."""
    texts, _ = sheet.distinct(column)
    first_numbers = {text[:2] for text in texts}
    return len(sheet) >= 6 and len(texts) > 1 and len(first_numbers) == 1


def _provider_xg(columns: MatchColumns, teams: Teams) -> Floats:
    sheet = columns.sheet
    if teams.sides is not None:
        xg = np.array([sheet.numbers(columns.take(role)) for role in ("xg_for", "xg_against")])
        return teams.home_first(xg)
    pair = columns.take_pair("provider_xg", twins="xg")
    if pair is None:
        return np.full((2, len(sheet)), np.nan)
    xg = np.array([sheet.numbers(column) for column in pair])
    xg[:, xg.sum(axis=0) <= 0] = np.nan  # how feeds write that they have none
    return xg


def _is_neutral(columns: MatchColumns, teams: Teams) -> Objects:
    """Return None where the file does not say."""
    sheet = columns.sheet
    if (column := columns.take("is_neutral")) is not None:
        return sheet.parse(column, truth, "not true or false")
    if teams.sides is not None:
        return np.array(teams.sides == "neutral", object)
    is_marked = sheet.parse(columns.find("venue"), _says_neutral)
    return is_marked if is_marked.any() else np.full(len(sheet), None, object)


def _says_neutral(venue: str) -> bool:
    """FBref writes (Neutral Site) after the ground's name."""
    return "(neutral" in venue.lower() or venue.lower() == "neutral"


def _statistics(columns: MatchColumns) -> dict[str, pa.Array]:
    sheet = columns.sheet
    statistics = {}
    for name in _STATISTICS:
        for role in (f"home_{name}", f"away_{name}"):
            column = columns.take(role)
            is_unknown = sheet.peek_numbers(column) == -1
            statistics[role] = integers(sheet.counts(column, skip=is_unknown))
    return statistics
