"""Many league tables at once, ordered by the rules of the `league_table` view."""

from dataclasses import dataclass

import numpy as np

from footsql.stats.arrays import Floats, Ints

_HEAD_TO_HEAD = {"G1", "I1", "I2", "P1", "SP1", "SP2", "T1"}


@dataclass(frozen=True)
class Rules:
    league: str
    win_points: int
    adjustments: Floats  # each team's points added or taken away

    def table(self, teams: Ints, home: Ints, away: Ints, random: np.random.Generator) -> tuple[Floats, Ints]:
        """Points and places from 0, as (seasons, teams). `home` and `away` are goals as (seasons, matches)."""
        from scipy.sparse import csr_array

        size = len(self.adjustments)
        us, them = teams.T.ravel(), teams[:, ::-1].T.ravel()
        scored, lead = np.hstack([home, away]), np.hstack([home - away, away - home])
        won = self.win_points * (lead > 0) + (lead == 0)
        by_team = csr_array((np.ones(len(us)), (np.arange(len(us)), us)), shape=(len(us), size))
        points = won @ by_team + self.adjustments
        among_level = []
        if self.league in _HEAD_TO_HEAD:
            level = points[:, :, None] == points[:, None, :]
            between = points[:, us] == points[:, them]
            met_twice = between @ by_team >= 2 * (level.sum(axis=2) - 1)
            counts = (met_twice[:, None, :] | ~level).all(axis=2)  # only once all the level teams have
            among_level = [(values * between) @ by_team * counts for values in (lead, won)]
        keys = [random.random(points.shape), scored @ by_team, lead @ by_team, *among_level, points]
        return points, np.lexsort(-np.array(keys)).argsort(axis=1)
