"""A league's season as `matches` lists it, and the fixtures that its format implies."""

import datetime
from collections import Counter
from dataclasses import dataclass
from itertools import permutations

from footsql.engine import Engine
from footsql.errors import ModelError, counted, suggest
from footsql.leagues import IRREGULAR_LEAGUES

_DISTINCT_SHARE = 0.97  # of a double round-robin's pairings; the few repeats are play-offs


@dataclass(frozen=True)
class Match:
    home: str
    away: str
    date: datetime.date | None = None
    goals: tuple[int, int] | None = None

    @property
    def pairing(self) -> tuple[str, str]:
        return self.home, self.away

    @property
    def dated_pairing(self) -> tuple[str, str, datetime.date | None]:
        return self.home, self.away, self.date

    def is_after(self, day: datetime.date) -> bool:
        return self.date is not None and self.date > day

    def was_played_by(self, day: datetime.date) -> bool:
        return self.goals is not None and self.date is not None and self.date <= day


@dataclass(frozen=True)
class Season:
    league: str
    name: str
    matches: list[Match]  # in order of date
    earlier: list[list[Match]]  # the league's two seasons before it
    is_latest: bool

    @property
    def teams(self) -> list[str]:
        return teams_of(self.matches)

    def split(self, as_of: datetime.date | None) -> tuple[list[Match], list[Match]]:
        """The results from before that day, and the other listed matches."""
        results = []
        others = []
        for match in self.matches:
            is_too_late = as_of and match.date and match.date >= as_of
            if match.goals is None or is_too_late:
                others.append(match)
            else:
                results.append(match)
        return results, others

    def unlisted(self) -> list[Match]:
        """The fixtures that complete a double round-robin in progress. Any other format is refused."""
        if not self.is_latest:
            return []
        reason = self._why_not_round_robin()
        if reason:
            raise ModelError(
                f"The remaining fixtures of {self.league} {self.name} cannot be inferred, as {reason}. Give them as "
                "fixtures := (SELECT home_team, away_team FROM ...)."
            )
        listed = {match.pairing for match in self.matches}
        return [Match(*pairing) for pairing in permutations(self.teams, 2) if pairing not in listed]

    def _why_not_round_robin(self) -> str | None:
        pairings = Counter(match.pairing for match in self.matches)
        (home, away), meetings = pairings.most_common(1)[0]
        if meetings > 1:
            return f"it is no double round-robin: {home} host {away} {meetings} times"

        appearances = _appearances(self.matches)
        most = max(appearances.values())
        rarest, fewest = min(appearances.items(), key=lambda team_and_count: team_and_count[1])
        if fewest < most / 2 - 2:
            return f"{rarest} has {counted(fewest, 'match')} and another team {most}, as after a play-off"

        had_other_format = self.earlier and not any(map(_could_be_round_robin, self.earlier))
        if self.league in IRREGULAR_LEAGUES or had_other_format:
            return "the league does not play a plain double round-robin"

        # In the first round, only the league's earlier size can show that every team has appeared.
        earlier_sizes = [len(teams_of(season)) for season in self.earlier]
        if most < 2 and len(appearances) not in earlier_sizes:
            return "some of its teams may not have played yet"
        return None


def teams_of(matches: list[Match]) -> list[str]:
    return sorted(_appearances(matches))


def _appearances(matches: list[Match]) -> Counter[str]:
    return Counter(team for match in matches for team in match.pairing)


def _could_be_round_robin(matches: list[Match]) -> bool:
    pairings = {match.pairing for match in matches}
    return len(pairings) >= _DISTINCT_SHARE * len(matches)


def find_season(engine: Engine, league: str, name: str | None) -> Season:
    """The season of that name, or else the latest. `league` is a code or an alias."""
    code = _league_code(engine, league)
    seasons = _read_seasons(engine, code)
    names = list(seasons)
    if not name:
        name = names[-1] if names else ""
    if name not in seasons:
        raise ModelError(f"matches has no season '{name}' of {code}. Its latest are {names[-3:]}.", about=name)
    earlier_names = names[: names.index(name)]
    earlier = [seasons[each] for each in earlier_names[-2:]]
    is_latest = name == names[-1]
    return Season(code, name, seasons[name], earlier, is_latest)


def _league_code(engine: Engine, league: str) -> str:
    rows = engine.execute("SELECT DISTINCT league FROM main.matches WHERE league IS NOT NULL")
    loaded = [code for (code,) in rows]
    aliases: dict[str, str] = dict(engine.execute("SELECT lower(alias), league FROM main.league_aliases"))
    if league in loaded:
        return league
    code = aliases.get(league.lower(), league.upper())
    if code not in loaded:
        raise ModelError(f"matches has no league '{league}'.{suggest(league, loaded)}", about=league)
    return code


def _read_seasons(engine: Engine, league: str) -> dict[str, list[Match]]:
    """The league's matches by season, from the earliest."""
    query = """
        SELECT season, home_team, away_team, match_date, home_goals, away_goals FROM main.matches
        WHERE league = ? AND season || home_team || away_team IS NOT NULL
        ORDER BY match_date, home_team, away_team"""
    seasons: dict[str, list[Match]] = {}
    for season, home, away, date, home_goals, away_goals in engine.execute(query, [league]):
        goals = (home_goals, away_goals)
        match = Match(home, away, date, None if None in goals else goals)
        seasons.setdefault(season, []).append(match)
    return seasons
