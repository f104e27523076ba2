"""The distributions that a response may follow, each with its link.

A family's `loss` is the part of the negative log-likelihood that depends on the linear predictor, `eta`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from footsql.stats.arrays import Floats, Ints
from footsql.stats.blocks import Block


class Family:
    """The normal distribution with the identity link, and the base of the others."""

    link = "identity"
    is_canonical = True  # the curvature of the loss is also the expected information

    def of(self, groups: Ints) -> "Family":
        """This family for some of the groups."""
        return self

    def start(self, y: Floats) -> Floats:
        """A linear predictor to start from."""
        return y

    def eta(self, mean: Floats) -> Floats:
        return mean

    def mean(self, eta: Floats) -> Floats:
        return eta

    def slope(self, mean: Floats) -> Floats:
        """How fast the mean changes with the linear predictor."""
        return np.ones_like(mean)

    def variance(self, mean: Floats) -> Floats:
        return self.slope(mean)

    def loss(self, y: Floats, eta: Floats, mean: Floats) -> Floats:
        return np.square(y - eta) / 2

    def least_loss(self, y: Floats) -> Floats:
        """The loss of a perfect prediction."""
        return np.zeros_like(y)

    def derivatives(self, y: Floats, mean: Floats) -> tuple[Floats, Floats | None]:
        """The score and the curvature, by the linear predictor. None is a curvature of one."""
        return y - mean, None if self.link == "identity" else self.slope(mean)

    def constant(self, block: Block) -> Floats:
        """Each group's part of the log-likelihood that no coefficient changes. NaN if there is no likelihood."""
        return np.zeros(len(block.y)) if block.weights is None else np.log(block.real(block.weights, 1)).sum(1) / 2


class Binomial(Family):
    link = "logit"

    def start(self, y: Floats) -> Floats:
        return self.eta((y + 0.5) / 2)

    def eta(self, mean: Floats) -> Floats:
        return np.log(mean / (1 - mean))

    def mean(self, eta: Floats) -> Floats:
        odds_against = np.exp(-eta)
        odds_against += 1
        return np.reciprocal(odds_against, out=odds_against)

    def slope(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def loss(self, y: Floats, eta: Floats, mean: Floats) -> Floats:
        # Below -700 the mean underflows, and its logarithm is eta itself.
        log_mean = np.log(mean) if eta.min() > -700 else -np.logaddexp(0, -eta)
        return (1 - y) * eta - log_mean

    def least_loss(self, y: Floats) -> Floats:
        return np.zeros_like(y) if is_whole(y) else -_x_log_x(y) - _x_log_x(1 - y)

    def constant(self, block: Block) -> Floats:
        if is_whole(block.y):
            return np.zeros(len(block.y))
        from scipy.special import gammaln

        # A share of a whole number of trials has a binomial likelihood. Any other fraction has none.
        trials = np.ones_like(block.y) if block.weights is None else block.weights
        events = trials * block.y
        ways = gammaln(trials + 1) - gammaln(events + 1) - gammaln(trials - events + 1)
        counted = (np.abs(events - np.rint(events)) < 1e-6) & (trials == np.rint(trials))
        return np.where(counted | (block.y == np.rint(block.y)), ways, np.nan).sum(axis=1)


class Poisson(Family):
    link = "log"

    def start(self, y: Floats) -> Floats:
        level = y.mean(axis=1, keepdims=True)  # R's start is y + 0.1, which is far off for a tiny response
        return np.log(y + np.where((level > 0) & (level < 0.01), level, 0.1))

    def eta(self, mean: Floats) -> Floats:
        return np.log(mean)

    def mean(self, eta: Floats) -> Floats:
        return np.exp(eta)

    def slope(self, mean: Floats) -> Floats:
        return mean

    def loss(self, y: Floats, eta: Floats, mean: Floats) -> Floats:
        return mean - y * eta

    def least_loss(self, y: Floats) -> Floats:
        return _by_count(lambda y: y - _x_log_x(y), y)

    def constant(self, block: Block) -> Floats:
        from scipy.special import gammaln

        return block.sum(_by_count(lambda y: np.where(y == np.rint(y), -gammaln(y + 1), np.nan), block.y))


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    """Counts whose variance is mean + mean^2 / theta."""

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

    def derivatives(self, y: Floats, mean: Floats) -> tuple[Floats, Floats | None]:
        damping = self.theta / (self.theta + mean)
        return (y - mean) * damping, mean * (1 + y / self.theta) * np.square(damping)

    def constant(self, block: Block) -> Floats:
        from scipy.special import betaln

        y = block.y
        return block.sum(-betaln(self.theta, y + 1) - np.log(self.theta + y) - y * np.log(self.theta))


FAMILIES = {"identity": Family(), "logit": Binomial(), "log": Poisson()}  # by link


def is_whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())


def _x_log_x(x: Floats) -> Floats:
    return x * np.log(np.where(x > 0, x, 1))


def _by_count(function: Callable[[Floats], Floats], y: Floats) -> Floats:
    """Counts are mostly small whole numbers, and a table of those is much quicker than the function."""
    counts = y.astype(np.intp)
    if (largest := y.max()) < 1000 and (counts == y).all():
        return function(np.arange(largest + 1))[counts]
    return function(y)
