"""Builds the columns of a design matrix from the values of its variables."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from footsql.formula.terms import Term
from footsql.models.design.design import Design, basis_of
from footsql.stats.arrays import Bools, Floats, Ints

SPARSE_FROM = 30  # a term with more cells than this gets no dense dummy columns


class Layout:
    """The columns of one group, and of every other group that saw as many levels."""

    def __init__(self, design: Design, group: int, *, dense: bool = False) -> None:
        self.design = design
        self.terms = design.spec.formula.terms
        self.starts = design.starts[:, group]
        self._group = group
        self._sparse_terms = [not dense and self._cell_count(term) > SPARSE_FROM for term in self.terms]

    def _cell_count(self, term: Term) -> int:
        factors = self.design.spec.formula.factors(term)
        return int(np.prod([self.design.size(term, index, self._group) for index in factors]))

    def by_column(self, by_term: Any) -> Any:
        """Repeat a value for each of its term's columns."""
        return np.repeat(by_term, np.diff(self.starts))

    @cached_property
    def is_sparse(self) -> Bools:
        return self.by_column(np.array(self._sparse_terms, bool))

    def build(self, values: Mapping[int, Any], groups: Ints, shape: tuple[int, ...]) -> tuple[list[Floats], Any]:
        """Return the dense columns and the sparse matrix. `values` are (groups, rows), with factors as levels."""
        design, formula = self.design, self.design.spec.formula
        numbers = {}
        for index, variable in enumerate(formula.variables):
            numbers[index] = [values[index]]
            if basis := basis_of(variable):
                numbers[index] = basis.columns(values[index], list(design.constants[index][groups].T[:, :, None]))

        dense: list[Floats] = []
        entries: list[tuple[Ints, Floats]] = []
        sparse_width = 0
        for term, width, is_sparse in zip(self.terms, np.diff(self.starts), self._sparse_terms):
            slots = list(design.slots(term, self._group, numbers))
            if not formula.factors(term):
                ordered = sorted(slots, key=lambda slot: slot[0])
                dense += [np.broadcast_to(1.0, shape) if part is None else part for _, part in ordered]
                continue
            cell = design.cell_offset(term, groups[:, None], values)
            if is_sparse:
                for offset, part in slots:
                    entries.append((sparse_width + np.maximum(cell, 0) + offset, _where(cell >= 0, part)))
                sparse_width += width
                continue
            columns: dict[int, Floats] = {}
            for first in range(width):
                if first not in columns:  # so it is the first column of a cell
                    columns |= {first + offset: _where(cell == first, part) for offset, part in slots}
            dense += [columns[position] for position in range(width)]
        return dense, _sparse_matrix(entries, sparse_width) if entries else None


def _where(is_member: Bools, part: Floats | None) -> Floats:
    return is_member if part is None else is_member * part


def _sparse_matrix(entries: list[tuple[Ints, Floats]], width: int) -> Any:
    from scipy.sparse import csr_array

    indices = np.stack([index[0] for index, _ in entries], axis=1).astype(np.int32)
    data = np.stack([value[0] for _, value in entries], axis=1).astype(float)
    starts = np.arange(0, indices.size + 1, len(entries), dtype=np.int32)
    return csr_array((data.ravel(), indices.ravel(), starts), shape=(len(indices), width))
