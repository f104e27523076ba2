"""Many league tables at once, ordered by the rules of the `league_table` view."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from footsql.engine import Engine
from footsql.football.season.schedule import Season
from footsql.leagues import HEAD_TO_HEAD_LEAGUES
from footsql.stats.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_USUAL_WIN_POINTS = 3


class Tables(NamedTuple):
    """Both are (runs, teams)."""

    points: Floats
    places: Ints  # from 0


@dataclass(frozen=True)
class Rules:
    league: str
    win_points: int
    adjustments: Floats  # each team's points added or taken away

    def tables(self, teams: Ints, home_goals: Ints, away_goals: Ints, random: np.random.Generator) -> Tables:
        """The table after each run of the matches. `teams` is (matches, 2), and the goals are (runs, matches).

        The order is by points, the head-to-head record where the league uses it, goal difference, goals and lots.
        """
        # As in `team_matches`, a match counts once for each side: first all the home sides, and then the away sides.
        home, away = teams.T
        team = np.concatenate([home, away])
        opponent = np.concatenate([away, home])
        scored = np.hstack([home_goals, away_goals])
        margin = np.hstack([home_goals - away_goals, away_goals - home_goals])
        points_by_sign = np.array([1, self.win_points, 0])  # of the margin: 0, 1 and -1
        earned = points_by_sign[np.sign(margin)]

        by_team = _adder(team, len(self.adjustments))
        points = earned @ by_team + self.adjustments
        criteria = [points]
        if self.league in HEAD_TO_HEAD_LEAGUES:
            against_level = points[:, team] == points[:, opponent]
            applies = _have_all_met_twice(points, meetings=against_level @ by_team)
            for values in (earned, margin):
                among_level = np.where(against_level, values, 0) @ by_team
                criteria.append(np.where(applies, among_level, 0))
        criteria += [margin @ by_team, scored @ by_team, random.random(points.shape)]

        # `lexsort` goes by its last key first, and from low to high.
        order = np.lexsort(-np.array(criteria[::-1]))
        return Tables(points, places=order.argsort(axis=1))


def read_rules(engine: Engine, season: Season, team_names: list[str]) -> Rules:
    """A win is worth what `team_matches` gives for one in that season."""
    where = "WHERE league = ? AND season = ?"
    key = [season.league, season.name]
    wins = engine.execute(f"SELECT points FROM main.team_matches {where} AND goals_for > goals_against LIMIT 1", key)
    win_points = wins[0][0] if wins else _USUAL_WIN_POINTS
    totals = engine.execute(f"SELECT team, sum(points) FROM main.point_adjustments {where} GROUP BY team", key)
    added: dict[str, float] = dict(totals)
    adjustments = [added.get(name, 0) for name in team_names]
    return Rules(season.league, win_points, np.array(adjustments, float))


def _adder(team: Ints, team_count: int) -> "csr_array":
    """A matrix with a 1 for each side's team. Multiplying by it adds (runs, sides) up to (runs, teams)."""
    from scipy.sparse import csr_array

    sides = np.arange(len(team))
    ones = np.ones(len(team))
    return csr_array((ones, (sides, team)), shape=(len(team), team_count))


def _have_all_met_twice(points: Floats, meetings: Floats) -> Bools:
    """Whether the teams on each team's points have all met twice, before which the head-to-head record does not count.

    `meetings` is each team's number of matches against those that are level with it. All three are (runs, teams).
    """
    is_level = points[:, :, None] == points[:, None, :]  # (runs, teams, other teams)
    rivals = is_level.sum(axis=2) - 1
    has_met_twice = meetings >= 2 * rivals
    return np.asarray(np.all(has_met_twice[:, None, :] | ~is_level, axis=2))
