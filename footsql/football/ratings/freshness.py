"""Says when a forecast's ratings are out of date, or know more than they could have."""

from collections.abc import Iterable

import numpy as np

from footsql.engine import Engine
from footsql.errors import counted
from footsql.football.ratings.saved import Ratings
from footsql.models.store.model import Model
from footsql.stats.arrays import Floats, Ints

_LONG_BEFORE = 120  # days, which is more than a close season
_YEAR = 365
_MOST_NAMED = 12  # teams, in a note

_LATER_RESULTS = """
    SELECT count(*) FROM main.matches
    WHERE league = ? AND home_goals IS NOT NULL AND match_date - DATE '1970-01-01' > ?
      AND match_date - DATE '1970-01-01' < ?"""


def note_if_stale(engine: Engine, model: Model) -> None:
    staleness = model.staleness()
    if staleness and staleness.status == "stale":
        engine.note(f"Model '{model.label}' is {staleness}. {staleness.fix(model.name)}.")


def note_absences(engine: Engine, ratings: Ratings, teams: Ints) -> None:
    """Name those of the teams that have left the rated leagues, or have not played for a year."""
    absent = []
    for index in np.unique(teams):
        team = ratings.teams[index]
        if not team.last_played:
            continue
        days_away = ratings.last_days[team.league] - np.datetime64(team.last_played).astype(int)
        if not team.is_current or days_away > _YEAR:
            absent.append(f"{team.name} ({team.last_played})")
    if absent:
        engine.note(
            f"These have no recent match in the fit: {named_teams(absent)}. "
            "As a team's matches age, its rating fades to that of a typical newcomer."
        )


def named_teams(names: Iterable[str]) -> str:
    """The first few, for a note."""
    shown = sorted(set(names))
    if len(shown) > _MOST_NAMED:
        shown[_MOST_NAMED - 1 :] = [f"and {len(shown) - _MOST_NAMED + 1} more"]
    return ", ".join(shown)


def note_timing(engine: Engine, ratings: Ratings, league: Ints, days: Floats) -> None:
    """`league` and `days` have an entry for each fixture. The day is NaN for one with no date."""
    for index in np.unique(league).tolist():
        last_day = ratings.last_days[index]
        if np.isnan(last_day):
            continue
        last_date = np.datetime64(int(last_day), "D")
        own_days = days[league == index]
        if (own_days <= last_day).any():
            engine.note(f"The ratings know matches up to {last_date}. To forecast those fairly, use backtest().")

        name = ratings.leagues[index].name
        # A fixture with no date is yet to be played.
        upcoming = np.nan_to_num(own_days, nan=np.inf)
        upcoming = upcoming[upcoming > last_day]
        if not len(upcoming):
            continue
        [(missed,)] = engine.execute(_LATER_RESULTS, [name, float(last_day), float(upcoming.min())])
        days_ahead = own_days[own_days > last_day + _LONG_BEFORE] - last_day
        if missed:
            engine.note(
                f"The ratings end on {last_date}, and matches has {counted(missed, 'later result')} of {name}. "
                "For a forecast that knows them, fit on those too."
            )
        elif len(days_ahead):
            engine.note(
                f"The ratings end on {last_date}, {counted(days_ahead.max(), 'day')} before a fixture. "
                "Teams change: load any newer results, and refit."
            )
