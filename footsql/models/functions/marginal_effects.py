"""Average marginal effects, as in R's `margins` and Stata's `margins, dydx(*)`.

One column is changed in every training row, and the effect is how the mean prediction moves, through all of the
column's terms. With m(v) the mean prediction when the column is v, the effect is
- for a level: m(level) - m(reference);
- for a boolean: m(true) - m(false);
- for a number x: the central difference (m(x + h) - m(x - h)) / 2 h.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from footsql.engine import Engine, Source
from footsql.models.design.model_frame import ModelFrame, read_frame
from footsql.models.design.model_matrix import SPARSE_FROM
from footsql.models.fitting.estimates import Estimates
from footsql.models.fitting.training import Batch, prepare_training
from footsql.models.functions.scales import scale_of
from footsql.models.functions.sources import columns_under
from footsql.models.store.model import Model
from footsql.sql.quoting import identifier, literal
from footsql.stats.arrays import Floats
from footsql.stats.influence import average_prediction

_STEP = 1e-6  # h, as a share of the column's range
_Averages = dict[int, Floats]  # by group, (1 + coefficients,): the mean prediction, and then its gradient


class Effect(NamedTuple):
    group: int
    term: str
    size: float
    gradient: Floats  # (coefficients,): how the size changes with each of the group's coefficients


class MarginalEffects:
    """Finds a model's effects on its training rows, which are `source`."""

    def __init__(self, engine: Engine, model: Model, estimates: Estimates, source: Source) -> None:
        self._engine = engine
        self._estimates = estimates
        self._design = estimates.design
        self._variables = self._design.spec.formula.variables
        self._ranges = model.record.ranges
        self._family = scale_of(model).family
        # The rows are read many times, so without the ranges and the hash, which only saving needs.
        self._spec = replace(self._design.spec, ranged=[], row_hash="0::UBIGINT")
        self._types = engine.column_types(source)
        frame = read_frame(engine, source, self._spec, numbered=True)
        self._rows = frame.rows
        self._source = _used_rows(engine, source, frame)

    def all(self) -> Iterator[Effect]:
        """Yield each group's effect for each column that can be changed alone."""
        fixed = columns_under(self._spec.groups)
        if self._spec.weights:
            fixed += self._spec.weights.columns
        for column in columns_under(self._spec.formula.fixed_variables):
            if column not in fixed:
                yield from self._of_column(column)

    def _of_column(self, column: str) -> list[Effect]:
        """A column that is cut into levels or tested, as in (x > 5), has neither levels of its own nor a slope."""
        indexes = [index for index, variable in enumerate(self._variables) if column in variable.columns]
        factors = [index for index in indexes if index in self._design.levels]
        if factors:
            is_the_factor = len(factors) == 1 and self._variables[factors[0]].bare_column == column
            return self._of_levels(column, factors[0]) if is_the_factor else []
        if self._types[column].id == "boolean":
            return self._of_boolean(column)
        is_tested = any(self._variables[index].type_id == "boolean" for index in indexes)
        if is_tested or column not in self._ranges:
            return []
        is_smooth = all(self._variables[index].bare_column == column for index in indexes)
        return self._of_number(column, is_smooth)

    def _of_boolean(self, column: str) -> list[Effect]:
        when_true = self._averages(column, "true")
        when_false = self._averages(column, "false")
        return _differences(column, when_true, when_false)

    def _of_levels(self, column: str, index: int) -> list[Effect]:
        variable = self._variables[index]
        labels = self._design.levels[index]
        if len(labels) > SPARSE_FROM or not self._is_fully_crossed(index):  # each level takes a pass over the rows
            return []
        values = [variable.level(literal(label)) for label in labels]
        reference = self._averages(column, values[0])
        effects = []
        for label, value in zip(labels[1:], values[1:]):
            term = f"{variable.label}[{label}]"
            at_level = self._averages(column, value)
            effects += _differences(term, at_level, reference)
        return effects

    def _is_fully_crossed(self, index: int) -> bool:
        """Whether every row can take every level of a factor, as the fit saw all of its combinations."""
        design = self._design
        for factors, seen in design.cells.items():
            if index not in factors:
                continue
            combinations = math.prod(len(design.levels[factor]) for factor in factors)
            if len(seen) != len(design.groups) * combinations:
                return False
        return True

    def _of_number(self, column: str, is_smooth: bool) -> list[Effect]:
        low, high = self._ranges[column]
        if high <= low:
            return []
        step = (high - low) * _STEP
        slopes = self._slopes(column, step)
        # A jump, as in floor(x), has no slope: its estimate changes with the step.
        checks = slopes if is_smooth else self._slopes(column, step * 4)
        steady = []
        for slope, check in zip(slopes, checks):
            if np.isclose(slope.size, check.size, rtol=1e-3, atol=0):
                steady.append(slope)
        return steady

    def _slopes(self, column: str, step: float) -> list[Effect]:
        above = self._averages(column, f"{identifier(column)} + {literal(step)}")
        below = self._averages(column, f"{identifier(column)} + {literal(-step)}")
        return _differences(column, above, below, per=2 * step)

    def _averages(self, column: str, value: str) -> _Averages:
        """Predict every row with the column set to a value, which is SQL."""
        changed = Source(f"SELECT * REPLACE ({value} AS {identifier(column)}) FROM {self._source}")
        frame = read_frame(self._engine, changed, self._spec)
        if frame.rows < self._rows:  # the change left a term's domain, as at sqrt(0)
            return {}
        averages: _Averages = {}
        training = prepare_training(self._engine, frame, self._design)
        for batch in training.batches():
            found = average_prediction(batch.data, self._family, self._coefficients(batch))
            for group, values in zip(batch.groups, found):
                if self._estimates.fits[group]:
                    averages[int(group)] = values
        return averages

    def _coefficients(self, batch: Batch) -> Floats:
        """Return (groups, coefficients), with zero for an aliased term and for a group that was not fitted."""
        beta = np.zeros((len(batch.groups), len(batch.data.is_sparse)))
        for member, group in enumerate(batch.groups):
            if fit := self._estimates.fits[group]:
                beta[member] = list(fit.coefficients.values())
        return np.nan_to_num(beta)


def _used_rows(engine: Engine, source: Source, frame: ModelFrame) -> Source:
    """Keep the rows that were fitted. One that was left out must not come back when its gap is filled."""
    if frame.rows == frame.read:
        return source
    is_used = np.zeros(frame.read, bool)
    is_used[frame.positions()] = True
    flags = engine.register({"footsql used": is_used})
    return Source(f'SELECT * EXCLUDE ("footsql used") FROM {source} POSITIONAL JOIN {flags} WHERE "footsql used"')


def _differences(term: str, after: _Averages, before: _Averages, per: float = 1) -> list[Effect]:
    effects = []
    for group in sorted(after.keys() & before.keys()):
        change = (after[group] - before[group]) / per
        effects.append(Effect(group, term, size=change[0], gradient=change[1:]))
    return effects
