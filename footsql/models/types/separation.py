"""Finds the terms that separate, and a ridge penalty on them alone that is tried and known to give an estimate."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from footsql.models.fitting.training import Batch, Training
from footsql.stats.arrays import Bools
from footsql.stats.blocks import Block, Summary
from footsql.stats.families import Poisson
from footsql.stats.penalty import Penalty
from footsql.stats.solution import Solution
from footsql.stats.solver import solve
from footsql.stats.stopping import checkpoint

_ONE_AT_A_TIME = 4  # terms. After these, all that are still running away are taken at once.
_LEADING = 0.3  # of the largest drift
Terms = tuple[int, ...]  # positions in the formula's terms


@dataclass(frozen=True)
class Remedy:
    columns: Bools  # those that have no finite estimate
    ridge: float
    ridge_terms: list[str]


class _Success(NamedTuple):
    """A penalty under which a group's fit converged."""

    shrunk: Terms
    ridge: float


def find_remedies(training: Training, batch: Batch, solution: Solution) -> dict[int, Remedy]:
    """By group. A failed group that no penalty mends has none.

    When rows are predicted perfectly, unrelated terms drift along with the one that separates. So the term that
    drifts most is shrunk first, another only if the fit still fails, and at the end none that it can do without.
    """
    search = _Search(training, batch, solution)
    search.add_terms()
    search.spare_terms()
    remedies = {}
    for group, (shrunk, ridge) in search.mended.items():
        columns = search.runaway[group] & _columns_of(batch, search.added(shrunk))
        labels = [batch.layout.terms[index].label for index in shrunk]
        remedies[group] = Remedy(columns, ridge, labels)
    return remedies


class _Search:
    """Groups that are to try the same terms are fitted together."""

    def __init__(self, training: Training, batch: Batch, solution: Solution) -> None:
        self.training = training
        self.batch = batch
        self.family = Poisson() if solution.family.link == "log" else solution.family  # theta has no say in this
        self.given = tuple(index for index, term in enumerate(batch.layout.terms) if term.shrunk)
        self.runaway: dict[int, Bools] = {}  # by group, the columns that ran away in any trial
        self.mended: dict[int, _Success] = {}
        self._trials: dict[Terms, list[int]] = defaultdict(list)  # the groups that wait to try these terms
        self._plan(batch, solution, self.given)

    def added(self, shrunk: Terms) -> set[int]:
        """The terms that the user had not shrunk already."""
        return set(shrunk) - set(self.given)

    def add_terms(self) -> None:
        """Shrink more terms until each group converges, or has none left to blame."""
        while self._trials:
            shrunk = min(self._trials, key=len)
            tried, outcome = self._try(shrunk, self._trials.pop(shrunk))
            self._plan(tried, outcome, shrunk)

    def spare_terms(self) -> None:
        """Try again without each added term, as a later one may have been enough alone."""
        added: set[int] = set()
        for success in self.mended.values():
            added |= self.added(success.shrunk)
        for spared in sorted(added, reverse=True):
            for shrunk, groups in self._trials_without(spared).items():
                self._try(shrunk, groups)

    def _trials_without(self, spared: int) -> dict[Terms, list[int]]:
        trials = defaultdict(list)
        for group, (shrunk, _) in self.mended.items():
            if spared in shrunk and 1 < len(self.added(shrunk)) <= _ONE_AT_A_TIME:
                others = tuple(index for index in shrunk if index != spared)
                trials[others].append(group)
        return trials

    def _plan(self, tried: Batch, outcome: Solution, shrunk: Terms) -> None:
        """Queue the next trial of each group that still fails."""
        for member in np.flatnonzero(outcome.failed).tolist():
            group = int(tried.groups[member])
            if group in self.mended:
                continue
            more = _next_terms(tried, outcome, member, shrunk)
            if not more:
                continue
            self.runaway[group] = self.runaway.get(group, False) | outcome.runaway[member]
            self._trials[tuple(sorted(shrunk + more))].append(group)

    def _try(self, shrunk: Terms, groups: list[int]) -> tuple[Batch, Solution]:
        """Refit the groups with these terms shrunk, and note the smallest penalty that mends each."""
        in_order = self.batch.groups[np.isin(self.batch.groups, groups)]
        tried = self.training.batch(in_order, self.batch.layout)
        columns = _columns_of(tried, shrunk)
        # There is one size for all terms, so a size that the user chose for others stays.
        sizes = [self.training.options["ridge"]] if self.given else _sizes(tried, shrunk)
        failed = np.ones(len(groups), bool)
        for ridge in sizes:
            outcome = solve(tried.data, self.family, Penalty.on(columns, ridge))
            for group in tried.groups[failed & ~outcome.failed].tolist():
                self.mended[group] = _Success(shrunk, ridge)
            failed &= outcome.failed
            if not failed.any():
                break
        return tried, outcome


