"""Decides who is who. It starts again from what the files said each time, and tries the surest evidence first."""

from footsql.engine import Engine
from footsql.load.ledger.tables import PLAYERS, SHOTS
from footsql.load.linking.aliases import PLAYER_ALIASES, Alias, users_team_aliases
from footsql.load.linking.players import careers
from footsql.load.linking.players.aliases import PlayerAlias, UsersAliases
from footsql.load.linking.players.keys import choose_keys, write_keys, write_teams
from footsql.load.linking.players.people import People
from footsql.load.linking.players.shared_shots import SharedShots
from footsql.load.linking.players.squads import join_squads
from footsql.load.linking.players.stints import TABLES, Stint, grouped, read_stints
from footsql.load.linking.players.team_mates import TeamMates
from footsql.load.linking.players.teams import name_teams


def link_players(engine: Engine, learned_teams: set[Alias]) -> set[Alias]:
    """Bring every key, and the teams of player_seasons, up to date. Return the team aliases that this taught."""
    engine.progress("Linking players")
    stints = read_stints(engine)
    found = name_teams(engine, stints, users_team_aliases(engine), learned_teams)
    write_teams(engine, [stint for stint in stints if stint.source == TABLES])
    _give_keys(engine, stints)
    return found


def fill_keys(engine: Engine) -> None:
    """Give an upgraded database its keys. Its teams wait for the next load, as a model may have been fitted on them."""
    if not engine.execute("SELECT 1 FROM shots UNION ALL SELECT 1 FROM player_seasons LIMIT 1"):
        return
    for ledger in (SHOTS, PLAYERS):
        ledger.notice(engine)
    stints = read_stints(engine)
    aliases = [Alias(*row) for row in engine.execute("SELECT alias, team, league FROM team_aliases")]
    name_teams(engine, stints, users_team_aliases(engine), aliases)
    PLAYER_ALIASES.forget_learned(engine)
    _give_keys(engine, stints)


def _give_keys(engine: Engine, stints: list[Stint]) -> None:
    join_squads(stints)
    people = People(stints)
    users_aliases = UsersAliases(engine, people, stints)
    users_aliases.keep_apart()
    careers.link_by_id(people, stints)
    careers.link_by_birth(people, stints)
    careers.link_by_club(people, stints)
    users_aliases.link()

    shared_shots = SharedShots(engine, stints)
    team_mates = TeamMates(people, stints, shared_shots)
    team_mates.link_full_names()
    shared_shots.link(people)
    team_mates.link_short_names()

    persons = grouped(stints, people.identity)
    write_keys(engine, choose_keys(engine, persons))
    PLAYER_ALIASES.save_learned(engine, _other_spellings(persons, users_aliases.aliased))


def _other_spellings(persons: list[list[Stint]], aliased: set[Stint]) -> set[PlayerAlias]:
    """Return a row for each name that was taken for another, for the user to check and to change."""
    rows = set()
    for first, *others in persons:
        for stint in others:
            if first.player and stint.player and stint.player != first.player and stint not in aliased:
                rows.add(PlayerAlias(stint.player, first.player, stint.team, stint.season, stint.source))
    return rows
