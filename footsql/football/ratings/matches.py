"""Rows shaped like `matches`, checked and turned into arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from footsql.errors import ModelError, counted, suggest
from footsql.stats.arrays import Bools, Floats, Ints
from footsql.stats.stopping import checkpoint

if TYPE_CHECKING:
    import pandas as pd

_REQUIRED = ("match_date", "home_team", "away_team", "home_goals", "away_goals")
_NUMBERS = {
    "goals": ("home_goals", "away_goals"),
    "shots": ("home_shots", "away_shots"),
    "shots_ot": ("home_shots_ot", "away_shots_ot"),
    "odds": ("home_odds", "draw_odds", "away_odds"),
    "total_odds": ("over_odds", "under_odds"),
}
COLUMNS = {"league", "season", *_REQUIRED, *(name for names in _NUMBERS.values() for name in names)}


@dataclass(frozen=True)
class Matches:
    """In order of date. An array of two columns has the home side and then the away side; unknown is NaN."""

    team_names: list[str]
    league_names: list[str]  # '' for rows with no league
    row: Ints  # the place in the query's rows
    day: Ints  # since 1970
    league: Ints
    season: Any
    teams: Ints
    goals: Floats
    shots: Floats
    shots_ot: Floats
    odds: Floats
    total_odds: Floats

    @property
    def played(self) -> Bools:
        return ~np.isnan(self.goals[:, 0])

    def date(self, place: int) -> str:
        return str(self.day[place].astype("datetime64[D]"))

    def take(self, chosen: Ints | Bools) -> "Matches":
        """Some of the matches, with only their own teams and leagues."""
        checkpoint()
        part = replace(self, **{field.name: getattr(self, field.name)[chosen] for field in fields(self)[2:]})
        (teams, team), (leagues, league) = (np.unique(each, return_inverse=True) for each in (part.teams, part.league))
        team_names, league_names = [self.team_names[i] for i in teams], [self.league_names[i] for i in leagues]
        return replace(part, team_names=team_names, league_names=league_names, teams=team, league=league)

    def pools(self) -> Iterator["Matches"]:
        """Split into sets of leagues that share teams. Nothing says how one pool compares with another."""
        pool = np.arange(len(self.league_names))
        links = np.unique(self.teams * len(pool) + self.league[:, None])
        team, league = np.divmod(links, len(pool))
        for link in np.flatnonzero(team[1:] == team[:-1]):
            first, second = sorted(pool[league[link : link + 2]])
            pool[pool == second] = first
        for label in np.unique(pool):
            yield self.take(pool[self.league] == label)


def read_matches(rows: "pd.DataFrame") -> Matches:
    """Rows with no date or no team are left out. Those with no score stay, as fixtures."""
    import pandas as pd

    rows = rows.rename(columns=str.lower)
    for name in (name for name in _REQUIRED if name not in rows):
        hint = suggest(name, set(rows.columns) - COLUMNS)
        raise ModelError(f"Team ratings need rows shaped like matches, and these lack the column '{name}'.{hint}")
    if rows["match_date"].dtype.kind != "M":
        raise ModelError("match_date must be a date. Cast it in the query, as in match_date::DATE AS match_date.")
    place = np.flatnonzero(rows[["match_date", "home_team", "away_team"]].notna().all(axis=1))
    rows = rows.iloc[place]
    checkpoint()
    league, season = (
        rows[name].astype("string").fillna("").to_numpy(object) if name in rows else np.full(len(rows), "", object)
        for name in ("league", "season")
    )
    teams, team_names = pd.factorize(rows[["home_team", "away_team"]].astype(str).to_numpy().ravel(), sort=True)
    checkpoint()
    teams = teams.reshape(-1, 2)
    for team in teams[teams[:, 0] == teams[:, 1], 0]:
        raise ModelError(f"A row has '{team_names[team]}' as both teams. Correct it, or leave it out with WHERE.")
    league, league_names = pd.factorize(league, sort=True)
    if "" in league_names and len(league_names) > 1:
        raise ModelError("Some rows have a league and some have none. Fill it in, or leave them out with WHERE.")
    day = rows["match_date"].dt.tz_localize(None).to_numpy("datetime64[D]").astype(int)
    numbers = {kind: _numbers(rows, names) for kind, names in _NUMBERS.items()}
    matches = Matches(list(team_names), list(league_names), place, day, league, season, teams, **numbers)
    return matches.take(np.lexsort((*teams.T, day)))


def _numbers(rows: "pd.DataFrame", names: tuple[str, ...]) -> Floats:
    """Columns that go together. A row that lacks one of them has none."""
    checkpoint()
    values = np.full((len(rows), len(names)), np.nan)
    for column, name in zip(values.T, names):
        try:
            column[:] = rows[name].to_numpy(float, na_value=np.nan) if name in rows else np.nan
        except (TypeError, ValueError):
            raise ModelError(f"{name} must be a number. Cast it in the query.") from None
        is_odds = name.endswith("odds")
        if bad := np.count_nonzero(np.isinf(column) | (column <= 1 if is_odds else column < 0)):
            rule = "decimal odds, above 1" if is_odds else "zero or more"
            raise ModelError(f"{name} must be finite and {rule}, and in {counted(bad, 'row')} it is not. Make it NULL.")
    values[np.isnan(values).any(axis=1)] = np.nan
    return values
