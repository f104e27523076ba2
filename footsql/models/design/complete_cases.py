"""Finds the rows that a fit can use, as R's `complete.cases` does, and counts why the others cannot be."""

from collections import Counter

import numpy as np

from footsql.models.design.levels import MISSING
from footsql.models.design.spool import Chunk
from footsql.stats.arrays import Bools

Minima = dict[str, float]  # of each column of a chunk; NaN if any of its values is


class CompleteCases:
    def __init__(self, labels: dict[str, str], weights: str | None) -> None:
        """`labels` has the user's name for each column that may have no gap. `weights` is the weights' column."""
        self._labels = labels
        self._weights = weights
        self._dropped: Counter[str] = Counter()

    def find(self, chunk: Chunk, minima: Minima) -> Bools | None:
        """Which rows can be used, or None if all can. A row counts under its first reason, so the counts add up."""
        gaps = self._gaps(chunk, minima)
        if not gaps:
            return None
        any_column = next(iter(chunk.values()))
        is_usable = np.ones(len(any_column), bool)
        for reason, is_gap in gaps.items():
            newly_dropped = is_gap & is_usable
            self._dropped[reason] += int(np.count_nonzero(newly_dropped))
            is_usable &= ~is_gap
        return is_usable

    def reasons(self) -> str:
        """Such as "angle is missing in 12; the weight is zero in 3"."""
        reasons = []
        for reason, count in self._dropped.items():
            if count:
                reasons.append(f"{reason} in {count:,}")
        return "; ".join(reasons)

    def _gaps(self, chunk: Chunk, minima: Minima) -> dict[str, Bools]:
        """Each reason to leave rows out of this chunk, with the rows that it applies to."""
        gaps = {}
        for name, label in self._labels.items():
            values = chunk[name]
            reason = f"{label} is missing"
            holds_codes = values.dtype.kind == "i"
            if holds_codes and minima[name] == MISSING:
                gaps[reason] = values == MISSING
            elif np.isnan(minima[name]):
                gaps[reason] = np.isnan(values)
        if self._weights:
            is_zero = chunk[self._weights] == 0
            if is_zero.any():
                gaps["the weight is zero"] = is_zero
        return gaps
