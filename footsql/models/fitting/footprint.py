"""How much memory solving and its results will take, claimed before the work begins.

The multiples count the copies that the code makes, rounded up to cover the peaks that were measured.
"""

import math
from typing import NamedTuple

import numpy as np

from footsql.errors import counted
from footsql.models.design.design import Design
from footsql.models.design.sizes import NUMBER_BYTES, matrix_bytes, values_a_row
from footsql.models.fitting.blocking import groups_a_batch, rows_a_block
from footsql.models.fitting.result import Fit
from footsql.models.fitting.training import Training
from footsql.stats.memory import Claim
from footsql.stats.ranks import RANKED_ROWS

# As Python objects and then as result rows.
_COEFFICIENT_BYTES = 500
_FIT_BYTES = 5000


class Need(NamedTuple):
    size: float  # bytes
    cause: str  # with its fix


class _Numbers(NamedTuple):
    """How many numbers a type holds at its peak."""

    for_rows: float
    in_matrices: float  # of coefficients by coefficients


def of_fit(training: Training, takes: str) -> Claim:
    """Claim the memory for solving, and for the results until they are saved."""
    design, counts = training.design, training.counts
    numbers = _in_solver(training) if takes == "blocks" else _in_dataframes(training)
    for_rows = NUMBER_BYTES * numbers.for_rows
    if training.keeps_blocks:
        for_rows += matrix_bytes(design, counts)

    rows = counted(int(counts.sum()), "row")
    groups = counted(len(counts), "group")
    coefficients = _most_coefficients(design)
    needs = [
        Need(for_rows, f"It fits {rows} on {coefficients}: use fewer rows or terms"),
        Need(NUMBER_BYTES * numbers.in_matrices, _matrices_cause(design)),
        Need(_result_bytes(design), f"It has {groups} of {coefficients}: use fewer of either"),
    ]
    size = sum(need.size for need in needs)
    return Claim(size, max(needs).cause)


def of_saved(design: Design) -> Claim:
    """Claim the memory for reading a saved model's fits."""
    for_covariances = 2 * NUMBER_BYTES * _covariance_entries(design)
    return Claim(for_covariances + _result_bytes(design), _matrices_cause(design))


def of_result(fit: Fit) -> Need:
    """What a type that takes a DataFrame gave back, and its copies while it is saved."""
    size = _COEFFICIENT_BYTES * len(fit.coefficients)
    if fit.covariance_root is not None:
        size += 2 * fit.covariance_root.nbytes
    if fit.sql:
        size += 6 * len(fit.sql)
    return Need(size, "The fitted models are large: use fewer groups or terms")


def _in_solver(training: Training) -> _Numbers:
    design, counts = training.design, training.counts
    rows = training.frame.rows
    values_by_group, dense_by_group = values_a_row(design)
    dense_width = int(dense_by_group.max())
    block_rows = min(rows, rows_a_block(dense_width))
    threads = min(training.threads, math.ceil(rows / block_rows))

    numbers_a_row = 4 * values_by_group.max() + 16
    in_passes = threads * block_rows * numbers_a_row
    ranked_rows = int(counts[counts <= RANKED_ROWS].sum())
    ranked_copies = 10 if training.frame.spec.weights else 4

    width = int(design.widths.max())
    has_sandwich = training.options.get("se") or training.options.get("cluster")
    matrices_a_group = 9 if has_sandwich else 4
    for_a_group = matrices_a_group * width**2 + 3 * threads * dense_width**2
    groups_at_once = min(len(counts), groups_a_batch(width))
    return _Numbers(
        for_rows=in_passes + ranked_copies * ranked_rows,
        in_matrices=for_a_group * groups_at_once + 3 * _covariance_entries(design),
    )


def _in_dataframes(training: Training) -> _Numbers:
    """Such a type takes one group at a time. Most of the numbers are copies that its library makes."""
    widths = training.design.widths.astype(float)
    by_group = (14 * widths + 16) * training.counts
    return _Numbers(for_rows=by_group.max(), in_matrices=12 * widths.max() ** 2)


def _covariance_entries(design: Design) -> float:
    return float(np.square(design.widths, dtype=float).sum())


def _result_bytes(design: Design) -> int:
    coefficients = int(design.widths.sum())
    return _FIT_BYTES * len(design.groups) + _COEFFICIENT_BYTES * coefficients


def _most_coefficients(design: Design) -> str:
    return counted(int(design.widths.max()), "coefficient")


def _matrices_cause(design: Design) -> str:
    coefficients = _most_coefficients(design)
    groups = len(design.groups)
    if groups > 1:
        return f"Each of {groups:,} groups has a matrix of up to {coefficients} squared: use fewer of either"
    terms = design.spec.formula.terms
    if not terms:
        return "Use fewer rows"
    widths = design.term_widths[:, 0]
    label = terms[int(widths.argmax())].label
    widest = f"'{label}' has {widths.max():,}"
    return f"Memory grows with the square of its {coefficients}, of which {widest}: merge rare levels, drop terms"
