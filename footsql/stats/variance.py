"""Fits that also estimate how the variance behaves: feasible weighted least squares, and the negative binomial."""

from dataclasses import dataclass, replace

import numpy as np

from footsql.stats.arrays import Bools, Floats
from footsql.stats.blocks import Block, Data, Summary
from footsql.stats.families import Family, NegativeBinomial, Poisson
from footsql.stats.solver import Solution, solve

_SMALLEST_SHARE = 0.1  # of the mean variance; below it one row would outweigh dozens
POISSON_THETA = 1e12  # stands for infinity


@dataclass(frozen=True)
class VarianceModel:
    coefficients: Floats
    is_log: Bools
    failed: Bools


def estimate_weights(data: Data) -> tuple[Data, VarianceModel]:
    """Regress the squared OLS residuals on the same columns, and weigh each row by 1 / its fitted variance."""
    ols = solve(data, Family())
    squares = data.derive(lambda block: replace(block, y=np.square(block.y - ols.predict(block)[2]), offset=None))
    linear = solve(squares, Family(), start=replace(ols, beta=np.zeros_like(ols.beta)))

    def summarise(block: Block) -> Summary:
        variance = linear.predict(block)[2]
        return {"sum": block.sum(variance), "max_negated": -variance.min(axis=1)}

    totals = squares.total(summarise)
    is_log = ~(-totals["max_negated"] > _SMALLEST_SHARE * np.abs(totals["sum"]) / data.counts)
    log = solve(squares, Poisson()) if is_log.any() else linear
    failed = is_log & log.failed

    def weigh(block: Block) -> Block:
        bare = replace(block, offset=None)
        variance = linear.predict(bare)[2]
        if is_log[block.groups].any():
            variance = np.where(is_log[block.groups, None], log.predict(bare)[2], variance)
        variance[failed[block.groups]] = 1
        return replace(block, weights=block.weigh(1 / variance))

    coefficients = np.where(is_log[:, None], log.coefficients, linear.coefficients)
    return data.derive(weigh), VarianceModel(coefficients, is_log, failed)


def solve_negative_binomial(data: Data, ridge: Floats | None) -> Solution:
    """Alternate between the coefficients and theta, as `MASS::glm.nb` does."""
    solution = solve(data, Poisson(), ridge)

    def moments(block: Block) -> Summary:
        mean = solution.predict(block)[2]
        return {"excess": block.sum(np.square(block.y - mean) - block.y), "scale": block.sum(np.square(mean))}

    totals = data.total(moments)
    # With no more spread than Poisson's, the likelihood is highest at an infinite theta.
    free = (totals["excess"] > 0) & ~solution.failed
    separated, last_step = solution.failed, solution.last_step
    with np.errstate(all="ignore"):
        theta = np.where(free, totals["scale"] / totals["excess"], POISSON_THETA)
    for _ in range(100):
        solution = solve(data, NegativeBinomial(theta[:, None]), ridge, start=solution)
        step = np.where(free & ~solution.failed, _log_theta_step(solution, theta), 0)
        unsettled = np.abs(step) > 1e-10 * np.maximum(1, theta) ** 2
        if not unsettled.any():
            break
        theta = theta * np.exp(np.where(unsettled, step, 0))
    last_step = np.where(separated[:, None], last_step, solution.last_step)
    return replace(solution, failed=solution.failed | separated | unsettled, last_step=last_step)


def _log_theta_step(solution: Solution, theta: Floats) -> Floats:
    from scipy.special import digamma, zeta

    def summarise(block: Block) -> Summary:
        y, mean, size = block.y, solution.predict(block)[2], theta[block.groups, None]
        # The special functions are slow, and a block has few distinct counts.
        counts, where = np.unique(y, return_inverse=True)
        first, second = (
            np.take_along_axis(function(size + counts) - function(size), where, axis=1)
            for function in (digamma, lambda x: zeta(2, x))
        )
        total = size + mean
        return {
            "first": block.sum(first - np.log1p(mean / size) + (mean - y) / total),
            "second": block.sum(second + mean / (size * total) - (mean - y) / np.square(total)),
        }

    totals = solution.data.total(summarise)
    with np.errstate(all="ignore"):
        slope = theta * totals["first"]
        curvature = slope + np.square(theta) * totals["second"]
        return np.clip(np.where(curvature < 0, -slope / curvature, np.sign(slope)), -1, 1)
