"""The one solver: Newton's method on a penalised likelihood, for every family, single or grouped.

For each group it minimises sum(weight * loss(y, eta)) + penalty(beta), where eta = X beta + offset. A step solves

    (X' W X + S) step = X' score - S beta

with W the rows' curvatures and S the penalty's matrix. For a canonical link this is the iteratively reweighted least
squares of R's `glm.fit` (McCullagh and Nelder, Generalized Linear Models, 1989, section 2.5).
"""

from dataclasses import replace
from functools import partial

import numpy as np

from footsql.stats.arrays import Bools, Floats
from footsql.stats.blocks import Block, Data, Summary
from footsql.stats.conditioning import find_coordinates
from footsql.stats.coordinates import Coordinates
from footsql.stats.families import Family
from footsql.stats.matrix import GramParts, apply_inverse, assemble, diagonal, inverse_root
from footsql.stats.penalty import Penalty
from footsql.stats.solution import Solution, linear_predictor

__all__ = ["NewtonSolver", "Solution", "solve"]

_EPSILON = 1e-13  # the share of the deviance that a step must gain, as `epsilon` in R's `glm.control`
_DEVIANCE_CAP = 1e5
_STILL = 1e-3  # on the scale of the linear predictor
_LOSS_NOISE = 1e-9  # a share of the loss
_MAX_STEPS = 60
_SINGULAR = 1e-13  # a pivot's share of its diagonal entry
_SAMPLE_STRIDE = 32
_SAMPLE_FROM = 200_000  # rows
_SAMPLE_ROWS_PER_COLUMN = 200
_BORROWED_STEPS = 4
_GOOD_PROGRESS = 0.01  # a step's gain, as a share of the last one's


def solve(data: Data, family: Family, penalty: Penalty | None = None, start: Solution | None = None) -> Solution:
    """Fit each group under `penalty`. `start` is an earlier fit of the same columns, under any penalty."""
    penalty = penalty or Penalty.none(data.width)
    if start is not None:
        return _solve_from(start, data, family, penalty)
    if _is_worth_sampling(data):
        solution = _solve_from_sample(data, family, penalty)
        if solution is not None:
            return solution
    return NewtonSolver(data, family, penalty, find_coordinates(data, penalty)).solve()


class _Derivatives(GramParts):
    """The totals of one pass, without the penalty. The Gram matrix is X' W X."""

    loss: Floats  # (groups,)
    least_loss: Floats  # (groups,): the loss of a perfect fit, in the first pass only
    score: Floats  # (groups, columns)


