"""Rows in blocks, and passes over them. A pass adds up small per-block summaries, on threads."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any, TypeVar

import numpy as np

from footsql.stats.arrays import Bools, Floats, Ints
from footsql.stats.stopping import checkpoint, stopped_by

Summary = dict[str, Any]
T = TypeVar("T")

BLOCK_ROWS = 32_768  # few enough to stay in the processor's cache
_LARGE_SUMMARY = 256  # dense columns


@dataclass(frozen=True)
class Block:
    """Some rows of some groups. Arrays are (groups, rows); a short group repeats a row with zero weight."""

    groups: Ints
    columns: Sequence[Floats]  # the dense columns
    y: Floats
    weights: Floats | None = None
    offset: Floats | None = None
    sparse: Any = None  # a SciPy (rows, columns) array, only ever for a single group
    clusters: Ints | None = None
    rows: Ints | None = None  # where each row came from

    def weigh(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights

    def sum(self, values: Floats) -> Floats:
        """The weighted sum for each group."""
        return values.sum(axis=1) if self.weights is None else np.vecdot(values, self.weights)

    def total_weight(self) -> Floats:
        return np.full(len(self.y), float(self.y.shape[1])) if self.weights is None else self.weights.sum(axis=1)

    def real(self, values: Floats, padding: float = 0.0) -> Floats:
        """Blank the values of the padding rows."""
        return values if self.weights is None else np.where(self.weights > 0, values, padding)

    def select(self, groups: Bools | slice, rows: slice = slice(None)) -> "Block":
        def cut(values: Any) -> Any:
            return None if values is None else values[groups][:, rows]

        others = {name: cut(getattr(self, name)) for name in ("y", "weights", "offset", "clusters", "rows")}
        sparse = None if self.sparse is None else self.sparse[rows]
        return Block(self.groups[groups], [cut(column) for column in self.columns], sparse=sparse, **others)


@dataclass(frozen=True)
class Data:
    """The rows of one or more fits that share a set of columns."""

    blocks: Sequence[Callable[[], Block]]  # made on demand, so that they need not all be in memory
    counts: Ints  # rows in each group
    is_sparse: Bools  # for each column
    intercept: bool  # whether the first column is all ones
    fits_in_memory: bool = True
    threads: int = 1
    on_pass: Callable[[], None] = lambda: None

    @classmethod
    def from_arrays(
        cls, x: Floats, y: Floats, weights: Floats | None = None, offset: Floats | None = None, *, intercept: bool
    ) -> "Data":
        """One fit for each first index of `x` (groups, rows, columns). The others are (groups, rows)."""
        block = Block(np.arange(len(x)), list(np.moveaxis(x, 2, 0)), y, weights, offset)
        step = max(1, BLOCK_ROWS // x.shape[1])
        blocks = [partial(block.select, slice(start, start + step)) for start in range(0, len(x), step)]
        counts = np.full(len(x), x.shape[1]) if weights is None else np.count_nonzero(weights, axis=1)
        return cls(blocks, counts, np.zeros(x.shape[2], bool), intercept)

    @cached_property
    def order(self) -> Ints:
        """The solver's order of columns: sparse ones first, as their part of a Gram matrix is diagonal."""
        return np.argsort(~self.is_sparse, kind="stable")

    def map(self, function: Callable[[Block], T], active: Bools | None = None) -> Iterator[tuple[Ints, T]]:
        """Yield each block's groups and result, in order, so that the thread count changes no digit."""

        def visit(make: Callable[[], Block]) -> list[tuple[Ints, T]]:
            checkpoint()
            block = make()
            if active is not None and not (wanted := active[block.groups]).all():
                if not wanted.any():
                    return []
                block = block.select(wanted)
            with np.errstate(all="ignore"):  # callers check their totals instead
                return [(block.groups, function(block))]

        self.on_pass()
        if self.threads == 1 or len(self.blocks) < 4:
            yield from (result for make in self.blocks for result in visit(make))
            return
        # In runs, as each hand-over between threads costs as much as a small block. Large summaries must not pile up.
        longest = 1 if np.count_nonzero(~self.is_sparse) > _LARGE_SUMMARY else 8
        size = min(longest, -(-len(self.blocks) // (4 * self.threads)))
        runs = [self.blocks[start : start + size] for start in range(0, len(self.blocks), size)]
        for results in _on_threads(lambda run: [result for make in run for result in visit(make)], runs, self.threads):
            yield from results

    def total(self, function: Callable[[Block], Summary], active: Bools | None = None) -> Summary:
        """Add up each entry of the blocks' summaries by group. One named `max...` keeps the largest instead."""
        totals: Summary = {}
        for groups, summary in self.map(function, active):
            for name, part in summary.items():
                if not isinstance(part, np.ndarray):  # a sparse matrix
                    totals[name] = totals[name] + part if name in totals else part
                    continue
                combine, start = (np.maximum, -np.inf) if name.startswith("max") else (np.add, 0.0)
                if name not in totals:
                    totals[name] = np.full((len(self.counts), *part.shape[1:]), start)
                with np.errstate(invalid="ignore", over="ignore"):
                    totals[name][groups] = combine(totals[name][groups], part)
        return totals

    def derive(self, change: Callable[[Block], Block]) -> "Data":
        """The same rows, with another response, weights or columns."""

        def made(make: Callable[[], Block]) -> Callable[[], Block]:
            return (cache if self.fits_in_memory else partial)(lambda: change(make()))

        return replace(self, blocks=[made(make) for make in self.blocks])

    def sample(self, stride: int) -> "Data":
        """Every `stride`-th row of a single group."""
        parts = [part for _, part in self.map(lambda block: _join([block.select(slice(None), slice(0, None, stride))]))]
        merged = [_join(parts[start : start + stride]) for start in range(0, len(parts), stride)]
        counts = np.array([sum(block.y.size for block in merged)])
        return replace(self, blocks=[partial(replace, block) for block in merged], counts=counts)


def _on_threads(function: Callable[[Any], T], items: Sequence[Any], threads: int) -> Iterator[T]:
    """Yield the results in order. The threads stop when the caller is cancelled, or leaves as on Ctrl-C."""
    has_left = threading.Event()
    with stopped_by(has_left):
        context = copy_context()
    with _blas().limit(limits=1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
        try:
            yield from pool.map(lambda item: context.copy().run(function, item), items)
        finally:
            has_left.set()


def _join(blocks: Sequence[Block]) -> Block:
    """A compact copy of the blocks' rows."""

    def stack(parts: Sequence[Any]) -> Any:
        return None if parts[0] is None else np.concatenate(parts, axis=1)

    sparse = None
    if blocks[0].sparse is not None:
        from scipy.sparse import vstack

        sparse = vstack([block.sparse for block in blocks], format="csr")
    columns = [stack(parts) for parts in zip(*(block.columns for block in blocks))]
    y, weights, offset = (stack([getattr(block, name) for block in blocks]) for name in ("y", "weights", "offset"))
    return Block(blocks[0].groups, columns, y, weights, offset, sparse)


@cache
def _blas() -> Any:
    """Our threads each call BLAS, which must then not start threads of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
