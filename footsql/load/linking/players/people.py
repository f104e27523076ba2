"""Which stints are one person so far, and which can never be."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from footsql.load.linking.players.names import are_same
from footsql.load.linking.players.stints import TABLES, Stint


class People:
    """Each stint starts as a person of its own. A link that contradicts an earlier one is not made."""

    def __init__(self, stints: Iterable[Stint]) -> None:
        self._person = {stint: [stint] for stint in stints}  # the stints of one person share one list
        self._kept_apart: dict[Stint, set[Stint]] = defaultdict(set)

    def stints_of(self, stint: Stint) -> list[Stint]:
        return self._person[stint]

    def identity(self, stint: Stint) -> Stint:
        """Return the stint that stands for its person."""
        return self._person[stint][0]

    def are_one(self, one: Stint, other: Stint) -> bool:
        return self._person[one] is self._person[other]

    def keep_apart(self, one: Stint, other: Stint) -> None:
        self._kept_apart[one].add(other)
        self._kept_apart[other].add(one)

    def could_be_one(self, one: Stint, other: Stint) -> bool:
        if self.are_one(one, other):
            return True
        pairs = product(self._person[one], self._person[other])
        return not self._are_kept_apart(one, other) and not any(_are_two(*pair) for pair in pairs)

    def link(self, one: Stint, other: Stint) -> None:
        """Make them one person, unless a source or the user says that they are two."""
        if self.could_be_one(one, other):
            self.force(one, other)

    def force(self, one: Stint, other: Stint) -> None:
        """Make them one person, unless the user says that they are two."""
        if self.are_one(one, other) or self._are_kept_apart(one, other):
            return
        person = self._person[one]
        for stint in self._person[other]:
            person.append(stint)
            self._person[stint] = person

    def _are_kept_apart(self, one: Stint, other: Stint) -> bool:
        if not self._kept_apart:
            return False
        return any(not self._kept_apart[stint].isdisjoint(self._person[other]) for stint in self._person[one])


def _are_two(one: Stint, other: Stint) -> bool:
    """Return whether a source tells them apart."""
    if one.source != other.source:
        return False
    if one.player_id and other.player_id:
        return one.player_id != other.player_id
    if one.born and other.born and one.born != other.born:
        return True
    if one.roster != other.roster:
        return False
    if one.source == TABLES:
        return not one.is_in_other_tables_than(other)
    return not are_same(one.name, other.name)
