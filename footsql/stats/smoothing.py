"""Chooses how smooth each curve is by restricted maximum likelihood (REML), as mgcv's `gam(method = "REML")` does.

A curve's bends are columns under one ridge penalty, of size exp(rho). With D the penalised deviance and H the penalised
information, Laplace's approximation to the negative log-likelihood of rho is

    D / 2 + log|H| / 2 - sum(bends * rho) / 2

Where the dispersion is unknown it is profiled out, and D / 2 becomes df log(D) / 2. Newton's method finds the minimum,
with the exact gradient. See Wood, Fast stable restricted maximum likelihood estimation, JRSS B 73, 2011.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from footsql.stats.arrays import Floats, Ints
from footsql.stats.blocks import Block, Data, Summary
from footsql.stats.conditioning import find_coordinates
from footsql.stats.families import Family
from footsql.stats.matrix import diagonal
from footsql.stats.penalty import Penalty
from footsql.stats.solution import Solution
from footsql.stats.solver import NewtonSolver

_MAX_STEPS = 100
_LONGEST_STEP = 4  # in rho
_SHORTEST_STEP = 1e-3
_REACH = 20  # how far rho may go from its start: by then a curve is straight, or free
_FLAT = 5e-4  # a gradient, which is about half of the degrees of freedom still to be gained or lost
_NOISE = 1e-5  # of the criterion, as the solver's information is that of its last step but one
_LEAST_CURVATURE = 1e-7
_EXACT_FIT = 1e-24  # of the deviance without any terms


class _Point(NamedTuple):
    rho: Floats  # (curves,)
    solution: Solution
    criterion: float
    gradient: Floats
    hessian: Floats  # it takes the rows' weights as fixed, which can slow Newton's method but not mislead it


def solve_smooths(data: Data, family: Family, ridge: Penalty, bends: Sequence[Ints], *, quasi: bool | None) -> Solution:
    """Fit one group. `bends` has each curve's penalised columns, and `ridge` is the penalty on the others.

    With `quasi` as None, the dispersion is estimated only where the response has no likelihood.
    """
    criterion = _Criterion(data, family, ridge, bends, quasi)
    lowest, highest = criterion.start - _REACH, criterion.start + _REACH
    point = criterion.at(criterion.start, beta=None)
    for _ in range(_MAX_STEPS):
        is_held = np.where(point.gradient > 0, point.rho <= lowest, point.rho >= highest)
        is_moving = (np.abs(point.gradient) > _FLAT) & ~is_held
        if not is_moving.any():
            break
        step = _newton_step(point, np.flatnonzero(is_moving))
        while np.abs(step).max() > _SHORTEST_STEP:
            trial = criterion.at(np.clip(point.rho + step, lowest, highest), point.solution.beta)
            if trial.criterion <= point.criterion + _NOISE:
                point = trial
                break
            step /= 2
        else:
            break
    return point.solution


def _newton_step(point: _Point, moving: Ints) -> Floats:
    """Where the criterion is not convex, its curvature's size is used, so that the step still leads downhill."""
    curvatures, directions = np.linalg.eigh(point.hessian[np.ix_(moving, moving)])
    along = point.gradient[moving] @ directions / np.maximum(np.abs(curvatures), _LEAST_CURVATURE)
    step = np.zeros(len(point.rho))
    step[moving] = -directions @ along.clip(-_LONGEST_STEP, _LONGEST_STEP)
    return step


