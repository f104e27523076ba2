"""`backtest`: each match as it could have been forecast on the Monday before."""

import datetime
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.football.ratings.evidence import DECAY, KINDS, Evidence, gather
from footsql.football.ratings.matches import COLUMNS, Matches, read_matches
from footsql.football.ratings.odds import fair_chances
from footsql.football.ratings.prior import RIDGE, SIGNS
from footsql.football.ratings.regression import FORGOTTEN, fit_strengths
from footsql.football.ratings.saved import saved_ratings
from footsql.football.scorelines import RESULTS, ranked_probability_score, result_chances
from footsql.football.sources import column_names, count_rows, rows_by_group
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.stats.arrays import Floats, Ints

_SHOWN = ("match_id", "league", "season", "match_date", "home_team", "away_team", "home_goals", "away_goals")
_ADDED = (*RESULTS, "home_xg", "away_xg", "rps", "market_rps")
_WEEKS = 52  # in one batch, at most
_ENTRIES = 2**22  # of a batch's largest array
_A_MONDAY = 4  # 5 January 1970


@table_function
def backtest(engine: Engine, model: Model, since: datetime.date | None = None) -> str:
    """The model's played matches from `since`, each forecast from the matches before its week, and scored."""
    groups, source, options = saved_ratings(model, "backtest"), model.training_rows(), model.options
    # Not the kinds that the fit found, as later matches had a say in those.
    kinds = options.get("evidence") or list(KINDS)
    added = np.full((count_rows(engine, source), len(_ADDED)), np.nan)
    for key, rows in rows_by_group(engine, model, source, sorted(COLUMNS)):
        for pool in read_matches(rows).pools() if key in groups else ():
            first = pool.day[0] if since is None else np.datetime64(since).astype(int)
            evidence = gather(pool, kinds, options.get("decay"))
            for due, rates, rho in _weekly(pool, evidence, first, options.get("ridge", RIDGE), options.get("rho")):
                engine.progress(f"Backtesting {', '.join(pool.league_names)} to {pool.date(due[-1])}")
                chances = result_chances(rates, rho)
                scores = [
                    ranked_probability_score(each, pool.goals[due]) for each in (chances, fair_chances(pool.odds[due]))
                ]
                added[rows.index[pool.row[due]]] = np.column_stack([chances, rates, *scores])
    if np.isnan(added[:, _ADDED.index("rps")]).all():
        last = max(rated.last_played for rated in groups.values())
        raise ModelError(f"The model's last match was on {last}. Give an earlier date as since.", about="since")
    present = column_names(engine, source)
    shown = ", ".join(name for name in _SHOWN if name in present)
    return f"""
        FROM (SELECT {shown} FROM {source}) POSITIONAL JOIN ({rows_query(engine, {}, dict(zip(_ADDED, added.T)))})
        WHERE rps IS NOT NULL ORDER BY match_date, home_team"""


def _weekly(
    pool: Matches, evidence: list[Evidence], since: int, ridge: float, rho: float | None
) -> Iterator[tuple[Ints, Floats, Floats]]:
    """Yield, a batch of weeks at a time, the places of matches in the pool with their goal rates and rho."""
    monday = pool.day - (pool.day - _A_MONDAY) % 7
    weeks = np.unique(monday[pool.day >= since])
    slowest = min(DECAY, *(each.decay for each in evidence))
    size = int(np.clip(_ENTRIES // max((2 * len(pool.team_names)) ** 2, len(pool.day)), 1, _WEEKS))
    for start in range(0, len(weeks), size):
        days = weeks[start : start + size]
        latest = pool.day[pool.played & (pool.day < days[0])].max(initial=pool.day[0])
        needed = np.flatnonzero((slowest * (latest - pool.day) < FORGOTTEN) & (monday <= days[-1]))
        part = pool.take(needed)
        fit = fit_strengths(part, [replace(each, rates=each.rates[needed]) for each in evidence], days, ridge, rho)
        due = np.flatnonzero(part.day >= max(since, days[0]))
        week, league = np.searchsorted(days, monday[needed[due]]), part.league[due]
        terms = fit.beta[week[:, None, None], fit.columns.of_matches(league, part.teams[due])]
        yield needed[due], np.exp((terms * SIGNS).sum(axis=-1)), fit.rho[week, league]
