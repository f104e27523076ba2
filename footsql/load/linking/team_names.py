"""Works out which teams a provider's names stand for, from who played whom and when. Likeness proves nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

from footsql.load.linking.schedule import Appearance, Schedule
from footsql.load.reading.sheet import key

AGREEMENT = 0.75  # the share of a name's fixtures that must point to one team
FEWEST_FIXTURES = 4  # that identify a team with no help from names


def learn_names(ours: list[Appearance], schedule: Schedule, given: Mapping[str, str]) -> dict[str, str]:
    """Return the team for each name that is given, is spelled the same, or is proven by its fixtures."""
    names = _Names(ours, schedule, given)
    names.learn(names.by_opponents)
    names.learn(names.by_schedule)
    names.learn(names.by_opponents)  # each team found by its schedule is a known opponent now
    return names.teams


def learn_from_opponents(ours: list[Appearance], schedule: Schedule, given: Mapping[str, str]) -> dict[str, str]:
    """As `learn_names`, but a name is proven only by its matches with teams that are known."""
    names = _Names(ours, schedule, given)
    names.learn(names.by_opponents)
    return names.teams


class _Names:
    def __init__(self, ours: list[Appearance], schedule: Schedule, given: Mapping[str, str]) -> None:
        self.schedule = schedule
        self.played: dict[str, list[Appearance]] = defaultdict(list)  # by the provider's name
        for appearance in ours:
            self.played[appearance.team].append(appearance)
        self.teams: dict[str, str] = {}  # the names that are known so far
        for name in self.played:
            team = given.get(key(name)) or schedule.spellings.get(key(name))
            if team:
                self.teams[name] = team

    def learn(self, prove: Callable[[str], str | None]) -> None:
        """Try a proof on every unknown name, in rounds, until one teaches nothing."""
        while True:
            proven = {}
            for name in self.played.keys() - self.teams.keys():
                team = prove(name)
                if team and not self._clashes(name, team):
                    proven[name] = team
            if not proven:
                return
            self.teams |= proven  # only now, so that the order of the names does not matter

    def by_opponents(self, name: str) -> str | None:
        """A known opponent played one match that day, so its other team is this one."""
        votes: Counter[str] = Counter()
        fixtures = 0
        is_borne_out = False
        for ours in self.played[name]:
            if ours.opponent is None or ours.opponent not in self.teams:
                continue
            for theirs in self.schedule.around(ours.day, self.teams[ours.opponent]):
                fixtures += 1
                known = theirs.other_side()
                if known.team and ours.could_be(known):
                    votes[known.team] += 1
                    is_borne_out = is_borne_out or ours.has_score_of(known) or self._is_linked(ours.opponent)
        if not votes:
            return None
        team, count = votes.most_common(1)[0]
        # One fixture could be a namesake's, such as the women's team, unless more bears it out.
        if count == 1 and not is_borne_out:
            return None
        return team if count >= AGREEMENT * fixtures else None

    def by_schedule(self, name: str) -> str | None:
        """Only one team played on these days, at these grounds, with these scores."""
        if len(self.played[name]) < FEWEST_FIXTURES:
            return None
        votes: Counter[str] = Counter()
        fixtures = 0
        for ours in self.played[name]:
            candidates = list(self.schedule.around(ours.day))
            if candidates:
                fixtures += 1
            alike = [known for known in candidates if ours.could_be(known) and ours.has_score_of(known)]
            votes.update({known.team for known in alike})
        needed = max(FEWEST_FIXTURES, AGREEMENT * fixtures)
        fitting = [team for team, count in votes.items() if count >= needed]
        return fitting[0] if len(fitting) == 1 else None

    def _is_linked(self, name: str) -> bool:
        """Return whether any match of a known name is in the schedule."""
        for ours in self.played[name]:
            opponent = self.teams.get(ours.opponent or "")
            if opponent and self.schedule.find(ours, self.teams[name], opponent):
                return True
        return False

    def _clashes(self, name: str, team: str) -> bool:
        """Two names that play on one day are two teams."""
        days = {ours.day for ours in self.played[name]}
        for other_name, other_team in self.teams.items():
            if other_team == team and any(other.day in days for other in self.played[other_name]):
                return True
        return False
