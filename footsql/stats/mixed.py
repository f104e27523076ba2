"""Mixed models: the sizes of the random effects' penalties are estimated, as by lme4's `lmer` and `glmer`.

With Z scaled so that the effects u are standard normal, and A = Z' W Z + I, the negative log-likelihood is

    loss + u' u / 2 + log|A| / 2

at the most likely u. That is exact for normal errors, and Laplace's approximation otherwise. BFGS minimises it, with
the exact gradient. See Bates and others, Fitting linear mixed-effects models using lme4, JSS 67, 2015.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from footsql.stats.arrays import Floats
from footsql.stats.families import Family
from footsql.stats.random_covariance import Covariances
from footsql.stats.random_system import Grouping, Layout, System

_GRADIENT_GOAL = 1e-4  # parameters are scaled to have standard errors near one
_GRADIENT_LIMIT = 1e-2
_MAX_STEPS = 100
_STILL = 1e-7  # a step in standard normal effects
_NUDGE = 1e-3  # for the Hessian, by differences of the gradient
_LARGEST_ON_A_LINK = 10  # a standard deviation, which makes nearly every level all or nothing
_LARGEST_RATIO = 1e5  # of a standard deviation to the residuals'


class NoEstimate(ArithmeticError):
    """The likelihood has no maximum that could be found."""


@dataclass(frozen=True)
class Rows:
    x: Floats  # (rows, columns), of full rank
    y: Floats
    weights: Floats
    offset: Floats


@dataclass(frozen=True)
class Effects:
    """One factor's part of the answer."""

    covariance: Floats  # (effects, effects)
    estimates: Floats  # (levels, effects)
    std_errors: Floats  # given the covariance and the fixed effects


@dataclass(frozen=True)
class MixedFit:
    beta: Floats
    root: Floats  # root root' is beta's covariance
    log_likelihood: float  # without the family's constant
    sigma: float  # 1 outside the normal family
    mean: Floats  # (rows,): with each row's own effects
    effects: list[Effects]
    parameters: int  # of the covariances


def fit_mixed(
    rows: Rows, family: Family, groupings: Sequence[Grouping], blocks: Sequence[Sequence[int]], beta: Floats, reml: bool
) -> MixedFit:
    """The first grouping must be the widest. `beta` is the fit without random effects."""
    import scipy.linalg  # noqa: F401, as its BLAS must be loaded before it can be limited
    from threadpoolctl import threadpool_limits

    layout = Layout(groupings)
    try:
        # NumPy and SciPy each have a BLAS, and taking turns their idle threads would spin in each other's way.
        with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
            if family.link == "identity":
                return _Linear(rows, layout, Covariances(groupings, blocks, rows.weights), reml).fit()
            covariances = Covariances(groupings, blocks, np.ones(len(rows.y)))
            return _Laplace(rows, layout, covariances, family, beta).fit()
    except np.linalg.LinAlgError as error:
        raise NoEstimate from error


class _Linear:
    """Normal errors. The fixed effects and the residual variance are profiled out."""

    def __init__(self, rows: Rows, layout: Layout, covariances: Covariances, reml: bool) -> None:
        self.rows = rows
        self.layout = layout
        self.covariances = covariances
        self.reml = reml
        count, width = rows.x.shape
        self.df = count - width if reml else count

    def fit(self) -> MixedFit:
        found = _minimise(self.evaluate, self.covariances.start(0.5))
        if self.covariances.largest(found) > _LARGEST_RATIO:
            raise NoEstimate
        parameters = self.covariances.settled(found)
        criterion, _ = self.evaluate(parameters)
        root = self.sigma * np.linalg.cholesky(self.unscaled_covariance)
        effects = _effects(self.system, self.covariances.factor(parameters), self.u, self.sigma)
        return MixedFit(self.beta, root, -criterion, self.sigma, self.mean, effects, len(parameters))

    def evaluate(self, parameters: Floats) -> tuple[float, Floats]:
        rows, layout = self.rows, self.layout
        values = self.covariances.values(parameters)
        z = layout.matrix(values)
        self.system = System(layout, values, rows.weights)

        # Generalised least squares: x and y lose what the random effects can explain of them.
        both = np.column_stack([rows.x, rows.y - rows.offset])
        explained = self.system.solve(z.T @ (both * rows.weights[:, None]))
        left = both - z @ explained
        gram = (left.T * rows.weights) @ left + explained.T @ explained
        self.unscaled_covariance = np.linalg.inv(gram[:-1, :-1])
        self.beta = self.unscaled_covariance @ gram[:-1, -1]
        to_residuals = np.append(-self.beta, 1)
        self.u = explained @ to_residuals
        residuals = left @ to_residuals
        self.mean = rows.y - residuals
        variance = (rows.weights @ np.square(residuals) + self.u @ self.u) / self.df
        self.sigma = float(np.sqrt(variance))

        criterion = self.df * (np.log(2 * np.pi * variance) + 1) + self.system.log_determinant
        by_values = self.system.row_products() - residuals * self.u[layout.columns] / variance
        if self.reml:
            criterion += np.linalg.slogdet(gram[:-1, :-1])[1]
            spread = explained[:, :-1] @ self.unscaled_covariance
            by_values -= [np.vecdot(spread[columns], left[:, :-1]) for columns in layout.columns]
        return criterion / 2, self.covariances.gradient(by_values * rows.weights)


