"""Lets the solver fit many Poisson models that share one sparse design, such as the weeks of a backtest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from footsql.stats.arrays import Floats, Ints, Sparse
from footsql.stats.blocks import Block, Data
from footsql.stats.coordinates import Coordinates
from footsql.stats.families import Poisson
from footsql.stats.matrix import GramParts, Matrix
from footsql.stats.penalty import Penalty
from footsql.stats.solution import Solution
from footsql.stats.solver import NewtonSolver
from footsql.stats.stopping import checkpoint


@dataclass(frozen=True)
class Rows:
    """Each row's log mean is a signed sum of a few coefficients. The fits differ only in `y` and `weights`."""

    columns: Ints  # (rows, terms)
    signs: ArrayLike  # the same, or one for each term
    y: Floats | float  # (fits, rows), or less to broadcast
    weights: Floats | float


def solve_contrasts(parts: Sequence[Rows], start: Floats) -> Solution:
    """`start` is (fits, coefficients). The rows must pin down every coefficient in every fit."""
    fits, width = start.shape

    def for_each_fit(values: Floats | float, part: Rows) -> Floats:
        return np.broadcast_to(values, (fits, len(part.columns)))

    y = np.hstack([for_each_fit(part.y, part) for part in parts])
    weights = np.hstack([for_each_fit(part.weights, part) for part in parts])
    block = Block(np.arange(fits), [], y, weights)
    counts = np.count_nonzero(weights, axis=1)
    data = Data([lambda: block], counts, is_sparse=np.zeros(width, bool), intercept=False)
    coordinates = _PlainCoordinates(
        order=data.order,
        intercept=False,
        centre=np.zeros(start.shape),
        whitening=None,
        kept=np.ones(start.shape, bool),
        reach=np.ones(start.shape),
        extent=np.ones(start.shape),
        shared=_shared_matrix(parts, width),
    )
    return NewtonSolver(data, Poisson(), Penalty.none(width), coordinates, start).solve()


@dataclass(frozen=True)
class _SharedMatrix(Matrix):
    """The three products that the solver needs, for many fits, at a cost in proportion to the entries of one X."""

    sparse: Sparse  # (rows, coefficients)
    outer_products: Sparse  # (rows, coefficients^2): each row's with itself, flattened

    def times(self, beta: Floats) -> Floats:
        return np.ascontiguousarray(beta @ self.sparse.T)

    def transposed_times(self, values: Floats) -> Floats:
        product: Floats = values @ self.sparse
        return product

    def gram(self, weights: Floats | None) -> GramParts:
        """X' W X is the weighted sum of the rows' outer products, so one product gives it for every fit."""
        flattened = weights @ self.outer_products
        return {"dense": flattened.reshape(-1, self.split, self.split)}


@dataclass(frozen=True)
class _PlainCoordinates(Coordinates):
    """Columns of zeros and signs need no centring or scaling."""

    shared: _SharedMatrix

    def matrix(self, block: Block) -> Matrix:
        return self.shared


def _shared_matrix(parts: Sequence[Rows], width: int) -> _SharedMatrix:
    from scipy.sparse import vstack

    rows = []
    outer_products = []
    for part in parts:
        columns = part.columns
        signs = np.broadcast_to(part.signs, columns.shape).astype(float)
        rows.append(_sparse_rows(columns, signs, width))
        pair_columns = columns[:, :, None] * width + columns[:, None]
        pair_signs = signs[:, :, None] * signs[:, None]
        outer_products.append(_sparse_rows(pair_columns, pair_signs, width**2))
    return _SharedMatrix(
        dense=np.empty((0, 0, 0)),
        sparse=vstack(rows, format="csr"),
        outer_products=vstack(outer_products, format="csr"),
    )


def _sparse_rows(columns: Ints, values: Floats, width: int) -> Sparse:
    """A matrix whose row i has `values[i]` at `columns[i]`."""
    from scipy.sparse import csr_array

    checkpoint()
    rows = len(columns)
    entries_a_row = math.prod(columns.shape[1:])
    starts = np.arange(rows + 1) * entries_a_row
    return csr_array((values.ravel(), columns.ravel(), starts), shape=(rows, width))
