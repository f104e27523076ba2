"""Rows shaped like `matches`, checked and turned into arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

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
COLUMNS = {"league", "season", *_REQUIRED}.union(*_NUMBERS.values())


@dataclass(frozen=True)
class Matches:
    """Arrays with a row for each match, in order of date. What is not known is NaN."""

    team_names: list[str]
    league_names: list[str]  # '' for rows with no league
    row: Ints  # the place in the query's rows
    day: Ints  # since 1970
    league: Ints  # an index into `league_names`
    season: NDArray[np.object_]  # text
    teams: Ints  # home and away, as indexes into `team_names`
    goals: Floats  # home and away
    shots: Floats  # home and away
    shots_ot: Floats  # on target, home and away
    odds: Floats  # home win, draw and away win
    total_odds: Floats  # over and under 2.5 goals

    def __len__(self) -> int:
        return len(self.day)

    @property
    def played(self) -> Bools:
        return is_known(self.goals)

    def date(self, match: int) -> str:
        return str(self.day[match].astype("datetime64[D]"))

    def take(self, chosen: Ints | Bools) -> "Matches":
        """Some of the matches, with only their own teams and leagues, which are numbered anew."""
        checkpoint()
        kept_teams, teams = np.unique(self.teams[chosen], return_inverse=True)
        kept_leagues, league = np.unique(self.league[chosen], return_inverse=True)
        return Matches(
            team_names=[self.team_names[index] for index in kept_teams],
            league_names=[self.league_names[index] for index in kept_leagues],
            row=self.row[chosen],
            day=self.day[chosen],
            league=league,
            season=self.season[chosen],
            teams=teams,
            goals=self.goals[chosen],
            shots=self.shots[chosen],
            shots_ot=self.shots_ot[chosen],
            odds=self.odds[chosen],
            total_odds=self.total_odds[chosen],
        )

    def pools(self) -> Iterator["Matches"]:
        """Split into sets of leagues that share teams. Nothing says how one pool compares with another."""
        league_count = len(self.league_names)
        # Each team with each league that it has played in, sorted by team.
        memberships = np.unique(self.teams * league_count + self.league[:, None])
        team, league = np.divmod(memberships, league_count)

        # Each league starts as its own pool. A team that is listed twice running joins two pools.
        pool = np.arange(league_count)
        for link in np.flatnonzero(team[1:] == team[:-1]):
            linked_leagues = league[link : link + 2]
            kept, merged = sorted(pool[linked_leagues])
            pool[pool == merged] = kept
        for label in np.unique(pool):
            yield self.take(pool[self.league] == label)


def is_known(values: Floats) -> Bools:
    """Which matches have these values, given as (matches, columns). A match has all of the columns or none."""
    return ~np.isnan(values[:, 0])


def read_matches(rows: "pd.DataFrame") -> Matches:
    """Rows with no date or no team are left out. Those with no score stay, as fixtures."""
    rows = rows.rename(columns=str.lower)
    _check_columns(rows)
    is_complete = rows[["match_date", "home_team", "away_team"]].notna().all(axis=1)
    kept = np.flatnonzero(is_complete)
    rows = rows.iloc[kept]

    teams, team_names = _teams(rows)
    league, league_names = _leagues(rows)
    local_dates = rows["match_date"].dt.tz_localize(None)
    day = local_dates.to_numpy("datetime64[D]").astype(int)
    numbers = {kind: _numbers(rows, names) for kind, names in _NUMBERS.items()}
    matches = Matches(team_names, league_names, kept, day, league, _text(rows, "season"), teams, **numbers)
    # A day's matches are sorted by team, so that the order of the query's rows changes nothing.
    return matches.take(np.lexsort((*teams.T, day)))


def _check_columns(rows: "pd.DataFrame") -> None:
    for name in _REQUIRED:
        if name not in rows:
            hint = suggest(name, set(rows.columns) - COLUMNS)
            raise ModelError(f"Team ratings need rows shaped like matches, and these lack the column '{name}'.{hint}")
    if rows["match_date"].dtype.kind != "M":
        raise ModelError("match_date must be a date. Cast it in the query, as in match_date::DATE AS match_date.")


def _teams(rows: "pd.DataFrame") -> tuple[Ints, list[str]]:
    """Each row's two teams as indexes, and the names that they index."""
    import pandas as pd

    checkpoint()
    sides = rows[["home_team", "away_team"]].astype(str).to_numpy()
    indexes, names = pd.factorize(sides.ravel(), sort=True)
    teams = indexes.reshape(-1, 2)
    home, away = teams.T
    plays_itself = home[home == away]
    if len(plays_itself):
        name = names[plays_itself[0]]
        raise ModelError(f"A row has '{name}' as both teams. Correct it, or leave it out with WHERE.")
    return teams, list(names)


def _leagues(rows: "pd.DataFrame") -> tuple[Ints, list[str]]:
    """Each row's league as an index, and the names that they index."""
    import pandas as pd

    league, names = pd.factorize(_text(rows, "league"), sort=True)
    if "" in names and len(names) > 1:
        raise ModelError("Some rows have a league and some have none. Fill it in, or leave them out with WHERE.")
    return league, list(names)


def _text(rows: "pd.DataFrame", name: str) -> NDArray[np.object_]:
    """An optional column as text, with '' where it is missing."""
    checkpoint()
    if name not in rows:
        return np.full(len(rows), "", object)
    return np.asarray(rows[name].astype("string").fillna(""), object)


def _numbers(rows: "pd.DataFrame", names: tuple[str, ...]) -> Floats:
    """Columns that go together, as (rows, names). A row that lacks one of them has none."""
    checkpoint()
    values = np.full((len(rows), len(names)), np.nan)
    for column, name in enumerate(names):
        if name in rows:
            values[:, column] = _checked_number(rows, name)
    is_partial = np.isnan(values).any(axis=1)
    values[is_partial] = np.nan
    return values


def _checked_number(rows: "pd.DataFrame", name: str) -> Floats:
    try:
        values: Floats = rows[name].to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise ModelError(f"{name} must be a number. Cast it in the query.") from None
    if name.endswith("odds"):
        rule = "decimal odds, above 1"
        is_too_low = values <= 1
    else:
        rule = "zero or more"
        is_too_low = values < 0
    bad = int(np.count_nonzero(np.isinf(values) | is_too_low))
    if bad:
        raise ModelError(f"{name} must be finite and {rule}, and in {counted(bad, 'row')} it is not. Make it NULL.")
    return values
