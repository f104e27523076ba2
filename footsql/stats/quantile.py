"""Quantile regression, by the interior point method of R's `rq(method = "fn")`. `x` is (rows, terms), of full rank.

The coefficients are the multipliers of a linear programme (Koenker, Quantile Regression, 2005, chapter 6):

    maximise y'a, where X'a = (1 - quantile) X'1 and 0 <= a <= 1

At the end a row's `a` is 1 if it lies above the fit, and 0 if below. Each step is a weighted least squares.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from footsql.stats.arrays import Floats
from footsql.stats.matrix import Matrix, apply_inverse, assemble, diagonal, inverse_root, multiply
from footsql.stats.stopping import checkpoint

_MAX_STEPS = 2000
_CLOSED_GAP = 2e-11  # a row, in units of the typical residual
_EXTREME = 1e-8  # a quantile beyond this has the same fit, with no row outside it, but is lost in rounding
_OF_THE_WAY = 0.9  # to the nearest bound. Going nearer takes several times the steps when the tails are heavy
_ON_THE_FIT = 1e-6  # a residual, in the same units
_SINGULAR = 1e-14  # a pivot's share of its diagonal entry
_NO_GAP = 1e-7  # between two fits, as a share of the response's spread


class QuantileFit(NamedTuple):
    beta: Floats
    is_unique: bool  # or else others fit as well, as any number between the middle two of an even count is a median


class _Point(NamedTuple):
    """A point inside the programme's bounds, or a step from one. Each pair is (2, rows), for the lower and upper."""

    beta: Floats
    room: Floats  # a and 1 - a
    prices: Floats  # the bounds' multipliers. The residual is the second less the first


def pinball_loss(residuals: Floats, quantile: float) -> float:
    slopes = np.where(residuals < 0, quantile - 1, quantile)
    return float(np.mean(residuals * slopes))


def fit_quantile(x: Floats, y: Floats, quantile: float) -> QuantileFit | None:
    """The coefficients that minimise the pinball loss. None if the search did not end."""
    quantile = min(max(quantile, _EXTREME), 1 - _EXTREME)
    matrix = Matrix(x.T[None], None)
    beta = _regress(matrix, _root(matrix, None), y)
    unit = np.abs(y - x @ beta).mean()
    spread = _spread(y)
    if unit <= 1e-13 * spread:  # the rows lie on one line
        return QuantileFit(beta, is_unique=True)
    # A wild value makes the unit huge, and the answer coarse. So the search is repeated on a finer scale, with the far
    # rows drawn in: only their side of the fit matters.
    while True:
        residuals = np.clip((y - x @ beta) / unit, -len(y), len(y))
        change = _search(matrix, residuals, quantile)
        if change is None:
            return None
        change, is_unique = _settle(x, residuals, quantile, change)
        beta = beta + change * unit
        if unit <= 10 * spread:
            return QuantileFit(beta, is_unique)
        unit = max(unit / 1000, spread)


def _spread(y: Floats) -> float:
    """The usual distance of a value from the median, among those that differ from it."""
    distances = np.abs(y - np.median(y))
    return float(np.median(distances[distances > 0]) if distances.any() else abs(y[0]))


def _search(matrix: Matrix, y: Floats, quantile: float) -> Floats | None:
    """Mehrotra's method: a trial step to the optimum shows how far the real one should keep from the bounds."""
    room = np.repeat([[1 - quantile], [quantile]], len(y), axis=1)
    prices = np.maximum([-y, y], 0) + 0.1
    point = _Point(np.zeros(matrix.dense.shape[1]), room, prices)
    for _ in range(_MAX_STEPS):
        checkpoint()
        products = point.room * point.prices
        gap = products.mean()
        if gap < _CLOSED_GAP * min(quantile, 1 - quantile):  # the loss itself shrinks towards either end
            return point.beta
        weights = 1 / (point.prices / point.room).sum(axis=0)
        root = _root(matrix, weights)
        trial = _direction(matrix, root, weights, point, -products)
        reached = _advance(point, trial)
        aim = gap * (np.mean(reached.room * reached.prices) / gap) ** 3
        change = aim - products - trial.room * trial.prices
        point = _advance(point, _direction(matrix, root, weights, point, change))
    return None


