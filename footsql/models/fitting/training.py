"""The training rows as a model type sees them: batches of groups, each streamed to the solver in blocks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import count
from typing import Any

import numpy as np

from footsql.engine import Engine
from footsql.models.design import spool
from footsql.models.design.coding import CodedFrame, apply_design, build_design
from footsql.models.design.design import Design
from footsql.models.design.model_frame import GROUP, ModelFrame, key
from footsql.models.design.model_matrix import Layout
from footsql.models.design.sizes import matrix_bytes
from footsql.models.design.spool import Chunk
from footsql.models.fitting import blocking
from footsql.stats.arrays import Floats, Ints
from footsql.stats.blocks import Block, Data
from footsql.stats.solution import Solution
from footsql.stats.stopping import checkpoint


@dataclass(frozen=True)
class Batch:
    """Groups whose columns are laid out alike, so that the solver can fit them together."""

    groups: Ints
    layout: Layout
    data: Data


class Training:
    """What a type that takes 'blocks' is given. It asks for `batches`, and solves each."""

    def __init__(self, engine: Engine, coded: CodedFrame, options: Mapping[str, Any]) -> None:
        self.engine = engine
        self.frame = coded.frame
        self.design = coded.design
        self.options = options
        self.solutions: list[tuple[Ints, Solution, Floats]] = []  # groups, solution, dispersion; for `residuals`
        self._coded = coded
        self._passes = count(1)

    @cached_property
    def group_of_row(self) -> Ints:
        if not self.frame.spec.groups:
            return np.zeros(self.frame.rows, int)
        codes = self.frame.column(GROUP)
        return self._coded.recodings.groups[codes]

    def values_of(self, index: int) -> Floats | Ints:
        """A variable in every row: its numbers, or the numbers of its levels."""
        variable = self.frame.spec.formula.variables[index]
        values = self.frame.column(key(variable))
        return self._coded.recodings.factors[index][values.astype(int)] if variable.is_factor else values

    @cached_property
    def counts(self) -> Ints:
        """How many rows each group has."""
        if not self.frame.spec.groups:
            return np.array([self.frame.rows])
        checkpoint()
        return np.bincount(self.group_of_row, minlength=len(self.design.groups))

    @cached_property
    def dropped(self) -> Ints:
        """How many of each group's rows were left out."""
        if self.frame.read == self.frame.rows:
            return np.zeros_like(self.counts)
        if not self.frame.spec.groups:
            return self.frame.read - self.counts
        groups = self._coded.recodings.groups[self.frame.group_codes_read()]
        bins = groups + 1  # the first bin is for rows with no group
        read = np.bincount(bins, minlength=len(self.counts) + 1)[1:]
        return read - self.counts

    @cached_property
    def failures(self) -> dict[int, str]:
        """The groups that no type could fit, each with its first reason."""
        empty = np.flatnonzero(self.counts == 0)
        failures = dict.fromkeys(empty.tolist(), "It has no complete rows.")
        for index, constants in self.design.constants.items():
            label = self.frame.spec.formula.variables[index].label
            reason = (
                f"{label} needs more distinct values, with its knots strictly between the smallest and the largest. "
                "Lower its degree, df or k, or give knots."
            )
            lacks_basis = np.isnan(constants).any(axis=1)
            for group in np.flatnonzero(lacks_basis).tolist():
                failures.setdefault(group, reason)
        return failures

    @cached_property
    def keeps_blocks(self) -> bool:
        """Whether a block is kept once it is built, rather than built again on each pass."""
        size = max(self.frame.spool.size, matrix_bytes(self.design, self.counts))
        return spool.fits_in_memory(size)

    @cached_property
    def threads(self) -> int:
        [(threads,)] = self.engine.execute("SELECT current_setting('threads')")
        return int(threads)

    def batches(self, *, dense: bool = False) -> Iterator[Batch]:
        """Yield every group that has not failed. With `dense`, one group at a time and with no sparse columns."""
        for alike in self._groups_by_layout():
            layout = Layout(self.design, int(alike[0]), dense=dense)
            one_by_one = dense or layout.is_sparse.any()
            size = 1 if one_by_one else blocking.groups_a_batch(layout.width)
            for start in range(0, len(alike), size):
                checkpoint()
                yield self.batch(alike[start : start + size], layout)

    def batch(self, groups: Ints, layout: Layout) -> Batch:
        """The groups must be in order of size. Nothing in a batch refers to `self`, which is thus freed promptly."""
        makers: list[Callable[[], Block]] = []
        for piece in self._pieces(groups, layout):
            make = partial(blocking.build_block, piece, self._coded.recodings, layout, groups)
            makers.append(cache(make) if self.keeps_blocks else make)
        data = Data(
            makers,
            self.counts[groups],
            layout.is_sparse,
            self.frame.spec.formula.intercept,
            fits_in_memory=self.keeps_blocks,
            threads=self.threads,
            on_pass=partial(_report_pass, self.engine, self.frame.rows, self._passes),
        )
        return Batch(groups, layout, data)

    def _groups_by_layout(self) -> Iterator[Ints]:
        """Yield the usable groups in sets that saw as many levels of each factor, each set from small to large."""
        every_group = np.arange(len(self.counts))
        usable = np.setdiff1d(every_group, list(self.failures))
        usable = usable[np.argsort(self.counts[usable], kind="stable")]  # alike sizes need little padding
        layouts = np.zeros_like(usable)
        if self.design.levels:
            level_counts = np.column_stack(list(self.design.level_counts.values()))
            _, layouts = np.unique(level_counts[usable], axis=0, return_inverse=True)
        for layout in np.unique(layouts):
            yield usable[layouts == layout]

    def _pieces(self, groups: Ints, layout: Layout) -> Iterator[blocking.Piece]:
        dense_width = int(np.count_nonzero(~layout.is_sparse))
        block_rows = blocking.rows_a_block(dense_width)
        if not self.frame.spec.groups:
            return blocking.ungrouped_pieces(self.frame, block_rows)
        first_rows = self._first_rows[groups]
        return blocking.grouped_pieces(self._sorted_columns, first_rows, self.counts[groups], block_rows)

    @cached_property
    def _sorted_columns(self) -> Chunk:
        return blocking.sort_by_group(self.frame, self.group_of_row, len(self.counts), self.threads)

    @cached_property
    def _first_rows(self) -> Ints:
        """Where each group starts in the sorted columns."""
        ends: Ints = np.cumsum(self.counts)
        return ends - self.counts


def prepare_training(engine: Engine, frame: ModelFrame, design: Design | None = None) -> Training:
    """Batches of a model matrix, for work that fits no model. Without a `design`, one is built from the rows."""
    coded = build_design(engine, frame) if design is None else apply_design(frame, design)
    return Training(engine, coded, options={})


def _report_pass(engine: Engine, rows: int, passes: Iterator[int]) -> None:
    engine.progress(f"Fitting {rows:,} rows: pass {next(passes)}")
