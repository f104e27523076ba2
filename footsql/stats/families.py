"""The distributions that a response may follow, each with its link.

A family's `loss` is the part of the negative log-likelihood that depends on the linear predictor, `eta`.
Responses, means and linear predictors are (groups, rows). The definitions are those of R's `family` objects.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from footsql.stats.arrays import Floats, Ints
from footsql.stats.blocks import Block

_UNDERFLOW = -700  # a linear predictor whose exponential is about to round to zero
_TABLED_COUNTS = 1000


class Family:
    """The normal distribution with the identity link, and the base of the others. The loss is (y - eta)^2 / 2."""

    link = "identity"
    is_canonical = True  # the curvature of the loss is also the expected information

    def of(self, groups: Ints) -> "Family":
        """This family for some of the groups."""
        return self

    def start(self, y: Floats) -> Floats:
        """A linear predictor to start from."""
        return y

    def eta(self, mean: Floats) -> Floats:
        """The link function."""
        return mean

    def mean(self, eta: Floats) -> Floats:
        """The inverse of the link."""
        return eta

    def slope(self, mean: Floats) -> Floats:
        """How fast the mean changes with the linear predictor."""
        return np.ones_like(mean)

    def curvature_slope(self, y: Floats, mean: Floats) -> Floats:
        """How fast the loss's curvature changes with the linear predictor."""
        return np.zeros_like(mean)

    def variance(self, mean: Floats) -> Floats:
        """The response's variance at a dispersion of one. Under a canonical link it equals the slope."""
        return self.slope(mean)

    def loss(self, y: Floats, eta: Floats, mean: Floats) -> Floats:
        return np.square(y - eta) / 2

    def least_loss(self, y: Floats) -> Floats:
        """The loss of a perfect prediction."""
        return np.zeros_like(y)

    def score(self, y: Floats, mean: Floats) -> Floats:
        """How fast the loss falls with the linear predictor."""
        return y - mean

    def derivatives(self, y: Floats, mean: Floats) -> tuple[Floats, Floats | None]:
        """The score and the curvature, by the linear predictor. None is a curvature of one."""
        curvature = None if self.link == "identity" else self.slope(mean)
        return self.score(y, mean), curvature

    def constant(self, block: Block) -> Floats:
        """Each group's part of the log-likelihood that no coefficient changes. NaN if there is no likelihood."""
        if block.weights is None:
            return np.zeros(len(block.y))
        log_weights = np.log(block.real(block.weights, padding=1))
        total: Floats = log_weights.sum(axis=1)
        return total / 2


