"""Follows a player through the seasons and clubs of one source."""

from collections.abc import Hashable
from itertools import combinations

from footsql.load.linking.players.names import is_full, share_a_word
from footsql.load.linking.players.people import People
from footsql.load.linking.players.stints import Stint, grouped

_SHIRT_DIGITS = 2


def link_by_id(people: People, stints: list[Stint]) -> None:
    """A provider's id is one person. A club's own ids may be shirt numbers, so the names must not disagree."""
    for holders in grouped((stint for stint in stints if stint.player_id), _id_of):
        spellings = grouped(holders, lambda stint: stint.name)
        for first, *others in spellings:
            for other in others:
                people.force(first, other)

        named = [first for first, *_ in spellings if first.name]
        for one, other in combinations(named, 2):
            if share_a_word(one.name, other.name):
                people.force(one, other)
        if len({people.identity(stint) for stint in named}) == 1:
            for nameless in (first for first, *_ in spellings if not first.name):
                people.force(named[0], nameless)


def may_be_shirt_number(stint: Stint) -> bool:
    return len(stint.player_id or "") <= _SHIRT_DIGITS


def _id_of(stint: Stint) -> Hashable:
    holds_in_squad_only = may_be_shirt_number(stint) and not stint.name
    return stint.source, stint.player_id, stint.squad if holds_in_squad_only else None


def link_by_birth(people: People, stints: list[Stint]) -> None:
    """One name and year of birth is one person at one club. Across clubs it takes a full name and one nation."""
    with_births = [stint for stint in stints if stint.born]
    for namesakes in grouped(with_births, lambda stint: (stint.name, stint.born, stint.squad.team)):
        _link_all(people, namesakes)

    full_names = [stint for stint in with_births if is_full(stint.name)]  # two Vitinhas were born in 2000
    for namesakes in grouped(full_names, lambda stint: (stint.name, stint.born, stint.nation)):
        _link_all(people, namesakes)


def link_by_club(people: People, stints: list[Stint]) -> None:
    """Without ids, a name is one person within a squad, and a full name from one season to the next."""
    without_ids = [stint for stint in stints if stint.name and not stint.player_id]
    for namesakes in grouped(without_ids, lambda stint: (stint.roster, stint.name)):
        _link_all(people, namesakes)

    full_names = [stint for stint in without_ids if stint.team and is_full(stint.name)]
    for namesakes in grouped(full_names, lambda stint: (stint.source, stint.squad.team, stint.name)):
        if len({stint.roster for stint in namesakes}) < len(namesakes):  # a squad has two of that name
            continue
        for one, other in combinations(namesakes, 2):
            if _are_consecutive(one.season, other.season):
                people.link(one, other)


def _link_all(people: People, stints: list[Stint]) -> None:
    """If any two of them are different people, nothing says which of the two the others are."""
    if all(people.could_be_one(*pair) for pair in combinations(stints, 2)):
        for other in stints[1:]:
            people.link(stints[0], other)


def _are_consecutive(*seasons: str | None) -> bool:
    years = [int(season[:4]) for season in seasons if season and season[:4].isdecimal()]
    return len(years) == len(seasons) and max(years) - min(years) <= 1
