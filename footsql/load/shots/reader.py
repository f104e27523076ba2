"""Shot files of every provider. `providers` and `shot_words` hold what differs between them."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from footsql.errors import LoadError
from footsql.load.reading.extra import extra
from footsql.load.reading.grid import Grid
from footsql.load.reading.labels import Labels, read_season, winter_season
from footsql.load.reading.result import Reading, require_rows
from footsql.load.reading.sheet import blank, integers
from footsql.load.shots import classifying
from footsql.load.shots.providers import Provider
from footsql.load.shots.sheet import ShotSheet
from footsql.load.shots.vocabulary import PERIODS, SIDES

_PERIOD_STARTS = np.array([np.nan, 0, 45, 90, 105, 120])  # the minute, by period
_NUMBER = r"-?\d+(?:\.\d*)?(?:e[-+]?\d+)?"


def read_shots(grid: Grid, labels: Labels, provider: Provider | None, renamed: Mapping[str, str]) -> Reading:
    sheet = ShotSheet(grid, provider, renamed)
    sheet.set_aside_overlong()
    classifying.keep_shots(sheet)
    require_rows(sheet, "shots")
    _set_aside_repeats(sheet)
    outcomes = classifying.outcomes(sheet)
    unknown = blank(outcomes)
    sheet.set_aside(unknown, "the outcome is missing or not known")
    require_rows(sheet, "shots")

    shots = _people(sheet) | _clock(sheet)
    shots["is_goal"], shots["is_own_goal"] = (outcomes[~unknown] == outcome for outcome in ("goal", "own_goal"))
    shots["x"], shots["y"] = _positions(sheet, shots)
    dates = sheet.dates(sheet["match_date"])
    sheet.complain(sheet["match_date"], blank(dates), "not a date")
    leagues = labels.fill_leagues(sheet, sheet.parse(sheet["league"], labels.league_code))
    texts = {
        "provider": np.full(len(sheet), sheet.provider.name, object),
        "provider_league": leagues,
        "provider_season": labels.fill_seasons(sheet, _seasons(sheet), leagues, dates),
        "provider_team": shots["team"],
        "provider_opponent": shots["opponent"],
        "body_part": classifying.body_parts(sheet),
        "situation": classifying.situations(sheet),
        "event_id": _ids(sheet, "shot_id"),
    } | {name: shots[name] for name in ("provider_match_id", "player", "player_id")}
    table = pa.table(
        {name: pa.array(values, pa.string()) for name, values in texts.items()}
        | {name: integers(shots[name]) for name in ("period", "minute")}
        | {name: pa.array(shots[name], from_pandas=True) for name in ("second", "x", "y", "is_goal", "is_own_goal")}
        | {
            "provider_date": pa.array(dates, pa.date32()),
            "is_home": pa.array(shots["is_home"], pa.bool_()),
            "is_shootout": shots["period"] == 5,
            "provider_xg": pa.array(_expected_goals(sheet), from_pandas=True),
            "provider_rebound": sheet.words("last_action") == "rebound",
            "extra": extra(sheet),
        }
    )
    matches = set(shots["provider_match_id"])
    return Reading(table, sheet.problems, sheet.notes, None if None in matches else matches)


def _set_aside_repeats(sheet: ShotSheet) -> None:
    """Only an id makes a repeat: without one, identical rows are different shots, as penalties often are."""
    fields = ("shot_id", "provider_match_id", "team", "minute", "second", "x", "y", "location")
    repeated = pd.DataFrame({field: sheet.cells(sheet[field]) for field in fields}).duplicated(keep="last").to_numpy()
    sheet.set_aside(repeated & sheet.filled(sheet["shot_id"]), "a later row holds the same shot")


def _ids(sheet: ShotSheet, field: str) -> np.ndarray:
    """Read ids, which pandas writes as 158133.0 and a spreadsheet as 158,133 or 1.58133E+05."""
    cells = sheet.cells(sheet[field])
    ids, numbers = sheet.texts(sheet[field]).to_numpy(zero_copy_only=False), sheet.as_numbers.values[cells]
    whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < 1e15)
    ids[whole] = pa.array(numbers[whole].astype(np.int64)).cast(pa.string()).to_numpy(zero_copy_only=False)
    return ids


def _people(sheet: ShotSheet) -> dict[str, np.ndarray]:
    """Return the match, the player and the two teams, from whichever columns the file has."""
    match, team, opponent = (_ids(sheet, field) for field in ("provider_match_id", "team", "opponent"))
    home, away = (_ids(sheet, field) for field in ("home_team", "away_team"))
    side = np.array([SIDES.get(word) for word in sheet.words("team" if sheet["side"] is None else "side")], object)
    if sheet["side"] is None:  # a team's id of 1 is not 'true'
        side[~np.isnan(sheet.as_numbers.values[sheet.cells(sheet["team"])])] = None
    team_id, home_id = _ids(sheet, "team_id"), _ids(sheet, "home_team_id")
    side = np.where(blank(side) & ~blank(team_id) & ~blank(home_id), np.where(team_id == home_id, "home", "away"), side)
    side[blank(side) & (team == home) & ~blank(team)] = "home"
    side[blank(side) & (team == away) & ~blank(team)] = "away"
    for rows, ours, theirs in ((side == "home", home, away), (side == "away", away, home)):
        rows &= ~blank(ours)
        team[rows], opponent[rows] = ours[rows], theirs[rows]
    if blank(opponent).all() and not blank(team).all():
        teams = pd.Series(team).groupby([pd.factorize(match)[0], sheet.cells(sheet["match_date"])])
        first, last = teams.transform("min").to_numpy(object), teams.transform("max").to_numpy(object)
        rows = (teams.transform("nunique") == 2).to_numpy() & ~blank(team)
        opponent[rows] = np.where(team == first, last, first)[rows]
    return {
        "provider_match_id": match,
        "team": team,
        "opponent": opponent,
        "is_home": np.where(blank(side), np.array(None), side == "home"),
        "player": sheet.texts(sheet["player"]).to_numpy(zero_copy_only=False),
        "player_id": _ids(sheet, "player_id"),
    }


def _clock(sheet: ShotSheet) -> dict[str, np.ndarray]:
    """Return the period, the minute of the match and the second of the period."""
    words = sheet.words("period")
    known = {word: PERIODS.get(word, word if word in PERIODS.values() else "nan") for word in set(words)}
    period = np.array([float(known[word]) for word in words])
    sheet.complain(sheet["period"], np.isnan(period), "not a known period")
    start = _PERIOD_STARTS[np.nan_to_num(period).astype(int)]
    minute = np.floor(sheet.numbers(sheet["minute"]) + np.nan_to_num(sheet.counts(sheet["added_minutes"])))
    second = sheet.numbers(sheet["second"])
    if sheet["minute"] is not None and not (second > 60).any():  # the seconds of the minute
        second = (minute - start) * 60 + second
    if sheet.provider.name in ("statsbomb", "kloppy"):  # others' timestamps are the time of day
        stamped = sheet.parse(sheet["timestamp"], _seconds).astype(float)
        second = np.where(np.isnan(stamped), second, stamped)
    minute = np.where(np.isnan(minute), start + second // 60, minute)
    impossible = np.abs(minute) > 1000
    sheet.complain(sheet["second"] if sheet["minute"] is None else sheet["minute"], impossible, "not a time in a match")
    minute[impossible] = second[impossible] = np.nan
    return {"period": period, "minute": minute, "second": second}


def _seconds(text: str) -> float | None:
    """Read 00:20:54.5, with or without pandas' '0 days', a spreadsheet's 20:54.5, or plain seconds."""
    found = re.fullmatch(r"(?:0 days )?(?:(?:(\d\d?):)?(\d{1,3}):)?(\d{1,5}(?:[.,]\d+)?)", text)
    return int(found[1] or 0) * 3600 + int(found[2] or 0) * 60 + float(found[3].replace(",", ".")) if found else None


def _positions(sheet: ShotSheet, shots: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    provider, columns = sheet.provider, [sheet["x"], sheet["y"]]
    if None in columns:
        columns = [sheet["location"]] * 2
        pairs = sheet.parse(sheet["location"], _pair, "not a position")
        raw_x, raw_y = np.array([pair or (np.nan, np.nan) for pair in pairs]).T
    else:
        raw_x, raw_y = map(sheet.numbers, columns)
    x, y = provider.metres(raw_x, raw_y)
    off_pitch = [np.isnan(ours) & ~np.isnan(raw) for ours, raw in ((x, raw_x), (y, raw_y))]
    for column, rows in zip(columns, off_pitch):
        sheet.complain(column, rows, "off the pitch")
    if provider.keeps_end and np.mean(x < 52.5) > 0.1:  # otherwise the export has already turned them
        groups = [pd.factorize(shots[name])[0] for name in provider.keeps_end]
        attacked = pd.Series(np.where(shots["is_own_goal"], 105 - x, x)).groupby(groups).transform("median")
        turned = (attacked < 52.5).to_numpy()
        x, y = np.where(turned, 105 - x, x).round(9), np.where(turned, 68 - y, y).round(9)

    placed = x[~np.isnan(x + y) & ~shots["is_own_goal"]]
    too_far_out = len(placed) > 0 and np.median(placed) < (80 if len(placed) >= 50 else 50 if len(placed) > 5 else 2)
    if too_far_out or np.count_nonzero(off_pitch[0] | off_pitch[1]) > max(0.1 * len(x), len(placed) > 0):
        raise LoadError(
            f"Its positions do not fit {provider.name}'s pitch, where x runs to {provider.along[-1]:g} at the goal "
            f"and y to {max(provider.across):g}. Give the right --provider, or rescale them."
        )
    if np.isnan(x + y).all():
        raise LoadError("None of its shots has a position that can be read. Give --column x=THEIRS --column y=THEIRS.")
    return x, y


def _pair(text: str) -> tuple[float, float] | None:
    """Read [105.1, 22.9], or the first of Wyscout's [{'y': 41, 'x': 88}, ...]."""
    named = [re.search(rf"""{axis}['"]? *[:=] *({_NUMBER})""", text) for axis in "xy"]
    numbers = [found[1] for found in named if found] or re.findall(_NUMBER, text)
    return (float(numbers[0]), float(numbers[1])) if len(numbers) in (2, 3) else None


def _seasons(sheet: ShotSheet) -> np.ndarray:
    by_first_year = sheet.provider.names_seasons_by_first_year
    # soccerdata's season 2021 is 2020-21, but it keeps Understat's own year as season_id.
    column = sheet.find("season_id") if by_first_year and sheet.find("season_id") is not None else sheet["season"]

    def read(text: str) -> str | None:
        season = read_season(text)
        return winter_season(int(season)) if by_first_year and season and len(season) == 4 else season

    return sheet.parse(column, read, "not a season")


def _expected_goals(sheet: ShotSheet) -> np.ndarray:
    values = sheet.numbers(sheet["provider_xg"])
    impossible = (values < 0) | (values > 1)
    sheet.complain(sheet["provider_xg"], impossible, "not a probability")
    return np.where(impossible, np.nan, values)
