"""Joins shots to matches, and picks one provider for each match.

It always starts again from what the files said, so the order of loads does not matter and an unload undoes it.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from itertools import groupby

import pyarrow as pa

from footsql.engine import Engine
from footsql.leagues import KNOWN_LEAGUES
from footsql.load.ledger.corrections import is_corrected
from footsql.load.ledger.tables import MATCHES, SHOTS
from footsql.load.linking.team_names import Appearance, Schedule, learn_names
from footsql.load.reading.sheet import key
from footsql.load.shots.providers import PROVIDERS

_COMPLETE = 0.6  # a provider with less than this share of another's shots in a match holds only a part of it
LINKED = {
    "match_id": pa.int64(), "league": pa.string(), "season": pa.string(), "match_date": pa.date32(),
    "team": pa.string(), "opponent": pa.string(), "is_preferred": pa.bool_(),
}  # fmt: skip

Known = dict[str | None, list[Appearance]]  # by league
Alias = tuple[str, str, str | None]


@dataclass
class _Side:
    """One team's shots in one of a provider's matches. The fields in `LINKED` start as the file has them."""

    provider: str
    provider_match_id: str | None
    provider_match_key: int
    provider_team: str | None
    is_home: bool | None
    shots: int
    goals: int
    player_ids: list[str]
    match_id: int
    league: str | None
    season: str | None
    match_date: date | None
    team: str | None
    opponent: str | None
    corrected_match_id: int | None  # where the user has put all of its shots
    is_preferred: bool = True


def link(engine: Engine) -> None:
    engine.execute("""
        DELETE FROM team_aliases a USING footsql_meta.learned_aliases b
        WHERE a.alias = b.alias AND a.team = b.team AND a.league IS NOT DISTINCT FROM b.league;
        DELETE FROM footsql_meta.learned_aliases;
    """)
    if not engine.execute("FROM shots LIMIT 1"):
        return
    links, learned = find_links(engine)
    SHOTS.update(engine, links, list(LINKED))
    rows = sorted(learned, key=str)
    aliases = engine.register(pa.table({str(i): pa.array([row[i] for row in rows], pa.string()) for i in range(3)}))
    for table in ("team_aliases", "footsql_meta.learned_aliases"):
        engine.execute(f"INSERT INTO {table} (alias, team, league) FROM {aliases}")


def find_links(engine: Engine) -> tuple[str, set[Alias]]:
    """Return a subquery with each shot's linked columns, and the aliases that were learned."""
    sides = _sides(engine)
    aliases = engine.execute("""
        SELECT alias, team, league FROM team_aliases EXCEPT FROM footsql_meta.learned_aliases
        ORDER BY league NULLS FIRST, alias, team
    """)
    in_matches = _known_matches(engine, sides, "matches")
    # A match whose name or date the user has corrected keeps the shots that agree with its file.
    corrected = f"SEMI JOIN {MATCHES.corrected} USING (match_id)"
    before_correction = _known_matches(engine, sides, f"(FROM {MATCHES.loaded} {corrected})")
    in_shots: Known = defaultdict(list)  # matches that only other providers' shots tell of
    learned: set[Alias] = set()
    for (_, stated), members in groupby(sides, lambda side: (side.provider, side.league)):
        engine.progress("Linking shots to matches")
        group = list(members)
        # A league that nothing else is called, such as 'PL', says nothing about where to look.
        league = stated if stated in KNOWN_LEAGUES or stated in in_matches else None
        given = {key(alias): team for alias, team, where in aliases if league is None or where in (league, None)}
        left = _link_group(group, _schedule(in_matches, league), given)
        if before_correction:
            unlinked = _link_group(left, _schedule(before_correction, league), {})
            _follow_corrections(engine, [side for side in left if side.match_id != side.provider_match_key])
            left = unlinked
        left = _link_group(left, _schedule(in_shots, stated), {})
        in_shots[stated] += _appearances(_join_copies(left))
        learned |= {
            (alias, side.team, side.league)
            for side in group
            if (alias := side.provider_team) and side.team and alias != side.team and key(alias) not in given
        }
    _join_conversions(sides)
    _prefer(sides)
    return _links(engine, sides), learned


def _sides(engine: Engine) -> list[_Side]:
    rows = engine.execute(f"""
        SELECT min(provider), min(provider_match_id), provider_match_key, provider_team, bool_or(is_home), count(*),
               count(*) FILTER (is_goal AND NOT is_shootout), [min(player_id), max(player_id)],
               provider_match_key, min(provider_league), min(provider_season), min(provider_date),
               provider_team, min(provider_opponent),
               if(bool_and({is_corrected("match_id")}) AND min(match_id) = max(match_id), min(match_id), NULL)
        FROM shots LEFT JOIN {SHOTS.corrected} USING (shot_id)
        WHERE provider_match_key IS NOT NULL AND coalesce(provider_team, provider_match_id) IS NOT NULL
        GROUP BY provider_match_key, provider_team
        ORDER BY list_position(?, min(provider)), min(provider_league), provider_match_key, provider_team
    """, [list(PROVIDERS)])  # fmt: skip
    return [_Side(*row) for row in rows]


def _known_matches(engine: Engine, sides: list[_Side], matches: str) -> Known:
    days = sorted({side.match_date for side in sides if side.match_date})
    rows = engine.execute(f"""
        SELECT match_id, league, season, match_date, home_team, away_team, true, home_goals, away_goals
        FROM {matches}
        WHERE home_team IS NOT NULL AND away_team IS NOT NULL AND (league, season) IN (
            SELECT league, season FROM {matches}
            WHERE season IN (SELECT unnest($1::VARCHAR[])) OR match_date IN (SELECT unnest($2::DATE[]))
        )
        ORDER BY match_id
    """, [list({side.season for side in sides}), days])  # fmt: skip
    known: Known = defaultdict(list)
    for row in rows:
        home = Appearance(*row)
        known[home.league] += [home, home.other_side()]
    return known


