"""Team ratings as they are saved: a `Fit`, with its leagues and teams as the state."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from footsql.errors import ModelError
from footsql.football.scorelines import results_sql
from footsql.models.store.model import Model
from footsql.sql.quoting import literal
from footsql.stats.arrays import Floats, Ints


class League(NamedTuple):
    name: str
    pool: int  # leagues that share teams have one pool
    rho: float


class Team(NamedTuple):
    name: str | None  # None stands for any newcomer to the league
    league: int  # of its last match
    is_current: bool
    matches: int
    last_played: str | None


@dataclass(frozen=True)
class Rated:
    """The coefficients are each league's base, then their home advantages, the attacks and the defences."""

    leagues: list[League]
    teams: list[Team]
    beta: Floats
    root: Floats

    @property
    def attack(self) -> slice:
        return slice(2 * len(self.leagues), -len(self.teams))

    @property
    def defence(self) -> slice:
        return slice(-len(self.teams), None)

    @property
    def last_played(self) -> str:
        return max(team.last_played or "" for team in self.teams)

    @cached_property
    def places(self) -> dict[str, int]:
        return {team.name: place for place, team in enumerate(self.teams) if team.name is not None}

    def terms(self) -> list[str]:
        tags = [f"[{league.name}]" * (len(self.leagues) > 1) for league in self.leagues]
        teams = [f"(newcomer{tags[team.league]})" if team.name is None else team.name for team in self.teams]
        by_league = [kind + tag for kind in ("(Intercept)", "home") for tag in tags]
        return by_league + [f"{kind}[{team}]" for kind in ("attack", "defence") for team in teams]

    def rho(self, league: Ints) -> Floats:
        return np.array([each.rho for each in self.leagues])[league]

    def rates(self, league: Ints, teams: Ints) -> Floats:
        """The expected goals of the home and the away side in each match."""
        logs = self.beta[league, None] + self.beta[self.attack][teams] - self.beta[self.defence][teams[:, ::-1]]
        logs[:, 0] += self.beta[len(self.leagues) + league]
        return np.exp(logs)

    def macro(self) -> str:
        """A struct of the forecast, in the home side's league. NULL for an unknown team, or across pools."""
        places = list(self.places.values())
        league = np.array([self.teams[place].league for place in places])
        columns = {
            "base": self.beta[league],
            "home": self.beta[len(self.leagues) + league],
            "attack": self.beta[self.attack][places],
            "defence": self.beta[self.defence][places],
            "rho": self.rho(league),
            "pool": np.array([self.leagues[each].pool for each in league]),
        }
        home, away = (
            f"list_position({literal(list(self.places))}, r['{side}_team']::VARCHAR)" for side in ("home", "away")
        )

        def of(side: str, name: str) -> str:
            return f"{literal(columns[name].tolist())}[t.{side}]"

        rates = {
            "home_xg": f"exp({of('h', 'base')} + {of('h', 'home')} + {of('h', 'attack')} - {of('a', 'defence')})",
            "away_xg": f"exp({of('h', 'base')} + {of('a', 'attack')} - {of('h', 'defence')})",
            "rho": of("h", "rho"),
        }
        match = "{" + ", ".join(f"'{name}': {sql}" for name, sql in rates.items()) + "}"
        can_meet = f"t.h <> t.a AND {of('h', 'pool')} = {of('a', 'pool')}"
        return results_sql(
            f"list_transform([{{'h': {home}, 'a': {away}}}], lambda t: CASE WHEN {can_meet} THEN {match} END)[1]"
        )


def saved_ratings(model: Model, function: str) -> dict[str | None, Rated]:
    """Each fitted group's ratings, by group key."""
    if model.model_type != "team_ratings":
        raise ModelError(
            f"{function}() needs a team_ratings model, and '{model.label}' is of type {model.model_type}.",
            about=model.name,
        )
    return {
        key: Rated(
            [League(*league) for league in fit.state["leagues"]],
            [Team(*team) for team in fit.state["teams"]],
            np.array(list(fit.coefficients.values())),
            fit.covariance_root,
        )
        for key, fit in model.fits.items()
    }
