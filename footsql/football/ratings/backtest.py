"""`backtest`: each match as it could have been forecast on the Monday before."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.football.ratings.evidence import KINDS, Evidence, gather_evidence, slowest_decay
from footsql.football.ratings.layout import goal_rates
from footsql.football.ratings.matches import COLUMNS, Matches, read_matches
from footsql.football.ratings.odds import fair_chances
from footsql.football.ratings.prior import RIDGE
from footsql.football.ratings.regression import FORGOTTEN, fit_days
from footsql.football.ratings.saved import saved_ratings
from footsql.football.scorelines import RESULTS, ranked_probability_score, result_chances
from footsql.football.sources import column_names, count_rows, rows_by_group
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.stats.arrays import Floats, Ints

_SHOWN = ("match_id", "league", "season", "match_date", "home_team", "away_team", "home_goals", "away_goals")
_ADDED = (*RESULTS, "home_xg", "away_xg", "rps", "market_rps")
_MOST_WEEKS = 52  # in one batch
_MOST_ENTRIES = 2**22  # of a batch's largest array
_A_MONDAY = 4  # 5 January 1970


@dataclass(frozen=True)
class _Forecasts:
    matches: Ints  # their places in the pool
    rates: Floats  # (matches, 2)
    rho: Floats  # (matches,)


@table_function
def backtest(engine: Engine, model: Model, since: datetime.date | None = None) -> str:
    """The model's played matches from `since`, each forecast from the matches before its week, and scored."""
    groups = saved_ratings(model, "backtest")
    source = model.training_rows()
    values = np.full((count_rows(engine, source), len(_ADDED)), np.nan)
    for key, rows in rows_by_group(engine, model, source, sorted(COLUMNS)):
        if key not in groups:
            continue
        for pool in read_matches(rows).pools():
            leagues = ", ".join(pool.league_names)
            for batch in _weekly_forecasts(model, pool, since):
                reached = pool.date(batch.matches[-1])
                engine.progress(f"Backtesting {leagues} to {reached}")
                source_rows = rows.index[pool.row[batch.matches]]
                values[source_rows] = _scored(pool, batch)

    added = dict(zip(_ADDED, values.T))
    if np.isnan(added["rps"]).all():
        last = max(ratings.last_played for ratings in groups.values())
        raise ModelError(f"The model's last match was on {last}. Give an earlier date as since.", about="since")
    present = column_names(engine, source)
    shown = ", ".join(name for name in _SHOWN if name in present)
    return f"""
        FROM (SELECT {shown} FROM {source}) POSITIONAL JOIN ({rows_query(engine, {}, added)})
        WHERE rps IS NOT NULL ORDER BY match_date, home_team"""


def _scored(pool: Matches, forecasts: _Forecasts) -> Floats:
    """The `_ADDED` columns of each match that was forecast."""
    goals = pool.goals[forecasts.matches]
    chances = result_chances(forecasts.rates, forecasts.rho)
    market_chances = fair_chances(pool.odds[forecasts.matches])
    rps = ranked_probability_score(chances, goals)
    market_rps = ranked_probability_score(market_chances, goals)
    return np.column_stack([chances, forecasts.rates, rps, market_rps])


def _weekly_forecasts(model: Model, pool: Matches, since: datetime.date | None) -> Iterator[_Forecasts]:
    """Refit the pool with the model's options on each Monday, and forecast that week. Weeks are solved in batches."""
    options = model.options
    # Not the kinds that the fit found, as later matches had a say in those.
    kinds = options.get("evidence") or list(KINDS)
    evidence = gather_evidence(pool, kinds, options.get("decay"))
    ridge = options.get("ridge", RIDGE)
    first_day = pool.day[0] if since is None else np.datetime64(since).astype(int)

    for mondays in _batches_of_mondays(pool, first_day):
        needed = _needed_matches(pool, evidence, mondays)
        matches = pool.take(needed)
        readings = [reading.take(needed) for reading in evidence]
        fits = fit_days(matches, readings, mondays, ridge, options.get("rho"))

        # Each match of the batch takes its terms from its own week's fit.
        due = np.flatnonzero(matches.day >= max(first_day, mondays[0]))
        week = np.searchsorted(mondays, _monday(matches.day[due]))
        league = matches.league[due]
        terms = fits.layout.terms(league, matches.teams[due])
        rates = goal_rates(fits.beta[week[:, None, None], terms])
        yield _Forecasts(needed[due], rates, fits.rho[week, league])


def _batches_of_mondays(pool: Matches, first_day: int) -> Iterator[Ints]:
    """The Mondays of the weeks that have a match to forecast, as many at a time as keep the arrays small."""
    mondays = np.unique(_monday(pool.day[pool.day >= first_day]))
    coefficients = 2 * len(pool.team_names)
    entries_a_week = max(coefficients**2, len(pool))
    size = int(np.clip(_MOST_ENTRIES // entries_a_week, 1, _MOST_WEEKS))
    for start in range(0, len(mondays), size):
        yield mondays[start : start + size]


def _needed_matches(pool: Matches, evidence: list[Evidence], mondays: Ints) -> Ints:
    """The matches from the oldest that still counts on the first Monday to the end of the last one's week."""
    is_past = pool.played & (pool.day < mondays[0])
    latest_result = pool.day[is_past].max(initial=pool.day[0])
    age = latest_result - pool.day
    is_remembered = slowest_decay(evidence) * age < FORGOTTEN
    is_reached = _monday(pool.day) <= mondays[-1]
    return np.flatnonzero(is_remembered & is_reached)


def _monday(days: Ints) -> Ints:
    """The Monday on or before each day."""
    return days - (days - _A_MONDAY) % 7
