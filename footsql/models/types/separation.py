"""Finds the terms that separate, and a ridge penalty on them alone that is tried and known to give an estimate."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from footsql.models.fitting.training import Batch, Training
from footsql.stats.arrays import Bools, Floats
from footsql.stats.blocks import Block, Summary
from footsql.stats.families import Poisson
from footsql.stats.penalty import Penalty
from footsql.stats.solver import Solution, solve
from footsql.stats.stopping import checkpoint

_ONE_AT_A_TIME = 4  # terms. After these, all that are still running away are taken at once.
_LEADING = 0.3  # of the largest drift
Terms = tuple[int, ...]  # positions in the formula's terms


@dataclass(frozen=True)
class Remedy:
    columns: Bools  # those that have no finite estimate
    ridge: float
    ridge_terms: list[str]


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
        columns = search.runaway[group] & _columns_of(batch, set(shrunk) - set(search.given))
        remedies[group] = Remedy(columns, ridge, [batch.layout.terms[index].label for index in shrunk])
    return remedies


class _Search:
    """Groups that are to try the same terms are fitted together."""

    def __init__(self, training: Training, batch: Batch, solution: Solution) -> None:
        self.training, self.batch = training, batch
        self.family = Poisson() if solution.family.link == "log" else solution.family  # theta has no say in this
        self.given = tuple(index for index, term in enumerate(batch.layout.terms) if term.shrunk)
        self.runaway: dict[int, Bools] = {}
        self.mended: dict[int, tuple[Terms, float]] = {}
        self._trials: dict[Terms, list[int]] = defaultdict(list)
        self._plan(batch, solution, self.given)

    def add_terms(self) -> None:
        while self._trials:
            shrunk = min(self._trials, key=len)
            self._plan(*self._try(shrunk, self._trials.pop(shrunk)), shrunk)

    def spare_terms(self) -> None:
        added = {index for shrunk, _ in self.mended.values() for index in shrunk} - set(self.given)
        for spared in sorted(added, reverse=True):
            trials = defaultdict(list)
            for group, (shrunk, _) in self.mended.items():
                if spared in shrunk and 1 < len(shrunk) - len(self.given) <= _ONE_AT_A_TIME:
                    trials[tuple(index for index in shrunk if index != spared)].append(group)
            for shrunk, groups in trials.items():
                self._try(shrunk, groups)

    def _plan(self, tried: Batch, outcome: Solution, shrunk: Terms) -> None:
        for member in np.flatnonzero(outcome.failed).tolist():
            group = int(tried.groups[member])
            if group not in self.mended and (added := _next_terms(tried, outcome, member, shrunk)):
                self.runaway[group] = self.runaway.get(group, False) | outcome.runaway[member]
                self._trials[tuple(sorted(shrunk + added))].append(group)

    def _try(self, shrunk: Terms, groups: list[int]) -> tuple[Batch, Solution]:
        tried = self.training.batch(self.batch.groups[np.isin(self.batch.groups, groups)], self.batch.layout)
        failed = np.ones(len(groups), bool)
        # There is one size for all terms, so a size that the user chose for others stays.
        for ridge in [self.training.options["ridge"]] if self.given else _sizes(tried, shrunk):
            outcome = solve(tried.data, self.family, Penalty.on(_columns_of(tried, shrunk), ridge))
            self.mended |= dict.fromkeys(tried.groups[failed & ~outcome.failed].tolist(), (shrunk, ridge))
            failed &= outcome.failed
            if not failed.any():
                break
        return tried, outcome


def _columns_of(batch: Batch, terms: Collection[int]) -> Bools:
    return batch.layout.by_column([index in terms for index in range(len(batch.layout.terms))])


def _next_terms(batch: Batch, solution: Solution, member: int, shrunk: Terms) -> Terms:
    terms, starts = batch.layout.terms, batch.layout.starts
    checkpoint()
    drifts = {}
    for index, term in enumerate(terms):
        columns = slice(starts[index], starts[index + 1])
        if term.variables and index not in shrunk and solution.runaway[member, columns].any():
            drifts[index] = solution.drift[member, columns].max()
    if not drifts or len(shrunk) >= _ONE_AT_A_TIME:
        return tuple(drifts)
    # One cell that never scores can move its factors as far as their interaction, which is the one to blame.
    leading = [index for index, drift in drifts.items() if not drift < _LEADING * max(drifts.values())]
    return (max(leading, key=lambda index: (len(terms[index].variables), drifts[index])),)


def _sizes(batch: Batch, shrunk: Terms) -> list[float]:
    """Penalties to try: the one that suits the term of smallest scale, and then the one for the largest."""
    suited = [float(f"{square:.1g}") for square in _typical_squares(batch, shrunk)]
    return sorted({min(suited), max(suited)})


def _typical_squares(batch: Batch, shrunk: Terms) -> Iterator[float]:
    """The square of each term's usual step: from one level to another, or one standard deviation of a number."""
    data, layout = batch.data, batch.layout
    sums = {name: total.sum(axis=0)[np.argsort(data.order)] for name, total in data.total(_column_sums).items()}
    rows = data.counts.sum()
    for index in shrunk:
        columns = slice(layout.starts[index], layout.starts[index + 1])
        total, squares, filled = (sums[name][columns] for name in ("x", "squares", "filled"))
        variance = np.mean(squares / rows - np.square(total / rows))
        is_switch = layout.design.spec.formula.factors(layout.terms[index]) or np.array_equal(total, filled)
        yield squares.sum() / filled.sum() if is_switch or variance <= 0 else variance


def _column_sums(block: Block) -> Summary:
    dense: Floats = block.real(np.array(block.columns, float).reshape(-1, *block.y.shape))
    sums = {"x": dense.sum(axis=2).T, "squares": np.vecdot(dense, dense).T, "filled": (dense != 0).sum(axis=2).T}
    if block.sparse is None:
        return sums
    sparse = {"x": block.sparse, "squares": block.sparse.power(2), "filled": block.sparse != 0}
    return {name: np.hstack([sparse[name].sum(axis=0)[None], sums[name]]) for name in sums}
