"""A block's design matrix, part sparse and part dense, and the linear algebra on its Gram matrix."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from footsql.stats.arrays import Floats, Sparse, sum_by
from footsql.stats.stopping import checkpoint

_TILE = 256  # rows
_WIDE = 64  # columns from which it pays to look for a diagonal block
_AT_ONCE = 4e9  # multiplications in one call of BLAS, which nothing can interrupt
_DENSE_CELLS = 2**22  # that a product with the sparse columns may fill at once


class GramParts(TypedDict, total=False):
    """The parts of X' W X. They are added up over blocks, and then assembled."""

    dense: Floats  # (groups, dense columns, dense columns)
    cross: Floats  # (1, sparse columns, dense columns)
    diagonal: Floats  # (1, sparse columns), from blocks with one sparse entry a row
    sparse: Sparse  # (sparse columns, sparse columns), from the other blocks


@dataclass(frozen=True)
class Matrix:
    """X. Only a single group ever has sparse columns, and they come first."""

    dense: Floats  # (groups, columns, rows)
    sparse: Sparse | None  # (rows, columns)

    @property
    def split(self) -> int:
        """The number of sparse columns."""
        return 0 if self.sparse is None else int(self.sparse.shape[1])

    def times(self, beta: Floats) -> Floats:
        """X beta, from (groups, columns) to (groups, rows)."""
        of_dense = beta[:, None, self.split :]
        product = (of_dense @ self.dense)[:, 0]
        if self.sparse is not None:
            product += self.sparse @ beta[0, : self.split]
        return product

    def transposed_times(self, values: Floats) -> Floats:
        """X' values, from (groups, rows) to (groups, columns)."""
        of_dense = _times_transposed(self.dense, values[:, None, :])[:, :, 0]
        if self.sparse is None:
            return of_dense
        of_sparse = values[0] @ self.sparse
        return np.hstack([of_sparse[None], of_dense])

    def reach(self) -> Floats:
        """Each column's largest absolute value, (groups, columns). The sparse columns share one bound."""
        of_dense: Floats = np.maximum(self.dense.max(axis=2), -self.dense.min(axis=2))
        if self.sparse is None:
            return of_dense
        largest = np.abs(self.sparse.data).max(initial=0)
        return np.hstack([np.full((1, self.split), largest), of_dense])

    def gram(self, weights: Floats | None) -> GramParts:
        """X' W X, where W has `weights`, (groups, rows), on its diagonal."""
        weighted = self.dense if weights is None else self.dense * weights[:, None, :]
        parts: GramParts = {"dense": _times_transposed(weighted, self.dense)}
        if self.sparse is None:
            return parts

        transposed = self.sparse.T
        cross = np.array([transposed @ column for column in weighted[0]])
        parts["cross"] = cross.reshape(-1, self.split).T[None]
        row_weights = np.ones(weighted.shape[2]) if weights is None else weights[0]
        entries_by_row = np.diff(self.sparse.indptr)
        if (entries_by_row == 1).all():  # a single factor, whose levels never meet
            squares = np.square(self.sparse.data) * row_weights
            parts["diagonal"] = sum_by(self.sparse.indices, squares, self.split)[None]
        else:
            weighted_sparse = self.sparse.multiply(row_weights[:, None])
            parts["sparse"] = transposed @ weighted_sparse.tocsr()
        return parts

    def quadratic(self, root: Floats) -> Floats:
        """The diagonal of X R R' X', as (groups, rows). `root` is R, (groups, columns, k)."""
        if self.sparse is None:
            squares: Floats = np.square(multiply(root.mT, self.dense)).sum(axis=1)
            return squares
        sparse_root, dense_root = np.split(root[0], [self.split])
        dense = self.dense[0].T
        step = max(1, _DENSE_CELLS // root.shape[2])
        squares = np.empty(len(dense))
        for start in range(0, len(dense), step):
            checkpoint()
            rows = slice(start, start + step)
            product = self.sparse[rows] @ sparse_root + dense[rows] @ dense_root
            squares[rows] = np.vecdot(product, product)
        return squares[None]


def multiply(left: Floats, right: Floats) -> Floats:
    """`left @ right` for each group. A large product is made in tiles, so that it can be cancelled."""
    groups, rows, inner = left.shape
    columns = right.shape[2]
    if rows * inner * columns <= _AT_ONCE:
        return left @ right
    product = np.empty((groups, rows, columns))
    side = int((_AT_ONCE / inner) ** 0.5) + 1
    for top in range(0, rows, side):
        down = slice(top, top + side)
        for first in range(0, columns, side):
            checkpoint()
            across = slice(first, first + side)
            product[:, down, across] = left[:, down] @ right[:, :, across]
    return product


def _times_transposed(left: Floats, right: Floats) -> Floats:
    """A B' for each group. NumPy's `@` holds the GIL when its result is small, which would idle the other threads."""
    groups, columns, rows = left.shape
    right_columns = right.shape[1]
    if groups > 1 or left.size * right_columns > _AT_ONCE:
        return multiply(left, right.mT)
    suits_tiles = right_columns != 1 and 0 < columns < _WIDE and rows % _TILE == 0
    if not suits_tiles:
        product: Floats = np.dot(left[0], right[0].T)
        return product[None]
    # In tiles the result is not small, and BLAS has quicker kernels for them.
    by_tile = _tiles(left) @ _tiles(right).mT
    total: Floats = by_tile.sum(axis=0, keepdims=True)
    return total


def _tiles(matrix: Floats) -> Floats:
    """View (1, columns, rows) as (tiles, columns, rows of a tile)."""
    columns = matrix.shape[1]
    return matrix.reshape(columns, -1, _TILE).swapaxes(0, 1)


def assemble(parts: GramParts) -> Floats:
    """The whole Gram matrix, (groups, columns, columns), from the totals of `Matrix.gram`."""
    if "cross" not in parts:
        return parts["dense"]
    cross = parts["cross"]
    _, split, dense_columns = cross.shape
    width = split + dense_columns
    gram = np.zeros((1, width, width))
    if "sparse" in parts:
        entries = parts["sparse"].tocoo()
        gram[0, entries.row, entries.col] = entries.data
    if "diagonal" in parts:
        diagonal(gram)[:, :split] += parts["diagonal"]
    gram[:, :split, split:] = cross
    gram[:, split:, :split] = cross.mT
    gram[:, split:, split:] = parts["dense"]
    return gram


def diagonal(matrices: Floats) -> Floats:
    """A writable view of each matrix's diagonal."""
    view: Floats = np.einsum("gii->gi", matrices)
    return view


def inverse_root(gram: Floats, floor: Floats) -> Floats:
    """Return the upper triangular U for which U U' inverts each Gram matrix: the inverse of its Cholesky factor.

    A column whose sum of squares, after the earlier columns, is no more than its `floor` is skipped: its row and
    column of U are zero. LAPACK has no such in-order skipping, and it is how R picks the collinear terms.
    `gram` and U are (groups, columns, columns), and `floor` is (groups, columns).
    """
    checkpoint()
    root = np.zeros(gram.shape)
    with np.errstate(all="ignore"):  # a skipped column may divide by zero, and the result is not used
        _fill_root(gram, floor, root)
    return root


def _fill_root(gram: Floats, floor: Floats, root: Floats) -> None:
    """Block Cholesky, by recursion (Golub and Van Loan, Matrix Computations, section 4.2).

    For gram = [[A, B], [B', C]], U = [[P, -inverse(A) B Q], [0, Q]], where P is the root for A, and Q is the root for
    the Schur complement C - B' inverse(A) B.
    """
    size = gram.shape[1]
    orthogonal = _leading_orthogonal(gram)
    # A diagonal A costs next to nothing, so it is split off if it is a fair share of the whole.
    cut = size // 2 if orthogonal * 8 < size else orthogonal
    head = slice(0, cut)
    tail = slice(cut, size)
    cross = gram[:, head, tail]
    if cut <= orthogonal:
        squares = diagonal(gram)[:, head]
        is_kept = squares > floor[:, head]
        scale = np.where(is_kept, squares**-0.5, 0.0)
        diagonal(root)[:, head] = scale
        if cut == size:
            return
        solved = cross * scale[:, :, None]
        regression = solved * scale[:, :, None]
    else:
        head_root = root[:, head, head]
        _fill_root(gram[:, head, head], floor[:, head], head_root)
        solved = multiply(head_root.mT, cross)
        regression = multiply(head_root, solved)
    tail_root = root[:, tail, tail]
    complement = gram[:, tail, tail] - multiply(solved.mT, solved)
    _fill_root(complement, floor[:, tail], tail_root)
    del complement  # with thousands of columns, it is as large as the product below
    root[:, head, tail] = multiply(-regression, tail_root)


def _leading_orthogonal(gram: Floats) -> int:
    """How many leading columns are known to be orthogonal to each other, as one factor's levels are."""
    size: int = gram.shape[1]
    if size <= _WIDE:
        return min(size, 1)
    checkpoint()
    is_filled = np.any(gram != 0, axis=0)
    first_entries = is_filled.argmax(axis=1)
    meets_earlier = (first_entries < np.arange(size)) & is_filled.diagonal()
    return int(meets_earlier.argmax()) if meets_earlier.any() else size


def apply_inverse(root: Floats, vector: Floats) -> Floats:
    """U U' v, for `vector` and the result as (groups, columns)."""
    halfway = vector[:, None, :] @ root
    return (root @ halfway.mT)[:, :, 0]
