"""Keeps one spelling of each team in `matches`, and remembers each file's own, so that an unload can go back to it.

A load's respelled names are in its row of `loads`, under `teams` in `options`.
"""

import json
from collections import defaultdict
from typing import NamedTuple

from footsql.engine import Engine
from footsql.load.ledger.tables import MATCHES
from footsql.load.linking.aliases import Alias, aliases_in, users_team_aliases
from footsql.load.reading.sheet import key

_SIDES = ("home_team", "away_team")
_HELD = f"""(
    SELECT load_id, league, season, unnest([home_team, away_team]) AS team
    FROM {MATCHES.holdings("league", "season", *_SIDES)} WHERE load_id IS NOT NULL
)"""


class Respelling(NamedTuple):
    """A name in a file, and the team that it was stored as."""

    league: str
    season: str
    name: str
    team: str


def respellings(engine: Engine) -> dict[int, list[Respelling]]:
    """Return those of each load that has any."""
    query = "SELECT load_id, options->>'teams' FROM loads WHERE json_exists(options, 'teams') ORDER BY load_id"
    return {load_id: [Respelling(*row) for row in json.loads(rows)] for load_id, rows in engine.execute(query)}


def respelled_aliases(engine: Engine) -> set[Alias]:
    """Return the rows that `team_aliases` learns from files of results."""
    found = {Alias(row.name, row.team, row.league) for rows in respellings(engine).values() for row in rows}
    users = users_team_aliases(engine) if found else []
    return {alias for alias in found if key(alias.alias) not in aliases_in(users, alias.league)}


def settle_spellings(engine: Engine) -> None:
    """Spell each team as the user's aliases do, or else as the first file that has it in its league."""
    respelled = respellings(engine)
    aliases = [alias for alias in users_team_aliases(engine) if alias.alias != alias.team]
    if not (respelled or aliases):
        return
    in_file = {
        (load_id, row.league, row.season, row.team): row.name for load_id, rows in respelled.items() for row in rows
    }
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    held = f"SELECT DISTINCT * FROM {_HELD} WHERE team IS NOT NULL ORDER BY ALL"
    for load_id, league, season, team in engine.execute(held):
        names[league, team].append(in_file.get((load_id, league, season, team)) or team)

    given = {league: aliases_in(aliases, league) for league in {league for league, _ in names}}
    for (league, team), spellings in names.items():
        aliased = [given[league][key(name)] for name in spellings if key(name) in given[league]]
        wanted = (aliased or spellings)[0]
        if wanted != team and not play_on_one_day(engine, league, team, wanted):
            rename_team(engine, league, team, wanted)


def play_on_one_day(engine: Engine, league: str, one: str, other: str) -> bool:
    """Return whether the stored matches show that two names are two teams."""
    days = f"SELECT match_date FROM {MATCHES.loaded} WHERE league = ? AND ? IN (home_team, away_team)"
    return bool(engine.execute(f"{days} INTERSECT {days} LIMIT 1", [league, one, league, other]))


def are_in_one_load(engine: Engine, league: str, one: str, other: str) -> bool:
    loads = f"SELECT load_id FROM {_HELD} WHERE league = ? AND team = ?"
    return bool(engine.execute(f"{loads} INTERSECT {loads} LIMIT 1", [league, one, league, other]))


def rename_team(engine: Engine, league: str, old: str, new: str) -> None:
    """Rename a team in all of a league's loaded matches. They keep their ids, and the user's corrections."""
    query = f"SELECT DISTINCT load_id, season FROM {_HELD} WHERE league = ? AND team = ? ORDER BY ALL"
    holders = engine.execute(query, [league, old])
    if not holders:
        return
    for side in _SIDES:
        is_old = f"league = $1 AND {side} = $2"
        loaded = f"SELECT match_id FROM {MATCHES.loaded} WHERE {is_old}"
        engine.execute(
            f"UPDATE matches SET {side} = $3 WHERE {side} = $2 AND match_id IN ({loaded})", [league, old, new]
        )
        for table in (MATCHES.loaded, MATCHES.claims):
            engine.execute(f"UPDATE {table} SET {side} = $3 WHERE {is_old}", [league, old, new])

    respelled = respellings(engine)
    for load_id, season in holders:
        rows = respelled.setdefault(load_id, [])
        earlier = [row for row in rows if (row.league, row.season, row.team) == (league, season, old)]
        names = [row.name for row in earlier] or [old]
        rows[:] = [row for row in rows if row not in earlier]
        rows += [Respelling(league, season, name, new) for name in names if name != new]
    for load_id in {load_id for load_id, _ in holders}:
        patch = json.dumps({"teams": respelled[load_id] or None})  # a null removes the key
        engine.execute("UPDATE loads SET options = json_merge_patch(options, ?) WHERE load_id = ?", [patch, load_id])
