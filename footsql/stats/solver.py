"""The one solver: Newton's method on a penalised likelihood, for every family, single or grouped."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from footsql.stats.arrays import Bools, Floats
from footsql.stats.blocks import Block, Data, Summary
from footsql.stats.coordinates import Coordinates, find_coordinates
from footsql.stats.families import Family
from footsql.stats.matrix import Matrix, apply_inverse, assemble, diagonal, inverse_root

# R's rule with `epsilon = 1e-13`: stop when a step gains less than this share of the deviance. The deviance is
# capped, so that a rare level is not left rough among millions of rows.
_EPSILON, _DEVIANCE_CAP = 1e-13, 1e5
_STILL = 1e-3  # under separation the gain vanishes too, but some row's linear predictor keeps moving by about one
_MAX_STEPS = 60
_SINGULAR = 1e-13
_SAMPLE_STRIDE = 32
_SAMPLE_FROM = 200_000  # rows
_SAMPLE_ROWS_PER_COLUMN = 200


@dataclass(frozen=True)
class Solution:
    data: Data
    family: Family
    coordinates: Coordinates
    beta: Floats  # (groups, columns), in the solver's coordinates
    root: Floats  # (groups, columns, columns): root root' inverts the penalised information
    failed: Bools  # no finite best fit exists, as under separation
    last_step: Floats

    @cached_property
    def kept(self) -> Bools:
        """Which columns are not collinear, in the user's order."""
        return self.coordinates.kept[:, np.argsort(self.data.order)]

    @cached_property
    def coefficients(self) -> Floats:
        """On the user's scale, and NaN where collinear."""
        return np.where(self.kept, self.restore(self.beta[:, :, None])[:, :, 0], np.nan)

    @cached_property
    def drift(self) -> Floats:
        """How far each column moved a row's linear predictor in the last step, at most."""
        return np.abs(self.restore(self.last_step[:, :, None])[:, :, 0]) * self.coordinates.extent

    @cached_property
    def runaway(self) -> Bools:
        """After a failure, the terms to blame: those that were still moving, or had grown past all meaning."""
        grown = np.abs(self.coefficients) * self.coordinates.extent > 100
        blamed = self.drift > 1e-3 * self.drift.max(axis=1, keepdims=True)
        return np.where(blamed[:, self.data.intercept :].any(axis=1, keepdims=True), blamed, grown)

    def restore(self, values: Floats) -> Floats:
        return self.coordinates.restore(values, self.data)

    def predict(self, block: Block) -> tuple[Matrix, Floats, Floats]:
        """A block's matrix, linear predictor and mean."""
        matrix = self.coordinates.matrix(block)
        eta = _linear_predictor(matrix, self.beta, block)
        return matrix, eta, self.family.mean(eta)

    def information(self, block: Block, mean: Floats) -> Floats:
        """Each row's working weight."""
        family = self.family.of(block.groups)
        slope = family.slope(mean)
        return block.weigh(slope if family.is_canonical else slope * (slope / family.variance(mean)))


def solve(data: Data, family: Family, ridge: Floats | None = None, start: Solution | None = None) -> Solution:
    """Minimise deviance + sum(ridge * coefficient^2) for each group. `start` is an earlier fit of the same columns."""
    ridge = np.zeros(len(data.is_sparse)) if ridge is None else ridge
    if start is not None:
        return _newton(data, family, start.coordinates, start.beta)
    if len(data.counts) == 1 and data.counts[0] > max(
        _SAMPLE_FROM, _SAMPLE_ROWS_PER_COLUMN * _SAMPLE_STRIDE * len(ridge)
    ):
        # A sample brings Newton's method within two or three steps of the end.
        rough = solve(data.sample(_SAMPLE_STRIDE), family, ridge / _SAMPLE_STRIDE)
        rough = replace(rough, coordinates=replace(rough.coordinates, ridge=ridge[data.order]))
        if rough.kept.all() and not rough.failed.any():
            solution = _newton(data, family, rough.coordinates, _borrowed_step(data, rough))
            if not solution.failed.any():
                return solution
    return _newton(data, family, find_coordinates(data, ridge), None)