def _columns_of(batch: Batch, terms: Collection[int]) -> Bools:
    is_chosen = [index in terms for index in range(len(batch.layout.terms))]
    return np.asarray(batch.layout.by_column(is_chosen), bool)


def _span_of(batch: Batch, term: int) -> slice:
    starts = batch.layout.starts
    return slice(starts[term], starts[term + 1])


def _next_terms(batch: Batch, solution: Solution, member: int, shrunk: Terms) -> Terms:
    """The terms to shrink next, for one failed group."""
    checkpoint()
    terms = batch.layout.terms
    drifts = {}
    for index, term in enumerate(terms):
        if not term.variables or index in shrunk:  # the intercept is never shrunk
            continue
        columns = _span_of(batch, index)
        if solution.runaway[member, columns].any():
            drifts[index] = solution.drift[member, columns].max()
    if not drifts or len(shrunk) >= _ONE_AT_A_TIME:
        return tuple(drifts)

    # One cell that never scores can move its factors as far as their interaction, which is the one to blame.
    def blame(index: int) -> tuple[int, float]:
        return len(terms[index].variables), drifts[index]

    threshold = _LEADING * max(drifts.values())
    leading = [index for index, drift in drifts.items() if not drift < threshold]  # NaN leads too
    return (max(leading, key=blame),)


def _sizes(batch: Batch, shrunk: Terms) -> list[float]:
    """Penalties to try: the one that suits the term of smallest scale, and then the one for the largest."""
    suited = [float(f"{square:.1g}") for square in _typical_squares(batch, shrunk)]
    return sorted({min(suited), max(suited)})


def _typical_squares(batch: Batch, shrunk: Terms) -> Iterator[float]:
    """The square of each term's usual step: from one level to another, or one standard deviation of a number."""
    data = batch.data
    formula = batch.layout.design.spec.formula
    by_group = data.total(_column_sums)
    sums = {name: data.in_user_order(total).sum(axis=0) for name, total in by_group.items()}
    rows = data.counts.sum()
    for index in shrunk:
        columns = _span_of(batch, index)
        total = sums["x"][columns]
        squares = sums["squares"][columns]
        filled = sums["filled"][columns]
        variance = np.mean(squares / rows - np.square(total / rows))
        has_factor = bool(formula.factors(batch.layout.terms[index]))
        is_indicator = np.array_equal(total, filled)
        if has_factor or is_indicator or variance <= 0:
            yield float(squares.sum() / filled.sum())
        else:
            yield float(variance)


def _column_sums(block: Block) -> Summary:
    """Each column's sum, sum of squares and count of entries that are not zero, as (groups, columns)."""
    dense = block.real(block.stacked_columns())
    of_dense = {
        "x": dense.sum(axis=2).T,
        "squares": np.vecdot(dense, dense).T,
        "filled": np.count_nonzero(dense, axis=2).T,
    }
    if block.sparse is None:
        return of_dense
    of_sparse = {
        "x": block.sparse.sum(axis=0),
        "squares": block.sparse.power(2).sum(axis=0),
        "filled": (block.sparse != 0).sum(axis=0),
    }
    return {name: np.hstack([of_sparse[name][None], of_dense[name]]) for name in of_dense}
