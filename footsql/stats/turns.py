"""Finds where a fitted curve clearly rises and then clearly falls, or the reverse."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from footsql.stats.arrays import Floats

_COMPARED = 41  # places along the curve, each of which is compared with every other
_DRAWS = 2000
_PAIRS_AT_ONCE = 32  # their draws stay in the processor's cache
_BISECTIONS = 45
_LEFT, _RIGHT = -1, 1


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

    x: Floats  # (places,)
    heights: Floats  # (places,)
    root: Floats  # (places, coefficients), NaN if the model has no covariance
    df: float
    confidence: float

    @property
    def is_parabola(self) -> bool:
        parabola = np.polynomial.Polynomial.fit(self.x, self.heights, 2)
        gaps = np.abs(parabola(self.x) - self.heights)
        return bool(gaps.max() < 1e-8 * np.ptp(self.heights))

    def turns(self) -> list[Turn]:
        """The turns between moves that chance cannot explain, allowing for all the moves that were looked at."""
        moves = np.diff(self.heights)
        rises_and_falls = (moves > 0).any() and (moves < 0).any()
        if not rises_and_falls:
            return []
        candidates = [self._turn(index, sign) for index, sign in self._extremes()]
        return [turn for turn in candidates if turn is not None]

    def borne_out(self, turns: list[Turn], rows: Residuals) -> list[Turn]:
        """The turns that the rows show too. A stiff curve overshoots where the truth levels off, however many rows."""
        observed = np.interp(rows.x, self.x, self.heights) + rows.values
        while turns:
            strengths = self._strengths(turns, rows, observed)
            weakest = int(np.argmin(strengths))
            if strengths[weakest] > self._critical(self.confidence):
                break
            at_its_ends = (weakest - 1, weakest)
            turns = [turn for index, turn in enumerate(turns) if index not in at_its_ends]
        return turns

    def _strengths(self, turns: list[Turn], rows: Residuals, observed: Floats) -> list[float]:
        """For each stretch between turns, the t statistic of the rows' trend in the curve's direction."""
        edges = [self.x[0], *(turn.place for turn in turns), self.x[-1]]
        directions = [1 if turn.kind == "peak" else -1 for turn in turns]
        directions.append(-directions[-1])
        strengths = []
        for start, end, direction in zip(edges, edges[1:], directions):
            inside = (start <= rows.x) & (rows.x <= end)
            trend = _trend(rows.x[inside], observed[inside], rows.weights[inside])
            strengths.append(direction * trend)
        return strengths

    def _critical(self, level: float) -> float:
        from scipy.special import stdtrit

        return float(stdtrit(self.df, level))

    def _extremes(self) -> Iterator[tuple[int, int]]:
        """The index of each turn, with 1 for a peak and -1 for a trough.

        A walk from left to right keeps the direction of the last clear move, and turns at a clear move against it.
        """
        evenly_spaced = np.linspace(0, len(self.x) - 1, _COMPARED)
        places = np.unique(evenly_spaced.astype(int))
        heights = self.heights[places]
        margins = self._margins(self.root[places])
        start = 0
        direction = 0  # none yet
        for end in range(1, len(places)):
            moves = heights[end] - heights[start:end]
            opposed = np.abs(moves) if direction == 0 else -direction * moves
            clear = np.flatnonzero(opposed > margins[start:end, end])
            if not len(clear):
                continue
            if direction == 0:
                latest = int(clear[-1])
                start += latest
                direction = int(np.sign(moves[latest]))
                continue
            stretch = self.heights[places[start] : places[end]]
            index = places[start] + np.argmax(direction * stretch)
            yield int(index), direction
            start += int(np.argmax(direction * heights[start:end]))
            direction = -direction

    def _margins(self, root: Floats) -> Floats:
        """For each pair of places, the largest rise that chance gives, as (places, places).

        It is the rise's standard error times a quantile of the largest t statistic of all pairs, as in Tukey's
        simultaneous intervals. The quantile comes from a seeded simulation.
        """
        rounding = 1e-9 * float(np.ptp(self.heights))
        if not np.isfinite(root).all():
            return np.full((len(root), len(root)), rounding)
        root = np.linalg.qr(root.T).R.T  # the same covariance, in few columns
        errors: Floats = np.linalg.norm(root[:, None] - root, axis=2)
        is_uncertain = errors > 1e-9 * errors.max()
        earlier, later = np.nonzero(np.triu(is_uncertain))

        # Each pair's t statistic is its unit direction times independent normals, over the estimated scale.
        directions = (root[later] - root[earlier]) / errors[earlier, later, None]
        random = np.random.default_rng(0)
        normals = random.standard_normal((root.shape[1], _DRAWS))
        largest = np.zeros(_DRAWS)
        for start in range(0, len(directions), _PAIRS_AT_ONCE):
            statistics = directions[start : start + _PAIRS_AT_ONCE] @ normals
            largest = np.maximum(largest, statistics.max(axis=0))
        if np.isfinite(self.df):
            largest /= np.sqrt(random.chisquare(self.df, _DRAWS) / self.df)
        return float(np.quantile(largest, self.confidence)) * errors + rounding

    def _turn(self, index: int, sign: int) -> Turn | None:
        """A turn's place, with Fieller's interval: where the slope cannot be told from zero. Exact for a quadratic."""
        steps = np.diff(self.x)
        slopes = _Slopes(
            x=self.x[:-1] + steps / 2,
            values=sign * np.diff(self.heights) / steps,
            root=np.diff(self.root, axis=0) / steps[:, None],
        )
        falls_after = (slopes.values[index : index + 2] < 0).any()
        if index == 0 or not falls_after:  # the edge of a step is no turn
            return None

        rise = slopes.values[index - 1]
        bend = rise - slopes.values[index]
        position = index - 1 + rise / bend  # where the slope crosses zero
        kind = "peak" if sign > 0 else "trough"
        place = slopes.place(position)
        if not np.isfinite(slopes.root).all():
            return Turn(kind, place, np.nan, np.nan, np.nan)

        # By the delta method, the place's error is the slope's over the curvature.
        spacing = slopes.x[index] - slopes.x[index - 1]
        error = slopes.error(position) * spacing / bend
        critical = self._critical((1 + self.confidence) / 2)
        low = slopes.nearest_clear(position, _LEFT, critical, otherwise=self.x[0])
        high = slopes.nearest_clear(position, _RIGHT, critical, otherwise=self.x[-1])
        return Turn(kind, place, float(error), low, high)


@dataclass(frozen=True)
class _Slopes:
    """A curve's slopes, signed so that the turn is a peak. A position is an index that may be fractional."""

    x: Floats  # (places - 1,): halfway between the curve's places
    values: Floats  # (places - 1,)
    root: Floats  # (places - 1, coefficients)

    def place(self, position: float) -> float:
        return float(_interpolate(self.x, position))

    def error(self, position: float) -> float:
        return float(np.linalg.norm(_interpolate(self.root, position)))

    def nearest_clear(self, position: float, side: int, critical: float, otherwise: float) -> float:
        """The nearest place on this side at which the curve clearly falls away from the peak."""
        errors = np.linalg.norm(self.root, axis=1)
        is_clear = -side * self.values > critical * errors
        is_on_side = side * (np.arange(len(self.values)) - position) > 0
        beyond = np.flatnonzero(is_clear & is_on_side)
        if not len(beyond):
            return float(otherwise)
        inner = position
        outer = float(beyond[0] if side == _RIGHT else beyond[-1])
        for _ in range(_BISECTIONS):
            middle = (inner + outer) / 2
            fall = -side * _interpolate(self.values, middle)
            if fall > critical * self.error(middle):
                outer = middle
            else:
                inner = middle
        return self.place(outer)


def _interpolate(values: Floats, position: float) -> Floats:
    """Linearly, along the first axis."""
    before = min(int(position), len(values) - 2)
    change = values[before + 1] - values[before]
    between: Floats = values[before] + (position - before) * change
    return between


def _trend(x: Floats, y: Floats, weights: Floats) -> float:
    """A straight line's slope over its robust (HC0) standard error: sum(w x y) / |w x residuals|, once centred."""
    if len(x) < 2 or np.ptp(x) == 0:
        return 0
    x = x - np.average(x, weights=weights)
    y = y - np.average(y, weights=weights)
    moment = float(np.sum(weights * x * y))
    residuals = y - x * moment / np.sum(weights * x * x)
    noise = float(np.linalg.norm(weights * x * residuals))
    return moment / max(noise, 1e-12 * abs(moment), 1e-300)  # an exact line has no noise
