"""`forecast`."""

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import counted
from footsql.football.ratings.saved import saved_ratings
from footsql.football.ratings.team_lookup import Finder
from footsql.football.scorelines import RESULTS, result_chances, score_chances
from footsql.football.sources import count_rows, require_columns, rows_by_group
from footsql.models.fitting.holding import held
from footsql.models.functions.sources import check_columns
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.stats.arrays import Floats

_LEAST_CHANCE = 1e-12  # of a score that is listed


@table_function
def forecast(
    engine: Engine, model: Model, fixtures: Source, *, scorelines: bool = False, newcomers: list[str] | None = None
) -> str:
    """The fixtures with the chance of each result or, with `scorelines`, one row for each score."""
    groups = saved_ratings(model, "forecast")
    require_columns(engine, fixtures, "forecast", "home_team", "away_team")
    fixtures = held(engine, fixtures)
    # Each distinct pairing is worked out once.
    pairing = np.full(count_rows(engine, fixtures), -1)
    rates, rho = np.empty((0, 2)), np.empty(0)
    for key, rows in rows_by_group(engine, model, fixtures, ["home_team", "away_team", "league", "match_date"]):
        rows = rows.dropna(subset=["home_team", "away_team"])
        if key not in groups or rows.empty:
            continue
        rated, finder = groups[key], Finder(engine, groups[key], newcomers or ())
        names = rows.reindex(columns=["home_team", "away_team", "league"]).astype("string").fillna("")
        pairing[rows.index] = len(rho) + names.groupby(list(names), sort=False).ngroup()
        places = np.array([finder.find(*each) for each in names.drop_duplicates().to_numpy()])
        rates = np.vstack([rates, rated.rates(places[:, 0], places[:, 1:])])
        rho = np.append(rho, rated.rho(places[:, 0]))
        if "match_date" in rows and (rows["match_date"].astype("string").str[:10] <= rated.last_played).any():
            engine.note(
                f"The ratings know matches up to {rated.last_played}. To forecast those fairly, use backtest()."
            )
    if missing := np.count_nonzero(pairing < 0):
        engine.note(f"No forecast for {counted(missing, 'row')} with no team, or of a group that was not fitted.")

    added = _by_score(rates, rho) if scorelines else _by_result(rates, rho)
    shown = list(added)[1:]
    check_columns(engine, model, fixtures, [], shown)
    rows_table = engine.register({"footsql_place": np.arange(len(pairing)), "footsql_pairing": pairing})
    return f"""
        SELECT * EXCLUDE (footsql_place, footsql_pairing)
        FROM (FROM {fixtures} POSITIONAL JOIN {rows_table})
        LEFT JOIN ({rows_query(engine, {}, added)}) USING (footsql_pairing)
        ORDER BY footsql_place {", probability DESC" * scorelines}"""


def _by_result(rates: Floats, rho: Floats) -> dict[str, Floats]:
    results = dict(zip(RESULTS, result_chances(rates, rho).T))
    return {"footsql_pairing": np.arange(len(rho)), **results, "home_xg": rates[:, 0], "away_xg": rates[:, 1]}


def _by_score(rates: Floats, rho: Floats) -> dict[str, Floats]:
    chances = score_chances(rates, rho)
    listed = np.nonzero(chances >= _LEAST_CHANCE)
    return dict(zip(("footsql_pairing", "home_score", "away_score", "probability"), (*listed, chances[listed])))
