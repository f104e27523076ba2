"""The coordinates in which the solver works, and the way back to the user's.

Plain normal equations lose half the digits. So the solver sees the dense columns as (X - centre) whitening, which is
well conditioned. Sparse columns are left as they are, and come first. `conditioning.py` chooses the coordinates.
"""

from dataclasses import dataclass

import numpy as np

from footsql.stats.arrays import Bools, Floats, Ints
from footsql.stats.blocks import Block
from footsql.stats.matrix import Matrix, multiply


@dataclass(frozen=True)
class Coordinates:
    """Vectors and matrices here are in the solver's order of columns."""

    order: Ints  # (columns,): each column's place in the user's order
    intercept: bool  # whether the first dense column is all ones
    centre: Floats  # (groups, dense columns)
    whitening: Floats | None  # (groups, dense columns, dense columns), upper triangular
    kept: Bools  # (groups, columns): not collinear
    reach: Floats  # (groups, columns): the largest absolute value
    extent: Floats  # the same before whitening, and in the user's order

    @property
    def split(self) -> int:
        """The number of sparse columns."""
        return len(self.order) - int(self.centre.shape[1])

    def matrix(self, block: Block) -> Matrix:
        """A block's design matrix in these coordinates."""
        groups, rows = block.y.shape
        centre = self.centre[block.groups]
        dense = np.empty((len(block.columns), groups, rows)).swapaxes(0, 1)  # each column is written in one piece
        for index, column in enumerate(block.columns):
            np.subtract(column, centre[:, index, None], out=dense[:, index])
        if self.whitening is not None:
            dense = multiply(self.whitening[block.groups].mT, dense)
        return Matrix(dense, block.sparse)

    def restore(self, values: Floats) -> Floats:
        """Take (groups, columns, k) coefficients back to the user's scale and order of columns.

        The slopes are b = whitening beta, and the intercept gives back centre' b.
        """
        sparse, dense = np.split(values, [self.split], axis=1)
        dense = dense.copy() if self.whitening is None else multiply(self.whitening, dense)
        if self.intercept:
            shift = self.centre[:, None, :] @ dense
            dense[:, 0] -= shift[:, 0]
        sparse_places, dense_places = np.split(self.order, [self.split])
        restored = np.empty_like(values)
        restored[:, sparse_places] = sparse
        restored[:, dense_places] = dense
        return restored
