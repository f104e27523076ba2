"""Builds the columns of a model matrix from the values of its variables, as R's `model.matrix` does.

Every array here is (groups, rows), so that many small groups are built at once.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from footsql.formula.terms import Term
from footsql.models.design.design import Design, basis_of
from footsql.stats.arrays import Bools, Floats, Ints, Sparse

SPARSE_FROM = 30  # a term with more cells than this gets no dense dummy columns

Values = Mapping[int, NDArray[Any]]  # for each variable, its numbers or its levels
Products = dict[int, Floats | None]  # a cell's columns by their offsets; None stands for all ones
SparseEntry = tuple[Ints, Floats]  # for each row, a column's number and the value there


class Layout:
    """The columns of one group, and of every other group that saw as many levels."""

    def __init__(self, design: Design, group: int, *, dense: bool = False) -> None:
        """With `dense`, no term is sparse."""
        self.design = design
        self.terms = design.spec.formula.terms
        self.starts = design.starts[:, group]
        self._group = group
        self._term_widths = np.diff(self.starts)
        self._term_is_sparse = [not dense and self._cell_count(term) > SPARSE_FROM for term in self.terms]

    @property
    def width(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def is_sparse(self) -> Bools:
        """Whether each column is sparse."""
        return self.by_column(np.array(self._term_is_sparse, bool))

    def by_column(self, by_term: ArrayLike) -> NDArray[Any]:
        """Repeat each term's value for each of its columns."""
        return np.repeat(by_term, self._term_widths)

    def build(self, values: Values, groups: Ints, shape: tuple[int, ...]) -> tuple[list[Floats], Sparse | None]:
        """Return the dense columns and, if any term is sparse, a matrix of the sparse ones."""
        numbers = self._numeric_columns(values, groups)
        dense: list[Floats] = []
        entries: list[SparseEntry] = []
        sparse_width = 0
        for term, width, is_sparse in zip(self.terms, self._term_widths, self._term_is_sparse):
            products = self._products(term, numbers)
            if not self.design.spec.formula.factors(term):
                dense += _plain_columns(products, shape)
                continue
            cell_offsets = self.design.cell_offset(term, groups[:, None], values)
            if is_sparse:
                entries += _sparse_entries(products, cell_offsets, sparse_width)
                sparse_width += width
            else:
                dense += _dummy_columns(products, cell_offsets, width)
        if not entries:
            return dense, None
        return dense, _sparse_matrix(entries, sparse_width)

    def _cell_count(self, term: Term) -> int:
        count = 1
        for index in self.design.spec.formula.factors(term):
            count *= int(self.design.width_of(term, index, self._group))
        return count

    def _numeric_columns(self, values: Values, groups: Ints) -> dict[int, list[Floats]]:
        """Each variable's columns: itself, or those of its basis."""
        columns = {}
        for index, variable in enumerate(self.design.spec.formula.variables):
            basis = basis_of(variable)
            if basis is None:
                columns[index] = [values[index]]
                continue
            by_group = self.design.constants[index][groups]
            constants = [constant[:, None] for constant in by_group.T]  # each (groups, 1)
            columns[index] = basis.columns(values[index], constants)
        return columns

    def _products(self, term: Term, numbers: Mapping[int, list[Floats]]) -> Products:
        products = self.design.numeric_products(term, self._group, numbers)
        return {int(offset): product for offset, product in products}


def _plain_columns(products: Products, shape: tuple[int, ...]) -> list[Floats]:
    """The columns of a term with no factors."""
    columns = []
    for offset in sorted(products):
        product = products[offset]
        if product is None:  # the intercept, which takes no memory this way
            product = np.broadcast_to(1.0, shape)
        columns.append(product)
    return columns


def _dummy_columns(products: Products, cell_offsets: Ints, width: int) -> list[Floats]:
    """The columns of a term with a few cells."""
    columns: dict[int, Floats] = {}
    for first in range(width):
        if first in columns:  # it belongs to an earlier cell
            continue
        in_cell = cell_offsets == first
        for offset, product in products.items():
            columns[first + offset] = _interact(in_cell, product)
    return [columns[number] for number in range(width)]


def _sparse_entries(products: Products, cell_offsets: Ints, term_start: int) -> list[SparseEntry]:
    """The entries of a term with many cells. A row at a reference level puts zeros in the first cell."""
    has_columns = cell_offsets >= 0
    cell_starts = term_start + np.maximum(cell_offsets, 0)
    entries = []
    for offset, product in products.items():
        entries.append((cell_starts + offset, _interact(has_columns, product)))
    return entries


def _interact(dummy: Bools, product: Floats | None) -> Floats:
    if product is None:
        return cast(Floats, dummy)  # NumPy's arithmetic reads it as 0 and 1, in an eighth of the memory
    return dummy * product


def _sparse_matrix(entries: list[SparseEntry], width: int) -> Sparse:
    """(rows, width). Sparse terms are built for one group at a time, and every row has as many entries."""
    from scipy.sparse import csr_array

    columns, values = zip(*entries)
    indices = np.stack([each[0] for each in columns], axis=1).astype(np.int32)
    data = np.stack([each[0] for each in values], axis=1).astype(float)
    row_starts = np.arange(0, indices.size + 1, len(entries), dtype=np.int32)
    return csr_array((data.ravel(), indices.ravel(), row_starts), shape=(len(indices), width))
