"""`player_aliases`: the user's rows, which outrank all evidence, and the rows that show what was learned."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from footsql.engine import Engine
from footsql.load.linking.aliases import AliasTable
from footsql.load.linking.players.names import words_of
from footsql.load.linking.players.people import People
from footsql.load.linking.players.stints import Stint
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


PLAYER_ALIASES = AliasTable("player_aliases", "footsql_meta.learned_player_aliases", PlayerAlias._fields)


class UsersAliases:
    def __init__(self, engine: Engine, people: People, stints: list[Stint]) -> None:
        self._people = people
        self._rows = [PlayerAlias(*row) for row in PLAYER_ALIASES.users_rows(engine)]
        self._called: dict[Hashable, list[Stint]] = defaultdict(list)  # by name, and by id
        for stint in stints if self._rows else []:
            for handle in {_handle(stint.player), _handle(stint.player_id)} - {()}:
                self._called[handle].append(stint)

    def keep_apart(self) -> None:
        for row in self._rows:
            if row.is_same:
                continue
            meant = self._meant_by(row)
            others = [stint for stint in self._called[_handle(row.player)] if stint not in meant]
            for stint in meant:
                for other in others:
                    self._people.keep_apart(stint, other)

    def link(self) -> list[PlayerAlias]:
        """Link each alias to its player, and return the rows that could mean several people."""
        unclear = []
        for row in self._rows:
            if row.is_same and not self._link_row(row):
                unclear.append(row)
        return unclear

    def _link_row(self, row: PlayerAlias) -> bool:
        """The player is a team-mate if there is one of that name, and else the only one anywhere."""
        meant = self._meant_by(row)
        players = [stint for stint in self._called[_handle(row.player)] if stint not in meant]
        if not players:  # no file has that name, so it is a better spelling to go by
            for stint in meant:
                stint.name = words_of(row.player)
            return True

        in_squads = {stint: [player for player in players if player.squad == stint.squad] for stint in meant}
        if any(in_squads.values()):
            return all([self._link_if_clear(stint, mates, meant) for stint, mates in in_squads.items() if mates])
        if not self._are_one_each(meant):
            return False
        return all([self._link_if_clear(stint, players, meant) for stint in meant])

    def _link_if_clear(self, stint: Stint, players: list[Stint], meant: list[Stint]) -> bool:
        namesakes = [other for other in meant if other.squad == stint.squad]
        if not (self._are_one_each(players) and self._are_one_each(namesakes)):
            return False
        for player in players:
            self._people.force(player, stint)
        return True

    def _are_one_each(self, stints: list[Stint]) -> bool:
        """Return whether no source has two people among them."""
        identities = {(stint.source, self._people.identity(stint)) for stint in stints}
        return len(identities) == len({stint.source for stint in stints})

    def _meant_by(self, row: PlayerAlias) -> list[Stint]:
        return [stint for stint in self._called[_handle(row.alias)] if row.holds_for(stint)]

    def says_of(self, stint: Stint) -> bool:
        return any(stint in self._meant_by(row) for row in self._rows if row.is_same)


def _handle(name_or_id: str | None) -> Hashable:
    return words_of(name_or_id)
