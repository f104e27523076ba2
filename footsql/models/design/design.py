"""A formula made concrete by its training rows: the levels, constants and columns of each group.

Each group has the levels that it saw and its own `poly()` and `ns()` constants, so a grouped fit equals the separate
fits. A term is its numeric parts multiplied together, times a coefficient that depends on the row's *cell*: its
group and its levels.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from operator import mul
from typing import Any

import numpy as np

from footsql.errors import ModelError
from footsql.formula.terms import Term
from footsql.formula.variables import Variable
from footsql.models.design.levels import group_keys
from footsql.models.design.spec import Spec
from footsql.stats.arrays import Floats, Ints
from footsql.stats.bases import Basis, NaturalSpline, OrthogonalPolynomial, Powers

Factors = tuple[int, ...]  # positions in the formula's variables


def basis_of(variable: Variable) -> Basis | None:
    options = variable.options
    if variable.kind == "poly":
        return Powers(options["size"]) if options["raw"] else OrthogonalPolynomial(options["size"])
    return NaturalSpline(**options) if variable.kind == "ns" else None


@dataclass(frozen=True)
class Design:
    spec: Spec
    groups: Sequence[Sequence[str]]  # each group's labels; one empty entry if there are no groups
    levels: Mapping[int, Sequence[str]]  # each factor's labels over all groups, the reference first
    cells: Mapping[Factors, Ints]  # the sorted rows (group, level, ...) seen in training, for each set of factors
    constants: Mapping[int, Floats]  # (groups, width) for each poly() and ns()

    @cached_property
    def keys(self) -> list[str | None]:
        return group_keys(self.spec.groups, self.groups)

    @cached_property
    def level_counts(self) -> dict[int, Ints]:
        return {index: np.bincount(self.cells[index,][:, 0], minlength=len(self.groups)) for index in self.levels}

    @cached_property
    def starts(self) -> Ints:
        """(terms + 1, groups): each term's first column, and then the number of columns."""
        everyone = np.arange(len(self.groups))
        widths = [self._strides(term, everyone)[-1] + 0 * everyone for term in self.spec.formula.terms]
        return np.cumsum([0 * everyone, *widths], axis=0)

    def size(self, term: Term, index: int, groups: Any) -> Any:
        """How many columns a variable brings to a term, for a group or an array of them."""
        if index in self.levels:
            return np.maximum(self.level_counts[index][groups] - (index not in term.all_levels), 0)
        return self.spec.formula.variables[index].options.get("size", 1)

    def _strides(self, term: Term, groups: Any) -> list[Any]:
        strides = [1]  # as in R, the first variable varies fastest
        for index in term.variables:
            strides.append(strides[-1] * self.size(term, index, groups))
        return strides

    def cell_offset(self, term: Term, groups: Any, levels: Mapping[int, Ints]) -> Ints:
        """Each cell's first column within its term, or -1 at a reference level."""
        offset, is_reference = np.zeros((), int), np.zeros((), bool)
        for index, stride in zip(term.variables, self._strides(term, groups)):
            if index in self.levels:
                rank = self._rank(index, groups, levels[index]) - (index not in term.all_levels)
                offset, is_reference = offset + rank * stride, is_reference | (rank < 0)
        return np.where(is_reference, -1, offset)

    def _rank(self, index: int, groups: Any, levels: Ints) -> Ints:
        """A level's place among those that its group saw."""
        if len(self.groups) == 1:
            return levels
        seen, count = self._cell_numbers[index], len(self.levels[index])
        return np.searchsorted(seen, groups * count + levels) - np.searchsorted(seen, groups * count)

    @cached_property
    def _cell_numbers(self) -> dict[int, Ints]:
        return {index: self.cells[index,] @ [len(labels), 1] for index, labels in self.levels.items()}

    def slots(self, term: Term, groups: Any, numbers: Mapping[int, Sequence[Any]]) -> Iterator[tuple[Any, Any]]:
        """Yield each product of a term's numeric parts (None if it has none), after its column's offset in the cell.

        `numbers` holds each numeric variable's columns, as arrays or as SQL.
        """
        choices = [
            [(position * stride, column) for position, column in enumerate(numbers[index])]
            for index, stride in zip(term.variables, self._strides(term, groups))
            if index not in self.levels
        ]
        for chosen in product(*choices):
            yield sum(offset for offset, _ in chosen), reduce(mul, [part for _, part in chosen]) if chosen else None

    def group_levels(self, index: int, group: int) -> Sequence[str]:
        if len(self.groups) == 1:
            return self.levels[index]
        seen = self.cells[index,]
        start, end = np.searchsorted(seen[:, 0], [group, group + 1])
        return [self.levels[index][level] for level in seen[start:end, 1]]

    def names(self, group: int) -> list[str]:
        """The names of a group's columns, such as `angle:body_part[head]`."""
        names = []
        for term in self.spec.formula.terms:
            parts = [self._part_names(term, index, group) for index in reversed(term.variables)]
            names += [":".join(reversed(chosen)) or term.label for chosen in product(*parts)]
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise ModelError(f"Two terms would both be called '{twice}'. Rename a column in the query.")
        return names

    def _part_names(self, term: Term, index: int, group: int) -> list[str]:
        variable = self.spec.formula.variables[index]
        if variable.is_factor:
            suffixes: Sequence[Any] = self.group_levels(index, group)[index not in term.all_levels :]
        elif (size := variable.options.get("size", 1)) > 1:
            suffixes = range(1, size + 1)
        else:
            return [variable.label]
        return [f"{variable.label}[{suffix}]" for suffix in suffixes]
