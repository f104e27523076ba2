"""Statistics that need the rows in order. Arrays are (groups, rows)."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from footsql.stats.arrays import Bools, Floats, Ints
from footsql.stats.blocks import Block

RANKED_ROWS = 25_000_000  # these hold a number for every row, so they stop here
QUARTILES = ("residual_min", "residual_q1", "residual_median", "residual_q3", "residual_max")
_LARGEST_SCORE = 1e6
_STEPS_A_UNIT = 2.0**36  # with the largest score and the outcome's bit, a key fits in 64 bits


class _LargeGroup:
    """The rows of a group that spans blocks, in any order."""

    def __init__(self, rows: int, with_auc: bool, is_weighted: bool) -> None:
        self.residuals = np.empty((1, rows))
        self.keys = np.empty((1, rows), np.int64) if with_auc else None
        self.weights = np.empty((1, rows)) if with_auc and is_weighted else None
        self._filled = 0

    def reserve(self, rows: int) -> slice:
        start = self._filled
        self._filled += rows
        return slice(start, self._filled)


class Ranked:
    """The residual quartiles and the AUC, collected during a pass. A group is whole in one block, or alone in many."""

    def __init__(self, counts: Ints, with_auc: bool) -> None:
        self.counts = counts
        self.with_auc = with_auc
        self.quartiles = np.full((len(counts), len(QUARTILES)), np.nan)
        self.auc = np.full(len(counts), np.nan)
        self._large: dict[int, _LargeGroup] = {}
        self._lock = threading.Lock()

    def add(self, block: Block, residuals: Floats, eta: Floats) -> None:
        rows = self.counts[block.groups[0]]
        if rows > RANKED_ROWS:
            return
        if rows > residuals.shape[1]:
            self._keep(block, residuals, eta)
            return
        padded = block.real(residuals, np.inf).copy()
        self.quartiles[block.groups] = quartiles(padded, self.counts[block.groups])
        if self.with_auc:
            self.auc[block.groups] = auc(rank_keys(eta, block.y), block.weights)

    def _keep(self, block: Block, residuals: Floats, eta: Floats) -> None:
        """Hold part of a large group until the pass is over."""
        group = int(block.groups[0])
        with self._lock:
            if group not in self._large:
                is_weighted = block.weights is not None
                self._large[group] = _LargeGroup(self.counts[group], self.with_auc, is_weighted)
            large = self._large[group]
            rows = large.reserve(residuals.shape[1])
        # Each thread has rows of its own, so copying needs no lock.
        large.residuals[:, rows] = residuals
        if large.keys is not None:
            large.keys[:, rows] = rank_keys(eta, block.y)
        if large.weights is not None:
            large.weights[:, rows] = block.weights

    def metrics(self) -> dict[str, Floats]:
        for group, large in self._large.items():
            with ThreadPoolExecutor(1) as thread:  # the quartiles are found while the keys are sorted
                found = thread.submit(quartiles, large.residuals, self.counts[[group]])
                if large.keys is not None:
                    self.auc[group] = auc(large.keys, large.weights)[0]
                self.quartiles[group] = found.result()[0]
        return {"auc": self.auc, **dict(zip(QUARTILES, self.quartiles.T))}


def quartiles(values: Floats, counts: Ints) -> Floats:
    """The minimum, three quartiles and maximum, (groups, 5), interpolated as by R's `quantile(type = 7)`.

    Reorders `values`, whose padding is infinite.
    """
    position = (counts[:, None] - 1) * np.linspace(0, 1, 5)
    floor = np.floor(position).astype(int)
    ceiling = np.ceil(position).astype(int)
    if len(values) == 1:
        _select(values[0], sorted({*floor[0], *ceiling[0]}))
    else:
        values.sort(axis=1)
    below = np.take_along_axis(values, floor, axis=1)
    above = np.take_along_axis(values, ceiling, axis=1)
    return below + (above - below) * (position % 1)


def _select(values: Floats, places: list[int]) -> None:
    """Put at each place the value that a sort would. NumPy's quick way to do so takes one place at a time."""
    if not places:
        return
    middle = len(places) // 2
    cut = places[middle]
    values.partition(cut)
    _select(values[:cut], places[:middle])
    _select(values[cut + 1 :], [place - cut - 1 for place in places[middle + 1 :]])


def rank_keys(score: Floats, event: Floats) -> Ints:
    """Pack a score and its outcome into one integer. Rounding keeps equal rows tied despite last-digit noise."""
    bounded = np.clip(score, -_LARGEST_SCORE, _LARGEST_SCORE)
    steps = np.rint(bounded * _STEPS_A_UNIT).astype(np.int64)
    return steps * 2 + (event > 0)


def auc(keys: Ints, weights: Floats | None = None) -> Floats:
    """The chance that an event scores above a non-event, with ties counting half, as (groups,). Overwrites `keys`.

    This is Mann and Whitney's U over the number of pairs (Hanley and McNeil, 1982). Wins are counted twice, with events
    sorted after their ties and then before them, so that a tie is one win in two.
    """
    wins = np.zeros(len(keys))
    for flip in (0, 1):  # of the low bit, which orders the ties
        keys ^= flip
        is_nearly_sorted = flip == 1  # for which a stable sort is quick
        if weights is None:
            keys.sort(axis=1, stable=is_nearly_sorted)
        else:
            order = keys.argsort(axis=1, stable=is_nearly_sorted)
            keys = np.take_along_axis(keys, order, axis=1)
            weights = np.take_along_axis(weights, order, axis=1)
        low_bit = keys.astype(np.uint8) & 1
        is_event = low_bit != flip
        won, pairs = _wins(is_event) if weights is None else _weighted_wins(is_event, weights)
        wins += won
    with np.errstate(invalid="ignore"):  # NaN if all outcomes are the same
        return wins / (2 * pairs)


def _wins(is_event: Bools) -> tuple[Floats, Floats]:
    """Of sorted rows: the pairs in which the event comes after the non-event, and all pairs of the two."""
    groups, rows = is_event.shape
    places = np.flatnonzero(is_event)  # with the groups end to end
    group_starts = np.arange(groups + 1) * rows
    firsts = np.searchsorted(places, group_starts)
    events = np.diff(firsts)
    running_sums = np.cumulative_sum(places, include_initial=True)
    rank_sums = np.diff(running_sums[firsts]) - events * group_starts[:-1]
    others = float(rows) - events
    among_events = events * (events - 1) / 2
    return rank_sums - among_events, events * others


def _weighted_wins(is_event: Bools, weights: Floats) -> tuple[Floats, Floats]:
    """The same, where a pair counts as the product of its weights."""
    on_events = np.where(is_event, weights, 0)
    others_so_far = np.cumsum(weights - on_events, axis=1)
    pairs = on_events.sum(axis=1) * others_so_far[:, -1]
    return np.vecdot(on_events, others_so_far), pairs
