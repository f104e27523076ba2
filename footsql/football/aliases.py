"""Reads the teams of a user's fixtures through `team_aliases`."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from footsql.engine import Engine
from footsql.load.linking.aliases import Alias, may_be_in, users_team_aliases
from footsql.load.reading.sheet import key


@dataclass(frozen=True)
class TeamNames:
    engine: Engine
    known: Collection[str]  # the teams that need no alias

    def spelled(self, name: str, league: str | None) -> str:
        """The team that a name stands for. A name with no alias, or with several, stays as it is."""
        if name in self.known:
            return name
        for aliases in self._by_rank:
            rows = [row for row in aliases if key(row.alias) == key(name) and may_be_in(row.league, league)]
            for_league = {row.team for row in rows if league and row.league == league}
            teams = for_league or {row.team for row in rows}
            if len(teams) > 1:
                teams = {team for team in teams if team in self.known}
            if len(teams) == 1:
                return teams.pop()
        return name

    @cached_property
    def _by_rank(self) -> list[list[Alias]]:
        """The user's aliases, and then all."""
        rows = self.engine.execute("SELECT alias, team, league FROM main.team_aliases")
        return [users_team_aliases(self.engine), [Alias(*row) for row in rows]]
