"""Finds the league and the teams of a fixture among those that were rated."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from footsql.engine import Engine
from footsql.errors import ModelError, suggest
from footsql.football.ratings.saved import Rated


@dataclass(frozen=True)
class Finder:
    """A team that the fit never saw is a newcomer if `matches` has it in the league, or if the user says so."""

    engine: Engine
    rated: Rated
    newcomers: Collection[str] = ()

    def find(self, home: str, away: str, league: str | None) -> tuple[int, int, int]:
        """The places of the league and of the two teams."""
        if home == away:
            raise ModelError(f"A fixture has '{home}' as both teams.", about=home)
        leagues, own = self.rated.leagues, [*self._leagues_of(home), *self._leagues_of(away)]
        named = [place for place, each in enumerate(leagues) if each.name == league]
        if league and not named and leagues[0].name:
            self.engine.note(f"The model has no matches of {league}, so those are forecast as if in the teams' league.")
        for place in named or own or ([0] if len(leagues) == 1 else []):
            first, second = self._team(home, place), self._team(away, place)
            if first is not None and second is not None:
                for name in (
                    name for name, team in ((home, first), (away, second)) if team != self.rated.places.get(name)
                ):
                    self.engine.note(f"{name} has no match in the fit, and is rated as a typical newcomer.")
                return place, first, second
        for name in (name for name in (home, away) if not self._leagues_of(name) and name not in self.newcomers):
            raise ModelError(
                f"The model has no team '{name}'.{suggest(name, self.rated.places)} "
                "If it is new to the league, name it in newcomers := [...].",
                about=name,
            )
        if not own:
            raise ModelError(f"The league of '{home}' and '{away}' is not known. Give the fixtures a league column.")
        raise ModelError(
            f"'{home}' and '{away}' are from leagues that never meet in the model's matches, so their ratings cannot "
            "be compared. Fit on matches that link the leagues, or name a promoted side in newcomers := [...].",
            about=home,
        )

    def _leagues_of(self, name: str) -> list[int]:
        """The league in which it was rated, and then the others that it has played in."""
        rated = [self.rated.teams[self.rated.places[name]].league] if name in self.rated.places else []
        return rated + [place for place, each in enumerate(self.rated.leagues) if (each.name, name) in self._members]

    def _team(self, name: str, league: int) -> int | None:
        rated, place = self.rated, self.rated.places.get(name)
        if place is not None and rated.leagues[rated.teams[place].league].pool == rated.leagues[league].pool:
            return place
        if name in self.newcomers or league in self._leagues_of(name):
            return next(place for place, team in enumerate(rated.teams) if (team.name, team.league) == (None, league))
        return None

    @cached_property
    def _members(self) -> set[tuple[str, str]]:
        return set(self.engine.execute("SELECT DISTINCT league, unnest([home_team, away_team]) FROM main.matches"))
