"""From two goal rates to the chance of each score and result: Poisson, with Dixon and Coles's low-score correction.

`rates` has a last axis of two: the home side's expected goals, then the away side's.
"""

import numpy as np

from footsql.stats.arrays import Floats

MOST_GOALS = 30
RESULTS = ("home_win", "draw", "away_win")


def goal_chances(rates: Floats, most: int = MOST_GOALS) -> Floats:
    """The chance of 0 to `most` goals at each rate, along a new first axis."""
    rates, chances = np.minimum(rates, 1000), np.ones((most + 1, *rates.shape))  # with no ridge, a rate has no bound
    for goals in range(1, most + 1):
        chances[goals] = chances[goals - 1] * rates / goals
    return chances / chances.sum(axis=0)


def low_score_shift(rates: Floats, rho: Floats | float) -> Floats:
    """The probability that 0-0 and 1-1 each gain, and 1-0 and 0-1 each lose. No score's chance goes below zero."""
    both = rates.prod(axis=-1)
    return np.clip(-rho * both, -np.minimum(both, 1), rates.min(axis=-1)) * np.exp(-rates.sum(axis=-1))


def results_of(home: Floats, away: Floats) -> Floats:
    """The chances of `RESULTS`, from each side's independent chances of 0, 1, 2... goals along the first axis."""
    home_win, away_win = ((us[1:] * them.cumsum(axis=0)[:-1]).sum(axis=0) for us, them in ((home, away), (away, home)))
    return np.stack([home_win, (home * away).sum(axis=0), away_win], axis=-1)


def result_chances(rates: Floats, rho: Floats | float, most: int = MOST_GOALS) -> Floats:
    chances = results_of(goal_chances(rates[..., 0], most), goal_chances(rates[..., 1], most))
    return np.maximum(chances + low_score_shift(rates, rho)[..., None] * [-1, 2, -1], 0)


def score_chances(rates: Floats, rho: Floats | float) -> Floats:
    """The chance of each score, as (match, home goals, away goals)."""
    chances = np.einsum("hm,am->mha", goal_chances(rates[:, 0]), goal_chances(rates[:, 1]))
    chances[:, :2, :2] += low_score_shift(rates, rho)[:, None, None] * [[1, -1], [-1, 1]]
    return np.maximum(chances, 0)


def draw_scores(rates: Floats, rho: Floats | float, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Play each match once, and return the home and the away goals."""
    home, away = random.poisson(rates[..., 0]), random.poisson(rates[..., 1])
    low = np.nonzero((home < 2) & (away < 2))
    rates, is_draw = rates[low], home[low] == away[low]
    shift = low_score_shift(rates, np.broadcast_to(rho, home.shape)[low])
    chance = np.exp(-rates.sum(axis=1)) * np.where(home[low], rates[:, 0], 1) * np.where(away[low], rates[:, 1], 1)
    # A score that loses probability hands it to its neighbour: 1-0 to 1-1, and 0-1 to 0-0, or the other way.
    away[low] ^= random.random(len(shift)) * chance < np.where(is_draw, -shift, shift)
    return home, away


def ranked_probability_score(chances: Floats, goals: Floats) -> Floats:
    """0 for a sure and right forecast, 1 for a sure and opposite one. NaN if the match was not played."""
    lead = goals[:, 0] - goals[:, 1]
    score = (np.square(chances[:, 0] - (lead > 0)) + np.square(chances[:, 2] - (lead < 0))) / 2
    return np.where(np.isnan(lead), np.nan, score)


def results_sql(match: str) -> str:
    """`result_chances` for a macro. `match` is a struct of `home_xg`, `away_xg` and `rho`."""

    def goals(side: str) -> str:
        return f"list_transform(range({MOST_GOALS + 1}), lambda k: pow(m.{side}_xg, k) / gamma(k + 1))"

    def wins(us: str, them: str) -> str:
        chances = f"list_transform(g.{us}, lambda chance, i: chance * list_sum(g.{them}[:i - 1]))"
        return f"greatest(list_sum({chances}) / g.total - g.shift, 0)"

    both = "m.home_xg * m.away_xg"
    shift = f"least(greatest(-m.rho * {both}, -least({both}, 1)), m.home_xg, m.away_xg) * exp(-m.home_xg - m.away_xg)"
    parts = f"""{{'home': {goals("home")}, 'away': {goals("away")}, 'shift': {shift},
        'total': list_sum({goals("home")}) * list_sum({goals("away")})}}"""
    results = f"""{{'home_win': {wins("home", "away")},
        'draw': list_dot_product(g.home, g.away) / g.total + 2 * g.shift,
        'away_win': {wins("away", "home")}, 'home_xg': m.home_xg, 'away_xg': m.away_xg}}"""
    known = f"list_filter([{match}], lambda m: {both} IS NOT NULL)"
    return f"list_transform({known}, lambda m: list_transform([{parts}], lambda g: {results})[1])[1]"
