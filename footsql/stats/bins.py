"""Means in bins, for rows that may each stand for several trials."""

from dataclasses import dataclass

import numpy as np

from footsql.stats.arrays import Floats, Ints, sum_by
from footsql.stats.scores import wilson_interval


def is_yes_or_no(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def one_by_one(shares: Floats, trials: Floats) -> tuple[Ints, Floats, Floats]:
    """Split each share into its yeses and its noes: the row that each came from, its outcome, and how many it is."""
    yeses = shares * trials
    nearest = np.rint(yeses)
    is_rounding = np.isclose(yeses, nearest, rtol=1e-12, atol=0)  # 1 / 49 * 49 < 1
    yeses = np.where(is_rounding, nearest, yeses)
    counts = np.concatenate([yeses, trials - yeses])
    kept = np.flatnonzero(counts > 0)
    origins = kept % len(shares)
    is_yes = kept < len(shares)
    return origins, is_yes.astype(float), counts[kept]


@dataclass(frozen=True)
class Bins:
    """Rows cut by one column into bins that are about equally full. Equal values share a bin."""

    edges: Floats  # (bins,): each bin's highest value
    members: Ints  # (rows,): each row's bin
    weights: Floats  # (rows,): how many each row stands for
    counts: Floats  # (bins,)

    @classmethod
    def of(cls, x: Floats, most: int, weights: Floats | None = None) -> "Bins":
        if weights is None:
            weights = np.ones(len(x))
        order = np.argsort(x)
        filled = np.cumsum(weights[order])
        targets = np.arange(1, most) * filled[-1] / most
        last_rows = np.append(np.searchsorted(filled, targets), -1)
        edges = np.unique(x[order[last_rows]])
        members = np.searchsorted(edges, x)
        return cls(edges, members, weights, sum_by(members, weights))

    def mean(self, values: Floats) -> Floats:
        return sum_by(self.members, self.weights * values) / self.counts

    def deviation(self, values: Floats) -> Floats:
        """Each bin's sample standard deviation, or NaN if it has one row."""
        centred = values - self.mean(values)[self.members]
        squares = sum_by(self.members, self.weights * np.square(centred))
        df = np.where(self.counts > 1, self.counts - 1, np.nan)
        return np.sqrt(squares / df)

    def estimate(self, values: Floats, confidence: float) -> tuple[Floats, Floats, Floats]:
        """Each bin's mean, and the ends of its interval: Wilson's for a share, and otherwise Student's."""
        from scipy.special import stdtrit

        mean = self.mean(values)
        if is_yes_or_no(values):
            return mean, *wilson_interval(mean, self.counts, confidence)
        critical = stdtrit(self.counts - 1, (1 + confidence) / 2)
        margin = critical * self.deviation(values) / np.sqrt(self.counts)
        return mean, mean - margin, mean + margin
