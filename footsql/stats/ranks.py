"""Statistics that need the rows in order. Arrays are (groups, rows)."""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from footsql.stats.arrays import Floats, Ints
from footsql.stats.blocks import Block

RANKED_ROWS = 25_000_000  # these hold a number for every row, so they stop here
QUARTILES = ("residual_min", "residual_q1", "residual_median", "residual_q3", "residual_max")


class Ranked:
    """The residual quartiles and the AUC, collected during a pass. A group is whole in one block, or alone in many."""

    def __init__(self, counts: Ints, with_auc: bool) -> None:
        self.counts, self.with_auc = counts, with_auc
        self.quartiles, self.auc = np.full((len(counts), 5), np.nan), np.full(len(counts), np.nan)
        self._large: dict[int, list[Any]] = {}  # a large group's residuals, keys and weights
        self._filled = np.zeros_like(counts)
        self._lock = threading.Lock()

    def add(self, block: Block, residuals: Floats, eta: Floats) -> None:
        group, length = int(block.groups[0]), residuals.shape[1]
        if self.counts[group] > RANKED_ROWS:
            return
        parts = [residuals, rank_keys(eta, block.y), block.weights] if self.with_auc else [residuals]
        if self.counts[group] <= length:
            self.quartiles[block.groups] = quartiles(block.real(residuals, np.inf).copy(), self.counts[block.groups])
            self.auc[block.groups] = auc(*parts[1:]) if self.with_auc else np.nan
            return
        parts = [part for part in parts if part is not None]
        with self._lock:
            if group not in self._large:
                self._large[group] = [np.empty((1, self.counts[group]), part.dtype) for part in parts]
            start = self._filled[group]
            self._filled[group] += length
        for whole, part in zip(self._large[group], parts):
            whole[:, start : start + length] = part

    def metrics(self) -> dict[str, Floats]:
        for group, (residuals, *scored) in self._large.items():
            with ThreadPoolExecutor(1) as thread:  # the two sorts run side by side
                found = thread.submit(quartiles, residuals, self.counts[[group]])
                self.auc[group] = auc(*scored)[0] if scored else np.nan
                self.quartiles[group] = found.result()[0]
        return {"auc": self.auc, **dict(zip(QUARTILES, self.quartiles.T))}


def quartiles(values: Floats, counts: Ints) -> Floats:
    """The minimum, three quartiles and maximum, as R's `quantile`. Sorts `values`, whose padding is infinite."""
    values.sort(axis=1)
    position = (counts[:, None] - 1) * np.linspace(0, 1, 5)
    below, above = (np.take_along_axis(values, side(position).astype(int), axis=1) for side in (np.floor, np.ceil))
    return below + (above - below) * (position % 1)


def rank_keys(score: Floats, event: Floats) -> Ints:
    """Pack a score and its outcome into one integer. Rounding keeps equal rows tied despite last-digit noise."""
    return np.rint(np.clip(score, -1e6, 1e6) * 2.0**36).astype(np.int64) * 2 + (event > 0)


def auc(keys: Ints, weights: Floats | None = None) -> Floats:
    """The chance that an event scores above a non-event, with ties counting half. Overwrites `keys`."""
    wins = np.zeros(len(keys))
    for flip in (0, 1):  # the low bit first puts events after their ties, then before them
        keys ^= flip
        if weights is None:
            keys.sort(axis=1, kind="stable" if flip else None)  # "stable" is quick on nearly sorted keys
            is_event = (keys.astype(np.uint8) & 1) != flip
            events = is_event.sum(axis=1).astype(float)
            others = keys.shape[1] - events
            wins += np.array([row.nonzero()[0].sum() for row in is_event]) - events * (events - 1) / 2
        else:
            order = keys.argsort(axis=1, kind="stable" if flip else None)
            keys, weights = np.take_along_axis(keys, order, axis=1), np.take_along_axis(weights, order, axis=1)
            on_events = weights * ((keys & 1) != flip)
            below = np.cumsum(weights - on_events, axis=1)
            events, others = on_events.sum(axis=1), below[:, -1]
            wins += np.vecdot(on_events, below)
    with np.errstate(invalid="ignore"):
        return wins / (2 * events * others)
