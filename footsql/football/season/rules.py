"""A season's row of `league_rules`, and what its league has decreed, read through the macros of `league_table`."""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from footsql.engine import Engine
from footsql.stats.arrays import Floats


@dataclass(frozen=True)
class Rule:
    """The columns of `league_rules`, with the defaults for a league that has no row."""

    has_rule: bool
    format: str
    meetings: int | None
    win_points: int
    ranked_by: str
    tie_breaks: list[str]
    promoted: list[int] | None
    play_off: list[int] | None
    relegated: list[int] | None
    top_group: int | None
    split_meetings: list[int] | None
    most_matches: int | None

    @property
    def splits(self) -> bool:
        return self.format == "split"

    @property
    def named_places(self) -> dict[str, list[int] | None]:
        return {"promoted": self.promoted, "play_off": self.play_off, "relegated": self.relegated}

    def is_complete(self, matches: int, teams: int) -> bool:
        """Whether that many matches let every pair meet as often as it should. True if the rule does not say."""
        return 2 * matches >= (self.meetings or 0) * teams * (teams - 1)


class Decrees(NamedTuple):
    """Both are (teams,), and 0 for a team that has none."""

    points: Floats
    positions: Floats


def from_the_top(places: list[int], team_count: int) -> list[int]:
    """A rule's places count from 1 at the top, or from -1 at the bottom."""
    return [team_count + 1 + place if place < 0 else place for place in places]


def read_rule(engine: Engine, league: str, season: str) -> Rule:
    columns = ", ".join(field.name for field in fields(Rule))
    query = f"SELECT {columns} FROM footsql_meta.season_rules() WHERE league = ? AND season = ?"
    (row,) = engine.execute(query, [league, season])
    return Rule(*row)


def read_decrees(engine: Engine, league: str, season: str, teams: list[str]) -> Decrees:
    query = """
        WITH entrants AS (SELECT hash(?::VARCHAR, ?::VARCHAR) AS season_id, unnest(?::VARCHAR[]) AS team)
        SELECT team, adjustment, coalesce(decreed_position, 0) FROM footsql_meta.team_adjustments(entrants)
    """
    decrees = Decrees(points=np.zeros(len(teams)), positions=np.zeros(len(teams)))
    for team, points, position in engine.execute(query, [league, season, teams]):
        decrees.points[teams.index(team)] = points
        decrees.positions[teams.index(team)] = position
    return decrees