class Binomial(Family):
    """A share of trials, with the weights as the trials. The loss is -y log(mean) - (1 - y) log(1 - mean)."""

    link = "logit"

    def start(self, y: Floats) -> Floats:
        return self.eta((y + 0.5) / 2)

    def eta(self, mean: Floats) -> Floats:
        return np.log(mean / (1 - mean))

    def mean(self, eta: Floats) -> Floats:
        # 1 / (1 + exp(-eta)), in place, as this is among the hottest lines of a fit.
        denominator = np.exp(-eta)
        denominator += 1
        return np.reciprocal(denominator, out=denominator)

    def slope(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def curvature_slope(self, y: Floats, mean: Floats) -> Floats:
        return self.slope(mean) * (1 - 2 * mean)

    def loss(self, y: Floats, eta: Floats, mean: Floats) -> Floats:
        # log(1 - mean) is log(mean) - eta, so one logarithm is enough. The slower form survives a mean of zero.
        is_safe = eta.min() > _UNDERFLOW
        log_mean = np.log(mean) if is_safe else -np.logaddexp(0, -eta)
        return (1 - y) * eta - log_mean

    def least_loss(self, y: Floats) -> Floats:
        if is_whole(y):
            return np.zeros_like(y)
        return -_x_log_x(y) - _x_log_x(1 - y)

    def constant(self, block: Block) -> Floats:
        if is_whole(block.y):
            return np.zeros(len(block.y))
        from scipy.special import gammaln

        # A share of a whole number of trials has a binomial likelihood. Any other fraction has none.
        trials = np.ones_like(block.y) if block.weights is None else block.weights
        events = trials * block.y
        log_ways = gammaln(trials + 1) - gammaln(events + 1) - gammaln(trials - events + 1)
        has_whole_events = np.abs(events - np.rint(events)) < 1e-6
        has_whole_trials = trials == np.rint(trials)
        is_all_or_none = block.y == np.rint(block.y)
        has_likelihood = (has_whole_events & has_whole_trials) | is_all_or_none
        total: Floats = np.where(has_likelihood, log_ways, np.nan).sum(axis=1)
        return total


class Poisson(Family):
    """Counts whose variance is their mean. The loss is mean - y eta."""

    link = "log"

    def start(self, y: Floats) -> Floats:
        level = y.mean(axis=1, keepdims=True)  # R's start is y + 0.1, which is far off for a tiny response
        is_tiny = (level > 0) & (level < 0.01)
        return np.log(y + np.where(is_tiny, level, 0.1))

    def eta(self, mean: Floats) -> Floats:
        return np.log(mean)

    def mean(self, eta: Floats) -> Floats:
        return np.exp(eta)

    def slope(self, mean: Floats) -> Floats:
        return mean

    def curvature_slope(self, y: Floats, mean: Floats) -> Floats:
        return mean

    def loss(self, y: Floats, eta: Floats, mean: Floats) -> Floats:
        return mean - y * eta

    def least_loss(self, y: Floats) -> Floats:
        return _by_count(lambda y: y - _x_log_x(y), y)

    def constant(self, block: Block) -> Floats:
        from scipy.special import gammaln

        def log_factorial(y: Floats) -> Floats:
            return np.where(y == np.rint(y), gammaln(y + 1), np.nan)

        return -block.sum(_by_count(log_factorial, block.y))


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    """Counts whose variance is mean + mean^2 / theta, as in `MASS::negative.binomial`."""

    theta: Floats  # (groups, 1)
    is_canonical = False

    def of(self, groups: Ints) -> "NegativeBinomial":
        return NegativeBinomial(self.theta[groups])

    def variance(self, mean: Floats) -> Floats:
        return mean + np.square(mean) / self.theta

    def loss(self, y: Floats, eta: Floats, mean: Floats) -> Floats:
        return (y + self.theta) * np.log1p(mean / self.theta) - y * eta

    def least_loss(self, y: Floats) -> Floats:
        return (y + self.theta) * np.log1p(y / self.theta) - _x_log_x(y)

    def score(self, y: Floats, mean: Floats) -> Floats:
        return (y - mean) / (1 + mean / self.theta)

    def derivatives(self, y: Floats, mean: Floats) -> tuple[Floats, Floats]:
        curvature = mean * (1 + y / self.theta) / np.square(1 + mean / self.theta)  # observed, and never negative
        return self.score(y, mean), curvature

    def curvature_slope(self, y: Floats, mean: Floats) -> Floats:
        return mean * (y + self.theta) * self.theta * (self.theta - mean) / (self.theta + mean) ** 3

    def constant(self, block: Block) -> Floats:
        return super().constant(block) + block.sum(self.log_ways(block.y))

    def log_ways(self, y: Floats) -> Floats:
        """What each row adds to Poisson's constant: log(gamma(theta + y) / gamma(theta)) - y log(theta)."""
        from scipy.special import betaln, gammaln

        # The beta function keeps its digits at a huge theta.
        log_rising: Floats = gammaln(y + 1) - betaln(self.theta, y + 1) - np.log(self.theta + y)
        return log_rising - y * np.log(self.theta)

    def by_log_theta(self, y: Floats, mean: Floats) -> tuple[Floats, Floats, Floats]:
        """How fast each row's negative log-likelihood, score and curvature change with log(theta)."""
        from scipy.special import digamma

        theta = self.theta
        total = theta + mean
        score, curvature = self.derivatives(y, mean)
        of_loss = theta * (np.log1p(mean / theta) + digamma(theta) - digamma(theta + y)) + score
        return of_loss, score * mean / total, curvature * (1 + theta / (theta + y) - 2 * theta / total)


FAMILIES = {"identity": Family(), "logit": Binomial(), "log": Poisson()}  # by link


def is_whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())


def _x_log_x(x: Floats) -> Floats:
    """x log(x), with its limit of zero at zero."""
    return x * np.log(np.where(x > 0, x, 1))


def _by_count(function: Callable[[Floats], Floats], y: Floats) -> Floats:
    """Counts are mostly small whole numbers, and a table of those is much quicker than the function."""
    counts = y.astype(np.intp)
    largest = y.max()
    if largest < _TABLED_COUNTS and (counts == y).all():
        table = function(np.arange(largest + 1))
        return table[counts]
    return function(y)
