"""Finds the copies of one match among providers' shots, and picks the one that the views use."""

from collections import Counter, defaultdict
from datetime import date

from footsql.load.linking.sides import Side
from footsql.load.reading.sheet import key

_COMPLETE = 0.6  # a provider with less than this share of another's shots in a match holds only a part of it


def join_copies(sides: list[Side]) -> list[Side]:
    """A provider's file with match ids and its file without can hold the same match. Return the first copies."""
    match_ids: dict[tuple[date, frozenset[str]], int] = {}
    for side in sides:
        if side.match_date and side.team and side.opponent:
            teams = frozenset([key(side.team), key(side.opponent)])
            side.match_id = match_ids.setdefault((side.match_date, teams), side.match_id)
    return [side for side in sides if not side.is_linked]


def join_conversions(sides: list[Side]) -> None:
    """kloppy and SPADL convert another provider's data and keep its ids, but have no dates or names."""
    originals: dict[tuple[str, ...], Side] = {}
    converted_from: dict[int, Side] = {}  # by the conversion's match
    dated_first = sorted(sides, key=lambda side: side.match_date is None)
    for side in dated_first:
        if not (side.provider_match_id and side.player_ids[0]):
            continue
        ids = (side.provider_match_id, *side.player_ids)
        original = originals.setdefault(ids, side)
        if original.provider != side.provider and side.match_date is None:
            converted_from[side.provider_match_key] = original
            side.team = original.team
            side.opponent = original.opponent

    for side in sides:
        if side.provider_match_key in converted_from:
            original = converted_from[side.provider_match_key]
            side.match_id = original.match_id
            side.match_date = original.match_date
            side.league = original.league or side.league
            side.season = original.season or side.season


def mark_preferred(sides: list[Side]) -> None:
    """Prefer, in each match, the first provider that has it whole."""
    matches: dict[int, list[Side]] = defaultdict(list)
    for side in sides:
        matches[side.corrected_match_id or side.match_id].append(side)
    for copies in matches.values():
        _mark_match(copies)


def _mark_match(copies: list[Side]) -> None:
    # One provider can hold a team's shots twice, from a file with ids and from one without.
    fullest_last = sorted(copies, key=lambda side: side.shots)
    fullest = {(side.provider, side.team): side for side in fullest_last}
    shots: Counter[str] = Counter()
    for side in fullest.values():
        shots[side.provider] += side.shots

    enough = _COMPLETE * max(shots.values())
    best = next(side.provider for side in copies if shots[side.provider] >= enough)
    for side in copies:
        kept = fullest.get((best, side.team))
        side.is_preferred = kept is not None and kept.provider_match_key == side.provider_match_key
