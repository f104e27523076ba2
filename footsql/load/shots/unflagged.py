"""Finds the own goals and shoot-outs that a file does not flag, and says so."""

import numpy as np
import pandas as pd

from footsql.errors import counted
from footsql.load.providers import WIDTH
from footsql.load.shots.clock import SHOOTOUT
from footsql.load.shots.sheet import ShotSheet
from footsql.stats.arrays import Bools, Floats

# Own goals come from in or just before the scorer's own box. Long-range goals come from around the halfway line.
_OWN_GOAL_DEPTH = 22
_HALF_BOX = 20.16
_FEWEST_KICKS = 4  # more than a match has real penalties at its very end
_MOST_SHOTS = 100  # in one match, with its shoot-out
_LINES_NAMED = 5


def own_goals(sheet: ShotSheet, x: Floats, y: Floats, may_be_own_goal: Bools) -> Bools:
    """Return the goals from beside the team's own goal, unless the file has its own way to mark own goals."""
    is_providers_own = sheet.provider.is_proven_by(sheet.positions)
    if sheet.has("is_own_goal") or (is_providers_own and sheet.provider.keeps_own_goals_apart):
        return np.zeros(len(sheet), bool)
    found = may_be_own_goal & (x < _OWN_GOAL_DEPTH) & (np.abs(y - WIDTH / 2) < _HALF_BOX)
    _note(sheet, found, "own goal", "scored from beside the team's own goal", "is_own_goal")
    return found


def shootout_kicks(sheet: ShotSheet, context: pd.DataFrame, may_be_penalty: Bools) -> Bools:
    """Return the runs of penalties that end a match."""
    found = np.zeros(len(sheet), bool)
    if sheet.has("is_shootout") or (context["period"] == SHOOTOUT).any():
        return found
    # A shoot-out has no minute of its own: files give it the last one, count on, or leave it blank.
    minutes = context["minute"].fillna(np.inf)
    shots = context.assign(minute=minutes, is_penalty=may_be_penalty, is_late=may_be_penalty & (minutes >= 90))
    late_penalties = shots.groupby("match")["is_late"].transform("sum")
    for _, match in shots[late_penalties >= _FEWEST_KICKS].groupby("match"):
        if _is_one_timed_match(match):
            found[_closing_run(match).index] = True
    _note(sheet, found, "shoot-out kick", "in a run of penalties at the end of a match", "is_shootout")
    return found


def _is_one_timed_match(shots: pd.DataFrame) -> bool:
    teams = shots["team"].nunique()
    is_one = teams == 2 or (teams == 1 and shots["names_match"].all())
    return bool(is_one and len(shots) <= _MOST_SHOTS and np.isfinite(shots["minute"]).any())


def _closing_run(match: pd.DataFrame) -> pd.DataFrame:
    """Return a match's shoot-out, without a real penalty that came just before it."""
    kicks = match[match["is_late"]].sort_values(["minute", "second"], kind="stable")
    last_in_play = match.loc[~match["is_penalty"], "minute"].max()
    for earliest in (120, last_in_play):
        later = kicks[kicks["minute"] >= earliest]
        if len(later) >= _FEWEST_KICKS:
            kicks = later
    while len(kicks) >= _FEWEST_KICKS and not _take_turns(kicks, match["team"].nunique()):
        kicks = kicks[1:]
    return kicks if len(kicks) >= _FEWEST_KICKS else kicks[:0]


def _take_turns(kicks: pd.DataFrame, teams: int) -> bool:
    """In a shoot-out no team is two kicks ahead, and nobody kicks again before all of the team have."""
    counts = kicks["team"].value_counts()
    is_level = len(counts) == teams and counts.max() - counts.min() <= 1
    first_round = kicks.groupby("team").head(9).dropna(subset="player")  # a team may be down to nine
    return bool(is_level and not first_round.duplicated(["team", "player"]).any())


def _note(sheet: ShotSheet, found: Bools, what: str, evidence: str, flag: str) -> None:
    if not found.any():
        return
    lines = ", ".join(map(str, sheet.lines[found][:_LINES_NAMED]))
    if found.sum() > _LINES_NAMED:
        lines += ", ..."
    sheet.notes.append(
        f"Found {counted(found.sum(), what)} that the file does not flag, {evidence} (line {lines}). "
        f"To decide yourself, add a column {flag}."
    )
