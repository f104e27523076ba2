"""What a bookmaker's decimal odds say about a match. Each array has a row for each match."""

import numpy as np

from footsql.football.scorelines import goal_chances, result_chances
from footsql.stats.arrays import Bools, Floats
from footsql.stats.stopping import checkpoint

TYPICAL_RHO = -0.06
_TYPICAL_RATES = (1.5, 1.15)  # home and away
_LOG_RATE_LIMITS = (np.log(0.1), np.log(6))  # so that a misprinted price stays harmless
_RATE_STEPS = 5
_MARGIN_STEPS = 4
_NUDGE = 1e-5  # of a log rate, to measure a slope
_MOST_GOALS = 12


def fair_chances(odds: Floats) -> Floats:
    """Take the margin off in proportion, which is the usual yardstick for a forecast: (1 / odds) / sum(1 / odds)."""
    return _summing_to_one(1 / odds)


def implied_rates(result_odds: Floats, total_odds: Floats) -> Floats:
    """The two sides' expected goals that give each match's odds, as (matches, 2). They are NaN where it has none.

    `result_odds` is (matches, 3), and `total_odds` (matches, 2) for over and under 2.5 goals. The odds of the wins fix
    who is stronger. Those of the total fix how many goals there are or, failing them, those of the draw do.
    That is two equations in two log rates, which Newton's method solves for all the matches at once.
    """
    is_priced = ~np.isnan(result_odds).any(axis=1)
    results = _power_method(result_odds[is_priced])
    over = _power_method(total_odds[is_priced])[:, 0]
    has_total = ~np.isnan(over)
    market = _log_odds(results, over, has_total)

    home_nudge, away_nudge = _NUDGE * np.eye(2)
    log_rates = np.tile(np.log(_TYPICAL_RATES), (len(market), 1))
    for _ in range(_RATE_STEPS):
        current = _model_log_odds(log_rates, has_total)
        home_change = _model_log_odds(log_rates + home_nudge, has_total) - current
        away_change = _model_log_odds(log_rates + away_nudge, has_total) - current
        jacobian = np.stack([home_change, away_change], axis=2) / _NUDGE  # (matches, log-odds, log rates)
        gap = market - current
        step = np.linalg.solve(jacobian, gap[:, :, None]).squeeze(axis=2)
        log_rates += np.clip(step, -1, 1)
        log_rates = np.clip(log_rates, *_LOG_RATE_LIMITS)

    rates = np.full((len(result_odds), 2), np.nan)
    rates[is_priced] = np.exp(log_rates)
    return rates


def _model_log_odds(log_rates: Floats, has_total: Bools) -> Floats:
    """The `_log_odds` of matches with these log rates."""
    checkpoint()
    rates = np.exp(log_rates)
    results = result_chances(rates, TYPICAL_RHO, _MOST_GOALS)
    # The total is Poisson too, and the low-score correction moves nothing across 2.5 goals.
    total_goals = goal_chances(rates.sum(axis=1), 2 * _MOST_GOALS)
    under = total_goals[:3].sum(axis=0)
    return _log_odds(results, 1 - under, has_total)


def _log_odds(results: Floats, over: Floats, has_total: Bools) -> Floats:
    """The log-odds of a home win against an away win, and of many goals, as (matches, 2).

    Where the total has no price, "no draw" stands for many goals, as draws get rarer when goals are many.
    """
    home_win, draw, away_win = results.T
    many_goals = np.where(has_total, over, 1 - draw)
    home_odds = home_win / away_win
    goals_odds = many_goals / (1 - many_goals)
    odds: Floats = np.column_stack([home_odds, goals_odds])
    return np.log(odds)


def _power_method(odds: Floats) -> Floats:
    """Take the margin off by raising 1 / odds to the power at which they sum to one. Long shots lose the most.

    See Clarke, Kovalchik and Ingram (2017). Each pass is a Newton step on log(sum(p^k)) = 0, from k = 1.
    """
    chances = 1 / odds
    for _ in range(_MARGIN_STEPS):
        total = chances.sum(axis=1)
        entropy = np.vecdot(chances, -np.log(chances))
        step = np.log(total) * total / entropy
        power = 1 + np.clip(step, -0.5, 0.5)
        chances **= power[:, None]
    return _summing_to_one(chances)


def _summing_to_one(chances: Floats) -> Floats:
    totals: Floats = chances.sum(axis=1, keepdims=True)
    return chances / totals
