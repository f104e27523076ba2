"""What the solver found, and what follows from it without another pass over the rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from footsql.stats.arrays import Bools, Floats
from footsql.stats.blocks import Block, Data
from footsql.stats.coordinates import Coordinates
from footsql.stats.families import Family
from footsql.stats.matrix import Matrix
from footsql.stats.penalty import Penalty

_STILL_MOVING = 1e-3  # of the largest drift
_MEANINGLESS = 100  # a term's part in a linear predictor


@dataclass(frozen=True)
class Solution:
    data: Data
    family: Family
    penalty: Penalty
    coordinates: Coordinates
    beta: Floats  # (groups, columns), in the solver's coordinates
    root: Floats  # (groups, columns, columns): root root' inverts the penalised information
    failed: Bools  # (groups,): no finite best fit exists, as under separation
    last_step: Floats  # (groups, columns)

    @cached_property
    def kept(self) -> Bools:
        """Which columns are not collinear, in the user's order."""
        return self.data.in_user_order(self.coordinates.kept)

    @cached_property
    def coefficients(self) -> Floats:
        """On the user's scale, and NaN where collinear."""
        return np.where(self.kept, self._restore_vector(self.beta), np.nan)

    @cached_property
    def drift(self) -> Floats:
        """How far each column moved a row's linear predictor in the last step, at most."""
        step = self._restore_vector(self.last_step)
        return np.abs(step) * self.coordinates.extent

    @cached_property
    def runaway(self) -> Bools:
        """After a failure, the terms to blame: those that were still moving, or had grown past all meaning."""
        largest_drift = self.drift.max(axis=1, keepdims=True)
        moving = self.drift > _STILL_MOVING * largest_drift
        grown = np.abs(self.coefficients) * self.coordinates.extent > _MEANINGLESS
        moving_slopes = moving[:, 1:] if self.data.intercept else moving
        return np.where(moving_slopes.any(axis=1, keepdims=True), moving, grown)

    def restore(self, values: Floats) -> Floats:
        """Take (groups, columns, k) coefficients back to the user's scale and order of columns."""
        return self.coordinates.restore(values)

    def predict(self, block: Block) -> tuple[Matrix, Floats, Floats]:
        """A block's matrix, linear predictor and mean."""
        matrix = self.coordinates.matrix(block)
        eta = linear_predictor(matrix, self.beta, block)
        return matrix, eta, self.family.mean(eta)

    def mean(self, block: Block) -> Floats:
        """Each row's fitted value, (groups, rows)."""
        _, _, mean = self.predict(block)
        return mean

    def score(self, block: Block, mean: Floats) -> Floats:
        """Each row's weighted derivative of the log-likelihood by its linear predictor."""
        return block.weigh(self.family.of(block.groups).score(block.y, mean))

    def information(self, block: Block, mean: Floats) -> Floats:
        """Each row's working weight: weight * slope^2 / variance."""
        family = self.family.of(block.groups)
        slope = family.slope(mean)
        if family.is_canonical:  # the variance is the slope, and 0 / 0 is avoided
            return block.weigh(slope)
        return block.weigh(slope * (slope / family.variance(mean)))

    def _restore_vector(self, vector: Floats) -> Floats:
        return self.restore(vector[:, :, None])[:, :, 0]


def linear_predictor(matrix: Matrix, beta: Floats, block: Block) -> Floats:
    """eta = X beta + offset, as (groups, rows). `beta` has a row for every group of the data."""
    eta = matrix.times(beta[block.groups])
    return eta if block.offset is None else eta + block.offset
