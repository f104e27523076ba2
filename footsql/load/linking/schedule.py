"""The matches that shots can be linked to, looked up by day or by season."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import chain
from typing import NamedTuple

from footsql.load.reading.sheet import key

DAYS_OFF = (timedelta(0), timedelta(-1), timedelta(1))  # providers are in different time zones


class Appearance(NamedTuple):
    """One team's part in one match, in `matches` or in a provider's shots."""

    match_id: int
    league: str | None
    season: str | None
    day: date | None
    team: str
    opponent: str | None
    is_home: bool | None
    goals_for: int | None
    goals_against: int | None

    def other_side(self) -> "Appearance":
        return Appearance(
            self.match_id,
            self.league,
            self.season,
            self.day,
            team=self.opponent or "",
            opponent=self.team,
            is_home=None if self.is_home is None else not self.is_home,
            goals_for=self.goals_against,
            goals_against=self.goals_for,
        )

    def could_be(self, known: "Appearance") -> bool:
        """Shots may lack goals, such as own goals, but cannot hold more than were scored."""
        if {self.is_home, known.is_home} == {True, False}:
            return False
        return _at_most(self.goals_for, known.goals_for) and _at_most(self.goals_against, known.goals_against)

    def has_score_of(self, known: "Appearance") -> bool:
        """Return whether the goals agree, as far as they are known here."""
        scored_same = self.goals_for in (known.goals_for, None)
        conceded_same = self.goals_against in (known.goals_against, None)
        return scored_same and conceded_same


def _at_most(goals: int | None, limit: int | None) -> bool:
    return goals is None or limit is None or goals <= limit


class Schedule:
    """Known appearances. Teams are looked up by `key`, so case and accents do not matter."""

    def __init__(self, appearances: Iterable[Appearance]) -> None:
        self.spellings: dict[str, str] = {}
        self._by_day: dict[date, dict[str, list[Appearance]]] = defaultdict(dict)
        self._by_season: dict[tuple[str | None, str, str], list[Appearance]] = defaultdict(list)
        for known in appearances:
            team = key(known.team)
            self.spellings.setdefault(team, known.team)
            if known.day:
                self._by_day[known.day].setdefault(team, []).append(known)
            if known.is_home:
                visitors = key(known.opponent or "")
                self._by_season[known.season, team, visitors].append(known)

    def around(self, day: date | None, team: str | None = None) -> Iterator[Appearance]:
        """Yield the appearances on a day or a day off, of one team or of all."""
        if day is None:
            return
        for shift in DAYS_OFF:
            by_team = self._by_day.get(day + shift, {})
            if team is None:
                yield from chain.from_iterable(by_team.values())
            else:
                yield from by_team.get(key(team), [])

    def find(self, ours: Appearance, team: str, opponent: str | None) -> Appearance | None:
        """Return the match of these teams on that day, or else their only one at that ground in the season."""
        for known in self.around(ours.day, team):
            fits = key(known.opponent or "") == key(opponent) if opponent else ours.could_be(known)
            if fits:
                return known
        if opponent and ours.season and ours.is_home:
            return self._only_meeting(ours, team, opponent)
        return None

    def _only_meeting(self, ours: Appearance, home: str, away: str) -> Appearance | None:
        meetings = self._by_season.get((ours.season, key(home), key(away)), [])
        if len(meetings) != 1:
            return None
        (known,) = meetings
        if not ours.could_be(known):
            return None
        # On another day it may be a cup tie, so the league must be named and the score must agree.
        if ours.day is None or (ours.league and ours.has_score_of(known)):
            return known
        return None