def _direction(matrix: Matrix, root: Floats, weights: Floats, point: _Point, change: Floats) -> _Point:
    """Newton's step towards this `change` in each product of room and price."""
    lower, upper = change / point.room
    target = lower - upper
    beta = _regress(matrix, root, weights * target)
    rise = weights * (target - matrix.times(beta[None])[0])
    room = np.array([rise, -rise])
    return _Point(beta, room, (change - point.prices * room) / point.room)


def _advance(point: _Point, step: _Point) -> _Point:
    for_room = _longest_step(point.room, step.room)
    for_prices = _longest_step(point.prices, step.prices)
    return _Point(
        point.beta + for_prices * step.beta,
        point.room + for_room * step.room,
        point.prices + for_prices * step.prices,
    )


def _longest_step(values: Floats, step: Floats) -> float:
    """The share of a step, up to all of it, that keeps every value above zero."""
    steepest_fall = -float((step / values).min())
    return _OF_THE_WAY / max(steepest_fall, _OF_THE_WAY)


def _settle(x: Floats, y: Floats, quantile: float, beta: Floats) -> QuantileFit:
    """The search ends just inside the bounds. Move the fit onto the rows that it all but passes through."""
    residuals = y - x @ beta
    is_on = np.abs(residuals) < _ON_THE_FIT
    on_the_fit = Matrix(x[is_on].T[None], None)
    root = _root(on_the_fit, None, singular=1e-10)
    settled = beta + _regress(on_the_fit, root, residuals[is_on])
    is_no_worse = pinball_loss(y - x @ settled, quantile) <= pinball_loss(residuals, quantile) + 1e-14
    return QuantileFit(settled if is_no_worse else beta, is_unique=bool(diagonal(root).all()))


def _root(matrix: Matrix, weights: Floats | None, singular: float = _SINGULAR) -> Floats:
    """Of the inverse of X' W X, (1, terms, terms)."""
    gram = assemble(matrix.gram(None if weights is None else weights[None]))
    return inverse_root(gram, singular * diagonal(gram))


def _regress(matrix: Matrix, root: Floats, weighted_response: Floats) -> Floats:
    beta: Floats = apply_inverse(root, matrix.transposed_times(weighted_response[None]))[0]
    return beta


def quantile_covariance(x: Floats, y: Floats, quantile: float) -> Floats:
    """The sandwich of Hendricks and Koenker (1992), as R's `summary.rq(se = "nid")`. NaN if there is none.

    It needs each row's density at the quantile, which is high where the fits just above and below lie close.
    """
    rows, terms = x.shape
    undefined = np.full((terms, terms), np.nan)
    reach = _bandwidth(quantile, rows)
    above = fit_quantile(x, y, quantile + reach)
    below = fit_quantile(x, y, quantile - reach)
    if above is None or below is None:
        return undefined
    gaps = x @ (above.beta - below.beta)
    is_apart = gaps > _NO_GAP * _spread(y)  # the fits may meet or cross
    densities = 2 * reach / np.where(is_apart, gaps, np.inf)

    matrix = Matrix(x.T[None], None)
    root = _root(matrix, densities, singular=1e-10)
    if not diagonal(root).all():
        return undefined
    bread = multiply(root, root.mT)
    meat = quantile * (1 - quantile) * assemble(matrix.gram(None))
    covariance: Floats = multiply(multiply(bread, meat), bread)[0]
    return covariance


def _bandwidth(quantile: float, rows: int) -> float:
    """How far above and below the quantile to look, by the rule of Hall and Sheather (1988)."""
    normal = NormalDist()
    z = normal.inv_cdf(quantile)
    reach = math.cbrt(1.5 * (normal.inv_cdf(0.975) * normal.pdf(z)) ** 2 / (2 * z**2 + 1) / rows)
    while reach >= min(quantile, 1 - quantile):
        reach /= 2
    return reach
