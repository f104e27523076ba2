"""What a bookmaker's odds say about a match."""

import numpy as np

from footsql.football.scorelines import goal_chances, result_chances
from footsql.stats.arrays import Floats
from footsql.stats.stopping import checkpoint

TYPICAL_RHO = -0.06
_TYPICAL_RATES = (1.5, 1.15)
_STEPS = 5
_NUDGE = 1e-5
_MOST_GOALS = 12


def fair_chances(odds: Floats) -> Floats:
    """Take the margin off in proportion: the usual yardstick for a forecast."""
    return 1 / odds / (1 / odds).sum(axis=1, keepdims=True)


def implied_rates(result_odds: Floats, total_odds: Floats) -> Floats:
    """The goal rates that best give each match's odds. NaN where it has none.

    The odds of the wins fix who is stronger. Those of over and under 2.5 goals fix the total or, failing them,
    those of the draw do.
    """
    rates = np.full((len(result_odds), 2), np.nan)
    priced = ~np.isnan(result_odds).any(axis=1)
    over = _without_longshot_bias(total_odds[priced])[:, 0]
    wanted = _signature(_without_longshot_bias(result_odds[priced]), over)
    has_total = ~np.isnan(over)

    def signature(logs: Floats) -> Floats:
        checkpoint()
        guess = np.exp(logs)
        under = goal_chances(guess.sum(axis=1), 2 * _MOST_GOALS)[:3].sum(axis=0)
        return _signature(result_chances(guess, TYPICAL_RHO, _MOST_GOALS), np.where(has_total, 1 - under, np.nan))

    logs = np.tile(np.log(_TYPICAL_RATES), (len(wanted), 1))
    for _ in range(_STEPS):
        now = signature(logs)
        slopes = np.stack([signature(logs + nudge) - now for nudge in _NUDGE * np.eye(2)], axis=2) / _NUDGE
        step = np.linalg.solve(slopes, (wanted - now)[:, :, None])[:, :, 0]
        logs = np.clip(logs + np.clip(step, -1, 1), np.log(0.1), np.log(6))  # a misprinted price stays harmless
    rates[priced] = np.exp(logs)
    return rates


def _signature(results: Floats, over: Floats) -> Floats:
    """Two numbers that fix two rates: the log-odds of home against away, and of many goals."""
    many = np.where(np.isnan(over), 1 - results[:, 1], over)
    return np.log(np.column_stack([results[:, 0] / results[:, 2], many / (1 - many)]))


def _without_longshot_bias(odds: Floats) -> Floats:
    """Long shots carry more of the margin. So raise the inverse odds to the power at which they sum to one."""
    chances = 1 / odds
    for _ in range(4):
        excess = np.log(total := chances.sum(axis=1)) * total / np.vecdot(chances, -np.log(chances))
        chances **= 1 + np.clip(excess, -0.5, 0.5)[:, None]
    return chances / chances.sum(axis=1, keepdims=True)
