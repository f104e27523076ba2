"""Fitted ratings, as they are saved with a model and read back from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from footsql.errors import ModelError
from footsql.football.ratings.state import League, RatingsState, Team
from footsql.models.store.model import Model
from footsql.stats.arrays import Floats, Ints

UNDETERMINED = 10  # a standard error that says the data has no finite estimate


@dataclass(frozen=True)
class Ratings:
    """The coefficients are each league's base, then their home advantages, the teams' attacks and their defences.

    A league or a team is known by its index in `leagues` or `teams`.
    """

    leagues: list[League]
    teams: list[Team]
    beta: Floats  # (coefficients,)
    root: Floats  # (coefficients, coefficients): root @ root.T is their covariance

    @property
    def base(self) -> slice:
        return slice(len(self.leagues))

    @property
    def home(self) -> slice:
        return slice(len(self.leagues), 2 * len(self.leagues))

    @property
    def attack(self) -> slice:
        return slice(2 * len(self.leagues), -len(self.teams))

    @property
    def defence(self) -> slice:
        return slice(-len(self.teams), None)

    @property
    def league_names(self) -> list[str]:
        return [league.name for league in self.leagues]

    @property
    def last_played(self) -> str:
        return max(team.last_played or "" for team in self.teams)

    @cached_property
    def team_index(self) -> dict[str, int]:
        return {team.name: index for index, team in enumerate(self.teams) if team.name is not None}

    def newcomer(self, league: int) -> int:
        """The team that stands for any newcomer to the league."""
        newcomers = {team.league: index for index, team in enumerate(self.teams) if team.name is None}
        return newcomers[league]

    def terms(self) -> list[str]:
        """The coefficients' names, such as `home[E0]` and `attack[Arsenal]`."""
        tags = [f"[{name}]" for name in self.league_names]
        if len(tags) == 1:
            tags = [""]  # the only league needs no name
        newcomers = [f"(newcomer{tag})" for tag in tags]
        teams = [newcomers[team.league] if team.name is None else team.name for team in self.teams]
        return [
            *(f"(Intercept){tag}" for tag in tags),
            *(f"home{tag}" for tag in tags),
            *(f"attack[{team}]" for team in teams),
            *(f"defence[{team}]" for team in teams),
        ]

    def rho(self, league: Ints) -> Floats:
        """The low-score correction in each match, given its league."""
        by_league = np.array([each.rho for each in self.leagues])
        return by_league[league]

    def rates(self, league: Ints, teams: Ints) -> Floats:
        """The home and the away side's expected goals as (matches, 2), like `teams`. `league` is (matches,)."""
        opponents = teams[:, ::-1]
        base = self.beta[self.base][league]
        attack = self.beta[self.attack][teams]
        defence = self.beta[self.defence][opponents]
        log_rates = base[:, None] + attack - defence
        log_rates[:, 0] += self.beta[self.home][league]
        return np.exp(log_rates)


def saved_ratings(model: Model, function: str) -> dict[str | None, Ratings]:
    """Each fitted group's ratings, by group key. `function` is named in the refusal of any other type of model."""
    if model.model_type != "team_ratings":
        raise ModelError(
            f"{function}() needs a team_ratings model, and '{model.label}' is of type {model.model_type}.",
            about=model.name,
        )
    groups = {}
    for key, fit in model.fits.items():
        state = RatingsState.from_json(fit.state)
        beta = np.array(list(fit.coefficients.values()))
        groups[key] = Ratings(state.leagues, state.teams, beta, fit.covariance_root)
    return groups
