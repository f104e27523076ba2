"""Links the players of one team and season between two sources, where only one reading is possible."""

from collections import Counter
from collections.abc import Callable
from itertools import combinations, product

from footsql.load.linking.players.careers import may_be_shirt_number
from footsql.load.linking.players.names import Name, are_same, could_be_same, is_full, share_a_word
from footsql.load.linking.players.people import People
from footsql.load.linking.players.shared_shots import SharedShots
from footsql.load.linking.players.stints import TABLES, Stint, grouped

Test = Callable[[Stint, Stint], bool]


class TeamMates:
    def __init__(self, people: People, stints: list[Stint], shared_shots: SharedShots) -> None:
        self._people = people
        self._shared_shots = shared_shots
        self._rosters: list[tuple[list[Stint], list[Stint]]] = []  # each two lists of one squad
        for squad in grouped(stints, lambda stint: stint.squad):
            if squad[0].season and (squad[0].team or squad[0].source == TABLES):
                rosters = grouped(squad, lambda stint: stint.roster)
                for roster in rosters:
                    self._rosters += _tables_within(roster)
                self._rosters += combinations(rosters, 2)

    def link_full_names(self) -> None:
        self._link(self._have_same_name_or_id)

    def link_short_names(self) -> None:
        """Lone names, initials and short forms. Those who are linked by now are no longer candidates."""
        self._link(self._have_same_short_name)
        self._link(self._have_fitting_names)

    def _link(self, fits: Test) -> None:
        for ours, theirs in self._rosters:
            candidates = product(self._still_free(ours, theirs), self._still_free(theirs, ours))
            pairs = [pair for pair in candidates if fits(*pair) and self._is_possible(*pair)]
            readings = Counter(stint for pair in pairs for stint in pair)
            for one, other in pairs:
                if readings[one] == readings[other] == 1:
                    self._people.link(one, other)

    def _still_free(self, roster: list[Stint], other_roster: list[Stint]) -> list[Stint]:
        """Return one stint of each person whom the other roster does not have yet."""
        taken = {self._people.identity(stint) for stint in other_roster}
        free = {self._people.identity(stint): stint for stint in roster}
        return [stint for identity, stint in free.items() if identity not in taken]

    def _is_possible(self, one: Stint, other: Stint) -> bool:
        return self._people.could_be_one(one, other) and not self._shared_shots.contradict(one, other)

    def _have_same_name_or_id(self, one: Stint, other: Stint) -> bool:
        if one.player_id == other.player_id and not may_be_shirt_number(one):  # a conversion keeps the ids
            return not (one.name and other.name) or share_a_word(one.name, other.name)
        return are_same(one.name, other.name) and is_full(one.name)

    def _have_same_short_name(self, one: Stint, other: Stint) -> bool:
        return len(one.name) == 1 and one.name == other.name and _in_one_league(one, other)

    def _have_fitting_names(self, one: Stint, other: Stint) -> bool:
        if not (share_a_word(one.name, other.name) and _in_one_league(one, other)):
            return False
        return could_be_same(self._fullest_name(one), self._fullest_name(other))

    def _fullest_name(self, stint: Stint) -> Name:
        """Once J. Murphy is known to be Jacob, he cannot be Josh."""
        if is_full(stint.name):
            return stint.name
        known = [other.name for other in self._people.stints_of(stint) if could_be_same(stint.name, other.name)]
        return max(known, key=lambda name: (len("".join(name)), name), default=stint.name)


def _tables_within(roster: list[Stint]) -> list[tuple[list[Stint], list[Stint]]]:
    """Two providers' tables give a player two rows where they spell the name differently."""
    parts = grouped(roster, lambda stint: tuple(stint.loads))
    return [(ours, theirs) for ours, theirs in combinations(parts, 2) if ours[0].is_in_other_tables_than(theirs[0])]


def _in_one_league(one: Stint, other: Stint) -> bool:
    """In another league, a club's name may stand for its women or its reserves."""
    return one.league is None or other.league is None or one.league == other.league
