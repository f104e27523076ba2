"""Many league tables at once, ordered in the same steps as the `league_table` view."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from footsql.football.season.measures import Games, Sides, head_to_head
from footsql.football.season.rules import Decrees, Rule
from footsql.stats.arrays import Bools, Floats, Ints

_HEAD_TO_HEAD = "head_to_head_"
_OWN_VOTE = 1.5  # on a team's group: two opponents after the split outvote the table


class Tables(NamedTuple):
    """Both are (runs, teams)."""

    points: Floats
    places: Ints  # from 0


@dataclass(frozen=True)
class Ranking:
    rule: Rule
    decrees: Decrees

    def tables(self, games: Games, random: np.random.Generator) -> Tables:
        """The table after each run. Teams that no tie-break parts draw lots."""
        team_count = len(self.decrees.points)
        sides = Sides(games, self.rule.win_points, team_count)
        if not games.is_after_split.any():
            return self._ranked(sides, random)

        is_top = self._top_group(sides, random)
        is_played = self._takes_place(games, is_top)
        table = self._ranked(sides.only(np.hstack([is_played, is_played])), random)
        top_group_first = np.where(is_top, table.places, table.places + team_count)
        return Tables(table.points, top_group_first.argsort(axis=1).argsort(axis=1))

    def with_decreed_positions(self, table: Tables) -> Tables:
        """Move each team down to its position in `position_adjustments`."""
        earned = table.places + 1
        decreed = self.decrees.positions
        wanted = np.where(decreed > earned, decreed + 0.5, earned)
        order = np.lexsort([earned, wanted])
        return Tables(table.points, order.argsort(axis=1))

    def _ranked(self, sides: Sides, random: np.random.Generator) -> Tables:
        points = sides.measure("points") + self.decrees.points
        criteria = [points]
        if self.rule.ranked_by == "points_per_match":
            criteria = [points / np.maximum(sides.measure("played"), 1)]

        among_level = None
        for name in self.rule.tie_breaks:
            if name == "points_before_split":
                criteria.append(points - sides.only(sides.is_after_split).measure("points"))
            elif name.startswith(_HEAD_TO_HEAD):
                among_level = among_level or head_to_head(sides, criteria)
                criteria.append(among_level.measure(name.removeprefix(_HEAD_TO_HEAD)))
            else:
                criteria.append(sides.measure(name))
        criteria.append(random.random(points.shape))

        # `lexsort` goes by its last key first, and from low to high.
        order = np.lexsort(-np.array(criteria[::-1]))
        return Tables(points, places=order.argsort(axis=1))

    def _top_group(self, sides: Sides, random: np.random.Generator) -> Bools:
        """Who is in it, as (runs, teams): by the table at the split, and by whom a team is scheduled to meet."""
        at_split = self._ranked(sides.only(~sides.is_after_split), random)
        half = np.where(at_split.places < (self.rule.top_group or 0), 1, -1)
        scheduled = sides.only(sides.is_after_split & (sides.split_meeting == 0))
        votes = _OWN_VOTE * half + scheduled.total(half[:, sides.opponent])
        return votes > 0

    def _takes_place(self, games: Games, is_top: Bools) -> Bools:
        """Whether each match is played, as (runs, matches)."""
        home, away = games.teams.T
        top_meetings, bottom_meetings = self.rule.split_meetings or (0, 0)
        meetings = np.where(is_top[:, home], top_meetings, bottom_meetings)
        is_in_one_group = is_top[:, home] == is_top[:, away]
        is_needed: Bools = is_in_one_group & (games.split_meeting <= meetings)
        return is_needed | np.equal(games.split_meeting, 0)