def _schedule(known: Known, league: str | None) -> Schedule:
    return Schedule(found for name in known if league is None or name in (league, None) for found in known[name])


def _link_group(group: list[_Side], schedule: Schedule, given: dict[str, str]) -> list[_Side]:
    """Link one provider's shots in one league, and return those that found no match."""
    if not (schedule.spellings or given):
        return group
    appearances = _appearances(group)
    teams = learn_names(appearances, schedule, given)
    found: dict[int, Appearance] = {}
    for ours in appearances:
        is_named = ours.team in teams and (ours.opponent is None or ours.opponent in teams)
        if is_named and (match := schedule.find(ours, teams[ours.team], teams.get(ours.opponent or ""))):
            found[ours.match_id] = match
    for side in group:
        side.team, side.opponent = (teams.get(name or "", name) for name in (side.team, side.opponent))
        if known := found.get(side.provider_match_key):
            side.match_id, side.match_date = known.match_id, known.day or side.match_date
            side.league, side.season = known.league or side.league, known.season or side.season
            if side.team:
                is_first = key(side.team) == key(known.team)
                side.team, side.opponent = (known.team, known.opponent) if is_first else (known.opponent, known.team)
    return [side for side in group if side.provider_match_key not in found]


def _follow_corrections(engine: Engine, sides: list[_Side]) -> None:
    """Give sides that were linked to a match as its file has it that match's corrected date and names."""
    rows = engine.execute(
        f"""
        SELECT match_id, loaded.home_team, shown.league, shown.season, shown.match_date,
               shown.home_team, shown.away_team
        FROM matches shown JOIN {MATCHES.loaded} loaded USING (match_id) WHERE list_contains(?::BIGINT[], match_id)
        """,
        [[side.match_id for side in sides]],
    )
    matches = {match_id: match for match_id, *match in rows}
    for side in sides:
        loaded_home, side.league, side.season, side.match_date, home, away = matches[side.match_id]
        if side.team:
            side.team, side.opponent = (home, away) if side.team == loaded_home else (away, home)


def _appearances(group: list[_Side]) -> list[Appearance]:
    """Return both teams of each match, also one that has no shots in the file."""
    matches: dict[int, list[_Side]] = defaultdict(list)
    for side in group:
        if side.team:
            matches[side.match_id].append(side)
    appearances = []
    for first, *others in matches.values():
        if len(others) <= 1 and first.team:
            opponent, conceded = (others[0].team, others[0].goals) if others else (first.opponent, None)
            match = (first.match_id, first.league, first.season, first.match_date)
            ours = Appearance(*match, first.team, opponent, first.is_home, first.goals, conceded)
            appearances += [ours, ours.other_side()] if opponent else [ours]
    return appearances


def _join_copies(sides: list[_Side]) -> list[_Side]:
    """A provider's file with match ids and its file without can hold the same match."""
    match_ids: dict[tuple[date, frozenset[str]], int] = {}
    for side in sides:
        if side.match_date and side.team and side.opponent:
            teams = frozenset(map(key, (side.team, side.opponent)))
            side.match_id = match_ids.setdefault((side.match_date, teams), side.match_id)
    return [side for side in sides if side.match_id == side.provider_match_key]


def _join_conversions(sides: list[_Side]) -> None:
    """kloppy and SPADL convert another provider's data and keep its ids, but have no dates or names."""
    originals: dict[tuple[str | None, ...], _Side] = {}
    joined: dict[int, _Side] = {}
    for side in sorted(sides, key=lambda side: side.match_date is None):
        if side.provider_match_id and side.player_ids[0]:
            original = originals.setdefault((side.provider_match_id, *side.player_ids), side)
            if original.provider != side.provider and side.match_date is None:
                joined[side.provider_match_key] = original
                side.team, side.opponent = original.team, original.opponent
    for side in sides:
        if original := joined.get(side.provider_match_key):  # type: ignore[assignment]
            side.match_id, side.match_date = original.match_id, original.match_date
            side.league, side.season = original.league or side.league, original.season or side.season


def _prefer(sides: list[_Side]) -> None:
    matches: dict[int, list[_Side]] = defaultdict(list)
    for side in sides:
        matches[side.corrected_match_id or side.match_id].append(side)
    for rivals in matches.values():
        # One provider can hold a team's shots twice, from a file with ids and from one without.
        fullest = {(side.provider, side.team): side for side in sorted(rivals, key=lambda side: side.shots)}
        totals: Counter[str] = Counter()
        for side in fullest.values():
            totals[side.provider] += side.shots
        best = next(side.provider for side in rivals if totals[side.provider] >= _COMPLETE * max(totals.values()))
        for side in rivals:
            kept = fullest.get((best, side.team))
            side.is_preferred = kept is not None and kept.provider_match_key == side.provider_match_key


def _links(engine: Engine, sides: list[_Side]) -> str:
    types = {"provider_match_key": pa.int64(), "provider_team": pa.string(), **LINKED}
    links = pa.table({name: pa.array([getattr(side, name) for side in sides], types[name]) for name in types})
    return f"""(
        SELECT shot_id, {", ".join(f"new.{name}" for name in LINKED)}
        FROM shots JOIN {engine.register(links)} new
          ON shots.provider_match_key = new.provider_match_key
         AND shots.provider_team IS NOT DISTINCT FROM new.provider_team
    )"""
