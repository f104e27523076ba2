"""The training rows as a model type sees them: batches of groups, each streamed to the solver in blocks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import count
from typing import Any

import numpy as np

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.models.design import spool
from footsql.models.design.building import survey
from footsql.models.design.design import Design
from footsql.models.design.model_frame import GROUP, POSITION, ModelFrame, key
from footsql.models.design.model_matrix import Layout
from footsql.models.design.spool import Chunk
from footsql.models.fitting import footprint
from footsql.stats import blocks
from footsql.stats.arrays import Floats, Ints
from footsql.stats.blocks import Block, Data
from footsql.stats.solver import Solution
from footsql.stats.stopping import checkpoint


@dataclass(frozen=True)
class Batch:
    """Groups whose columns are laid out alike, so that the solver can fit them together."""

    groups: Ints
    layout: Layout
    data: Data


class Training:
    def __init__(
        self, engine: Engine, frame: ModelFrame, design: Design | None = None, options: Mapping[str, Any] | None = None
    ) -> None:
        """Without a `design`, one is made from the rows. With one, the rows must have no new group or level."""
        if not frame.rows:
            reason = f"every row was left out. {frame.note()}" if frame.read else "the query gives no rows."
            raise ModelError(f"There is nothing to fit: {reason} Check the query and its WHERE clause.")
        self.engine, self.frame, self.options = engine, frame, options or {}
        self._claim = footprint.of_rows(frame)
        self.design, self._places = survey(engine, frame) if design is None else (design, _places_in(design, frame))
        checkpoint()
        self.solutions: list[tuple[Ints, Solution, Floats]] = []  # groups, solution, dispersion; for `residuals`
        self.counts, self.dropped = np.array([frame.rows]), np.array([frame.read - frame.rows])
        if frame.spec.groups:
            self.counts = np.bincount(self.group_of_row, minlength=len(self.design.groups))
            self.dropped = -self.counts
            self.dropped[self._places[GROUP][:-1]] += frame.read_by_group()
        self.failures = dict.fromkeys(np.flatnonzero(self.counts == 0).tolist(), "It has no complete rows.")
        for index, constants in self.design.constants.items():
            reason = (
                f"{frame.spec.formula.variables[index].label} needs more distinct values, with its knots strictly "
                "between the smallest and the largest. Lower its degree or df, or give knots."
            )
            self.failures = (
                dict.fromkeys(np.flatnonzero(np.isnan(constants).any(axis=1)).tolist(), reason) | self.failures
            )
        self._passes = count(1)
        self.keeps_blocks = spool.fits_in_memory(max(frame.spool.size, footprint.of_blocks(self.design, self.counts)))

    def batches(self, *, dense: bool = False) -> Iterator[Batch]:
        """Yield every group that has not failed. With `dense`, one group at a time and with no sparse columns."""
        usable = np.setdiff1d(np.arange(len(self.counts)), list(self.failures))
        usable = usable[np.argsort(self.counts[usable], kind="stable")]  # alike sizes need little padding
        shapes = np.array([np.zeros_like(self.counts), *self.design.level_counts.values()]).T[usable]
        kinds = np.unique(shapes, axis=0, return_inverse=True)[1] if self.design.levels else np.zeros_like(usable)
        for kind in np.unique(kinds):
            alike = usable[kinds == kind]
            layout = Layout(self.design, int(alike[0]), dense=dense)
            size = 1 if dense or layout.is_sparse.any() else footprint.groups_at_once(len(layout.is_sparse))
            for start in range(0, len(alike), size):
                checkpoint()
                yield self.batch(alike[start : start + size], layout)

    def batch(self, groups: Ints, layout: Layout) -> Batch:
        """The groups must be in order of size. Nothing in a batch refers to `self`, which is thus freed promptly."""
        dense_width = int((~layout.is_sparse).sum())
        step = max(1, min(blocks.BLOCK_ROWS, footprint.BLOCK_VALUES // max(1, dense_width)))
        pieces = self._group_pieces(groups, step) if self.frame.spec.groups else self._slices(step)
        makers: list[Callable[[], Block]] = [partial(_block, self._places, layout, groups, *piece) for piece in pieces]
        progress, rows, passes = self.engine.progress, self.frame.rows, self._passes
        data = Data(
            [cache(make) for make in makers] if self.keeps_blocks else makers,
            self.counts[groups],
            layout.is_sparse,
            self.frame.spec.formula.intercept,
            fits_in_memory=self.keeps_blocks,
            threads=self.threads,
            on_pass=lambda: progress(f"Fitting {rows:,} rows: pass {next(passes)}"),
        )
        return Batch(groups, layout, data)

    def _slices(self, step: int) -> Iterator[tuple[Ints, Callable[[], Chunk], None]]:
        def cut(load: Callable[[], Chunk], start: int) -> Chunk:
            return {name: values[None, start : start + step] for name, values in load().items()}

        for length, load in self.frame.spool.chunks:
            for start in range(0, length, step):
                yield np.zeros(1, int), partial(cut, load, start), None

    def _group_pieces(self, groups: Ints, step: int) -> Iterator[tuple[Ints, Callable[[], Chunk], Ints | None]]:
        """Small groups share a block, padded to the longest. A large one has blocks of its own."""
        columns, firsts = self._by_group, self._first_rows

        def gather(starts: Ints, lengths: Ints) -> Chunk:
            shape = (len(starts), lengths[-1])
            if lengths[0] == lengths[-1] and (np.diff(starts) == lengths[0]).all():  # neighbours need no copy
                return {name: values[starts[0] :][: lengths.sum()].reshape(shape) for name, values in columns.items()}
            rows = starts[:, None] + np.minimum(np.arange(shape[1]), lengths[:, None] - 1)
            return {name: values.take(rows) for name, values in columns.items()}

        counts, position = self.counts[groups], 0
        while position < len(groups):
            following = counts[position : position + step]
            together = max(1, int(np.searchsorted(following * np.arange(1, len(following) + 1), step, "right")))
            members = np.arange(position, position + together)
            for skipped in range(0, counts[position], step):
                lengths = np.minimum(counts[members] - skipped, step)
                padded = lengths if lengths[0] < lengths[-1] else None
                yield members, partial(gather, firsts[groups[members]] + skipped, lengths), padded
            position += together

    @cached_property
    def group_of_row(self) -> Ints:
        if not self.frame.spec.groups:
            return np.zeros(self.frame.rows, int)
        return self._places[GROUP][np.concatenate([chunk[GROUP] for chunk in self.frame.chunks()])]

    @cached_property
    def _first_rows(self) -> Ints:
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def _by_group(self) -> Chunk:
        """Whole columns, with the rows in order of group."""
        checkpoint()
        chunks = list(self.frame.chunks())
        narrow = self.group_of_row.astype(np.min_scalar_type(len(self.counts)))  # NumPy radix-sorts 16 bits
        order, names = np.argsort(narrow, kind="stable"), [name for name in chunks[0] if name != GROUP]
        checkpoint()
        with ThreadPoolExecutor(self.threads) as pool:
            return dict(zip(names, pool.map(lambda name: np.concatenate([c[name] for c in chunks]).take(order), names)))

    @cached_property
    def threads(self) -> int:
        return int(self.engine.execute("SELECT current_setting('threads')")[0][0])


def _block(
    places: Mapping[str, Ints],
    layout: Layout,
    groups: Ints,
    members: Ints,
    load: Callable[[], Chunk],
    lengths: Ints | None,
) -> Block:
    chunk, spec = load(), layout.design.spec
    y = chunk[key(spec.formula.response)] if spec.formula.response else chunk[POSITION]
    values = {
        index: places[f"{index}"][chunk[key(each)]] if each.is_factor else chunk[key(each)]
        for index, each in enumerate(spec.formula.variables)
    }
    columns, sparse = layout.build(values, groups[members], y.shape)
    weights = chunk[key(spec.weights)] if spec.weights else None
    if lengths is not None:
        weights = (np.arange(y.shape[1]) < lengths[:, None]) * (1.0 if weights is None else weights)
    offsets: Sequence[Floats] = [chunk[key(each)] for each in spec.formula.offsets]
    offset = np.sum(offsets, axis=0) if offsets else None
    clusters = chunk[key(spec.cluster)] if spec.cluster else None
    return Block(members, columns, y, weights, offset, sparse, clusters, chunk.get(POSITION))


def _places_in(design: Design, frame: ModelFrame) -> dict[str, Ints]:
    """The place of each of the frame's codes among a design's groups and levels."""
    wanted = {
        f"{index}": (key(design.spec.formula.variables[index]), labels) for index, labels in design.levels.items()
    }
    if design.spec.groups:
        wanted[GROUP] = (GROUP, ["\0".join(labels) for labels in design.groups])
    places = {}
    for name, (column, labels) in wanted.items():
        place = {label: index for index, label in enumerate(labels)}
        places[name] = np.array([*(place.get(str(value), -1) for value in frame.encoders[column].codes), -1])
    return places


def prepare_training(
    engine: Engine, frame: ModelFrame, design: Design | None = None, options: Mapping[str, Any] | None = None
) -> Training:
    return Training(engine, frame, design, options)
