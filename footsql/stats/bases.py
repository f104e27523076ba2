"""R's `poly()` and `ns()`, and mgcv's `s()`: one variable becomes several columns.

`constants` reads the training values once. `columns` then needs only arithmetic and `clip`, so the same code
computes NumPy arrays for the fit and writes SQL for the stored macro.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from footsql.stats.arrays import Floats


class TooFewValues(ValueError):
    """The variable has too few distinct values for this basis."""


@dataclass(frozen=True)
class Powers:
    """x, x^2 and so on: `poly(raw = TRUE)`."""

    size: int
    width = 0

    def constants(self, x: Floats) -> Floats:
        return np.empty(0)

    def columns(self, x: Any, constants: Sequence[Any]) -> list[Any]:
        return [x**power for power in range(1, self.size + 1)]


@dataclass(frozen=True)
class OrthogonalPolynomial:
    """Polynomials that are orthonormal over the training values, by the three-term recurrence of R's `predict.poly`:

        p[k] = ((x - centre[k]) p[k - 1] - length[k - 1] p[k - 2]) / length[k]

    The constants are p[0], and then each degree's centre and length.
    """

    size: int

    @property
    def width(self) -> int:
        """How many constants there are."""
        return 2 * self.size + 1

    def constants(self, x: Floats) -> Floats:
        if len(np.unique(x)) <= self.size:
            raise TooFewValues
        found = [len(x) ** -0.5]
        previous = np.zeros(len(x))
        current = np.full(len(x), found[0])
        length = 0.0
        for _ in range(self.size):
            centre = np.square(current) @ x
            following = (x - centre) * current - length * previous
            length = float(np.linalg.norm(following))
            previous, current = current, following / length
            found += [centre, length]
        return np.array(found)

    def columns(self, x: Any, constants: Sequence[Any]) -> list[Any]:
        columns = [constants[0]]
        centres = constants[1::2]
        lengths = constants[2::2]
        for degree in range(self.size):
            following = (x - centres[degree]) * columns[-1]
            if degree > 0:
                following = following - columns[-2] * lengths[degree - 1]
            columns.append(following / lengths[degree])
        return columns[1:]


@dataclass(frozen=True)
class NaturalSpline:
    """Cubic between the knots and straight beyond them: R's `splines::ns`. Each column is kept as a sum of its pieces.

    The constants are the size + 1 knots, the widths of the pieces between them, and then for each column its slopes
    below and above the knots and three coefficients for each piece.
    """

    size: int
    knots: Sequence[float] | None = None
    boundary: Sequence[float] | None = None

    @property
    def width(self) -> int:
        """How many constants there are."""
        knots_and_widths = 2 * self.size + 1
        per_column = 2 + 3 * self.size
        return knots_and_widths + self.size * per_column

    def constants(self, x: Floats) -> Floats:
        from scipy.interpolate import BSpline

        knots = self._all_knots(x)
        ends = knots[[0, -1]]
        padded = np.pad(knots, 3, mode="edge")
        without_first = np.eye(self.size + 3)[:, 1:]  # the model's intercept stands for the first B-spline
        splines = BSpline(padded, without_first, 3)

        # As R does: keep the combinations of B-splines that have no curvature at either end.
        curvatures = splines(ends, 2).T + 0.0  # a negative zero would flip the signs that QR chooses
        straight = np.linalg.qr(curvatures, mode="complete").Q[:, 2:]

        # A piece is its Taylor series at its left knot.
        taylor = [splines(knots[:-1], order) / math.factorial(order) for order in (1, 2, 3)]
        pieces = np.stack(taylor, axis=1).reshape(3 * self.size, -1)
        end_slopes = splines(ends, 1)
        per_column = np.vstack([end_slopes, pieces]) @ straight
        return np.concatenate([knots, np.diff(knots), per_column.T.ravel()])

    def _all_knots(self, x: Floats) -> Floats:
        """The boundary and the knots inside it, which are at quantiles unless given."""
        low, high = self.boundary or (x.min(), x.max())
        inside = x[(x >= low) & (x <= high)]
        if not len(inside):
            raise TooFewValues
        shares = np.arange(1, self.size) / self.size
        inner = np.sort(self.knots) if self.knots else np.quantile(inside, shares)
        is_outside = (inner <= low) | (inner >= high)
        is_fourfold = inner[3:] == inner[:-3]  # the curve could jump there
        if low >= high or is_outside.any() or is_fourfold.any():
            raise TooFewValues
        return np.array([low, *inner, high], float)

    def columns(self, x: Any, constants: Sequence[Any]) -> list[Any]:
        numbers = iter(constants)
        knots = [next(numbers) for _ in range(self.size + 1)]
        widths = [next(numbers) for _ in range(self.size)]
        # How far x has come through each piece, and how far it lies beyond the boundary.
        pieces = [(x - knot).clip(0, width) for knot, width in zip(knots, widths)]
        below = (x - knots[0]).clip(None, 0)
        above = (x - knots[-1]).clip(0, None)
        columns = []
        for _ in range(self.size):
            column = below * next(numbers) + above * next(numbers)
            for piece in pieces:
                linear, square, cube = next(numbers), next(numbers), next(numbers)
                column = column + piece * (piece * (piece * cube + square) + linear)
            columns.append(column)
        return columns


@dataclass(frozen=True)
class Smooth:
    """The curves of mgcv's `s(bs = "cr")`: natural splines with knots at quantiles of the distinct values.

    The first column is the straight line. The others are bends, chosen so that the curve's roughness, the integral of
    its squared second derivative, is their coefficients' sum of squares. So a ridge on them is the smoothing penalty.
    The constants are a `NaturalSpline`'s, and then each column's mean, which is taken off.
    """

    size: int

    @property
    def width(self) -> int:
        """How many constants there are."""
        return NaturalSpline(self.size).width + self.size

    def constants(self, x: Floats) -> Floats:
        distinct, counts = np.unique(x, return_counts=True)
        if len(distinct) <= self.size:
            raise TooFewValues
        spline = NaturalSpline(self.size)
        knots, widths, per_column = np.split(spline.constants(distinct), [self.size + 1, 2 * self.size + 1])
        per_column = per_column.reshape(self.size, -1)
        recombined = self._line_and_bends(widths, per_column)
        constants = np.concatenate([knots, widths, recombined.ravel()])
        means = [column @ counts / len(x) for column in spline.columns(distinct, constants.tolist())]
        return np.append(constants, means)

    def _line_and_bends(self, widths: Floats, per_column: Floats) -> Floats:
        """Recombine the spline's columns. Roughness is measured as if x ran from 0 to 1."""
        span = widths.sum()
        # On a piece the second derivative is a straight line, whose square two Gauss points integrate exactly.
        squares, cubes = per_column[:, 3::3], per_column[:, 4::3]
        points = [widths * (1 + sign / math.sqrt(3)) / 2 for sign in (-1, 1)]
        curvatures = np.hstack([(2 * squares + 6 * cubes * t) * np.sqrt(widths / 2 * span**3) for t in points])
        directions, roughness, _ = np.linalg.svd(curvatures, full_matrices=False)
        bends = (directions[:, :-1] / roughness[:-1]).T[::-1] @ per_column  # the last direction has no roughness
        bends *= np.copysign(1, bends[:, :1])  # the signs of an SVD differ between machines
        line = np.array([1, 1, *[1, 0, 0] * self.size]) / span
        return np.vstack([line, bends])

    def columns(self, x: Any, constants: Sequence[Any]) -> list[Any]:
        uncentred = NaturalSpline(self.size).columns(x, constants)
        return [column - mean for column, mean in zip(uncentred, constants[-self.size :])]


Basis = Powers | OrthogonalPolynomial | NaturalSpline | Smooth
