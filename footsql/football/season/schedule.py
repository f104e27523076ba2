"""A league's season in `matches`: the results that stand, and the fixtures that are left."""

import datetime
from collections import Counter
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

from footsql.engine import Engine, Source
from footsql.errors import ModelError, counted, suggest
from footsql.football.sources import column_names, require_columns

# These split, play four rounds or have conferences, which the first weeks of a season do not show.
_OTHER_FORMATS = {"ARG", "AUT", "DNK", "FIN", "IRL", "MEX", "ROU", "SC0", "SC1", "SC2", "SC3", "SWZ", "USA"}


class Match(NamedTuple):
    home: str
    away: str
    date: datetime.date | None = None
    goals: tuple[int, int] | None = None


@dataclass(frozen=True)
class Season:
    league: str
    name: str
    matches: list[Match]  # in order of date
    earlier: list[list[Match]]  # the league's two seasons before it
    is_latest: bool

    @property
    def teams(self) -> list[str]:
        return sorted(_appearances(self.matches))

    def split(self, as_of: datetime.date | None) -> tuple[list[Match], list[Match]]:
        """The results from before that day, and the other listed matches."""
        stands = [bool(each.goals) and not (as_of and each.date and each.date >= as_of) for each in self.matches]
        results = [each for each, is_result in zip(self.matches, stands) if is_result]
        return results, [each for each, is_result in zip(self.matches, stands) if not is_result]

    def unlisted(self) -> list[Match]:
        """The fixtures that complete a double round-robin in progress. Any other format is refused."""
        if not self.is_latest:
            return []
        if reason := self._why_not_round_robin():
            raise ModelError(
                f"The remaining fixtures of {self.league} {self.name} cannot be inferred, as {reason}. Give them as "
                "fixtures := (SELECT home_team, away_team FROM ...)."
            )
        listed = {each[:2] for each in self.matches}
        return [Match(*pair) for pair in permutations(self.teams, 2) if pair not in listed]

    def _why_not_round_robin(self) -> str | None:
        counts = _appearances(self.matches)
        (home, away), meetings = Counter(each[:2] for each in self.matches).most_common(1)[0]
        most, rarest = max(counts.values()), min(counts, key=counts.__getitem__)
        if meetings > 1:
            return f"it is no double round-robin: {home} host {away} {meetings} times"
        if counts[rarest] < most / 2 - 2:
            return f"{rarest} has {counted(counts[rarest], 'match')} and another team {most}, as after a play-off"
        if self.league in _OTHER_FORMATS or not any(map(_could_be_round_robin, self.earlier or [[]])):
            return "the league does not play a plain double round-robin"
        if most < 2 and len(counts) not in [len(_appearances(each)) for each in self.earlier]:
            return "some of its teams may not have played yet"
        return None


def _appearances(matches: list[Match]) -> Counter[str]:
    return Counter(team for each in matches for team in each[:2])


def _could_be_round_robin(matches: list[Match]) -> bool:
    """A few repeats are allowed, for play-offs."""
    return len({each[:2] for each in matches}) >= 0.97 * len(matches)


def find_season(engine: Engine, league: str, season: str | None) -> Season:
    """`league` is a code or an alias. With no `season`, its latest."""
    known = [name for (name,) in engine.execute("SELECT DISTINCT league FROM main.matches WHERE league IS NOT NULL")]
    aliases = dict(engine.execute("SELECT lower(alias), league FROM main.league_aliases"))
    code = league if league in known else aliases.get(league.lower(), league.upper())
    if code not in known:
        raise ModelError(f"matches has no league '{league}'.{suggest(league, known)}", about=league)
    seasons: dict[str, list[Match]] = {}
    for name, home, away, date, *goals in engine.execute(
        """SELECT season, home_team, away_team, match_date, home_goals, away_goals FROM main.matches
           WHERE league = ? AND season || home_team || away_team IS NOT NULL
           ORDER BY match_date, home_team, away_team""",
        [code],
    ):
        seasons.setdefault(name, []).append(Match(home, away, date, None if None in goals else tuple(goals)))
    names = list(seasons)
    name = season or (names[-1] if names else "")
    if name not in seasons:
        raise ModelError(f"matches has no season '{name}' of {code}. Its latest are {names[-3:]}.", about=name)
    place = names.index(name)
    return Season(code, name, seasons[name], [seasons[each] for each in names[:place][-2:]], name == names[-1])


def given_fixtures(engine: Engine, fixtures: Source, results: list[Match]) -> tuple[list[Match], list[Match]]:
    """The results that stand, and the fixtures. A fixture that already has a result is played anew, not twice."""
    require_columns(engine, fixtures, "simulate_season", "home_team", "away_team")
    has_dates = "match_date" in column_names(engine, fixtures)
    columns = f"home_team::VARCHAR, away_team::VARCHAR, {'match_date' if has_dates else 'NULL'}::DATE"
    left = [Match(*row) for row in engine.query(f"SELECT {columns} FROM {fixtures} ORDER BY ALL").fetchall()]
    if any(None in each[:2] for each in left):
        raise ModelError("A fixture has no team. Leave it out with WHERE.", about="fixtures")
    dated, undated = {each[:3] for each in left}, {each[:2] for each in left if each.date is None}
    if repeats := sum(each[:2] in undated for each in results):
        engine.note(
            f"The fixtures repeat {counted(repeats, 'pairing')} already played, and count as further meetings. "
            "To play a match anew instead, give its match_date."
        )
    return [each for each in results if each[:3] not in dated], left