class _Laplace:
    """A canonical link. The fixed effects are searched with the covariances, as log|A| depends on them too."""

    def __init__(self, rows: Rows, layout: Layout, covariances: Covariances, family: Family, beta: Floats) -> None:
        self.rows = rows
        self.layout = layout
        self.covariances = covariances
        self.family = family
        self.start = covariances.start(0.3)
        self.u = np.zeros(layout.starts[-1])

        # The search sees beta as first_beta + beta_root t, in which each t has a standard error near one.
        self.first_beta = beta
        values = covariances.values(self.start)
        z = layout.matrix(values)
        self._find_mode(values, rows.x @ beta + rows.offset)
        weighted = rows.x * self.curvature[:, None]
        shared = z.T @ weighted
        information = rows.x.T @ weighted - shared.T @ self.system.solve(shared)
        self.beta_root = np.linalg.inv(np.linalg.cholesky(information)).T

    def fit(self) -> MixedFit:
        split = len(self.start)
        found = _minimise(self.evaluate, np.append(self.start, np.zeros(len(self.first_beta))))
        if self.covariances.largest(found[:split]) > _LARGEST_ON_A_LINK:
            raise NoEstimate
        found[:split] = self.covariances.settled(found[:split])
        root = self._root(found)
        criterion, _ = self.evaluate(found)
        beta = self.first_beta + self.beta_root @ found[split:]
        effects = _effects(self.system, self.covariances.factor(found[:split]), self.u, sigma=1)
        return MixedFit(beta, root, -criterion, 1, self.mean, effects, split)

    def _root(self, found: Floats) -> Floats:
        """Beta's covariance allows for the estimated covariances, as in `glmer`, other than those that are zero."""
        split = len(self.start)
        free = np.flatnonzero((found != 0) | (np.arange(len(found)) >= split))
        _, gradient = self.evaluate(found)
        nudged = [self.evaluate(found + _NUDGE * step)[1] for step in np.eye(len(found))[free]]
        hessian = (np.array(nudged) - gradient)[:, free] / _NUDGE
        width = len(self.first_beta)
        covariance = np.linalg.inv((hessian + hessian.T) / 2)[-width:, -width:]
        root: Floats = self.beta_root @ np.linalg.cholesky(covariance)
        return root

    def evaluate(self, point: Floats) -> tuple[float, Floats]:
        rows, layout = self.rows, self.layout
        parameters, t = np.split(point, [len(self.start)])
        values = self.covariances.values(parameters)
        beta = self.first_beta + self.beta_root @ t
        loss = self._find_mode(values, rows.x @ beta + rows.offset)
        if not np.isfinite(loss):
            return np.inf, np.zeros_like(point)

        # log|A| changes with each row's eta, directly and by moving the mode.
        products = self.system.row_products()
        leverage = (products * values).sum(axis=0)
        skew = leverage * rows.weights * self.family.curvature_slope(self.mean) / 2
        z = layout.matrix(values)
        off_mode = self.u - z.T @ self.score  # nearly zero, but large counts magnify what is left
        response = self.system.solve(z.T @ skew + off_mode)
        by_eta = skew - self.score - self.curvature * (z @ response)

        by_values = by_eta * self.u[layout.columns] + self.score * response[layout.columns] + self.curvature * products
        gradient = np.append(self.covariances.gradient(by_values), by_eta @ rows.x @ self.beta_root)
        return loss + self.system.log_determinant / 2, gradient

    def _find_mode(self, values: Floats, fixed: Floats) -> float:
        """Move u to its mode by Newton's method, halving any step that overshoots. Return the penalised loss."""
        rows = self.rows
        z = self.layout.matrix(values)

        def loss_at(u: Floats) -> float:
            eta = fixed + z @ u
            self.mean = self.family.mean(eta)
            return float(rows.weights @ self.family.loss(rows.y, eta, self.mean) + u @ u / 2)

        loss = loss_at(self.u)
        if not np.isfinite(loss):  # the last mode was for other parameters
            self.u = np.zeros_like(self.u)
            loss = loss_at(self.u)
        for _ in range(_MAX_STEPS if np.isfinite(loss) else 0):
            self.score = rows.weights * (rows.y - self.mean)
            self.curvature = rows.weights * self.family.slope(self.mean)
            self.system = System(self.layout, values, self.curvature)
            step = self.system.solve(z.T @ self.score - self.u)
            if np.abs(step).max() < _STILL:
                return loss
            ceiling = loss + 1e-10 * abs(loss)  # near the mode a step gains less than the sum's rounding
            while not (loss := loss_at(self.u + step)) <= ceiling and np.abs(step).max() > _STILL:
                step /= 2
            self.u = self.u + step
        return np.inf


def _minimise(evaluate: Callable[[Floats], tuple[float, Floats]], start: Floats) -> Floats:
    from scipy.optimize import minimize

    for _ in range(3):  # a fresh start forgets curvature that was learned far away
        result = minimize(evaluate, start, jac=True, method="BFGS", options={"gtol": _GRADIENT_GOAL})
        start = result.x
        if np.isfinite(result.fun) and np.abs(result.jac).max() < _GRADIENT_LIMIT:
            return start
    raise NoEstimate


def _effects(system: System, factor: Floats, u: Floats, sigma: float) -> list[Effects]:
    """Take the standard normal effects back to the user's scale."""
    layout = system.layout
    ends = np.cumsum([len(grouping.values) for grouping in layout.groupings])
    found = []
    for grouping, end, own_u, spread in zip(
        layout.groupings, ends, np.split(u, layout.starts[1:-1]), system.level_covariances
    ):
        own = slice(end - len(grouping.values), end)
        lower = factor[own, own]
        variances = np.einsum("ij,ljk,ik->li", lower, spread, lower)
        estimates = own_u.reshape(grouping.count, -1) @ lower.T
        found.append(Effects(sigma**2 * lower @ lower.T, estimates, sigma * np.sqrt(variances)))
    return found
