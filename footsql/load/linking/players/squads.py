"""Works out which team a table of players means, and which squads of different sources are one."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from footsql.engine import Engine
from footsql.load.linking.aliases import Alias, aliases_in
from footsql.load.linking.players.names import Name, words_of
from footsql.load.linking.players.stints import TABLES, Squad, Stint, grouped
from footsql.load.reading.sheet import key

_FEWEST_SHARED = 4  # players; transfers give two squads of one season up to two or three in common
_TEAM_MINUTES = 11 * 90  # in a match
_OWN_GOALS = 4  # a team may have this many goals more than its players, or else this share:
_OWN_GOAL_SHARE = 0.12

Goals = dict[str, list[int]]  # each team's, match by match


def name_teams(engine: Engine, stints: list[Stint], given: list[Alias], learned: Iterable[Alias]) -> set[Alias]:
    """Give the stints of player_seasons their teams as `matches` spells them, and return the aliases learned."""
    listed = [stint for stint in stints if stint.source == TABLES and not stint.is_team_fixed]
    shooters = _Squads(stint for stint in stints if stint.source != TABLES and _is_name(stint.team)) if listed else None
    found = set()
    for rows in grouped(listed, lambda stint: (stint.league, stint.season)):
        league, season = rows[0].league, rows[0].season
        squads = {squad[0].team or "": squad for squad in grouped(rows, lambda stint: stint.team)}
        goals = _goals_by_team(engine, league, season)
        users = aliases_in(given, league)
        known = aliases_in(learned, league) | {key(team): team for team in goals} | users

        teams = {name: known[key(name)] for name in squads if key(name) in known}
        for name in sorted(squads.keys() - teams.keys()):
            same = shooters.find(squads[name]) if shooters else None
            if same and same.team and same.team not in teams.values():
                teams[name] = same.team
        unnamed = {name: squad for name, squad in squads.items() if name not in teams}
        teams |= _by_goals(unnamed, {team: goals[team] for team in goals if team not in teams.values()})

        for name, team in teams.items():
            for stint in squads[name]:
                stint.join_team(team)
            if name != team and key(name) not in users:
                found.add(Alias(name, team, league))
    return found


def join_squads(stints: list[Stint]) -> None:
    """A squad that no earlier source has under its name, such as one known by an id, is found by its players."""
    earlier = _Squads([])
    sources = grouped(stints, lambda stint: stint.source)
    for source in sources:
        for squad in grouped(source, lambda stint: stint.squad):
            same = None if squad[0].squad in earlier.members else earlier.find(squad)
            if same:
                for stint in squad:
                    stint.squad = same.squad
        if source is not sources[-1]:
            earlier.add(source)


class _Squads:
    """Squads, looked up by their players' initials and surnames."""

    def __init__(self, stints: Iterable[Stint]) -> None:
        self.members: dict[Squad, list[Stint]] = defaultdict(list)
        self._by_player: dict[tuple[str | None, Name], set[Squad]] = defaultdict(set)
        self.add(stints)

    def add(self, stints: Iterable[Stint]) -> None:
        for stint in stints:
            if stint.season and stint.name:
                self.members[stint.squad].append(stint)
                self._by_player[stint.season, _abridged(stint.name)].add(stint.squad)

    def find(self, squad: list[Stint]) -> Stint | None:
        """Return a member of the one squad that has most of these players."""
        players = {(stint.season, _abridged(stint.name)) for stint in squad if stint.name}
        shared = Counter(known for player in players for known in self._by_player.get(player, ()))
        if not shared:
            return None
        (best, count), *rivals = shared.most_common(2)
        size = min(len(players), len({_abridged(stint.name) for stint in self.members[best]}))
        is_clear = all(count > 2 * rival_count for _, rival_count in rivals)
        return self.members[best][0] if is_clear and count >= max(_FEWEST_SHARED, size / 3) else None


def _abridged(name: Name) -> Name:
    return name[0][0], name[-1]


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


def _by_goals(squads: dict[str, list[Stint]], goals: Goals) -> dict[str, str]:
    """A squad is the team that scored its players' goals and is named most like it, if no other squad is as well."""
    teams = {}
    for name, squad in squads.items():
        likeness = {team: _likeness(name, team) for team in goals if _scored_by(squad, goals[team])}
        most = max(likeness.values(), default=0)
        best = [team for team in likeness if likeness[team] == most]
        if most > 0 and len(best) == 1:
            teams[name] = best[0]
    claims = Counter(teams.values())
    return {name: team for name, team in teams.items() if claims[team] == 1}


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
    """Man is Manchester, and Utd is United."""
    short, long = sorted(words, key=len)
    letters = iter(long)
    return len(short) > 2 and short[0] == long[0] and all(letter in letters for letter in short)
