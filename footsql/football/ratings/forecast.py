"""`forecast`: the chances of each result or score in some fixtures, from saved ratings."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import counted
from footsql.football.ratings.freshness import named_teams, note_absences, note_if_stale, note_timing
from footsql.football.ratings.reading import is_neutral
from footsql.football.ratings.saved import Ratings, saved_ratings
from footsql.football.ratings.stakes import FULL_SLACK, slack_factors
from footsql.football.ratings.team_lookup import TeamLookup
from footsql.football.scorelines import RESULTS, result_chances, score_chances
from footsql.football.sources import count_rows, require_columns, rows_by_group
from footsql.models.fitting.holding import held
from footsql.models.functions.sources import check_columns
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.stats.arrays import Floats, Ints

if TYPE_CHECKING:
    import pandas as pd

_LEAST_CHANCE = 1e-12  # of a score that is listed
_NO_FORECAST = -1
_NOTABLE_SLACK = FULL_SLACK / 2
_PAIRING = ["home_team", "away_team", "league"]


@dataclass(frozen=True)
class _Pairings:
    """The distinct fixtures, each of which is worked out once."""

    of_row: Ints  # each row's pairing, or `_NO_FORECAST`
    rates: Floats  # (pairings, 2)
    rho: Floats  # (pairings,)


@table_function(reads=["matches", "team_aliases"])
def forecast(
    engine: Engine, model: Model, fixtures: Source, *, scorelines: bool = False, newcomers: list[str] | None = None
) -> str:
    """The fixtures with the chance of each result or, with `scorelines`, one row for each score."""
    groups = saved_ratings(model, "forecast")
    require_columns(engine, fixtures, "forecast", "home_team", "away_team")
    fixtures = held(engine, fixtures)
    pairings = _rate_pairings(engine, model, groups, fixtures, newcomers or ())
    missing = int(np.count_nonzero(pairings.of_row == _NO_FORECAST))
    if missing:
        engine.note(f"No forecast for {counted(missing, 'row')} with no team, or of a group that was not fitted.")
    note_if_stale(engine, model)

    if scorelines:
        pairing, added = _by_score(pairings)
        order = "footsql_place, probability DESC"
    else:
        pairing, added = _by_result(pairings)
        order = "footsql_place"
    check_columns(engine, model, fixtures, [], list(added))

    places = np.arange(len(pairings.of_row))
    row_keys = engine.register({"footsql_place": places, "footsql_pairing": pairings.of_row})
    forecasts = rows_query(engine, {}, {"footsql_pairing": pairing, **added})
    return f"""
        SELECT * EXCLUDE (footsql_place, footsql_pairing)
        FROM (FROM {fixtures} POSITIONAL JOIN {row_keys})
        LEFT JOIN ({forecasts}) USING (footsql_pairing)
        ORDER BY {order}"""


def _rate_pairings(
    engine: Engine, model: Model, groups: dict[str | None, Ratings], fixtures: Source, newcomers: Collection[str]
) -> _Pairings:
    of_row = np.full(count_rows(engine, fixtures), _NO_FORECAST)
    rates = np.empty((0, 2))
    rho = np.empty(0)
    for key, rows in rows_by_group(engine, model, fixtures, [*_PAIRING, "match_date", "is_neutral"]):
        rows = rows.dropna(subset=["home_team", "away_team"])
        if key not in groups or rows.empty:
            continue
        rated = _rate_fixtures(engine, groups[key], rows, newcomers)
        of_row[rows.index] = len(rho) + rated.of_row
        rates = np.vstack([rates, rated.rates])
        rho = np.append(rho, rated.rho)
    return _Pairings(of_row, rates, rho)


def _rate_fixtures(engine: Engine, ratings: Ratings, rows: "pd.DataFrame", newcomers: Collection[str]) -> _Pairings:
    """The pairings of one group's rows."""
    names = rows.reindex(columns=_PAIRING).astype("string").fillna("")
    # Both `ngroup` and `drop_duplicates` keep the names in order of first appearance.
    named = names.groupby(_PAIRING, sort=False).ngroup().to_numpy()
    found_league, found_teams = TeamLookup(engine, ratings, newcomers).find(names.drop_duplicates().to_numpy())
    league, teams = found_league[named], found_teams[named]

    days = _days(rows)
    on_neutral_ground = is_neutral(rows)
    slack = ratings.slack(league, teams, days)
    note_timing(engine, ratings, league, days)
    note_absences(engine, ratings, found_teams)
    _note_slack(engine, ratings, teams[slack >= _NOTABLE_SLACK])

    keys = np.ravel_multi_index((named, on_neutral_ground, slack.any(axis=1)), (len(found_league), 2, 2))
    _, first, of_row = np.unique(keys, return_index=True, return_inverse=True)
    rates = ratings.rates(league[first], teams[first], on_neutral_ground[first])
    return _Pairings(of_row, rates * slack_factors(slack[first]), ratings.rho(league[first]))


def _days(rows: "pd.DataFrame") -> Floats:
    """Each row's day since 1970, or NaN if it has no date."""
    import pandas as pd

    if "match_date" not in rows:
        return np.full(len(rows), np.nan)
    texts = rows["match_date"].astype("string").str[:10]  # without any time of day
    dates = pd.to_datetime(texts, format="%Y-%m-%d", errors="coerce").to_numpy("datetime64[D]")
    return np.where(np.isnat(dates), np.nan, dates.astype(int))


def _note_slack(engine: Engine, ratings: Ratings, teams: Ints) -> None:
    names = named_teams(str(ratings.teams[team].name) for team in np.unique(teams))
    if names:
        engine.note(f"With little left to play for, these are forecast below their ratings: {names}.")


def _by_result(pairings: _Pairings) -> tuple[Ints, dict[str, Floats | Ints]]:
    """A row for each pairing: which it is, and the columns to add."""
    chances = result_chances(pairings.rates, pairings.rho)
    columns = dict(zip(RESULTS, chances.T))
    columns["home_xg"], columns["away_xg"] = pairings.rates.T
    return np.arange(len(chances)), columns


def _by_score(pairings: _Pairings) -> tuple[Ints, dict[str, Floats | Ints]]:
    """A row for each score of each pairing: which pairing it is, and the columns to add."""
    chances = score_chances(pairings.rates, pairings.rho)
    pairing, home, away = np.nonzero(chances >= _LEAST_CHANCE)
    return pairing, {"home_score": home, "away_score": away, "probability": chances[pairing, home, away]}
