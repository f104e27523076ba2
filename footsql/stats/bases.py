"""R's `poly()` and `ns()`: one variable becomes several columns.

`constants` reads the training values once. `columns` then needs only arithmetic and `clip`, so the same code
computes NumPy arrays for the fit and writes SQL for the stored macro.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from footsql.stats.arrays import Floats


class TooFewValues(ValueError):
    """The variable has too few distinct values for this basis."""


@dataclass(frozen=True)
class Powers:
    size: int
    width = 0

    def constants(self, x: Floats) -> Floats:
        return np.empty(0)

    def columns(self, x: Any, constants: Sequence[Any]) -> list[Any]:
        return [x**power for power in range(1, self.size + 1)]


@dataclass(frozen=True)
class OrthogonalPolynomial:
    size: int

    @property
    def width(self) -> int:
        """How many constants there are."""
        return 2 * self.size + 1

    def constants(self, x: Floats) -> Floats:
        if len(np.unique(x)) <= self.size:
            raise TooFewValues
        found = [len(x) ** -0.5]
        previous, current, length = np.zeros(len(x)), np.full(len(x), found[0]), 0.0
        for _ in range(self.size):
            centre = np.square(current) @ x
            following = (x - centre) * current - length * previous
            length = float(np.linalg.norm(following))
            previous, current = current, following / length
            found += [centre, length]
        return np.array(found)

    def columns(self, x: Any, constants: Sequence[Any]) -> list[Any]:
        columns = [constants[0]]
        for degree in range(self.size):
            centre, length = constants[2 * degree + 1], constants[2 * degree + 2]
            following = (x - centre) * columns[-1]
            columns.append((following - columns[-2] * constants[2 * degree] if degree else following) / length)
        return columns[1:]


@dataclass(frozen=True)
class NaturalSpline:
    """Cubic between the knots and straight beyond them. Each column is kept as a sum of its pieces."""

    size: int
    knots: Sequence[float] | None = None
    boundary: Sequence[float] | None = None

    @property
    def width(self) -> int:
        return 2 * self.size + 1 + self.size * (3 * self.size + 2)

    def constants(self, x: Floats) -> Floats:
        from scipy.interpolate import BSpline

        low, high = self.boundary or (x.min(), x.max())
        inside = x[(x >= low) & (x <= high)]
        if not len(inside):
            raise TooFewValues
        inner = np.sort(self.knots) if self.knots else np.quantile(inside, np.arange(1, self.size) / self.size)
        if low >= high or (inner <= low).any() or (inner >= high).any() or (inner[3:] == inner[:-3]).any():
            raise TooFewValues
        knots = np.array([low, *inner, high])
        padded = np.array([low] * 3 + [*knots] + [high] * 3)
        splines = BSpline(padded, np.eye(self.size + 3)[:, 1:], 3)
        # As R does: keep the combinations of B-splines that have no curvature at either end.
        straight = np.linalg.qr(splines([low, high], 2).T + 0.0, mode="complete").Q[:, 2:]
        pieces = np.stack([splines(knots[:-1], order) / scale for order, scale in ((1, 1), (2, 2), (3, 6))], axis=1)
        per_column = np.vstack([splines([low, high], 1), pieces.reshape(3 * self.size, -1)]) @ straight
        return np.concatenate([knots, np.diff(knots), per_column.T.ravel()])

    def columns(self, x: Any, constants: Sequence[Any]) -> list[Any]:
        numbers = iter(constants)
        knots = [next(numbers) for _ in range(self.size + 1)]
        pieces = [(x - knot).clip(0, next(numbers)) for knot in knots[:-1]]
        below, above = (x - knots[0]).clip(None, 0), (x - knots[-1]).clip(0, None)
        columns = []
        for _ in range(self.size):
            column = below * next(numbers) + above * next(numbers)
            for piece in pieces:
                linear, square, cube = next(numbers), next(numbers), next(numbers)
                column = column + piece * (piece * (piece * cube + square) + linear)
            columns.append(column)
        return columns


Basis = Powers | OrthogonalPolynomial | NaturalSpline
