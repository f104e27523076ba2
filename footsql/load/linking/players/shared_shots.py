"""The evidence of shots that two providers both have: who took them according to each."""

from collections import Counter

from footsql.engine import Engine
from footsql.load.linking.players.careers import may_be_shirt_number
from footsql.load.linking.players.names import share_a_word
from footsql.load.linking.players.people import People
from footsql.load.linking.players.stints import SHOT_STINT, Stint

_METRES = 8  # how far apart two providers may place one shot
_METRES_A_MINUTE = 3  # how much a minute's difference counts against a pair of shots
_MAJORITY = 2 / 3
_FEWEST_SHOTS = 2  # that prove or disprove a link whatever the names, as providers do differ on who took one

# Two shots are one if they are of one team in one minute or the next, and each is the other's nearest.
_PAIRS = f"""
    WITH covered AS (
        SELECT shot_id, match_id, provider, team, minute, x, y, is_goal, {SHOT_STINT} AS stint_id
        FROM shots
        WHERE is_own_goal IS NOT TRUE AND is_shootout IS NOT TRUE
          AND match_id IN (SELECT match_id FROM shots GROUP BY match_id HAVING min(provider) < max(provider))
    ), candidates AS (
        SELECT a.stint_id AS one, b.stint_id AS other, a.shot_id AS a_shot, b.shot_id AS b_shot,
               a.provider AS a_provider, b.provider AS b_provider,
               sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2) AS metres,
               metres + {_METRES_A_MINUTE} * abs(a.minute - b.minute) AS gap
        FROM covered a JOIN covered b USING (match_id, team, is_goal)
        WHERE a.provider < b.provider AND abs(a.minute - b.minute) <= 1 AND metres <= {_METRES}
    ), nearest AS (
        FROM candidates
        QUALIFY gap = min(gap) OVER (PARTITION BY a_shot, b_provider)
            AND gap = min(gap) OVER (PARTITION BY b_shot, a_provider)
    )
    SELECT one, other, count(*) FROM nearest GROUP BY ALL ORDER BY count(*) DESC, one, other
"""


class SharedShots:
    def __init__(self, engine: Engine, stints: list[Stint]) -> None:
        by_id = {stint.stint_id: stint for stint in stints}
        self._shared: Counter[tuple[Stint, Stint]] = Counter()
        self._with_source: Counter[tuple[Stint, str]] = Counter()  # a stint's shots that another source has too
        for one_id, other_id, shots in engine.execute(_PAIRS):
            if one_id in by_id and other_id in by_id:
                one, other = by_id[one_id], by_id[other_id]
                self._shared[one, other] = shots
                self._with_source[one, other.source] += shots
                self._with_source[other, one.source] += shots

    def link(self, people: People) -> None:
        """Link the pairs who are each other in a clear majority of their shots, from the best attested."""
        for (one, other), shots in self._shared.items():
            has_same_id = one.player_id == other.player_id and not may_be_shirt_number(one)
            is_majority = shots >= _MAJORITY * self._comparable(one, other)
            is_enough = shots >= _FEWEST_SHOTS or share_a_word(one.name, other.name)
            if has_same_id or (is_majority and is_enough):
                people.link(one, other)

    def contradict(self, one: Stint, other: Stint) -> bool:
        """Return whether the other's source gives all of one's shots to somebody else."""
        shared = self._shared[one, other] + self._shared[other, one]
        return shared == 0 and self._comparable(one, other) >= _FEWEST_SHOTS

    def _comparable(self, one: Stint, other: Stint) -> int:
        return max(self._with_source[one, other.source], self._with_source[other, one.source])
