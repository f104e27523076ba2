"""Works out which teams a provider's names stand for, from who played whom and when. Spelling alone proves nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from footsql.load.reading.sheet import key

_AGREEMENT = 0.75  # the share of a name's fixtures that must point to one team
_SCHEDULE = 4  # the fewest fixtures that identify a team with no help from names


@dataclass(frozen=True)
class Appearance:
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
        is_home = None if self.is_home is None else not self.is_home
        match = (self.match_id, self.league, self.season, self.day)
        return Appearance(*match, self.opponent or "", self.team, is_home, self.goals_against, self.goals_for)

    def could_be(self, known: "Appearance") -> bool:
        """Shots may lack goals, such as own goals, but cannot hold more than were scored."""
        goals = ((self.goals_for, known.goals_for), (self.goals_against, known.goals_against))
        same_side = self.is_home == known.is_home or None in (self.is_home, known.is_home)
        return same_side and all(ours is None or theirs is None or ours <= theirs for ours, theirs in goals)

    def has_score_of(self, known: "Appearance") -> bool:
        return self.goals_for in (known.goals_for, None) and self.goals_against in (known.goals_against, None)


class Schedule:
    """The matches that shots can be linked to."""

    def __init__(self, appearances: Iterable[Appearance]) -> None:
        self.spellings: dict[str, str] = {}
        self._by_day: dict[date, dict[str, list[Appearance]]] = defaultdict(dict)
        self._by_season: dict[tuple[str | None, str, str], list[Appearance]] = defaultdict(list)
        for known in appearances:
            self.spellings.setdefault(key(known.team), known.team)
            if known.day:
                self._by_day[known.day].setdefault(key(known.team), []).append(known)
            if known.is_home:
                self._by_season[known.season, key(known.team), key(known.opponent or "")].append(known)

    def around(self, day: date | None, team: str | None = None) -> Iterator[Appearance]:
        """Yield the appearances on a day, or a day off, as providers are in different time zones."""
        for shift in (0, -1, 1) if day else ():
            teams = self._by_day.get(day + timedelta(shift), {}) if day else {}
            for found in teams.values() if team is None else [teams.get(key(team), [])]:
                yield from found

    def find(self, ours: Appearance, team: str, opponent: str | None) -> Appearance | None:
        """Return the match of these teams on that day, or else their only one at that ground in the season."""
        for known in self.around(ours.day, team):
            if key(known.opponent or "") == key(opponent) if opponent else ours.could_be(known):
                return known
        if not (opponent and ours.season and ours.is_home):
            return None
        meetings = self._by_season.get((ours.season, key(team), key(opponent)), [])
        if len(meetings) != 1 or not ours.could_be(meetings[0]):
            return None
        # On another day it may be a cup tie, so the score must agree as well.
        return meetings[0] if ours.day is None or (ours.league and ours.has_score_of(meetings[0])) else None


def learn_names(ours: list[Appearance], schedule: Schedule, given: Mapping[str, str]) -> dict[str, str]:
    """Return the team for each name that is given, is spelled the same, or is proven by its fixtures."""
    by_name: dict[str, list[Appearance]] = defaultdict(list)
    for appearance in ours:
        by_name[appearance.team].append(appearance)
    teams = {name: team for name in by_name if (team := given.get(key(name)) or schedule.spellings.get(key(name)))}
    for evidence in (_by_opponents, _by_schedule, _by_opponents):
        while proven := {
            name: team
            for name in by_name.keys() - teams.keys()
            if (team := evidence(by_name[name], schedule, teams, by_name))
        }:
            teams |= proven
    return teams


def _by_opponents(
    played: list[Appearance], schedule: Schedule, teams: Mapping[str, str], by_name: Mapping[str, list[Appearance]]
) -> str | None:
    """A known opponent played one match that day, so its other team is this one."""
    votes: Counter[str] = Counter()
    asked, is_backed = 0, False
    for ours in played:
        if ours.opponent is None or ours.opponent not in teams:
            continue
        for theirs in schedule.around(ours.day, teams[ours.opponent]):
            asked += 1
            known = theirs.other_side()
            if known.team and ours.could_be(known):
                votes[known.team] += 1
                # One fixture could be a namesake's, such as the women's team, unless more bears it out.
                is_backed = is_backed or ours.has_score_of(known) or _is_linked(by_name[ours.opponent], schedule, teams)
    for team, count in votes.most_common(1):
        if count >= _AGREEMENT * asked and (count > 1 or is_backed) and not _clashes(played, team, teams, by_name):
            return team
    return None


def _by_schedule(
    played: list[Appearance], schedule: Schedule, teams: Mapping[str, str], by_name: Mapping[str, list[Appearance]]
) -> str | None:
    """Only one team played on these days, at these grounds, with these scores."""
    votes: Counter[str] = Counter()
    asked = 0
    for ours in played if len(played) >= _SCHEDULE else ():
        candidates = list(schedule.around(ours.day))
        asked += bool(candidates)
        votes.update({known.team for known in candidates if ours.could_be(known) and ours.has_score_of(known)})
    fitting = [team for team, count in votes.items() if count >= max(_SCHEDULE, _AGREEMENT * asked)]
    return fitting[0] if len(fitting) == 1 and not _clashes(played, fitting[0], teams, by_name) else None


def _is_linked(played: list[Appearance], schedule: Schedule, teams: Mapping[str, str]) -> bool:
    return any(
        schedule.find(ours, teams[ours.team], teams[ours.opponent])
        for ours in played
        if ours.opponent is not None and ours.opponent in teams
    )


def _clashes(
    played: list[Appearance], team: str, teams: Mapping[str, str], by_name: Mapping[str, list[Appearance]]
) -> bool:
    """Two names that play on one day are two teams."""
    days = {ours.day for ours in played}
    return any(other.day in days for name in teams if teams[name] == team for other in by_name[name])