class NewtonSolver:
    """Takes all groups' steps together, each in one pass over the rows. A group leaves once it is settled.

    `start` is (groups, columns), in the given coordinates. Without it, the family's guess at each row is the start.
    """

    def __init__(
        self, data: Data, family: Family, penalty: Penalty, coordinates: Coordinates, start: Floats | None = None
    ) -> None:
        self.data = data
        self.family = family
        self.penalty = penalty
        self.coordinates = coordinates

        groups, columns = coordinates.kept.shape
        self.beta = np.zeros((groups, columns)) if start is None else start.copy()
        self.step = np.zeros((groups, columns))
        self.root = np.zeros((groups, columns, columns))
        self.best_loss = np.full(groups, np.inf)
        self.least_loss = np.zeros(groups)
        self.active = np.ones(groups, bool)
        self.converged = np.zeros(groups, bool)
        self.is_first_pass = True
        self.is_guessing = start is None  # the rows' linear predictors come from the family, not from beta

    def solve(self) -> Solution:
        for _ in range(_MAX_STEPS):
            self._iterate()
            if not self.active.any():
                break
        failed = ~self.converged
        solution = Solution(
            self.data, self.family, self.penalty, self.coordinates, self.beta, self.root, failed, self.step
        )
        if self.family.is_canonical:
            return solution
        return replace(solution, root=self._expected_root(solution))

    def _iterate(self) -> None:
        totals = self.data.total(self._summarise, self.active)
        if self.is_first_pass:
            self.least_loss = totals["least_loss"]
        loss = totals["loss"] + self.penalty.value(self.beta, self.coordinates)
        score = totals["score"] - self.penalty.gradient(self.beta, self.coordinates)

        overshot = self._halve_bad_steps(loss)
        singular = self._factorise(totals, self.active & ~overshot)
        moving = self.active & ~overshot & ~singular
        score = np.where(moving[:, None], score, 0)  # the other groups' scores need not be finite
        self._take_step(score, moving)

        # No coefficients give the family's guess, so its loss is not one for later steps to beat.
        if not self.is_guessing:
            self.best_loss[moving] = loss[moving]
            self.converged |= moving & self._has_converged(loss, score)
        self.active &= ~self.converged & ~singular
        self.is_first_pass = False
        self.is_guessing = False

    def _summarise(self, block: Block) -> _Derivatives:
        """A block's share of the loss and of its two derivatives."""
        family = self.family.of(block.groups)
        matrix = self.coordinates.matrix(block)
        eta = family.start(block.y) if self.is_guessing else linear_predictor(matrix, self.beta, block)
        mean = family.mean(eta)
        score, curvature = family.derivatives(block.y, mean)
        if self.is_guessing:
            # Beta is zero, so the step must also cover the way to the guess: it fits the working response.
            guess = eta if block.offset is None else eta - block.offset
            score = score + (guess if curvature is None else curvature * guess)
        weights = block.weights if curvature is None else block.weigh(curvature)
        least_loss = np.zeros(len(eta))
        if self.is_first_pass:  # no coefficient changes it
            least_loss = block.sum(family.least_loss(block.y))
        return {
            "loss": block.sum(family.loss(block.y, eta, mean)),
            "least_loss": least_loss,
            "score": matrix.transposed_times(block.weigh(score)),
            **matrix.gram(weights),
        }

    def _halve_bad_steps(self, loss: Floats) -> Bools:
        """Take back half of each step that raised the loss or overflowed, and say which groups those are.

        The loss is convex and a Newton step points downhill, so a short enough step always lowers it.
        """
        # Near the end a step gains less than the rounding of a long sum, which must not count as a rise.
        noise = _LOSS_NOISE * (np.abs(self.best_loss) + 1)
        is_better = np.isfinite(loss) & (loss <= self.best_loss + noise)
        overshot: Bools = self.active & ~is_better
        self.step[overshot] /= 2
        self.beta[overshot] -= self.step[overshot]
        return overshot

    def _factorise(self, totals: GramParts, groups: Bools) -> Bools:
        """Update the root of these groups' inverse information, and say which of them are singular.

        Collinear columns are already out. If another is lost, its rows' curvature has vanished, as under separation.
        """
        information = self._information(totals)
        kept = self.coordinates.kept
        if groups.all():  # no copies, which count with thousands of columns
            self.root = _root(information, kept)
        else:
            self.root[groups] = _root(information[groups], kept[groups])
        has_pivot = diagonal(self.root) > 0
        singular: Bools = groups & (has_pivot != kept).any(axis=1)
        return singular

    def _take_step(self, score: Floats, moving: Bools) -> None:
        self.step[moving] = apply_inverse(self.root, score)[moving]
        self.beta[moving] += self.step[moving]

    def _has_converged(self, loss: Floats, score: Floats) -> Bools:
        """R's rule, on the gain in deviance that the step promises, so that no pass is spent on checking it."""
        if self.family.link == "identity":  # the second step only mends rounding, and nothing is left for a third
            return np.ones(len(loss), bool)
        gain = np.vecdot(self.step, score)
        # The cap keeps a rare level from being left rough among millions of rows.
        deviance = np.minimum(2 * np.abs(loss - self.least_loss), _DEVIANCE_CAP)
        is_small: Bools = gain < _EPSILON * (deviance + 0.1)
        # Under separation the gain vanishes too, but some row's linear predictor keeps moving by about one.
        is_still = _largest_move(self.step, self.coordinates) < _STILL
        return is_small & is_still

    def _information(self, totals: GramParts) -> Floats:
        """X' W X + S, as (groups, columns, columns)."""
        information = assemble(totals)
        self.penalty.add_matrix(information, self.coordinates)
        return information

    def _expected_root(self, solution: Solution) -> Floats:
        """R's standard errors come from the expected information, not the observed."""

        def summarise(block: Block) -> GramParts:
            matrix, _, mean = solution.predict(block)
            return matrix.gram(solution.information(block, mean))

        information = self._information(self.data.total(summarise))
        return _root(information, self.coordinates.kept)


