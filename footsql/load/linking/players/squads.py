"""Recognises a squad by its players, whatever each source calls the team."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from operator import attrgetter

from footsql.load.linking.players.names import sounds_of
from footsql.load.linking.players.stints import TABLES, Squad, Stint, grouped

_FEWEST_SHARED = 4  # players; transfers can give two squads of one season two or three in common


def join_squads(stints: list[Stint]) -> None:
    """A squad that no earlier source has under its name, such as one known by an id, is found by its players."""

    def origin(stint: Stint) -> Hashable:
        return stint.squad if stint.source == TABLES else stint.source  # tables come from several providers

    earlier = Squads([])
    for source in grouped(stints, origin):
        for squad in grouped(source, lambda stint: stint.squad):
            same = None if squad[0].squad in earlier.members else earlier.find(squad)
            if same:
                for stint in squad:
                    stint.squad = same.squad
        earlier.add(source)


class Squads:
    """Squads, looked up by their players' initials and surnames."""

    def __init__(self, stints: Iterable[Stint]) -> None:
        self.members: dict[Squad, list[Stint]] = defaultdict(list)
        self._by_player: dict[Hashable, set[Squad]] = defaultdict(set)
        self.add(stints)

    def add(self, stints: Iterable[Stint]) -> None:
        for stint in stints:
            for entry in _entries(stint):
                self._by_player[entry].add(stint.squad)
            if stint.name:
                self.members[stint.squad].append(stint)

    def find(self, squad: list[Stint]) -> Stint | None:
        """Return a member of the one squad that has most of these players."""
        players = {stint.name: stint for stint in squad if stint.name}
        shared: Counter[Squad] = Counter()
        for stint in players.values():
            shared.update({known for entry in _entries(stint) for known in self._by_player.get(entry, ())})
        if not shared:
            return None
        (best, count), *rivals = shared.most_common(2)
        sizes = [len({stint.name for stint in roster}) for roster in grouped(self.members[best], attrgetter("roster"))]
        needed = max(_FEWEST_SHARED, min(len(players), max(sizes)) / 2)
        is_clear = all(count > 2 * rival_count for _, rival_count in rivals)
        return self.members[best][0] if is_clear and count >= needed else None


def _entries(stint: Stint) -> list[Hashable]:
    """A player is entered under each surname, as a Spaniard may go by either."""
    if not (stint.season and stint.name):
        return []
    initial = stint.name[0][0]
    surnames = sounds_of(stint.name[1:] or stint.name)
    return [(stint.season, initial, surname) for surname in surnames]
