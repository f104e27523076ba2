"""How much memory each step of a fit will take, claimed before the step begins.

The factors count the copies that the code makes, rounded up to cover the peaks that were measured.
"""

from typing import TYPE_CHECKING

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import counted
from footsql.models.design.design import Design, basis_of
from footsql.models.design.levels import to_numpy
from footsql.models.design.model_frame import GROUP, ModelFrame, key
from footsql.models.design.model_matrix import SPARSE_FROM
from footsql.models.fitting.result import Fit
from footsql.stats import blocks
from footsql.stats.arrays import Floats, Ints
from footsql.stats.memory import BUDGET, Claim
from footsql.stats.ranks import RANKED_ROWS

if TYPE_CHECKING:
    from footsql.models.fitting.training import Training

BLOCK_VALUES = 2**21  # in a block's dense columns
_GRAM_ENTRIES = 2**22  # in one batch of groups
_NUMBER = 8  # bytes
_LABEL, _COEFFICIENT, _FIT = 350, 500, 5000  # bytes, as Python objects and then as result rows
Need = tuple[float, str]  # bytes, and their cause with its fix


def groups_at_once(width: int) -> int:
    return max(1, _GRAM_ENTRIES // max(1, width) ** 2)


def of_rows(frame: ModelFrame) -> Claim:
    """Finding the design, and sorting the rows by group."""
    formula = frame.spec.formula
    levels = {
        index: len(frame.encoders[key(each)].codes) for index, each in enumerate(formula.variables) if each.is_factor
    }
    groups = len(frame.encoders[GROUP].codes) if frame.spec.groups else 1
    constants = sum(basis.width for each in formula.variables if (basis := basis_of(each)))
    design = _LABEL * (groups + sum(levels.values())) + _NUMBER * groups * (constants + 3 * len(formula.terms))
    for factors in {formula.factors(term) for term in formula.terms} - {()}:
        cells = min(frame.rows, groups * np.prod([levels[index] for index in factors], dtype=float))
        design += _NUMBER * cells * (2 * len(factors) + 4)
    rows = 6 * _NUMBER * frame.read if frame.basis_values else 0
    if frame.spec.groups:
        rows += frame.spool.size + 4 * _NUMBER * frame.read
    fix = "use fewer rows" if rows > design else "use fewer groups or levels"
    held = f"{counted(frame.rows, 'row')} in {counted(groups, 'group')}"
    if levels:
        held += f", with {counted(sum(levels.values()), 'level')}"
    return Claim(rows + design, f"It holds {held}: {fix}")


def of_blocks(design: Design, counts: Ints) -> float:
    """The columns of every row, were they all kept."""
    return _NUMBER * float(_values_a_row(design)[0] @ counts)


def of_fit(training: "Training", takes: str) -> Claim:
    """Solving, and the results until they are saved."""
    design, counts = training.design, training.counts
    widths = design.starts[-1]
    row_numbers, matrix_numbers = _in_solver(training) if takes == "blocks" else _in_dataframes(training)
    rows = _NUMBER * row_numbers + (of_blocks(design, counts) if training.keeps_blocks else 0)
    results = _FIT * len(counts) + _COEFFICIENT * widths.sum()
    coefficients = counted(widths.max(), "coefficient")
    needs = [
        (rows, f"It fits {counted(counts.sum(), 'row')} on {coefficients}: use fewer rows or terms"),
        (_NUMBER * matrix_numbers, _matrices_cause(design)),
        (results, f"It has {counted(len(counts), 'group')} of {coefficients}: use fewer of either"),
    ]
    _, main_cause = max(needs)
    return Claim(sum(size for size, _ in needs), main_cause)


def _in_solver(training: "Training") -> tuple[float, float]:
    """The numbers that the solver holds for rows, and in matrices of coefficients by coefficients."""
    rows, counts, widths = training.frame.rows, training.counts, training.design.starts[-1].astype(float)
    values, dense = (each.max() for each in _values_a_row(training.design))
    block_rows = min(rows, blocks.BLOCK_ROWS, BLOCK_VALUES // max(1, dense))
    threads = min(training.threads, np.ceil(rows / block_rows))
    in_passes = threads * block_rows * (4 * values + 16)
    ranked = (10 if training.frame.spec.weights else 4) * counts[counts <= RANKED_ROWS].sum()

    has_sandwich = training.options.get("se") or training.options.get("cluster")
    for_a_group = (9 if has_sandwich else 4) * widths.max() ** 2 + 3 * threads * dense**2
    in_a_batch = for_a_group * min(len(counts), groups_at_once(int(widths.max())))
    kept = 3 * np.square(widths).sum()
    return in_passes + ranked, in_a_batch + kept


def _in_dataframes(training: "Training") -> tuple[float, float]:
    """The same for a type that takes one group at a time, most of them copies that its library makes."""
    counts, widths = training.counts, training.design.starts[-1].astype(float)
    return ((14 * widths + 16) * counts).max(), 12 * widths.max() ** 2


def of_saved(design: Design) -> Claim:
    """Reading a saved model's fits."""
    widths = design.starts[-1].astype(float)
    size = 2 * _NUMBER * (widths @ widths) + _COEFFICIENT * widths.sum() + _FIT * len(widths)
    return Claim(size, _matrices_cause(design))


def of_result(fit: Fit) -> Need:
    """What a type that takes a DataFrame gave back, and its copies while it is saved."""
    root = 0 if fit.covariance_root is None else fit.covariance_root.nbytes
    size = 2 * root + 6 * len(fit.sql or "") + _COEFFICIENT * len(fit.coefficients)
    return size, "The fitted models are large: use fewer groups or terms"


def of_source(engine: Engine, source: Source, copies: int = 1) -> Claim:
    """Holding every column of a source. Under a limit they are measured first, as DuckDB does not count them."""
    claim = Claim()
    if not BUDGET.is_limited:
        return claim
    sizes = [_size_sql(number, kind.id) for number, kind in enumerate(engine.column_types(source).values(), 1)]
    rows = 0
    with engine.query(f"SELECT list_sum([{', '.join(sizes)}])::DOUBLE FROM {source}").to_arrow_reader(2**16) as batches:
        for batch in batches:
            rows += len(batch)
            cause = f"It holds every column of {counted(rows, 'row')} or more: select fewer of either"
            claim.add(copies * float(to_numpy(batch.column(0), float).sum()), cause)
    return claim


def _size_sql(column: int, type_id: str) -> str:
    if type_id in ("varchar", "blob", "bit", "list", "array", "struct", "map", "union", "variant"):
        a_character = 1 if type_id == "varchar" else 4
        return f"16 + {a_character} * coalesce(strlen(#{column}::VARCHAR), 0)"
    return "1" if type_id == "boolean" else f"{_NUMBER}"


def _values_a_row(design: Design) -> tuple[Floats, Floats]:
    """For each group: the numbers that a row takes in a block, and how many of them are dense columns."""
    formula, everyone = design.spec.formula, np.arange(len(design.groups))
    dense, sparse = np.zeros((2, len(everyone)))
    for term, width in zip(formula.terms, np.diff(design.starts, axis=0)):
        cells = np.ones(len(everyone))
        for index in formula.factors(term):
            cells *= design.size(term, index, everyone)
        dense += np.where(cells > SPARSE_FROM, 0, width)
        sparse += np.where(cells > SPARSE_FROM, width / np.maximum(cells, 1), 0)
    return dense + 2 * sparse, dense


def _matrices_cause(design: Design) -> str:
    coefficients = counted(design.starts[-1].max(), "coefficient")
    if len(design.groups) > 1:
        return (
            f"Each of {len(design.groups):,} groups has a matrix of up to {coefficients} squared: use fewer of either"
        )
    terms = design.spec.formula.terms
    if not terms:
        return "Use fewer rows"
    widths = np.diff(design.starts[:, 0])
    widest = f"'{terms[int(widths.argmax())].label}' has {widths.max():,}"
    return f"Memory grows with the square of its {coefficients}, of which {widest}: merge rare levels, drop terms"
