"""Reads each match's goals: with extra time, without a shoot-out, and none unless it was played to the end.

Goals are an array of shape (2, rows), home then away, with NaN for a match that has no result.
"""

import re
from datetime import date

import numpy as np

from footsql.errors import LoadError, counted
from footsql.load.reading.columns import Objects, blank
from footsql.load.reading.sheet import Sheet, truth
from footsql.load.seasons import notation
from footsql.load.seasons.columns import MatchColumns, Pair
from footsql.load.seasons.teams import Teams
from footsql.stats.arrays import Bools, Floats

_GOALLESS_RUN = 8  # about one match in twelve is 0-0, so this many in a row are not results
_NEARLY_ALL = 0.9  # one slip must not change how a whole column is read
_SHOOTOUT_KICKS = 3  # the winner of a shoot-out nearly always scores this many


def read_goals(columns: MatchColumns, teams: Teams, dates: Objects) -> Floats:
    goals = _as_written(columns, teams)
    _remove_shootouts(columns, goals)
    if columns.find_pair("regular_time") is None:
        _add_extra_time(columns, goals)
    goals[:, _is_unfinished(columns, goals)] = np.nan
    _remove_placeholders(columns.sheet, goals, dates)
    return goals


def _as_written(columns: MatchColumns, teams: Teams) -> Floats:
    sheet = columns.sheet
    if teams.sides is not None:
        return teams.home_first(_for_and_against(columns))
    if not columns.is_named("score") and (pair := columns.take_pair("goals", twins="goals|score")):
        return _from_pair(sheet, pair)
    score = columns.take("score")
    if score is None and teams.scores is not None:
        return _stacked([text and notation.read_score(text) for text in teams.scores])
    return _from_one_column(sheet, score)


def _for_and_against(columns: MatchColumns) -> Floats:
    sheet = columns.sheet
    if columns.find("goals_for") is not None and columns.find("goals_against") is not None:
        return _from_pair(sheet, (columns.take("goals_for"), columns.take("goals_against")))
    score = columns.take("score")
    goals = _from_one_column(sheet, score)
    # A defeat may be written L 1-2 or L 2-1. Without the letter, 2-1 could put the team first or the home side.
    letters = sheet.parse(score, lambda text: text[0].upper())
    is_decided = np.abs(goals[0] - goals[1]) > 0
    if (is_decided & (letters != "W") & (letters != "L")).any():
        raise LoadError(
            "Each row is one team's match, and the score does not show whose goals come first. "
            "Put them in two columns, goals_for and goals_against."
        )
    fewer_first = np.sort(goals, axis=0)
    return np.where(letters == "W", fewer_first[::-1], fewer_first)


def _from_pair(sheet: Sheet, pair: tuple[int | None, int | None]) -> Floats:
    """Half a score is none."""
    goals = np.array([_goal_counts(sheet, column) for column in pair])
    is_missing = np.isnan(goals)
    is_half = is_missing[0] != is_missing[1]
    for column, lacks_goals in zip(pair, is_missing):
        sheet.complain(column, is_half & ~lacks_goals, "the other side's goals are missing")
    goals[:, is_half] = np.nan
    return goals


def _goal_counts(sheet: Sheet, column: int | None) -> Floats:
    numbers = sheet.peek_numbers(column)
    is_to_come = numbers == -1
    if not (np.isnan(numbers) & sheet.filled(column)).any():
        return sheet.counts(column, skip=is_to_come)
    before_shootout = sheet.parse(column, _goals_beside_kicks).astype(float)
    has_kicks = ~np.isnan(before_shootout)
    is_to_come |= sheet.parse(column, notation.is_placeholder).astype(bool)
    counts = sheet.counts(column, skip=is_to_come | has_kicks)
    return np.where(has_kicks, before_shootout, counts)


def _goals_beside_kicks(text: str) -> int | None:
    goals, shootouts = re.subn(r" ?\(\d+\) ?", "", text)
    return int(goals) if shootouts and goals.isdecimal() else None


def _from_one_column(sheet: Sheet, column: int | None) -> Floats:
    texts, spread = sheet.distinct(column)
    unread = [text for text in texts if notation.read_score(text) is None]
    as_dates = list(filter(notation.is_date_score, unread))
    if as_dates:
        raise LoadError(
            f"The score {as_dates[0]} is a date: a spreadsheet turns 2-1 into one, and which side scored what is lost. "
            "Load the original file, or import that column as text."
        )
    scores = [notation.read_score(text) for text in texts]
    if any(map(notation.is_clock_score, unread)):
        sheet.notes.append("Scores that were saved as times, such as 02:01 for 2:1, were read as scores.")
        scores = [score or notation.read_clock_score(text) for text, score in zip(texts, scores)]
    by_row = spread(scores)
    is_to_come = spread([notation.is_placeholder(text) for text in texts]).astype(bool)
    sheet.complain(column, blank(by_row) & ~is_to_come, "not the goals of a finished match")
    return _stacked(list(by_row))


