"""Joins shots to matches, picks one provider for each match, and then links the players.

It always starts again from what the files said, so the order of loads does not matter and an unload undoes it.
"""

import gc
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, groupby

from footsql.engine import Engine
from footsql.leagues import KNOWN_LEAGUES
from footsql.load.ledger.tables import MATCHES, PLAYERS, SHOTS
from footsql.load.linking import feeds
from footsql.load.linking.aliases import PLAYER_ALIASES, TEAM_ALIASES, Alias, aliases_in, may_be_in, users_team_aliases
from footsql.load.linking.copies import join_conversions, join_copies, mark_preferred
from footsql.load.linking.schedule import Appearance, Schedule
from footsql.load.linking.sides import LINKED, Side, appearances_of, linked_shots, read_sides, register_links
from footsql.load.linking.spellings import respelled_aliases
from footsql.load.linking.team_names import learn_names
from footsql.load.reading.sheet import key

ByLeague = dict[str | None, list[Appearance]]

_HOLDINGS = f"""
    SELECT EXISTS (FROM shots), EXISTS (FROM player_seasons),
           EXISTS (FROM {TEAM_ALIASES.learned}) OR EXISTS (FROM {PLAYER_ALIASES.learned})
"""


@contextmanager
def _without_collecting_garbage() -> Iterator[None]:
    """Linking keeps a few objects for every match. Searching them for cycles would add half to its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collecting_garbage()
def link(engine: Engine) -> None:
    """Bring every shot's match and every player's key up to date, and with them the aliases that were learned."""
    ((has_shots, has_players, has_learned),) = engine.execute(_HOLDINGS)
    if has_learned:
        TEAM_ALIASES.forget_learned(engine)
        PLAYER_ALIASES.forget_learned(engine)
    learned = respelled_aliases(engine)
    has_feeds = feeds.has_feeds(engine)
    if has_shots or has_feeds:
        links, from_shots = find_links(engine)
        learned |= from_shots
        SHOTS.update(engine, linked_shots(links), list(LINKED))
        if has_feeds:
            feeds.write_links(engine, links)
            feeds.fill_results(engine)
    if has_players:
        PLAYERS.notice(engine)
    if has_shots or has_feeds or has_players:
        from footsql.load.linking.players.linker import link_players  # late, as seasons alone do not need it

        learned |= link_players(engine, learned)
    TEAM_ALIASES.save_learned(engine, learned)


def find_links(engine: Engine) -> tuple[str, set[Alias]]:
    """Return a table with each side's linked columns, and the aliases that were learned."""
    sides = read_sides(engine)
    linker = _Linker(engine, sides)
    for (_, league), group in groupby(sides, lambda side: (side.provider, side.league)):
        engine.progress("Linking shots to matches")
        linker.link(list(group), league)
    join_conversions(sides)
    mark_preferred(sides)
    return register_links(engine, sides), linker.learned


class _Linker:
    """Links one provider's shots in one league at a time."""

    def __init__(self, engine: Engine, sides: list[Side]) -> None:
        self.engine = engine
        self.aliases = users_team_aliases(engine)
        self.in_matches = _known_matches(engine, sides, "matches")
        as_loaded = f"(FROM {MATCHES.loaded} SEMI JOIN {MATCHES.corrected} USING (match_id))"
        self.before_correction = _known_matches(engine, sides, as_loaded)
        self.in_shots: ByLeague = defaultdict(list)  # matches that only other providers' shots tell of
        self.learned: set[Alias] = set()

    def link(self, group: list[Side], stated_league: str | None) -> None:
        # A league that nothing else is called, such as 'PL', says nothing about where to look.
        is_known = stated_league in KNOWN_LEAGUES or stated_league in self.in_matches
        league = stated_league if is_known else None
        given = aliases_in(self.aliases, league)

        unlinked = _link_group(group, _schedule(self.in_matches, league), given)
        if self.before_correction:
            # A match whose name or date the user has corrected keeps the shots that agree with its file.
            tried = unlinked
            unlinked = _link_group(tried, _schedule(self.before_correction, league), {})
            _follow_corrections(self.engine, [side for side in tried if side.is_linked])
        unlinked = _link_group(unlinked, _schedule(self.in_shots, stated_league), {})
        self.in_shots[stated_league] += appearances_of(join_copies(unlinked))

        for side in group:
            alias = side.provider_team
            if alias and side.team and alias != side.team and key(alias) not in given:
                self.learned.add(Alias(alias, side.team, side.league))


def _known_matches(engine: Engine, sides: list[Side], matches: str) -> ByLeague:
    """Return the matches of each league's seasons in which any of the shots could have been taken."""
    seasons = list({side.season for side in sides})
    days = sorted({side.match_date for side in sides if side.match_date})
    query = f"""
        SELECT match_id, league, season, match_date, home_team, away_team, true, home_goals, away_goals
        FROM {matches}
        WHERE home_team IS NOT NULL AND away_team IS NOT NULL AND (league, season) IN (
            SELECT league, season FROM {matches}
            WHERE season IN (SELECT unnest($1::VARCHAR[])) OR match_date IN (SELECT unnest($2::DATE[]))
        )
        ORDER BY match_id
    """
    known: ByLeague = defaultdict(list)
    for row in engine.execute(query, [seasons, days]):
        home = Appearance(*row)
        known[home.league] += [home, home.other_side()]
    return known


def _schedule(known: ByLeague, league: str | None) -> Schedule:
    leagues = [known[name] for name in known if may_be_in(name, league)]
    return Schedule(chain.from_iterable(leagues))


def _link_group(group: list[Side], schedule: Schedule, given: dict[str, str]) -> list[Side]:
    """Link sides to a schedule's matches, and return those that found none."""
    if not (schedule.spellings or given):
        return group
    appearances = appearances_of(group)
    teams = learn_names(appearances, schedule, given)

    found: dict[int, Appearance] = {}
    for ours in appearances:
        knows_opponent = ours.opponent is None or ours.opponent in teams
        if ours.team in teams and knows_opponent:
            match = schedule.find(ours, teams[ours.team], teams.get(ours.opponent or ""))
            if match:
                found[ours.match_id] = match

    unlinked = []
    for side in group:
        side.team = teams.get(side.team or "", side.team)
        side.opponent = teams.get(side.opponent or "", side.opponent)
        if side.provider_match_key in found:
            side.move_to(found[side.provider_match_key])
        else:
            unlinked.append(side)
    return unlinked


def _follow_corrections(engine: Engine, sides: list[Side]) -> None:
    """Give sides that were linked to a match as its file has it that match's corrected date and names."""
    query = f"""
        SELECT match_id, loaded.home_team, shown.league, shown.season, shown.match_date,
               shown.home_team, shown.away_team
        FROM matches shown JOIN {MATCHES.loaded} loaded USING (match_id) WHERE list_contains(?::BIGINT[], match_id)
    """
    match_ids = [side.match_id for side in sides]
    matches = {match_id: match for match_id, *match in engine.execute(query, [match_ids])}
    for side in sides:
        loaded_home, league, season, day, home, away = matches[side.match_id]
        side.league = league
        side.season = season
        side.match_date = day
        if not side.team:
            continue
        if side.team == loaded_home:
            side.team, side.opponent = home, away
        else:
            side.team, side.opponent = away, home
