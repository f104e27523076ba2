"""Works out which team of `matches` each squad in `player_seasons` is."""

from collections.abc import Iterable, Mapping

from footsql.engine import Engine
from footsql.load.linking.aliases import Alias, aliases_in, may_be_in
from footsql.load.linking.players.names import words_of
from footsql.load.linking.players.squads import Squads
from footsql.load.linking.players.stints import TABLES, Stint, grouped
from footsql.load.reading.sheet import key

_TEAM_MINUTES = 11 * 90  # in a match
_OWN_GOALS = 4  # a team may have this many goals more than its players, or else this share:
_OWN_GOAL_SHARE = 0.12

Goals = dict[str, list[int]]  # each team's, match by match
ByName = Mapping[str, list[Stint]]  # squads, by the file's name for the team


def name_teams(engine: Engine, stints: list[Stint], given: list[Alias], learned: Iterable[Alias]) -> set[Alias]:
    """Give the stints of player_seasons their teams as `matches` spells them, and return the aliases learned."""
    listed = [stint for stint in stints if stint.source == TABLES and stint.team and not stint.is_team_fixed]
    if not listed:
        return set()
    shooters = Squads(stint for stint in stints if stint.source != TABLES and _is_name(stint.team))
    found = set()
    for rows in grouped(listed, lambda stint: (stint.league, stint.season)):
        league, season = rows[0].league, rows[0].season
        squads = {squad[0].team or "": squad for squad in grouped(rows, lambda stint: stint.team)}
        goals = _goals_by_team(engine, league, season)
        users = aliases_in(given, league)
        spellings = aliases_in(learned, league) | {key(team): team for team in goals} | users

        teams = {name: spellings[key(name)] for name in squads if key(name) in spellings}
        _add_by_players(teams, squads, shooters)
        _add_by_goals(teams, squads, goals)
        for name, team in teams.items():
            for stint in squads[name]:
                stint.join_team(team)
            if name != team and key(name) not in users:
                found.add(Alias(name, team, league))
    return found


def _add_by_players(teams: dict[str, str], squads: ByName, shooters: Squads) -> None:
    for name in squads.keys() - teams.keys():
        same = shooters.find(squads[name])
        if same and same.team and may_be_in(same.league, squads[name][0].league):
            teams[name] = same.team


def _add_by_goals(teams: dict[str, str], squads: ByName, goals: Goals) -> None:
    """Work in rounds, as each team that is found is one fewer for the other squads to be."""
    while True:
        proven = {}
        for name in squads.keys() - teams.keys():
            rivals = _other_squads(name, squads)
            taken = {teams[rival] for rival in rivals if rival in teams}
            free = {team: goals[team] for team in goals if team not in taken}
            proven[name] = _by_name_and_goals(name, squads[name], free)
        uncontested = {
            name: team
            for name, team in proven.items()
            if team and all(proven.get(rival) != team for rival in _other_squads(name, squads))
        }
        if not uncontested:
            return
        teams |= uncontested


def _other_squads(name: str, squads: ByName) -> list[str]:
    """Leave out this squad, also under the name that another provider's table has for it."""
    ours = Squads(squads[name])
    return [other for other in squads if other != name and not ours.find(squads[other])]


def _is_name(team: str | None) -> bool:
    return team is not None and not team.isdecimal()


def _goals_by_team(engine: Engine, league: str | None, season: str | None) -> Goals:
    query = """
        SELECT team, coalesce(list(goals ORDER BY match_date) FILTER (goals IS NOT NULL), [])
        FROM (
            SELECT unnest([home_team, away_team]) AS team, unnest([home_goals, away_goals]) AS goals, match_date
            FROM matches WHERE league = coalesce(?, league) AND season = ?
        )
        WHERE team IS NOT NULL GROUP BY team ORDER BY team
    """
    return dict(engine.execute(query, [league, season]))


def _by_name_and_goals(name: str, squad: list[Stint], goals: Goals) -> str | None:
    """Of the teams that are named most like a squad, return the only one that scored its players' goals."""
    likeness = {team: _likeness(name, team) for team in goals}
    most = max(likeness.values(), default=0)
    fitting = [team for team in goals if likeness[team] == most and _scored_by(squad, goals[team])]
    return fitting[0] if len(fitting) == 1 and most > 0 else None


def _scored_by(squad: list[Stint], goals: list[int]) -> bool:
    """The players' minutes tell how many matches had been played when the table was saved."""
    matches = round(sum(stint.minutes or 0 for stint in squad) / _TEAM_MINUTES)
    if not 0 < matches <= len(goals):
        return False
    by_team = sum(goals[:matches])
    by_players = sum(stint.goals or 0 for stint in squad)
    return by_players > 0 and 0 <= by_team - by_players <= max(_OWN_GOALS, _OWN_GOAL_SHARE * by_team)


def _likeness(one: str, other: str) -> int:
    """Count the words that one name has of the other, whole or shortened."""
    return sum(any(_is_shortened(ours, theirs) for theirs in words_of(other)) for ours in words_of(one))


def _is_shortened(*words: str) -> bool:
    """Man is Manchester, Utd is United, and Gladbach is Mönchengladbach."""
    short, long = sorted(words, key=len)
    letters = iter(long)
    is_contraction = short[0] == long[0] and all(letter in letters for letter in short)
    return len(short) > 2 and (is_contraction or long.endswith(short))