def _stacked(scores: list[notation.Score | None]) -> Floats:
    no_score = (np.nan, np.nan)
    return np.array([score or no_score for score in scores], float).reshape(-1, 2).T


def _peek(sheet: Sheet, pair: Pair) -> Floats:
    return np.array([sheet.peek_numbers(column) for column in pair])


def _remove_shootouts(columns: MatchColumns, goals: Floats) -> None:
    """Some feeds add a shoot-out's kicks to the full-time score."""
    sheet = columns.sheet
    pair = columns.find_pair("shootout")
    if pair is None:
        return
    kicks = _peek(sheet, pair)
    had_shootout = kicks.sum(axis=0) > 0
    winners_kicks = kicks.max(axis=0)[had_shootout]
    if regular := columns.find_pair("regular_time"):
        extra = columns.find_pair("extra_time")
        in_play = _peek(sheet, regular) + (np.nan_to_num(_peek(sheet, extra)) if extra else 0)
        is_added = (goals == in_play + kicks).all(axis=0)
    elif had_shootout.any() and np.median(winners_kicks) >= _SHOOTOUT_KICKS:
        is_added = (goals >= kicks).all(axis=0) & (goals[0] != goals[1])
    else:  # these are penalties awarded during play
        return
    is_added &= had_shootout
    if is_added.any():
        goals[:, is_added] -= kicks[:, is_added]
        sheet.notes.append(f"A shoot-out was taken out of {counted(int(is_added.sum()), 'score')}.")


def _add_extra_time(columns: MatchColumns, goals: Floats) -> None:
    """A column for extra time holds the score after it or the goals in it, which the main score may have already."""
    sheet = columns.sheet
    if pair := columns.find_pair("extra_time"):
        extra = _peek(sheet, pair)
    elif (column := columns.find("extra_time")) is not None:
        extra = _stacked(list(sheet.parse(column, notation.read_score)))
    else:
        return
    rows = (extra.sum(axis=0) > 0) & ~np.isnan(goals[0])
    is_decided = rows & (extra[0] != extra[1])
    was_level = goals[0] == goals[1]
    could_be_total = rows & (extra >= goals).all(axis=0)
    if could_be_total.sum() >= _NEARLY_ALL * rows.sum():
        goals[:, could_be_total] = extra[:, could_be_total]
    elif 2 * (is_decided & was_level).sum() > is_decided.sum():
        goals[:, rows] += extra[:, rows]


def _is_unfinished(columns: MatchColumns, goals: Floats) -> Bools:
    sheet = columns.sheet
    is_unfinished = np.zeros(len(sheet), bool)
    if (status := columns.find("status")) is not None:
        is_unfinished |= sheet.parse(status, notation.means_no_result).astype(bool)
    if (played := columns.find("is_played")) is not None:
        is_unfinished |= sheet.parse(played, lambda text: truth(text) is False).astype(bool)
    if (notes := columns.find("notes")) is not None:
        # A note that a match was postponed may stand beside the result that it had in the end.
        is_off = sheet.parse(notes, notation.means_no_result).astype(bool)
        is_abandoned = sheet.parse(notes, lambda text: "abandon" in text.lower()).astype(bool)
        is_unfinished |= is_off & (is_abandoned | (goals.sum(axis=0) == 0))
    ignored = int((is_unfinished & ~np.isnan(goals[0])).sum())
    if ignored:
        sheet.notes.append(f"Left out: {counted(ignored, 'score')} of matches that the file marks as not finished.")
    return is_unfinished


def _remove_placeholders(sheet: Sheet, goals: Floats, dates: Objects) -> None:
    """Some feeds show 0-0 until a match is played. Such scores lie in the future, or in a run after the last goal."""
    totals = goals.sum(axis=0)
    is_dated = ~blank(dates)
    goalless = np.flatnonzero((totals == 0) & is_dated)
    last_goal = max(dates[(totals > 0) & is_dated], default=date.min)
    unplayed = goalless[dates[goalless] > last_goal]
    if len(unplayed) < _GOALLESS_RUN:
        unplayed = goalless[dates[goalless] > date.today()]
    if len(unplayed):
        goals[:, unplayed] = np.nan
        sheet.notes.append(f"From {min(dates[unplayed])} on, 0-0 was taken to mean that a match is still to be played.")
