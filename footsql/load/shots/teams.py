"""Works out who shot against whom, from whichever columns a file has."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from footsql.load.reading.columns import Objects, blank, translated
from footsql.load.shots.sheet import ShotSheet
from footsql.load.shots.vocabulary import SIDES
from footsql.stats.arrays import Bools


class Teams(NamedTuple):
    team: Objects
    opponent: Objects
    is_home: Objects  # true, false or None


def read_teams(sheet: ShotSheet, match_ids: Objects) -> Teams:
    team = sheet.names("team")
    opponent = sheet.names("opponent")
    home = sheet.names("home_team")
    away = sheet.names("away_team")
    side = _sides(sheet, team, home, away)

    for name, ours, theirs in (("home", home, away), ("away", away, home)):
        rows = (side == name) & ~blank(ours)
        team[rows] = ours[rows]
        opponent[rows] = theirs[rows]
    if blank(opponent).all() and not blank(team).all():
        opponent = _other_teams(sheet, team, match_ids)

    is_home = np.where(blank(side), np.array(None), side == "home")
    return Teams(team, opponent, is_home)


def charge_own_goals(sheet: ShotSheet, teams: Teams, match_ids: Objects, is_own_goal: Bools) -> Teams:
    """Move own goals from the team that gained by them to the scorer's, unless his other shots show it is done."""
    shooters = list(zip(match_ids, sheet.ids("player"), teams.is_home))
    known = {shooter for shooter, is_own in zip(shooters, is_own_goal) if shooter[1] and not is_own}
    moves = is_own_goal & np.array([shooter not in known for shooter in shooters])
    other_side = translated(teams.is_home, {True: False, False: True})
    return Teams(
        team=np.where(moves, teams.opponent, teams.team),
        opponent=np.where(moves, teams.team, teams.opponent),
        is_home=np.where(moves, other_side, teams.is_home),
    )


def _sides(sheet: ShotSheet, team: Objects, home: Objects, away: Objects) -> Objects:
    """Return home, away or None: as the file states it, or else by the teams' ids, or else by their names."""
    if sheet.has("side"):
        side = translated(sheet.words("side"), SIDES)
    else:  # some files have h and a in the column of teams
        side = translated(sheet.words("team"), SIDES)
        is_number = ~np.isnan(sheet.peek_numbers(sheet["team"]))
        side[is_number] = None  # a team's id of 1 is not 'true'

    team_id = sheet.ids("team_id")
    home_id = sheet.ids("home_team_id")
    by_ids = np.where(team_id == home_id, "home", "away")
    has_ids = ~blank(team_id) & ~blank(home_id)
    side = np.where(blank(side) & has_ids, by_ids, side)

    has_team = ~blank(team)
    side[blank(side) & has_team & (team == home)] = "home"
    side[blank(side) & has_team & (team == away)] = "away"
    return side


def _other_teams(sheet: ShotSheet, team: Objects, match_ids: Objects) -> Objects:
    """Where exactly two teams shoot in a match, each is the other's opponent."""
    match_numbers, _ = pd.factorize(match_ids)
    days = sheet.cells(sheet["match_date"])
    by_match = pd.Series(team).groupby([match_numbers, days])
    first = by_match.transform("min").to_numpy(object)
    last = by_match.transform("max").to_numpy(object)
    has_two = by_match.transform("nunique").to_numpy() == 2

    other: Objects = np.where(team == first, last, first)
    other[~has_two | blank(team)] = None
    return other
