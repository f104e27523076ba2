"""Well-conditioned coordinates for the solver, and the columns that are collinear.

Plain normal equations lose half the digits. So dense columns are centred, and where they are still nearly
dependent they are made orthogonal with a first, rough Cholesky factor (the shifted CholeskyQR method).
"""

from dataclasses import dataclass, replace

import numpy as np

from footsql.stats.arrays import Bools, Floats
from footsql.stats.blocks import Block, Data, Summary
from footsql.stats.matrix import Matrix, assemble, diagonal, inverse_root, multiply

_COLLINEAR = 1e-7  # R's tolerance: what is left of a column's length after the earlier columns
_ROUNDING = 1e-13  # the same against its length before centring, where only rounding is left
_WELL_CONDITIONED = 1e4  # the largest variance inflation that needs no more than centring
_GRAM_NOISE = 1e-10


@dataclass(frozen=True)
class Coordinates:
    """Vectors and matrices here are in the solver's order of columns, `Data.order`."""

    centre: Floats  # (groups, dense columns)
    whitening: Floats | None  # (groups, dense columns, dense columns), upper triangular
    ridge: Floats  # (columns,), on the user's scale
    kept: Bools  # (groups, columns): not collinear
    reach: Floats  # (groups, columns): the largest absolute value
    extent: Floats  # the same before whitening, and in the user's order

    @property
    def split(self) -> int:
        return len(self.ridge) - int(self.centre.shape[1])

    def matrix(self, block: Block) -> Matrix:
        centre = self.centre[block.groups]
        dense = np.empty((len(block.groups), len(block.columns), block.y.shape[1]))
        for index, column in enumerate(block.columns):
            np.subtract(column, centre[:, index, None], out=dense[:, index])
        if self.whitening is not None:
            dense = multiply(self.whitening[block.groups].mT, dense)
        return Matrix(dense, block.sparse)

    def penalty(self, beta: Floats) -> Floats:
        """The gradient of half the ridge penalty."""
        sparse, dense = beta[:, : self.split], beta[:, self.split :, None]
        return np.hstack([sparse * self.ridge[: self.split], (self._dense_penalty() @ dense)[:, :, 0]])

    def penalised(self, gram: Floats) -> Floats:
        """Add the ridge penalty to a Gram matrix, in place."""
        if self.ridge.any():
            diagonal(gram)[:, : self.split] += self.ridge[: self.split]
            gram[:, self.split :, self.split :] += self._dense_penalty()
        return gram

    def _dense_penalty(self) -> Floats:
        ridge = self.ridge[self.split :]
        return np.diag(ridge) if self.whitening is None else multiply(self.whitening.mT * ridge, self.whitening)

    def restore(self, values: Floats, data: Data) -> Floats:
        """Take (groups, columns, k) coefficients back to the user's scale and order of columns."""
        dense = values[:, self.split :]
        dense = dense.copy() if self.whitening is None else multiply(self.whitening, dense)
        if data.intercept:
            dense[:, 0] -= (self.centre[:, None, :] @ dense)[:, 0]
        restored = np.empty_like(values)
        restored[:, data.order[: self.split]], restored[:, data.order[self.split :]] = values[:, : self.split], dense
        return restored


def find_coordinates(data: Data, ridge: Floats) -> Coordinates:
    sums = data.total(_column_sums)
    centre = sums["x"] / sums["weight"][:, None] if data.intercept else np.zeros_like(sums["x"])
    centre[:, :1] = 0
    everything = np.ones((len(centre), len(ridge)), bool)
    found, gram = _survey(data, Coordinates(centre, None, ridge[data.order], everything, everything, everything))
    found = replace(found, extent=found.reach[:, np.argsort(data.order)])
    squares = diagonal(gram)
    floor = _COLLINEAR**2 * squares
    dense = slice(found.split, None)
    floor[:, dense] = np.maximum(floor[:, dense], (_ROUNDING * centre) ** 2 * sums["weight"][:, None])

    root = inverse_root(gram, np.maximum(floor, _GRAM_NOISE * squares))
    inflation = np.vecdot(root, root) * squares
    if diagonal(root).all() and (inflation[:, dense] < _WELL_CONDITIONED).all():
        return found

    shifted = gram[:, dense, dense].copy()
    diagonal(shifted)[:] *= 1 + 1e-12  # so that a collinear column keeps a positive pivot
    whitening = inverse_root(shifted, floor[:, dense])
    found, gram = _survey(data, replace(found, whitening=whitening))
    floor[:, dense] *= diagonal(whitening) ** 2
    floor = np.maximum(floor, _GRAM_NOISE * diagonal(gram))
    kept = diagonal(inverse_root(gram, floor)) > 0
    if kept.all():
        return found
    as_written = np.argsort(data.order)  # the later term is the one to go
    kept = diagonal(inverse_root(gram[:, as_written][:, :, as_written], floor[:, as_written]))[:, data.order] > 0
    whitening = inverse_root(shifted, np.where(kept[:, dense], 0, np.inf))
    return _survey(data, replace(found, whitening=whitening, kept=kept))[0]


def _column_sums(block: Block) -> Summary:
    sums = np.array([block.sum(column) for column in block.columns], float).reshape(-1, len(block.groups))
    return {"x": sums.T, "weight": block.total_weight()}


def _survey(data: Data, coordinates: Coordinates) -> tuple[Coordinates, Floats]:
    """Measure each column's reach, and the Gram matrix."""

    def summarise(block: Block) -> Summary:
        matrix = coordinates.matrix(block)
        reach = np.maximum(matrix.dense.max(axis=2), -matrix.dense.min(axis=2))
        if block.sparse is not None:
            reach = np.hstack([np.full((1, matrix.split), np.abs(block.sparse.data).max(initial=0)), reach])
        return {"max": reach, **matrix.gram(block.weights)}

    totals = data.total(summarise)
    return replace(coordinates, reach=totals["max"]), coordinates.penalised(assemble(totals))
