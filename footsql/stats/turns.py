"""Finds where a fitted curve clearly rises and then clearly falls, or the reverse."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from footsql.stats.arrays import Floats

_COMPARED = 41  # places along the curve, each of which is compared with every other
_DRAWS = 2000


class Turn(NamedTuple):
    kind: str
    place: float
    std_error: float
    low: float
    high: float


class Residuals(NamedTuple):
    """The training rows, on the scale of the link."""

    x: Floats
    values: Floats
    weights: Floats


@dataclass(frozen=True)
class Curve:
    """Heights at the places `x`. The error of a height is its row of `root` times independent normals."""

    x: Floats
    heights: Floats
    root: Floats  # NaN if the model has no covariance
    df: float
    confidence: float

    @property
    def is_parabola(self) -> bool:
        parabola = np.polynomial.Polynomial.fit(self.x, self.heights, 2)
        return bool(np.abs(parabola(self.x) - self.heights).max() < 1e-8 * np.ptp(self.heights))

    def turns(self) -> list[Turn]:
        """The turns between moves that chance cannot explain, allowing for all the moves that were looked at."""
        moves = np.diff(self.heights)
        if not ((moves > 0).any() and (moves < 0).any()):
            return []
        return [turn for index, sign in self._extremes() if (turn := self._turn(index, sign))]

    def borne_out(self, turns: list[Turn], rows: Residuals) -> list[Turn]:
        """The turns that the rows show too. A stiff curve overshoots where the truth levels off, however many rows."""
        observed = np.interp(rows.x, self.x, self.heights) + rows.values
        while turns:
            edges = [self.x[0], *(turn.place for turn in turns), self.x[-1]]
            signs = [1 if turn.kind == "peak" else -1 for turn in turns]
            strengths = []
            for start, end, sign in zip(edges, edges[1:], [*signs, -signs[-1]]):
                inside = (start <= rows.x) & (rows.x <= end)
                strengths.append(sign * _trend(rows.x[inside], observed[inside], rows.weights[inside]))
            weakest = int(np.argmin(strengths))
            if strengths[weakest] > self._critical(self.confidence):
                break
            turns = [turn for index, turn in enumerate(turns) if index not in (weakest - 1, weakest)]
        return turns

    def _critical(self, level: float) -> float:
        from scipy.special import stdtrit

        return float(stdtrit(self.df, level))

    def _extremes(self) -> Iterator[tuple[int, int]]:
        """The index of each turn, with 1 for a peak and -1 for a trough."""
        places = np.unique(np.linspace(0, len(self.x) - 1, _COMPARED).astype(int))
        heights, margins = self.heights[places], self._margins(self.root[places])
        start, direction = 0, 0
        for end in range(1, len(places)):
            moves = heights[end] - heights[start:end]
            opposed = np.abs(moves) if direction == 0 else -direction * moves
            clear = np.flatnonzero(opposed > margins[start:end, end])
            if not len(clear):
                continue
            if direction == 0:
                start, direction = start + int(clear[-1]), int(np.sign(moves[clear[-1]]))
                continue
            index = places[start] + np.argmax(direction * self.heights[places[start] : places[end]])
            yield int(index), direction
            start, direction = start + int(np.argmax(direction * heights[start:end])), -direction

    def _margins(self, root: Floats) -> Floats:
        """For each pair of places, the largest rise that chance gives, by a seeded simulation of the worst pair."""
        rounding = 1e-9 * np.ptp(self.heights)
        if not np.isfinite(root).all():
            return np.full((len(root), len(root)), rounding)
        root = np.linalg.qr(root.T).R.T  # the same covariance, in few columns
        errors = np.linalg.norm(root[:, None] - root, axis=2)
        earlier, later = np.nonzero(np.triu(errors > 1e-9 * errors.max()))
        random = np.random.default_rng(0)
        draws = root @ random.standard_normal((root.shape[1], _DRAWS))
        if np.isfinite(self.df):
            draws /= np.sqrt(random.chisquare(self.df, _DRAWS) / self.df)
        worst = np.max((draws[later] - draws[earlier]) / errors[earlier, later, None], axis=0, initial=0)
        return np.quantile(worst, self.confidence) * errors + rounding

    def _turn(self, index: int, sign: int) -> Turn | None:
        """A turn's place, with Fieller's interval: where the slope cannot be told from zero. Exact for a quadratic."""
        steps = np.diff(self.x)
        middles = self.x[:-1] + steps / 2
        slopes, root = sign * np.diff(self.heights) / steps, np.diff(self.root, axis=0) / steps[:, None]
        if index == 0 or not (slopes[index : index + 2] < 0).any():  # the edge of a step is no turn
            return None

        def along(values: Floats, position: float) -> Floats:
            before = min(int(position), len(slopes) - 2)
            return values[before] + (position - before) * (values[before + 1] - values[before])

        bend = slopes[index - 1] - slopes[index]
        position = index - 1 + slopes[index - 1] / bend
        kind, place = "peak" if sign > 0 else "trough", float(along(middles, position))
        if not np.isfinite(root).all():
            return Turn(kind, place, np.nan, np.nan, np.nan)
        critical = self._critical((1 + self.confidence) / 2)

        def end(side: int) -> float:
            """The nearest place on this side at which the slope is clear, or else the end of the range."""
            is_clear = -side * slopes > critical * np.linalg.norm(root, axis=1)
            beyond = np.flatnonzero(is_clear & (side * (np.arange(len(slopes)) - position) > 0))
            if not len(beyond):
                return float(self.x[-1 if side > 0 else 0])
            inner, outer = position, float(beyond[0 if side > 0 else -1])
            for _ in range(45):
                middle = (inner + outer) / 2
                if -side * along(slopes, middle) > critical * np.linalg.norm(along(root, middle)):
                    outer = middle
                else:
                    inner = middle
            return float(along(middles, outer))

        error = np.linalg.norm(along(root, position)) * (middles[index] - middles[index - 1]) / bend
        return Turn(kind, place, float(error), end(-1), end(1))


def _trend(x: Floats, y: Floats, weights: Floats) -> float:
    """A straight line's slope over its robust standard error."""
    if len(x) < 2 or np.ptp(x) == 0:
        return 0
    x, y = x - np.average(x, weights=weights), y - np.average(y, weights=weights)
    moment = np.sum(weights * x * y)
    residuals = y - x * moment / np.sum(weights * x * x)
    return float(moment / max(np.linalg.norm(weights * x * residuals), 1e-12 * abs(moment), 1e-300))
