"""Reads a shot file of any provider. `providers` and `vocabulary` hold what differs between them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from footsql.load.providers import Provider
from footsql.load.reading.columns import Objects, blank, floats, integers, strings
from footsql.load.reading.extra import extra
from footsql.load.reading.grid import Grid
from footsql.load.reading.labels import Labels
from footsql.load.reading.result import Reading, require_rows
from footsql.load.reading.season_names import is_lone_year, read_season, winter_season
from footsql.load.shots import classifying
from footsql.load.shots.clock import SHOOTOUT, read_clock
from footsql.load.shots.positions import read_positions
from footsql.load.shots.sheet import ShotSheet
from footsql.load.shots.teams import read_teams
from footsql.stats.arrays import Floats


def read_shots(grid: Grid, labels: Labels, provider: Provider | None, renamed: Mapping[str, str]) -> Reading:
    sheet = ShotSheet(grid, provider, renamed)
    outcomes = _keep_known_shots(sheet)
    is_own_goal = outcomes == "own_goal"

    match_ids = sheet.ids("provider_match_id")
    teams = read_teams(sheet, match_ids)
    clock = read_clock(sheet)
    groupings: dict[str, Objects | Floats] = {
        "provider_match_id": match_ids,
        "team": teams.team,
        "period": clock.period,
    }
    spells = [groupings[name] for name in sheet.provider.keeps_end]
    x, y = read_positions(sheet, is_own_goal, spells)

    dates = sheet.dates(sheet["match_date"])
    sheet.complain(sheet["match_date"], blank(dates), "not a date")
    leagues = labels.fill_leagues(sheet, sheet.parse(sheet["league"], labels.league_code))
    seasons = labels.fill_seasons(sheet, _seasons(sheet), leagues, dates)

    columns = {
        "provider": pa.repeat(sheet.provider.name, len(sheet)),
        "provider_match_id": strings(match_ids),
        "provider_league": strings(leagues),
        "provider_season": strings(seasons),
        "provider_date": pa.array(dates, pa.date32()),
        "provider_team": strings(teams.team),
        "provider_opponent": strings(teams.opponent),
        "is_home": pa.array(teams.is_home, pa.bool_()),
        "event_id": strings(sheet.ids("shot_id")),
        "player": sheet.texts(sheet["player"]),
        "player_id": strings(sheet.ids("player_id")),
        "period": integers(clock.period),
        "minute": integers(clock.minute),
        "second": floats(clock.second),
        "is_shootout": clock.period == SHOOTOUT,
        "x": floats(x),
        "y": floats(y),
        "body_part": strings(classifying.body_parts(sheet)),
        "situation": strings(classifying.situations(sheet)),
        "is_goal": outcomes == "goal",
        "is_own_goal": is_own_goal,
        "provider_xg": floats(_expected_goals(sheet)),
        "provider_rebound": sheet.words("last_action") == "rebound",
        "extra": extra(sheet),
    }
    matches = set(match_ids)
    scope = None if None in matches else matches
    return Reading(pa.table(columns), sheet.problems, sheet.notes, scope)


def _keep_known_shots(sheet: ShotSheet) -> Objects:
    """Leave one row for each shot whose outcome is known, and return those outcomes."""
    sheet.set_aside_overlong()
    classifying.keep_shots(sheet)
    require_rows(sheet, "shots")
    _set_aside_repeats(sheet)
    outcomes = classifying.outcomes(sheet)
    unknown = blank(outcomes)
    sheet.set_aside(unknown, "the outcome is missing or not known")
    require_rows(sheet, "shots")
    return outcomes[~unknown]


def _set_aside_repeats(sheet: ShotSheet) -> None:
    """Only an id makes a repeat: without one, identical rows are different shots, as penalties often are."""
    fields = ("shot_id", "provider_match_id", "team", "minute", "second", "x", "y", "location")
    cells = pd.DataFrame({field: sheet.cells(sheet[field]) for field in fields})
    is_repeated = cells.duplicated(keep="last").to_numpy()
    has_id = sheet.filled(sheet["shot_id"])
    sheet.set_aside(is_repeated & has_id, "a later row holds the same shot")


def _seasons(sheet: ShotSheet) -> Objects:
    if not sheet.provider.names_seasons_by_first_year:
        return sheet.parse(sheet["season"], read_season, "not a season")
    # soccerdata's season 2021 is 2020-21, but it keeps Understat's own year as season_id.
    column = sheet.find("season_id")
    if column is None:
        column = sheet["season"]
    return sheet.parse(column, _season_by_first_year, "not a season")


def _season_by_first_year(text: str) -> str | None:
    season = read_season(text)
    if season and is_lone_year(season):
        return winter_season(int(season))
    return season


def _expected_goals(sheet: ShotSheet) -> Floats:
    values = sheet.numbers(sheet["provider_xg"])
    impossible = (values < 0) | (values > 1)
    sheet.complain(sheet["provider_xg"], impossible, "not a probability")
    return np.where(impossible, np.nan, values)
