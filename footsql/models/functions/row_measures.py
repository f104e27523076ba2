"""The residual and the influence of each training row. Their formulas are in `stats.influence`."""

from typing import NamedTuple

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import counted
from footsql.models.design.model_frame import read_frame
from footsql.models.discovery import find_type
from footsql.models.fitting.training import Training, prepare_training
from footsql.models.functions.sources import ALIAS, response_of
from footsql.models.store.model import Model
from footsql.stats.arrays import Floats, Ints
from footsql.stats.influence import influence
from footsql.stats.memory import Claim

_UNUSED = -1
_BYTES_A_ROW = 160  # the measures, as they are found, sorted and handed to DuckDB


class RowMeasures(NamedTuple):
    """Each array is (rows,), in the order of `source`. A measure that a row lacks is NaN."""

    source: Source
    group: Ints  # -1 for a row that was not fitted
    pearson: Floats  # for a model without `influence`, the plain residual
    std_residual: Floats
    leverage: Floats
    cooks_distance: Floats

    def by_group(self, values: Floats, order: Ints) -> list[Ints]:
        """Return each group's rows that have a finite value, in the given order."""
        is_usable = np.isfinite(values) & (self.group != _UNUSED)
        rows = order[is_usable[order]]
        if not len(rows):
            return []
        rows = rows[np.argsort(self.group[rows], kind="stable")]
        starts = np.flatnonzero(np.diff(self.group[rows])) + 1
        return np.split(rows, starts)


def measure_rows(engine: Engine, model: Model, function: str) -> RowMeasures:
    model.require("residuals", function)
    find_type(model.model_type)  # a plug-in that is not loaded cannot say how its residuals are scaled
    source = model.training_rows()
    if not model.can("influence"):
        frame = read_frame(engine, source, model.design.spec, numbered=True)
        measures = _unmeasured(engine, model, source, prepare_training(engine, frame))
        measures.pearson[:] = _plain_residuals(engine, model, source)
        return measures

    # The solver's own state is the exact way to leverage, and fitting again is quicker than storing it.
    fitted = model.refit(source)
    measures = _unmeasured(engine, model, source, fitted.training)
    for _, solution, dispersion in fitted.training.solutions:
        found = influence(solution, dispersion)
        rows = found["row"].astype(int, copy=False)
        measures.pearson[rows] = found["pearson"]
        measures.std_residual[rows] = found["std_residual"]
        measures.leverage[rows] = found["leverage"]
        measures.cooks_distance[rows] = found["cooks_distance"]
    return measures


def _unmeasured(engine: Engine, model: Model, source: Source, training: Training) -> RowMeasures:
    """Find each row's group, and make room for its measures."""
    count = training.frame.read
    cause = f"There are measures for each of {counted(count, 'row')}: fit the model on fewer"
    engine.keep(Claim(_BYTES_A_ROW * count, cause))
    is_fitted = np.array(model.record.is_fitted)[training.group_of_row]
    group = np.full(count, _UNUSED)
    group[training.frame.positions()] = np.where(is_fitted, training.group_of_row, _UNUSED)
    return RowMeasures(
        source=source,
        group=group,
        pearson=np.full(count, np.nan),
        std_residual=np.full(count, np.nan),
        leverage=np.full(count, np.nan),
        cooks_distance=np.full(count, np.nan),
    )


def _plain_residuals(engine: Engine, model: Model, source: Source) -> Floats:
    residual = f"{response_of(model).value()} - {model.macro()}({ALIAS})"
    query = f"SELECT coalesce({residual}, 'NaN') AS residual FROM {source} AS {ALIAS}"
    return np.asarray(engine.query(query).fetchnumpy()["residual"])
