"""The parameters of the random effects' covariances, in the coordinates in which they are searched.

As in lme4, a level's effects are L u, with u standard normal, so a variance of zero is no special case. The search sees
L's free entries after the effects' columns are made orthonormal, and scaled so that each is known about equally well.
"""

from collections.abc import Sequence

import numpy as np

from footsql.stats.arrays import Floats
from footsql.stats.random_system import Grouping

_ZERO = 1e-4  # a standard deviation on the scale of the linear predictor, or of the residuals


class Covariances:
    def __init__(self, groupings: Sequence[Grouping], block_sizes: Sequence[Sequence[int]], weights: Floats) -> None:
        """`block_sizes` has, for each grouping, the sizes of its runs of correlated effects."""
        from scipy.linalg import block_diag

        self._values = np.vstack([grouping.values for grouping in groupings])
        self._is_in_block = block_diag(*(np.ones((size, size)) for sizes in block_sizes for size in sizes)) > 0
        self._free = np.nonzero(np.tril(self._is_in_block))
        gram = (self._values * weights) @ self._values.T / len(weights)
        self._whitening = np.linalg.inv(np.linalg.cholesky(gram * self._is_in_block)).T
        counts = [grouping.count for grouping in groupings for _ in grouping.values]
        self._scale = np.sqrt(counts)[self._free[0]]

    def start(self, std_dev: float) -> Floats:
        rows, columns = self._free
        start: Floats = np.where(rows == columns, std_dev, 0) * self._scale
        return start

    def largest(self, parameters: Floats) -> float:
        """The largest standard deviation that an effect adds to a typical row."""
        return float(np.abs(parameters / self._scale).max())

    def settled(self, parameters: Floats) -> Floats:
        """Make what has come close to zero exactly so."""
        return np.where(np.abs(parameters / self._scale) < _ZERO, 0, parameters)

    def factor(self, parameters: Floats) -> Floats:
        """L for all groupings' effects, as one block diagonal matrix."""
        lower = np.zeros(self._is_in_block.shape)
        lower[self._free] = parameters / self._scale
        return self._whitening @ lower

    def values(self, parameters: Floats) -> Floats:
        """The entries of Z L, as (effects, rows)."""
        return self.factor(parameters).T @ self._values

    def gradient(self, by_values: Floats) -> Floats:
        """Turn the derivatives by each of `values` into those by the parameters."""
        by_lower = self._whitening.T @ (self._values @ by_values.T)
        gradient: Floats = by_lower[self._free] / self._scale
        return gradient
