"""Lets the solver fit many Poisson models that share one sparse design, such as the weeks of a backtest."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from footsql.stats.arrays import Floats, Ints
from footsql.stats.blocks import Block, Data, Summary
from footsql.stats.coordinates import Coordinates
from footsql.stats.families import Poisson
from footsql.stats.solver import Solution, solve
from footsql.stats.stopping import checkpoint


@dataclass(frozen=True)
class Rows:
    """Each row's log mean is a signed sum of a few coefficients. The fits differ only in `y` and `weights`."""

    columns: Ints  # (rows, terms)
    signs: Any  # the same, or one for each term
    y: Floats | float  # (fits, rows), or less to broadcast
    weights: Floats | float


def solve_contrasts(parts: list[Rows], start: Floats) -> Solution:
    """`start` is (fits, coefficients). The rows must pin down every coefficient in every fit."""
    fits, width = start.shape
    y, weights = (
        np.hstack([np.broadcast_to(getattr(part, name), (fits, len(part.columns))) for part in parts])
        for name in ("y", "weights")
    )
    block = Block(np.arange(fits), [], y, weights)
    data = Data([lambda: block], np.count_nonzero(weights, axis=1), np.zeros(width, bool), intercept=False)
    ones = np.ones(start.shape)
    plain = _Plain(0 * ones, None, np.zeros(width), ones > 0, ones, ones, _SharedMatrix(parts, width))
    return solve(data, Poisson(), start=Solution(data, Poisson(), plain, start, np.empty(0), ones[:, 0] < 0, 0 * ones))


class _SharedMatrix:
    """The solver's `Matrix`, at a cost in proportion to the entries that are not zero."""

    def __init__(self, parts: list[Rows], width: int) -> None:
        from scipy.sparse import csr_array, vstack

        def sparse(columns: Ints, values: Floats, size: int) -> Any:
            checkpoint()
            starts = np.arange(len(columns) + 1) * int(np.prod(columns.shape[1:]))
            return csr_array((values.ravel(), columns.ravel(), starts), shape=(len(columns), size))

        terms = [(part.columns, np.broadcast_to(part.signs, part.columns.shape).astype(float)) for part in parts]
        self.width = width
        self.x = vstack([sparse(columns, signs, width) for columns, signs in terms], format="csr")
        squares = [sparse(c[:, :, None] * width + c[:, None], s[:, :, None] * s[:, None], width**2) for c, s in terms]
        self.squares = vstack(squares, format="csr")  # each row's outer product with itself, flattened

    def times(self, beta: Floats) -> Floats:
        return np.ascontiguousarray(beta @ self.x.T)

    def transposed_times(self, values: Floats) -> Floats:
        return values @ self.x

    def gram(self, weights: Floats) -> Summary:
        return {"dense": (weights @ self.squares).reshape(-1, self.width, self.width)}


@dataclass(frozen=True)
class _Plain(Coordinates):
    """Columns of zeros and signs need no centring or scaling."""

    shared: _SharedMatrix

    def matrix(self, block: Block) -> Any:
        return self.shared