class _Criterion:
    def __init__(self, data: Data, family: Family, ridge: Penalty, bends: Sequence[Ints], quasi: bool | None) -> None:
        self.data = data
        self.family = family
        self.members = np.zeros((len(bends), data.width))  # 1 where a column is one of a curve's bends
        for curve, columns in enumerate(bends):
            self.members[curve, columns] = 1
        self.ridge = np.where(self.members.any(axis=0), 0, ridge.ridge)

        survey = data.total(self._survey)
        lacks_likelihood = bool(np.isnan(survey["constant"][0]))
        self.has_dispersion = family.link == "identity" or (lacks_likelihood if quasi is None else quasi)
        self.least_deviance = _EXACT_FIT * survey["squares"][0]
        self.start = self._balanced_start(survey)
        self.coordinates = find_coordinates(data, self._penalty(self.start))

    def _survey(self, block: Block) -> Summary:
        columns = np.empty((1, self.data.width))
        split = np.count_nonzero(self.data.is_sparse)
        columns[0, split:] = [block.sum(np.square(column))[0] for column in block.columns]
        if block.sparse is not None:
            columns[0, :split] = block.weigh(np.ones_like(block.y))[0] @ block.sparse.power(2)
        return {
            "columns": columns,
            "weight": block.total_weight(),
            "y": block.sum(block.y),
            "squares": block.sum(np.square(block.y)),
            "constant": self.family.constant(block),
        }

    def _balanced_start(self, survey: Summary) -> Floats:
        """Start each penalty at the information in a typical bend, so that about half of the bends are free."""
        slope = self.family.slope(survey["y"] / survey["weight"])
        information = self.data.in_user_order(survey["columns"])[0] * slope
        logs = np.log(np.maximum(information, 1e-100))
        start: Floats = self.members @ logs / self.members.sum(axis=1)
        return start

    def _penalty(self, rho: Floats) -> Penalty:
        return Penalty(self.ridge + np.exp(rho) @ self.members)

    def at(self, rho: Floats, beta: Floats | None) -> _Point:
        """Fit with these penalties, from an earlier fit's `beta`."""
        penalty = self._penalty(rho)
        solution = NewtonSolver(self.data, self.family, penalty, self.coordinates, beta).solve()
        nowhere = _Point(rho, solution, np.inf, np.zeros(len(rho)), np.eye(len(rho)))
        if solution.failed[0]:
            return nowhere
        sums = self.data.total(lambda block: _row_sums(solution, block))
        coefficients = np.nan_to_num(solution.coefficients[0])
        deviance = sums["deviance"][0] + penalty.ridge @ np.square(coefficients)
        df = self.data.counts[0] - np.count_nonzero(solution.kept[0] & ~penalty.shrunk)
        if self.has_dispersion and (df < 1 or deviance <= self.least_deviance):  # no noise is left to weigh against
            return nowhere

        pivots = diagonal(solution.root)[0]
        log_determinant = -2 * np.log(pivots[pivots > 0]).sum()
        bends = self.members @ solution.kept[0]
        misfit = df * np.log(deviance) if self.has_dispersion else deviance
        criterion = (misfit + log_determinant - bends @ rho) / 2

        # Each curve's penalty matrix S is diagonal, and a row of `sizes`. V is the inverse of H.
        sizes = np.exp(rho)[:, None] * self.members
        root = solution.restore(solution.root)[0]
        covariance = root @ root.T
        pulls = sizes * coefficients  # S b. The coefficients move by -V S b as rho grows.
        dispersion = deviance / df if self.has_dispersion else 1
        roughness = pulls @ coefficients / dispersion  # b' S b
        df_removed = sizes @ np.diag(covariance)  # trace(V S)
        by_weights = -pulls @ root @ (sums["skew"][0] @ solution.root[0])
        gradient = (roughness + df_removed - bends + by_weights) / 2

        hessian = np.diag(roughness + df_removed) / 2
        hessian -= pulls @ covariance @ pulls.T / dispersion
        hessian -= sizes @ np.square(covariance) @ sizes.T / 2
        if self.has_dispersion:
            hessian -= np.outer(roughness, roughness) / (2 * df)
        return _Point(rho, solution, criterion, gradient, hessian)


def _row_sums(solution: Solution, block: Block) -> Summary:
    """The deviance, and `skew`: how log|H| changes with the coefficients, through the rows' weights."""
    family = solution.family
    matrix, eta, mean = solution.predict(block)
    deviance = 2 * block.sum(family.loss(block.y, eta, mean) - family.least_loss(block.y))
    if family.link == "identity":
        return {"deviance": deviance, "skew": np.zeros_like(solution.beta)}
    weight_slope = block.weigh(family.curvature_slope(mean))
    skew = matrix.transposed_times(matrix.quadratic(solution.root) * weight_slope)
    return {"deviance": deviance, "skew": skew}
