"""How much memory a design and its model matrix will take.

The multiples count the copies that the code makes, rounded up to cover the peaks that were measured.
"""

import numpy as np

from footsql.errors import counted
from footsql.models.design.design import Design, basis_of
from footsql.models.design.model_frame import GROUP, ModelFrame, key
from footsql.models.design.model_matrix import SPARSE_FROM
from footsql.stats.arrays import Floats, Ints
from footsql.stats.memory import Claim

NUMBER_BYTES = 8
_LABEL_BYTES = 350  # as a Python object and then in result rows


def claim_for_design(frame: ModelFrame) -> Claim:
    """Claim the memory for finding the design, and for sorting the rows by group."""
    groups = 1
    if frame.spec.groups:
        groups = len(frame.encoders[GROUP].codes)
    level_counts = {}
    for index, variable in enumerate(frame.spec.formula.variables):
        if variable.is_factor:
            level_counts[index] = len(frame.encoders[key(variable)].codes)

    for_design = _design_bytes(frame, groups, level_counts)
    for_rows = _sorting_bytes(frame)
    held = f"{counted(frame.rows, 'row')} in {counted(groups, 'group')}"
    if level_counts:
        levels = sum(level_counts.values())
        held += f", with {counted(levels, 'level')}"
    fix = "use fewer rows" if for_rows > for_design else "use fewer groups or levels"
    return Claim(for_rows + for_design, f"It holds {held}: {fix}")


def _design_bytes(frame: ModelFrame, groups: int, level_counts: dict[int, int]) -> float:
    formula = frame.spec.formula
    labels = groups + sum(level_counts.values())
    bases = map(basis_of, formula.variables)
    constants = sum(basis.width for basis in bases if basis)
    numbers: float = groups * (constants + 3 * len(formula.terms))

    factor_sets = {formula.factors(term) for term in formula.terms}
    for factors in factor_sets - {()}:
        combinations = np.prod([level_counts[index] for index in factors], dtype=float)
        cells = min(frame.rows, groups * float(combinations))
        numbers += cells * (2 * len(factors) + 4)
    return _LABEL_BYTES * labels + NUMBER_BYTES * numbers


def _sorting_bytes(frame: ModelFrame) -> int:
    size = 0
    if frame.basis_values:
        size += 6 * NUMBER_BYTES * frame.read
    if frame.spec.groups:
        size += frame.spool.size + 4 * NUMBER_BYTES * frame.read
    return size


def matrix_bytes(design: Design, counts: Ints) -> float:
    """The size of the model matrices of all the groups, which have `counts` rows."""
    values, _ = values_a_row(design)
    return NUMBER_BYTES * float(values @ counts)


def values_a_row(design: Design) -> tuple[Floats, Floats]:
    """For each group: the numbers that a row takes in the model matrix, and how many of them are dense columns."""
    formula = design.spec.formula
    every_group = np.arange(len(design.groups))
    dense = np.zeros(len(every_group))
    sparse = np.zeros(len(every_group))
    for term, width in zip(formula.terms, design.term_widths):
        cells = np.ones(len(every_group))
        for index in formula.factors(term):
            cells *= design.width_of(term, index, every_group)
        is_sparse = cells > SPARSE_FROM
        columns_a_cell = width / np.maximum(cells, 1)  # a row is in one cell, and zero in the others
        dense += np.where(is_sparse, 0, width)
        sparse += np.where(is_sparse, columns_a_cell, 0)
    return dense + 2 * sparse, dense  # a sparse value comes with its column's number
