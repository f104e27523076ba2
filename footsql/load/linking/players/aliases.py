"""`player_aliases`: the user's rows, which outrank all evidence, and the rows that show what was learned."""

from collections import defaultdict
from itertools import product
from typing import NamedTuple

from footsql.engine import Engine
from footsql.load.linking.aliases import PLAYER_ALIASES
from footsql.load.linking.players.names import Name, words_of
from footsql.load.linking.players.people import People
from footsql.load.linking.players.stints import Stint, grouped
from footsql.load.reading.sheet import key


class PlayerAlias(NamedTuple):
    """A row of `player_aliases`."""

    alias: str
    player: str
    team: str | None
    season: str | None
    provider: str | None
    is_same: bool = True

    def holds_for(self, stint: Stint) -> bool:
        teams = [key(team) for team in (stint.team, stint.provider_team) if team]
        in_team = self.team is None or key(self.team) in teams
        in_source = self.provider is None or key(self.provider) == key(stint.source)
        return in_team and in_source and self.season in (None, stint.season)


class UsersAliases:
    def __init__(self, engine: Engine, people: People, stints: list[Stint]) -> None:
        self._people = people
        self._rows = [PlayerAlias(*row) for row in PLAYER_ALIASES.users_rows(engine)]
        self.aliased: set[Stint] = set()
        self._called: dict[Name, list[Stint]] = defaultdict(list)  # by name, and by id
        if self._rows:
            for stint in stints:
                self._called[stint.name].append(stint)
                self._called[words_of(stint.player_id)].append(stint)
            self._called.pop((), None)

    def keep_apart(self) -> None:
        for row in self._rows:
            if not row.is_same:
                for stint, other in product(*self._sides_of(row)):
                    # A row about one provider's name says nothing against that provider's own id.
                    if not (row.provider and stint.has_id_of(other)):
                        self._people.keep_apart(stint, other)

    def link(self) -> None:
        for row in self._rows:
            if row.is_same:
                self._link_row(row)

    def _link_row(self, row: PlayerAlias) -> None:
        """The player is a team-mate if there is one of that name, and else the only one anywhere."""
        meant, players = self._sides_of(row)
        self.aliased.update(meant)
        team_mates = [(stint, player) for stint, player in product(meant, players) if stint.squad == player.squad]
        if team_mates:
            for squad in grouped(meant, lambda stint: stint.squad):
                self._link_if_clear(squad, [player for stint, player in team_mates if stint in squad])
        elif players:
            self._link_if_clear(meant, players)
        else:  # no file has that name, so it is a better spelling to go by
            for stint in meant:
                stint.name = words_of(row.player)
                self._called[stint.name].append(stint)

    def _link_if_clear(self, meant: list[Stint], players: list[Stint]) -> None:
        if self._has_no_namesakes(meant) and self._has_no_namesakes(players):
            for player, stint in product(players, meant):
                self._people.force(player, stint)

    def _has_no_namesakes(self, stints: list[Stint]) -> bool:
        """Return whether no source has two people among them."""
        identities = {(stint.source, self._people.identity(stint)) for stint in stints}
        return len(identities) == len({stint.source for stint in stints})

    def _sides_of(self, row: PlayerAlias) -> tuple[list[Stint], list[Stint]]:
        """Return the stints that a row's alias means, and those that its player may mean."""
        meant = [stint for stint in self._called[words_of(row.alias)] if row.holds_for(stint)]
        players = [stint for stint in self._called[words_of(row.player)] if stint not in meant]
        return meant, players
