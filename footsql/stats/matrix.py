"""A block's design matrix, part sparse and part dense, and the linear algebra on its Gram matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from footsql.stats.arrays import Floats
from footsql.stats.blocks import Summary
from footsql.stats.stopping import checkpoint

_TILE = 256  # rows
_WIDE = 64  # columns from which it pays to look for a diagonal block
_AT_ONCE = 4e9  # multiplications in one call of BLAS, which nothing can interrupt


@dataclass(frozen=True)
class Matrix:
    dense: Floats  # (groups, columns, rows)
    sparse: Any  # (rows, columns) or None. Its columns come first.

    @property
    def split(self) -> int:
        return 0 if self.sparse is None else int(self.sparse.shape[1])

    def times(self, beta: Floats) -> Floats:
        """X b"""
        product = (beta[:, None, self.split :] @ self.dense)[:, 0]
        if self.sparse is not None:
            product += self.sparse @ beta[0, : self.split]
        return product

    def transposed_times(self, values: Floats) -> Floats:
        """X' v"""
        product = _products(self.dense, values[:, None, :])[:, :, 0]
        return product if self.sparse is None else np.hstack([(values[0] @ self.sparse)[None], product])

    def gram(self, weights: Floats | None) -> Summary:
        """The parts of X' W X, to be added up over blocks and then assembled."""
        weighted = self.dense if weights is None else self.dense * weights[:, None, :]
        parts = {"dense": _products(weighted, self.dense)}
        if self.sparse is not None:
            transposed, by_row = self.sparse.T, np.ones(weighted.shape[2]) if weights is None else weights[0]
            parts["cross"] = np.array([transposed @ column for column in weighted[0]]).reshape(-1, self.split).T[None]
            if (np.diff(self.sparse.indptr) == 1).all():  # one entry a row: a single factor, whose levels never meet
                parts["diagonal"] = np.bincount(self.sparse.indices, np.square(self.sparse.data) * by_row, self.split)[
                    None
                ]
            else:
                parts["sparse"] = transposed @ self.sparse.multiply(by_row[:, None]).tocsr()
        return parts

    def quadratic(self, root: Floats) -> Floats:
        """The diagonal of X R R' X'."""
        if self.sparse is None:
            return np.square(multiply(root.mT, self.dense)).sum(axis=1)
        step = max(1, 2**22 // root.shape[2])  # a few rows at a time, as X R is dense
        squares = np.empty(self.dense.shape[2])
        for start in range(0, len(squares), step):
            checkpoint()
            rows = slice(start, start + step)
            product = self.sparse[rows] @ root[0, : self.split] + self.dense[0, :, rows].T @ root[0, self.split :]
            squares[rows] = np.vecdot(product, product)
        return squares[None]


def multiply(left: Floats, right: Floats) -> Floats:
    """`left @ right` for each group. A large product is made in tiles, so that it can be cancelled."""
    (groups, rows, inner), columns = left.shape, right.shape[2]
    if rows * inner * columns <= _AT_ONCE:
        return left @ right
    product = np.empty((groups, rows, columns))
    side = int((_AT_ONCE / inner) ** 0.5) + 1
    for top in range(0, rows, side):
        for first in range(0, columns, side):
            checkpoint()
            down, across = slice(top, top + side), slice(first, first + side)
            product[:, down, across] = left[:, down] @ right[:, :, across]
    return product


def _products(left: Floats, right: Floats) -> Floats:
    """A B' for each group. NumPy's `@` holds the GIL when its result is small, which would idle the other threads."""
    if len(left) > 1 or left.size * right.shape[1] > _AT_ONCE:
        return multiply(left, right.mT)
    if right.shape[1] == 1 or not 0 < left.shape[1] < _WIDE or left.shape[2] % _TILE:
        return np.dot(left[0], right[0].T)[None]
    # In tiles the result is not small, and BLAS has quicker kernels for them.
    tiles = [side.reshape(side.shape[1], -1, _TILE).swapaxes(0, 1) for side in (left, right)]
    return (tiles[0] @ tiles[1].mT).sum(axis=0, keepdims=True)


def assemble(parts: Summary) -> Floats:
    """The whole Gram matrix, from the totals of `Matrix.gram`."""
    if "cross" not in parts:
        return parts["dense"]
    split = parts["cross"].shape[1]
    gram = np.zeros((1, *[split + parts["dense"].shape[1]] * 2))
    if "sparse" in parts:
        entries = parts["sparse"].tocoo()
        gram[0, entries.row, entries.col] = entries.data
    diagonal(gram)[:, :split] += parts.get("diagonal", 0)
    gram[:, :split, split:], gram[:, split:, :split] = parts["cross"], parts["cross"].mT
    gram[:, split:, split:] = parts["dense"]
    return gram


def diagonal(matrices: Floats) -> Floats:
    """A writable view of each matrix's diagonal."""
    return np.einsum("gii->gi", matrices)


def inverse_root(gram: Floats, floor: Floats) -> Floats:
    """Return the upper triangular U for which U U' inverts each Gram matrix.

    A column whose sum of squares, after the earlier columns, is no more than its `floor` is skipped: its row and
    column of U are zero. LAPACK has no such in-order skipping, and it is how R picks the collinear terms.
    """
    checkpoint()
    root = np.zeros(gram.shape)
    with np.errstate(all="ignore"):
        _fill_root(gram, floor, root)
    return root


def _fill_root(gram: Floats, floor: Floats, root: Floats) -> None:
    size = gram.shape[1]
    free = min(size, 1)  # the leading columns that are orthogonal to each other, as one factor's levels are
    if size > _WIDE:
        checkpoint()
        first_entries = (gram != 0).any(axis=0).argmax(axis=1)
        linked = (first_entries < np.arange(size)) & (diagonal(gram) != 0).any(axis=0)
        free = int(linked.argmax()) if linked.any() else size
    half = size // 2 if free * 8 < size else free
    head, tail = slice(0, half), slice(half, size)
    if half <= free:
        squares = diagonal(gram)[:, head]
        scale = np.where(squares > floor[:, head], squares**-0.5, 0.0)
        diagonal(root)[:, head] = scale
        if half == size:
            return
        solved = gram[:, head, tail] * scale[:, :, None]
        regression = solved * scale[:, :, None]
    else:
        _fill_root(gram[:, head, head], floor[:, head], root[:, head, head])
        solved = multiply(root[:, head, head].mT, gram[:, head, tail])
        regression = multiply(root[:, head, head], solved)
    _fill_root(gram[:, tail, tail] - multiply(solved.mT, solved), floor[:, tail], root[:, tail, tail])
    root[:, head, tail] = multiply(-regression, root[:, tail, tail])


def apply_inverse(root: Floats, vector: Floats) -> Floats:
    """U U' v"""
    return (root @ (vector[:, None, :] @ root).mT)[:, :, 0]
