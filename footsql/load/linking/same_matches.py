"""Tells whether two lists of one league's matches, which spell teams differently, hold the same matches."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from footsql.load.linking.schedule import DAYS_OFF, Appearance, Schedule
from footsql.load.linking.team_names import AGREEMENT, FEWEST_FIXTURES, learn_from_opponents
from footsql.load.reading.sheet import key

_FEWEST_SHARED = 3  # matches in common, which show that two lists are of one competition
_FEWEST_UNSCORED = 10  # matches that prove names by their days alone
_SAME_DAYS = 0.9  # the share of those that must be on the same day
_DAYS_A_ROUND = 1.5  # below this, all teams play at once, and another league could have the very same schedule
_FAILED_GUESSES = 3  # names that fit no team, after which the rest are not tried


class Listed(Appearance):
    """A row of a file of results. Its score is whole, as one counted from shots may not be."""

    def could_be(self, known: Appearance) -> bool:
        return self.is_home == known.is_home and self.has_score_of(known)

    def has_score_of(self, known: Appearance) -> bool:
        if not _both_played(self, known):
            return True
        return (self.goals_for, self.goals_against) == (known.goals_for, known.goals_against)


@dataclass
class _Fit:
    """How well some names bear out. A match is `compared` if one of its teams has a stored match about that day."""

    teams: dict[str, str]
    pairs: list[tuple[Appearance, Appearance]]  # ours and theirs
    compared: int

    @property
    def scored(self) -> int:
        return sum(_both_played(*pair) for pair in self.pairs)

    @property
    def on_same_days(self) -> int:
        """One list may be a day ahead throughout."""
        shifts = Counter(_day(ours) - _day(theirs) for ours, theirs in self.pairs)
        return max(shifts.values(), default=0)

    @property
    def strength(self) -> tuple[int, int]:
        return len(self.pairs), self.on_same_days

    def has_telling_days(self) -> bool:
        if len(self.pairs) < _FEWEST_UNSCORED or self.on_same_days < _SAME_DAYS * len(self.pairs):
            return False
        matches = [ours for ours, _ in self.pairs]
        rounds = max(Counter(side.team for side in both_sides(matches)).values())
        return len({match.day for match in matches}) >= _DAYS_A_ROUND * rounds


class Comparison:
    """`ours` and `theirs` are the matches that only one list has by name, and `shared` counts the others.

    `fixed` names stand for themselves.
    """

    def __init__(self, ours: list[Appearance], theirs: list[Appearance], shared: int, fixed: Iterable[str]) -> None:
        self._ours: list[Appearance] = [Listed(*match) for match in _one_a_day(ours)]
        self._sides: list[Appearance] = [Listed(*side) for side in both_sides(self._ours)]
        self._theirs = _one_a_day(theirs)
        self._schedule = Schedule(both_sides(self._theirs))
        self._shared = shared
        self._known = {name: name for name in fixed}
        for side in self._sides:
            if team := self._schedule.spellings.get(key(side.team)):
                self._known.setdefault(side.team, team)

    def learn(self) -> dict[str, str]:
        """Return the stored team for each name that is spelled the same or is proven by its matches."""
        teams = self._known
        fit = self._follow(teams, self._ours)
        is_enough = self._shared + len(fit.pairs) >= _FEWEST_SHARED or fit.scored == len(fit.pairs)
        if is_enough and self._shared + len(fit.pairs) >= AGREEMENT * (self._shared + fit.compared):
            teams = fit.teams

        failures = 0
        for name, _ in Counter(side.team for side in self._sides).most_common():
            if name in teams or failures == _FAILED_GUESSES:
                continue
            if guessed := self._guess(name, teams):
                teams = guessed
            else:
                failures += 1
        return teams

    def unsettled(self, teams: Mapping[str, str]) -> list[tuple[Appearance, Appearance]]:
        """Return matches of ours, each with the stored one that it seems to be, whose names are not all known."""
        taken = set(teams.values())
        pairs = []
        for ours in self._sides:
            if ours.team not in teams or ours.opponent in teams:
                continue
            for theirs in self._schedule.around(ours.day, teams[ours.team]):
                is_same = theirs.day == ours.day or ours.could_be(theirs)
                if is_same and ours.is_home == theirs.is_home and theirs.opponent not in taken:
                    pairs.append((ours, theirs) if ours.is_home else (ours.other_side(), theirs.other_side()))
        if pairs:
            return pairs

        ours_left = [match for match in self._ours if {match.team, match.opponent}.isdisjoint(teams)]
        theirs_left = [match for match in self._theirs if {match.team, match.opponent}.isdisjoint(taken)]
        shared = self._shared + len(self._fit(dict(teams), self._ours).pairs)
        return _look_alike(ours_left, theirs_left, shared)

    def _guess(self, name: str, teams: dict[str, str]) -> dict[str, str] | None:
        """Try each free team for a name, and follow its opponents. Only the right one makes the matches agree."""
        free = set(self._schedule.spellings.values()) - set(teams.values())
        unknown = [match for match in self._ours if {match.team, match.opponent}.isdisjoint(teams)]
        fits = [self._follow(teams | {name: team}, unknown) for team in free]
        fits = [fit for fit in fits if fit.pairs and len(fit.pairs) >= AGREEMENT * fit.compared]
        if not fits:
            return None
        best, *others = sorted(fits, key=lambda fit: fit.strength, reverse=True)
        if others and others[0].strength == best.strength:
            return None
        all_agree = best.scored == best.on_same_days == best.compared
        is_last_left = all_agree and self._shared >= _FEWEST_SHARED
        is_proven = best.scored >= FEWEST_FIXTURES or best.has_telling_days() or is_last_left
        return best.teams if is_proven else None

    def _follow(self, teams: dict[str, str], matches: list[Appearance]) -> _Fit:
        given = {key(name): team for name, team in teams.items()}
        learned = learn_from_opponents(self._sides, self._schedule, given)
        names_of = Counter(learned.values())  # one file has one name for a team
        return self._fit({name: team for name, team in learned.items() if names_of[team] == 1} | teams, matches)

    def _fit(self, teams: dict[str, str], matches: list[Appearance]) -> _Fit:
        fit = _Fit(teams, pairs=[], compared=0)
        for ours in matches:
            home, away = teams.get(ours.team), teams.get(ours.opponent or "")
            nearby = [theirs for team in (home, away) if team for theirs in self._schedule.around(ours.day, team)]
            same = [theirs for theirs in nearby if (theirs.team, theirs.opponent) == (home, away)]
            if nearby:
                fit.compared += 1
            if same and ours.could_be(same[0]):
                fit.pairs.append((ours, same[0]))
        return fit


def both_sides(matches: Iterable[Appearance]) -> list[Appearance]:
    return [side for match in matches for side in (match, match.other_side())]


def _one_a_day(matches: list[Appearance]) -> list[Appearance]:
    """Leave out the matches of a name that has two on one day, such as TBD, as they prove nothing."""
    played = Counter((side.team, side.day) for side in both_sides(matches))
    return [match for match in matches if played[match.team, match.day] == played[match.opponent or "", match.day] == 1]


def _look_alike(ours: list[Appearance], theirs: list[Appearance], shared: int) -> list[tuple[Appearance, Appearance]]:
    """Pair matches that have no team in common by their days and scores, if too many agree for chance."""
    their_days = {_day(match) + shift for match in theirs for shift in DAYS_OFF}
    compared = sum(match.day in their_days for match in ours)
    # A season's first matches bring new teams, but later ones seldom do.
    played = Counter(side.team for side in both_sides(theirs))
    is_under_way = max(played.values(), default=0) >= FEWEST_FIXTURES
    for shift in DAYS_OFF:
        pairs = _twins(ours, theirs, shift)
        scored = sum(_both_played(*pair) for pair in pairs)
        is_telling = scored >= FEWEST_FIXTURES or is_under_way or (shared >= _FEWEST_SHARED and not shift)
        if pairs and is_telling and len(pairs) >= AGREEMENT * compared:
            return pairs
    return []


def _twins(ours: list[Appearance], theirs: list[Appearance], shift: timedelta) -> list[tuple[Appearance, Appearance]]:
    waiting = defaultdict(list)
    for known in theirs:
        waiting[_day(known) + shift].append(known)
    pairs = []
    for match in ours:
        twin = next(filter(match.could_be, waiting[_day(match)]), None)
        if twin:
            waiting[_day(match)].remove(twin)
            pairs.append((match, twin))
    return pairs


def _both_played(one: Appearance, other: Appearance) -> bool:
    return one.goals_for is not None and other.goals_for is not None


def _day(match: Appearance) -> date:
    assert match.day is not None  # only shots can lack one
    return match.day
