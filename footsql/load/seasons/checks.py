"""Refuses a reading that does not look like football, and sums up one that does."""

import re
from collections import Counter
from datetime import date

import numpy as np

from footsql.errors import LoadError, counted
from footsql.load.reading.columns import Objects
from footsql.load.reading.extra import is_index
from footsql.load.reading.sheet import Sheet, key
from footsql.load.seasons.columns import MatchColumns
from footsql.load.seasons.notation import is_clock_score, is_placeholder, read_score
from footsql.load.seasons.odds import is_price
from footsql.stats.arrays import Bools, Floats

_ENOUGH_MATCHES = 20  # to judge an average by
_FEWEST_GOALS, _MOST_GOALS = 0.8, 9  # a match, on average; leagues have 2 to 4, and lopsided qualifiers 6
_GOAL_ROLES = ("home_goals", "away_goals", "score", "goals_for", "goals_against")
_GOAL_WORD = re.compile("goal|score|^(ft)?[ha]g$")
_OTHER_COUNT = re.compile("id$|number|round|week|day|month|leg|tier|division|group|odds|difficulty|rank")
_HOW_TO_NAME = "--column home_goals=HEADING --column away_goals=HEADING, or --column score=HEADING"


def check_goals(columns: MatchColumns, goals: Floats, dates: Objects) -> None:
    totals = _totals(goals)
    if not len(totals) and min(dates) < date.today():
        _refuse_unread_results(columns.sheet)
    if len(totals) < _ENOUGH_MATCHES or _FEWEST_GOALS <= totals.mean() <= _MOST_GOALS:
        return
    headings = " and ".join(columns.taken[role] for role in _GOAL_ROLES if role in columns.taken)
    doubt = f"Reading {headings or 'the scores'} gives {totals.mean():.1f} goals a match, which is not like football."
    if not columns.is_named(*_GOAL_ROLES):
        raise LoadError(f"{doubt} Name the goals, even if they are these, with {_HOW_TO_NAME}.")
    columns.sheet.notes.append(doubt)


def check_repeats(is_repeat: Bools) -> None:
    """A download may overlap another that it was joined to, but that does not give a match more than two rows."""
    matches = int((~is_repeat).sum())
    if len(is_repeat) >= _ENOUGH_MATCHES and len(is_repeat) > 2 * matches:
        raise LoadError(
            f"Its {len(is_repeat):,} rows hold only {matches:,} different matches, so a row is something else, "
            "such as a goal or a shot. Use `load shots` or `load table`."
        )


def check_schedule(home: Objects, away: Objects, dates: Objects) -> None:
    """Refuse teams' rows that did not pair up into matches."""
    appearances = Counter([*zip(home, dates), *zip(away, dates)])
    (team, day), most = appearances.most_common(1)[0]
    if most > 1:
        raise LoadError(
            f"{team} would play {most} matches on {day}. The two rows of a match must spell its teams alike, "
            "and agree on which was at home."
        )


def glance(goals: Floats, dates: Objects, seasons: set[tuple[str, str]]) -> str:
    """Return a line such as: 380 results, 2.8 goals a match, 43% home wins; E0 2021-22, 2021-08-13 to 2022-05-22."""
    totals = _totals(goals)
    parts = [counted(len(totals), "result")]
    if len(totals):
        home_wins = (goals[0] > goals[1]).sum() / len(totals)
        parts += [f"{totals.mean():.1f} goals a match", f"{home_wins:.0%} home wins"]
    if len(totals) < len(dates):
        parts.append(counted(len(dates) - len(totals), "fixture"))
    leagues = _one_or_count({league for league, _ in seasons}, "league")
    years = _one_or_count({season for _, season in seasons}, "season")
    return f"{', '.join(parts)}; {leagues}, {years}, {min(dates)} to {max(dates)}"


def _one_or_count(names: set[str], noun: str) -> str:
    return min(names) if len(names) == 1 else counted(len(names), noun)


def _totals(goals: Floats) -> Floats:
    totals: Floats = goals.sum(axis=0)
    return totals[~np.isnan(totals)]


def _refuse_unread_results(sheet: Sheet) -> None:
    """Past matches would all load as fixtures. That is right only if no other column looks like their results."""
    unread = [column for column in range(sheet.width) if column not in sheet.used and not is_index(sheet, column)]
    suspects = [column for column in unread if _holds_results(sheet, column)]
    counts = [column for column in unread if _could_be_goals(sheet, column)]
    says_goals = any(_GOAL_WORD.search(key(sheet.header[column])) for column in counts)
    if len(counts) >= 2 or says_goals:
        suspects = counts + suspects
    if suspects:
        headings = ", ".join(sheet.header[column] for column in suspects[:6])
        raise LoadError(
            f"It seems to have results (in {headings}), but no heading says which are the goals of each side. "
            f"Name them with {_HOW_TO_NAME}."
        )


def _holds_results(sheet: Sheet, column: int) -> bool:
    texts, _ = sheet.distinct(column)
    if key(sheet.header[column]) in ("ftr", "res", "result", "winner"):
        return not all(map(is_placeholder, texts))
    scores = [read_score(text) for text in texts if len(text) < 25]
    low_scores = [score for score in scores if score and sum(score) < 12]
    return 2 * (len(low_scores) + sum(map(is_clock_score, texts))) > len(texts)


def _could_be_goals(sheet: Sheet, column: int) -> bool:
    heading = key(sheet.header[column])
    is_other_count = _OTHER_COUNT.search(heading) and not _GOAL_WORD.search(heading)
    if is_other_count or is_price(heading):
        return False
    numbers = sheet.peek_numbers(column)[sheet.filled(column)]
    is_whole = len(numbers) > 0 and (numbers == numbers.round()).all()
    return bool(is_whole and numbers.min() >= -1 and 0 < numbers.mean() <= 5)