def _root(information: Floats, kept: Bools) -> Floats:
    """The root of the inverse over the kept columns. No pivot passes an infinite floor, so the others stay zero."""
    floor = np.where(kept, _SINGULAR * diagonal(information), np.inf)
    return inverse_root(information, floor)


def _largest_move(step: Floats, coordinates: Coordinates) -> Floats:
    """For each group, a bound on how far the step moves any row's linear predictor."""
    bound: Floats = np.vecdot(np.abs(step), coordinates.reach)
    return bound


def _solve_from(start: Solution, data: Data, family: Family, penalty: Penalty) -> Solution:
    if penalty.equals(start.penalty):
        return NewtonSolver(data, family, penalty, start.coordinates, start.beta).solve()
    # Another penalty may leave other columns collinear, and need another whitening, in which beta means nothing.
    coordinates = find_coordinates(data, penalty)
    is_only_centred = coordinates.whitening is None and start.coordinates.whitening is None
    beta = start.beta if is_only_centred and not start.failed.any() else None
    return NewtonSolver(data, family, penalty, coordinates, beta).solve()


def _is_worth_sampling(data: Data) -> bool:
    fewest_rows = max(_SAMPLE_FROM, _SAMPLE_ROWS_PER_COLUMN * _SAMPLE_STRIDE * data.width)
    return len(data.counts) == 1 and bool(data.counts[0] > fewest_rows)


def _solve_from_sample(data: Data, family: Family, penalty: Penalty) -> Solution | None:
    """Start Newton's method near the end, from a sample's fit. None if it is no guide to the rest."""
    rough = solve(data.sample(_SAMPLE_STRIDE), family, penalty.scaled(1 / _SAMPLE_STRIDE))
    if rough.failed.any() or not rough.kept.all():
        return None
    start = rough.beta if family.link == "identity" else _borrowed_steps(data, penalty, rough)
    solution = NewtonSolver(data, family, penalty, rough.coordinates, start).solve()
    return None if solution.failed.any() else solution


def _borrowed_steps(data: Data, penalty: Penalty, rough: Solution) -> Floats:
    """Step on all rows with the sample's curvature, for a third of the work of Newton's steps."""
    solution = rough
    last_gain = None
    for _ in range(_BORROWED_STEPS):
        score = data.total(partial(_score, solution))["score"] - penalty.gradient(solution.beta, rough.coordinates)
        step = apply_inverse(rough.root, score) / _SAMPLE_STRIDE
        # A long step means that the sample is unlike the rest, and then so is its curvature.
        if not _largest_move(step, rough.coordinates)[0] < 1:
            break
        solution = replace(solution, beta=solution.beta + step)
        gain = np.vecdot(step, score).item()
        if not gain or (last_gain and _is_newtons_turn(gain, last_gain)):
            break
        last_gain = gain
    return solution.beta


def _is_newtons_turn(gain: float, last_gain: float) -> bool:
    """Each borrowed step cuts the gain by about the same factor, which foretells the next one's."""
    factor = gain / last_gain
    is_slow = factor > _GOOD_PROGRESS
    needs_one_pass = gain * factor < _EPSILON * _DEVIANCE_CAP
    return is_slow or needs_one_pass


def _score(solution: Solution, block: Block) -> Summary:
    matrix, _, mean = solution.predict(block)
    return {"score": matrix.transposed_times(solution.score(block, mean))}
