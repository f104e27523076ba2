"""Cuts a model frame into the blocks that the solver reads: pieces of the model matrix that fit the processor's cache.

A block's arrays are (groups, rows). Small groups share a block, padded to the longest, and a large one has several.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footsql.models.design.coding import Recodings
from footsql.models.design.model_frame import GROUP, POSITION, ModelFrame, key
from footsql.models.design.model_matrix import Layout, Values
from footsql.models.design.spec import Spec
from footsql.models.design.spool import Chunk, Loader
from footsql.stats import blocks
from footsql.stats.arrays import Floats, Ints
from footsql.stats.blocks import Block
from footsql.stats.stopping import checkpoint

_BLOCK_VALUES = 2**21  # in a block's dense columns
_GRAM_ENTRIES = 2**22  # in the matrices X'X of one batch of groups


def rows_a_block(dense_width: int) -> int:
    rows = _BLOCK_VALUES // max(1, dense_width)
    return max(1, min(blocks.BLOCK_ROWS, rows))


def groups_a_batch(width: int) -> int:
    entries_a_group = max(1, width) ** 2
    return max(1, _GRAM_ENTRIES // entries_a_group)


@dataclass(frozen=True)
class Piece:
    """The rows of one block, before their columns are built."""

    members: Ints  # its groups, by their indices in the batch
    load: Loader
    lengths: Ints | None = None  # each member's real rows, if any is padded


def ungrouped_pieces(frame: ModelFrame, block_rows: int) -> Iterator[Piece]:
    only_group = np.zeros(1, int)
    for length, load in frame.spool.chunks:
        for start in range(0, length, block_rows):
            rows = slice(start, start + block_rows)
            yield Piece(only_group, partial(_slice, load, rows))


def _slice(load: Loader, rows: slice) -> Chunk:
    return {name: values[None, rows] for name, values in load().items()}


def sort_by_group(frame: ModelFrame, group_of_row: Ints, group_count: int, threads: int) -> Chunk:
    """Whole columns, with the rows in order of group."""
    checkpoint()
    chunks = list(frame.chunks())
    narrow = group_of_row.astype(np.min_scalar_type(group_count))  # NumPy radix-sorts 16 bits
    order = np.argsort(narrow, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    ends = np.cumsum([length for length, _ in frame.spool.chunks])
    places_by_chunk = np.split(places, ends[:-1])

    def sorted_column(name: str) -> NDArray[Any]:
        """Each group fills up in order, so placing the rows misses the cache less than fetching them would."""
        column = np.empty(len(places), chunks[0][name].dtype)
        for chunk, chunk_places in zip(chunks, places_by_chunk):
            column[chunk_places] = chunk[name]
        return column

    checkpoint()
    names = [name for name in chunks[0] if name != GROUP]
    with ThreadPoolExecutor(threads) as pool:
        return dict(zip(names, pool.map(sorted_column, names)))


def grouped_pieces(columns: Chunk, first_rows: Ints, counts: Ints, block_rows: int) -> Iterator[Piece]:
    """The pieces of a batch whose groups start at `first_rows` of the columns. Their `counts` must not fall."""
    first = 0
    while first < len(counts):
        sharing = _groups_that_share(counts[first : first + block_rows], block_rows)
        members = np.arange(first, first + sharing)
        for done in range(0, counts[first], block_rows):  # more than once only for a group that is alone
            starts = first_rows[members] + done
            lengths = np.minimum(counts[members] - done, block_rows)
            load = partial(_gather, columns, starts, lengths)
            is_padded = lengths[0] < lengths[-1]
            yield Piece(members, load, lengths if is_padded else None)
        first += sharing


def _groups_that_share(counts: Ints, block_rows: int) -> int:
    """How many of the first groups fit in one block, when each is padded to the last of them."""
    padded_rows = counts * np.arange(1, len(counts) + 1)
    fitting = np.searchsorted(padded_rows, block_rows, "right")
    return max(1, int(fitting))


def _gather(columns: Chunk, starts: Ints, lengths: Ints) -> Chunk:
    shortest, longest = lengths[0], lengths[-1]
    are_neighbours = (np.diff(starts) == longest).all()
    if shortest == longest and are_neighbours:  # the rows already lie as a block has them, and need no copy
        span = slice(starts[0], starts[0] + lengths.sum())
        shape = (len(starts), longest)
        return {name: values[span].reshape(shape) for name, values in columns.items()}
    last_rows = lengths[:, None] - 1
    rows = starts[:, None] + np.minimum(np.arange(longest), last_rows)  # padding repeats a group's last row
    return {name: values.take(rows) for name, values in columns.items()}


def build_block(piece: Piece, recodings: Recodings, layout: Layout, groups: Ints) -> Block:
    """Build a piece's part of the model matrix. `groups` are those of the whole batch."""
    spec = layout.design.spec
    chunk = piece.load()
    response = spec.formula.response
    y = chunk[key(response) if response else POSITION]  # a type with no formula wants only the positions
    values = _variable_values(spec, chunk, recodings)
    columns, sparse = layout.build(values, groups[piece.members], y.shape)
    return Block(
        piece.members,
        columns,
        y,
        weights=_weights(spec, chunk, piece.lengths),
        offset=_offset(spec, chunk),
        sparse=sparse,
        clusters=chunk[key(spec.cluster)] if spec.cluster else None,
        rows=chunk.get(POSITION),
    )


def _variable_values(spec: Spec, chunk: Chunk, recodings: Recodings) -> Values:
    values: dict[int, NDArray[Any]] = {}
    for index, variable in enumerate(spec.formula.variables):
        if variable.is_factor:
            values[index] = recodings.levels_in(chunk, index, variable)
        else:
            values[index] = chunk[key(variable)]
    return values


def _weights(spec: Spec, chunk: Chunk, lengths: Ints | None) -> Floats | None:
    """The user's weights, with zero for padding."""
    weights = chunk[key(spec.weights)] if spec.weights else None
    if lengths is None:
        return weights
    is_real = np.arange(lengths[-1]) < lengths[:, None]
    if weights is None:
        return is_real.astype(float)
    return np.where(is_real, weights, 0.0)


def _offset(spec: Spec, chunk: Chunk) -> Floats | None:
    offsets = [chunk[key(offset)] for offset in spec.formula.offsets]
    if not offsets:
        return None
    summed: Floats = np.sum(offsets, axis=0)
    return summed
