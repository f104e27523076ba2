"""Means in bins, for rows that may each stand for several trials."""

from dataclasses import dataclass

import numpy as np

from footsql.stats.arrays import Floats, Ints
from footsql.stats.scores import wilson_interval


def is_yes_or_no(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def one_by_one(shares: Floats, trials: Floats) -> tuple[Ints, Floats, Floats]:
    """Split each share into its yeses and its noes: the row that each came from, its outcome, and how many it is."""
    yeses = shares * trials
    yeses = np.where(np.isclose(yeses, np.rint(yeses), rtol=1e-12, atol=0), np.rint(yeses), yeses)  # 1 / 49 * 49 < 1
    counts = np.concatenate([yeses, trials - yeses])
    kept = np.flatnonzero(counts > 0)
    return kept % len(shares), (kept < len(shares)).astype(float), counts[kept]


@dataclass(frozen=True)
class Bins:
    """Rows cut by one column into bins that are about equally full. Equal values share a bin."""

    edges: Floats  # each bin's highest value
    members: Ints
    weights: Floats  # how many each row stands for
    counts: Floats

    @classmethod
    def of(cls, x: Floats, most: int, weights: Floats | None = None) -> "Bins":
        weights = np.ones(len(x)) if weights is None else weights
        order = np.argsort(x)
        filled = np.cumsum(weights[order])
        ends = np.searchsorted(filled, np.arange(1, most) * filled[-1] / most)
        edges = np.unique(x[order[np.append(ends, -1)]])
        members = np.searchsorted(edges, x)
        return cls(edges, members, weights, np.bincount(members, weights))

    def mean(self, values: Floats) -> Floats:
        return np.bincount(self.members, self.weights * values) / self.counts

    def deviation(self, values: Floats) -> Floats:
        squares = np.bincount(self.members, self.weights * np.square(values - self.mean(values)[self.members]))
        return np.sqrt(squares / np.where(self.counts > 1, self.counts - 1, np.nan))

    def estimate(self, values: Floats, confidence: float) -> tuple[Floats, Floats, Floats]:
        """Each bin's mean, and the ends of its interval."""
        from scipy.special import stdtrit

        mean = self.mean(values)
        if is_yes_or_no(values):
            return mean, *wilson_interval(mean, self.counts, confidence)
        margin = stdtrit(self.counts - 1, (1 + confidence) / 2) * self.deviation(values) / np.sqrt(self.counts)
        return mean, mean - margin, mean + margin
