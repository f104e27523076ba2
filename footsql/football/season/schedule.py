"""A league's season as `matches` lists it, without its play-offs."""

import datetime
from collections import Counter
from dataclasses import dataclass

from footsql.engine import Engine
from footsql.errors import ModelError, suggest
from footsql.football.season.rules import Rule, read_rule

_STAGED = """
    WITH league_matches AS (FROM main.matches WHERE league = ? AND season IS NOT NULL),
    staged AS (FROM footsql_meta.staged_matches(league_matches)),
    unranked AS (FROM footsql_meta.unranked_seasons(staged))
    SELECT season, reason, home_team, away_team, match_date, home_goals, away_goals, phase = 'split'
    FROM staged
    JOIN footsql_meta.season_rules() USING (season_id)
    LEFT JOIN unranked USING (season_id)
    WHERE phase <> 'play_off' OR reason IS NOT NULL
    ORDER BY match_date, home_team, away_team
"""


@dataclass(frozen=True)
class Match:
    home: str
    away: str
    date: datetime.date | None = None
    goals: tuple[int, int] | None = None
    is_after_split: bool = False
    split_meeting: int = 0  # as in `Games`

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
    rule: Rule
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


def teams_of(matches: list[Match]) -> list[str]:
    return sorted(appearances(matches))


def appearances(matches: list[Match]) -> Counter[str]:
    return Counter(team for match in matches for team in match.pairing)


def find_season(engine: Engine, league: str, name: str | None, as_of: datetime.date | None = None) -> Season:
    """The season of that name, or else the one at `as_of`, or else the latest. `league` is a code or an alias."""
    code = _league_code(engine, league)
    seasons, unranked = _read_seasons(engine, code)
    names = list(seasons)
    if not name:
        name = _season_at(seasons, as_of)
    if name not in seasons:
        raise ModelError(f"matches has no season '{name}' of {code}. Its latest are {names[-3:]}.", about=name)
    if name in unranked:
        raise ModelError(
            f"{code} {name} has no table to simulate, as {unranked[name]}. "
            "If it is a league, give it a row in league_rules.",
            about=name,
        )
    earlier_names = names[: names.index(name)]
    earlier = [seasons[each] for each in earlier_names[-2:]]
    is_latest = name == names[-1]
    return Season(code, name, read_rule(engine, code, name), seasons[name], earlier, is_latest)


def _season_at(seasons: dict[str, list[Match]], day: datetime.date | None) -> str:
    """The first season that is not over before that day, which in summer is the next to start. Or else the latest."""
    if day:
        for name, matches in seasons.items():
            if any(match.date and match.date >= day for match in matches):
                return name
    return next(reversed(seasons), "")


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


def _read_seasons(engine: Engine, league: str) -> tuple[dict[str, list[Match]], dict[str, str]]:
    """The league's matches by season, from the earliest, and the reason of each season that has no table."""
    seasons: dict[str, list[Match]] = {}
    unranked = {}
    for season, reason, home, away, date, home_goals, away_goals, is_after_split in engine.execute(_STAGED, [league]):
        goals = (home_goals, away_goals)
        match = Match(home, away, date, None if None in goals else goals, is_after_split)
        seasons.setdefault(season, []).append(match)
        if reason:
            unranked[season] = reason
    return seasons, unranked