def _borrowed_step(data: Data, rough: Solution) -> Floats:
    """A step on all rows with the sample's curvature, which gains as much as Newton's for a third of the work."""
    if rough.family.link == "identity":
        return rough.beta

    def summarise(block: Block) -> Summary:
        matrix, _, mean = rough.predict(block)
        return {"score": matrix.transposed_times(block.weigh(rough.family.derivatives(block.y, mean)[0]))}

    score = data.total(summarise)["score"] - rough.coordinates.penalty(rough.beta)
    step = apply_inverse(rough.root, score) / _SAMPLE_STRIDE
    # A long step means that the sample is unlike the rest, and then so is its curvature.
    return rough.beta + step if np.vecdot(np.abs(step), rough.coordinates.reach)[0] < 1 else rough.beta


def _newton(data: Data, family: Family, coordinates: Coordinates, start: Floats | None) -> Solution:
    shape = coordinates.kept.shape
    beta = np.zeros(shape) if start is None else start.copy()
    steps, roots, best = np.zeros(shape), np.zeros((*shape, shape[1])), np.full(shape[0], np.inf)
    active, converged = np.ones(shape[0], bool), np.zeros(shape[0], bool)
    for number in range(_MAX_STEPS):
        cold = start is None and number == 0
        totals = data.total(partial(_summarise, family, coordinates, None if cold else beta, number == 0), active)
        if number == 0:
            least = totals["least_loss"]
        penalty = coordinates.penalty(beta)
        loss = totals["loss"] + np.vecdot(beta, penalty) / 2
        overshot = active & ~(np.isfinite(loss) & (loss <= best + 1e-9 * (np.abs(best) + 1)))
        steps[overshot] /= 2
        beta[overshot] -= steps[overshot]

        moving = active & ~overshot
        information, kept = coordinates.penalised(assemble(totals)), coordinates.kept
        if moving.all():  # no copies, which count with thousands of columns
            roots = _root(information, kept)
        else:
            roots[moving] = _root(information[moving], kept[moving])
        singular = moving & ((diagonal(roots) > 0) != kept).any(axis=1)
        moving &= ~singular
        score = np.where(moving[:, None], totals["score"] - penalty, 0)
        steps[moving] = apply_inverse(roots, score)[moving]
        beta[moving] += steps[moving]
        if not cold:
            best[moving] = loss[moving]
            deviance = np.minimum(2 * np.abs(loss - least), _DEVIANCE_CAP)
            small = np.vecdot(steps, score) < _EPSILON * (deviance + 0.1)
            still = np.vecdot(np.abs(steps), coordinates.reach) < _STILL
            # A linear model's second step only mends rounding, and nothing is left for a third.
            converged |= moving & ((small & still) | (family.link == "identity"))
        active &= ~converged & ~singular
        if not active.any():
            break
    solution = Solution(data, family, coordinates, beta, roots, ~converged, steps)
    return solution if family.is_canonical else replace(solution, root=_expected_root(solution))


def _root(information: Floats, kept: Bools) -> Floats:
    return inverse_root(information, np.where(kept, _SINGULAR * diagonal(information), np.inf))


def _linear_predictor(matrix: Matrix, beta: Floats, block: Block) -> Floats:
    eta = matrix.times(beta[block.groups])
    return eta if block.offset is None else eta + block.offset


def _summarise(family: Family, coordinates: Coordinates, beta: Floats | None, is_first: bool, block: Block) -> Summary:
    """A block's share of the loss and its two derivatives. With no `beta`, the step is from the family's start."""
    family, matrix = family.of(block.groups), coordinates.matrix(block)
    eta = family.start(block.y) if beta is None else _linear_predictor(matrix, beta, block)
    mean = family.mean(eta)
    score, curvature = family.derivatives(block.y, mean)
    if beta is None:
        score = score + (1 if curvature is None else curvature) * (eta if block.offset is None else eta - block.offset)
    return {
        "loss": block.sum(family.loss(block.y, eta, mean)),
        "least_loss": block.sum(family.least_loss(block.y)) if is_first else np.zeros(len(eta)),
        "score": matrix.transposed_times(block.weigh(score)),
        **matrix.gram(block.weights if curvature is None else block.weigh(curvature)),
    }


def _expected_root(solution: Solution) -> Floats:
    """R's standard errors come from the expected information, not the observed."""

    def summarise(block: Block) -> Summary:
        matrix, _, mean = solution.predict(block)
        return matrix.gram(solution.information(block, mean))

    coordinates = solution.coordinates
    return _root(coordinates.penalised(assemble(solution.data.total(summarise))), coordinates.kept)
