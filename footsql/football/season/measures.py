"""The figures that teams are ranked by, for many runs of a season at once."""

import math
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from footsql.errors import ModelError
from footsql.stats.arrays import Bools, Floats, Ints, sum_by

_FEWEST_CONCEDED = 0.001  # stands for none in a goal average


class Games(NamedTuple):
    """The matches of several runs of a season."""

    teams: Ints  # (matches, 2)
    home_goals: Ints  # (runs, matches)
    away_goals: Ints  # (runs, matches)
    is_after_split: Bools  # (matches,)
    # (matches,). A match after the split that is not yet scheduled has its number among that pair's, from 1. It takes
    # place only in the runs that put both teams in a group that meets so often. Every other match has 0.
    split_meeting: Ints


class Sides:
    """Each match once for each team, as in `team_matches`: first all the home sides, and then the away sides."""

    def __init__(self, games: Games, win_points: int, team_count: int) -> None:
        home, away = games.teams.T
        self.team = np.concatenate([home, away])
        self.opponent = np.concatenate([away, home])
        self.is_away = np.repeat([False, True], len(home))
        self.is_after_split = np.tile(games.is_after_split, 2)
        self.split_meeting = np.tile(games.split_meeting, 2)
        self.scored = np.hstack([games.home_goals, games.away_goals])  # (runs, sides)
        self.conceded = np.hstack([games.away_goals, games.home_goals])
        self._win_points = win_points
        # It has a 1 for each side's team, so that multiplying by it adds (runs, sides) up to (runs, teams).
        self._adder = np.eye(team_count, dtype=np.float32)[self.team]
        self._is_counted: Bools | None = None  # all, by default

    def only(self, is_counted: Bools) -> Self:
        """The same sides, of which fewer count. `is_counted` is (sides,) or (runs, sides)."""
        fewer = copy(self)
        fewer._is_counted = is_counted if self._is_counted is None else is_counted & self._is_counted
        return fewer

    def total(self, values: Ints | Bools) -> Floats:
        """Add (runs, sides) up to (runs, teams)."""
        if self._is_counted is not None:
            values = np.where(self._is_counted, values, 0)
        return self._add_up(values)

    def _add_up(self, values: Ints | Bools) -> Floats:
        return np.asarray(values.astype(np.float32) @ self._adder, float)  # whole numbers, so exact

    def measure(self, name: str) -> Floats:
        """Each team's figure, as (runs, teams). The names are those of the tie-breaks."""
        match name:
            case "played":
                return self.total(np.ones_like(self.scored))
            case "points":
                return self._win_points * self.measure("wins") + self.total(self.scored == self.conceded)
            case "goal_difference":
                return self.total(self.scored - self.conceded)
            case "goals_for":
                return self.total(self.scored)
            case "goal_average":
                return self.total(self.scored) / np.maximum(self.total(self.conceded), _FEWEST_CONCEDED)
            case "wins":
                return self.total(self.scored > self.conceded)
            case "away_goals":
                return self.only(self.is_away).measure("goals_for")
            case "away_wins":
                return self.only(self.is_away).measure("wins")
        raise ModelError(f"league_rules has the unknown tie-break '{name}'.")


class _FewSides(Sides):
    """Only the sides that count, of all runs, in one flat list. That is quicker where few do."""

    def __init__(self, sides: Sides) -> None:
        assert sides._is_counted is not None
        runs, places = np.divmod(np.flatnonzero(sides._is_counted), len(sides.team))
        self._shape = (len(sides.scored), sides._adder.shape[1])
        self.cell = np.ravel_multi_index((runs, sides.team[places]), self._shape)  # of the side's run and team
        self.is_away = sides.is_away[places]
        self.scored = sides.scored[runs, places]
        self.conceded = sides.conceded[runs, places]
        self._win_points = sides._win_points
        self._is_counted = None

    def _add_up(self, values: Ints | Bools) -> Floats:
        return sum_by(self.cell, values.astype(float), math.prod(self._shape)).reshape(self._shape)


def head_to_head(sides: Sides, criteria: list[Floats]) -> Sides:
    """The matches between teams that the criteria so far leave level. They count once those have all met twice."""
    are_equal = [values[:, :, None] == values[:, None, :] for values in criteria]
    is_level = np.all(are_equal, axis=0)  # (runs, teams, other teams)
    rivals = is_level.sum(axis=2) - 1
    among_level = _FewSides(sides.only(is_level[:, sides.team, sides.opponent]))
    has_met_twice = among_level.measure("played") >= 2 * rivals
    have_all_met_twice = np.all(has_met_twice[:, None, :] | ~is_level, axis=2)
    return among_level.only(have_all_met_twice.ravel()[among_level.cell])
