"""Rows in blocks, and passes over them. A pass adds up small per-block summaries, on threads."""

import math
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from footsql.stats.arrays import Bools, Floats, Ints, Sparse
from footsql.stats.blas import one_blas_thread
from footsql.stats.stopping import checkpoint, stopped_by

Summary = dict[str, Floats]  # each entry has a leading axis of groups
S = TypeVar("S", bound=Mapping[str, object])  # a `Summary`, or a TypedDict that names its entries
T = TypeVar("T")
Item = TypeVar("Item")
Scalar = TypeVar("Scalar", bound=np.generic)

BLOCK_ROWS = 65_536  # few enough for the processor's cache, and enough that a thread seldom waits for the GIL
_LARGE_SUMMARY = 256  # dense columns
_LONGEST_RUN = 4  # blocks that a thread takes at once
_RECYCLED_BYTES = 31 * 2**20  # the most that glibc allows is 32 MiB


@dataclass(frozen=True)
class Block:
    """Some rows of some groups. Arrays are (groups, rows); a short group repeats a row with zero weight."""

    groups: Ints
    columns: Sequence[Floats]  # the dense columns
    y: Floats
    weights: Floats | None = None
    offset: Floats | None = None
    sparse: Sparse | None = None  # (rows, columns), only ever for a single group
    clusters: Ints | None = None
    rows: Ints | None = None  # where each row came from

    def weigh(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights

    def sum(self, values: Floats) -> Floats:
        """The weighted sum for each group."""
        sums: Floats = values.sum(axis=1) if self.weights is None else np.vecdot(values, self.weights)
        return sums

    def total_weight(self) -> Floats:
        groups, rows = self.y.shape
        return np.full(groups, float(rows)) if self.weights is None else self.weights.sum(axis=1)

    def stacked_columns(self) -> Floats:
        """The dense columns as one array, (columns, groups, rows)."""
        return np.array(self.columns, float).reshape(-1, *self.y.shape)

    def real(self, values: Floats, padding: float = 0.0) -> Floats:
        """Blank the values of the padding rows."""
        return values if self.weights is None else np.where(self.weights > 0, values, padding)

    def select(self, groups: Bools | slice, rows: slice = slice(None)) -> "Block":
        def cut(values: NDArray[Scalar] | None) -> NDArray[Scalar] | None:
            return None if values is None else values[groups][:, rows]

        return Block(
            groups=self.groups[groups],
            columns=[column[groups][:, rows] for column in self.columns],
            y=self.y[groups][:, rows],
            weights=cut(self.weights),
            offset=cut(self.offset),
            sparse=None if self.sparse is None else self.sparse[rows],
            clusters=cut(self.clusters),
            rows=cut(self.rows),
        )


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
        groups, rows, width = x.shape
        columns = list(np.moveaxis(x, 2, 0))
        whole = Block(np.arange(groups), columns, y, weights, offset)
        step = max(1, BLOCK_ROWS // rows)
        blocks = [partial(whole.select, slice(start, start + step)) for start in range(0, groups, step)]
        counts = np.full(groups, rows) if weights is None else np.count_nonzero(weights, axis=1)
        return cls(blocks, counts, np.zeros(width, bool), intercept)

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.is_sparse)

    @cached_property
    def order(self) -> Ints:
        """The solver's order of columns: sparse ones first, as their part of a Gram matrix is diagonal."""
        return np.argsort(~self.is_sparse, kind="stable")

    def in_user_order(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        """Take (groups, columns) from the solver's order of columns back to the formula's."""
        return values[:, np.argsort(self.order)]

    def map(self, function: Callable[[Block], T], active: Bools | None = None) -> Iterator[tuple[Ints, T]]:
        """Yield each block's groups and result, in order, so that the thread count changes no digit."""

        def visit_block(make: Callable[[], Block]) -> tuple[Ints, T] | None:
            """A function of its own, so that each block is freed before the next is made."""
            checkpoint()
            block = _active_part(make(), active)
            if block is None:
                return None
            with np.errstate(all="ignore"):  # callers check their totals instead
                return block.groups, function(block)

        def visit(makers: Sequence[Callable[[], Block]]) -> Iterator[tuple[Ints, T]]:
            return filter(None, map(visit_block, makers))

        self.on_pass()
        if self.threads == 1 or len(self.blocks) < 4:
            yield from visit(self.blocks)
            return
        for results in _on_threads(lambda run: list(visit(run)), self._runs(), self.threads):
            yield from results

    def _runs(self) -> list[Sequence[Callable[[], Block]]]:
        """Cut the blocks into runs, as each hand-over between threads costs as much as a small block."""
        dense_columns = np.count_nonzero(~self.is_sparse)
        longest = 1 if dense_columns > _LARGE_SUMMARY else _LONGEST_RUN  # large summaries must not pile up
        count = len(self.blocks)
        size = min(longest, math.ceil(count / (4 * self.threads)))
        return [self.blocks[start : start + size] for start in range(0, count, size)]

    def total(self, function: Callable[[Block], S], active: Bools | None = None) -> S:
        """Add up each entry of the blocks' summaries by group. One named `max...` keeps the largest instead."""
        totals: dict[str, Any] = {}
        with np.errstate(invalid="ignore", over="ignore"):
            for groups, summary in self.map(function, active):
                for name, part in summary.items():
                    if isinstance(part, np.ndarray):
                        self._accumulate(totals, name, groups, part)
                    elif name in totals:  # a sparse matrix, which has no axis of groups
                        totals[name] = totals[name] + part
                    else:
                        totals[name] = part
        return cast(S, totals)  # it has the summaries' own entries

    def _accumulate(self, totals: Summary, name: str, groups: Ints, part: Floats) -> None:
        is_maximum = name.startswith("max")
        if name not in totals:
            shape = (len(self.counts), *part.shape[1:])
            totals[name] = np.full(shape, -np.inf if is_maximum else 0.0)
        total = totals[name]
        combine = np.maximum if is_maximum else np.add
        total[groups] = combine(total[groups], part)

    def derive(self, change: Callable[[Block], Block]) -> "Data":
        """The same rows, with another response, weights or columns."""

        def changed(make: Callable[[], Block]) -> Callable[[], Block]:
            def make_changed() -> Block:
                return change(make())

            return cache(make_changed) if self.fits_in_memory else make_changed

        return replace(self, blocks=[changed(make) for make in self.blocks])

    def sample(self, stride: int) -> "Data":
        """Every `stride`-th row of a single group."""

        def thin(make: Callable[[], Block]) -> Block:
            checkpoint()
            view = make().select(slice(None), slice(0, None, stride))
            return view if self.fits_in_memory else _join([view])  # a view keeps its whole block alive

        # On one thread, as the steps are too short to share.
        parts = list(map(thin, self.blocks))
        at_once = stride // 2
        merged = [_join(parts[start : start + at_once]) for start in range(0, len(parts), at_once)]
        rows = sum(block.y.size for block in merged)
        makers = [partial(replace, block) for block in merged]
        return replace(self, blocks=makers, counts=np.array([rows]))


def _active_part(block: Block, active: Bools | None) -> Block | None:
    """The rows of the active groups, or None if the block has none."""
    if active is None:
        return block
    wanted = active[block.groups]
    if wanted.all():
        return block
    return block.select(wanted) if wanted.any() else None


def _on_threads(function: Callable[[Item], T], items: Sequence[Item], threads: int) -> Iterator[T]:
    """Yield the results in order. The threads stop when the caller is cancelled, or leaves as on Ctrl-C."""
    # glibc hands freed memory back to the system, and each block would fault it in again, until it has seen
    # something larger freed. This array is never touched.
    np.empty(_RECYCLED_BYTES, np.uint8)
    has_left = threading.Event()
    with stopped_by(has_left):
        context = copy_context()
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        try:
            yield from pool.map(lambda item: context.copy().run(function, item), items)
        finally:
            has_left.set()


def _join(blocks: Sequence[Block]) -> Block:
    """A compact copy of the blocks' rows."""

    def stack(parts: Sequence[Floats | None]) -> Floats | None:
        present = [part for part in parts if part is not None]
        return np.hstack(present) if present else None

    sparse = None
    if blocks[0].sparse is not None:
        from scipy.sparse import vstack

        sparse = vstack([block.sparse for block in blocks], format="csr")
    parts_by_column = zip(*(block.columns for block in blocks))
    return Block(
        groups=blocks[0].groups,
        columns=[np.hstack(parts) for parts in parts_by_column],
        y=np.hstack([block.y for block in blocks]),
        weights=stack([block.weights for block in blocks]),
        offset=stack([block.offset for block in blocks]),
        sparse=sparse,
    )
