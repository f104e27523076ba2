"""`turning_point`: where a curve peaks or bottoms out, such as minutes by age. The method is in `stats.turns`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError, suggest
from footsql.models.design.levels import label_sql, to_numpy
from footsql.models.functions.partial_effects import PartialEffect
from footsql.models.functions.scales import scale_of
from footsql.models.functions.sources import ALIAS, as_double, response_of
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.sql.quoting import identifier
from footsql.stats.arrays import Floats
from footsql.stats.families import Family
from footsql.stats.turns import Curve, Residuals, Turn

_NO_TURN = Turn("none", np.nan, np.nan, np.nan, np.nan)
_SMALLEST_SLOPE = 1e-150  # a residual divided by it can still be squared


@table_function
def turning_point(engine: Engine, model: Model, column: str, *, at: dict[str, Any] | None = None) -> str:
    """Each clear peak and trough in the training range. `at` fixes the columns that interact with this one."""
    estimates = model.estimates("turning_point")
    name = _numeric_column(model, column)
    effect = PartialEffect(model, name)
    fixed = effect.fixed_by(at or {}, f"The turning point of {name}")
    curves = effect.curves(engine, estimates.fits, fixed)
    turns = _turns(engine, model, name, curves)
    if not all(turns.values()):
        low, high = model.record.ranges[name]
        engine.note(
            f"'none' means that between {low:.4g} and {high:.4g} the curve does not clearly rise and then clearly "
            "fall, or the reverse."
        )
    return _turn_rows(engine, model, name, turns)


def _numeric_column(model: Model, column: str) -> str:
    """Return a column's name as the model spells it."""
    names = model.record.ranges
    for name in names:
        if name.lower() == column.lower():
            return name
    message = f"'{column}' is not a numeric column in the terms of '{model.label}'."
    raise ModelError(message + suggest(column, names), about=column)


def _turn_rows(engine: Engine, model: Model, column: str, by_group: Mapping[int, list[Turn]]) -> str:
    keys, turns = [], []
    for group, found in by_group.items():
        for turn in found or [_NO_TURN]:
            keys.append(model.design.keys[group])
            turns.append(turn)
    kinds, places, std_errors, lows, highs = zip(*turns)
    texts = {"group_key": keys, "term": [column] * len(turns), "kind": kinds}
    numbers = {"estimate": places, "std_error": std_errors, "conf_low": lows, "conf_high": highs}
    return rows_query(engine, texts, numbers)


def _turns(engine: Engine, model: Model, column: str, curves: Mapping[int, Curve]) -> dict[int, list[Turn]]:
    """Return, by group, the curve's clear turns that the training rows bear out."""
    turns = {group: curve.turns() for group, curve in curves.items()}
    if not any(turns.values()):
        return turns
    is_doubtful = False
    for group, residuals in _residuals_by_group(engine, model, column).items():
        if not turns.get(group):
            continue
        curve = curves[group]
        borne_out = curve.borne_out(turns[group], residuals)
        if not curve.is_parabola:
            turns[group] = borne_out
        elif not borne_out:  # a parabola keeps its turn: it cannot wiggle, and its vertex is what x + x^2 asks for
            is_doubtful = True
    if is_doubtful:
        engine.note(
            f"The parabola turns, but the rows alone do not show it: they may only level off. Try ns({column}, 4)."
        )
    return turns


def _residuals_by_group(engine: Engine, model: Model, column: str) -> dict[int, Residuals]:
    """Return the training rows to check each curve against. There are none if they have changed."""
    if not model.can("mean"):  # its residuals need not average zero
        return {}
    try:
        source = model.training_rows()
    except ModelError:
        engine.note(f"'{model.label}' is stale, so its turns are not checked against the rows. Run REFRESH MODEL.")
        return {}
    rows_by_labels = _read_rows(engine, model, source, column)
    family = scale_of(model).family
    residuals = {}
    for group, labels in enumerate(model.design.groups):
        rows = rows_by_labels.get(tuple(labels))
        if rows is not None:
            residuals[group] = _working_residuals(family, rows)
    return residuals


def _read_rows(engine: Engine, model: Model, source: Source, column: str) -> dict[tuple[str, ...], Floats]:
    """Return, by a group's labels, (rows, 4): the column, the response, the fitted value and the weight."""
    spec = model.design.spec
    values = [
        identifier(column),
        response_of(model).value(),
        f"{model.macro()}({ALIAS})",
        spec.weights.value() if spec.weights else "1",
    ]
    values_sql = ", ".join(map(as_double, values))
    labels_sql = ", ".join(map(label_sql, spec.groups))
    query = f"SELECT [{labels_sql}], list([{values_sql}]) FROM {source} AS {ALIAS} GROUP BY 1"
    label_lists, row_lists = engine.query(query).to_arrow_table().columns
    by_labels = {}
    for labels, rows in zip(label_lists.to_pylist(), row_lists):
        flat = to_numpy(rows.values.flatten(), float)
        by_labels[tuple(labels)] = flat.reshape(-1, len(values))
    return by_labels


def _working_residuals(family: Family, rows: Floats) -> Residuals:
    """Put residuals on the scale of the link, as R's `residuals(type = "working")`: (y - mean) / (d mean / d eta)."""
    is_complete = np.isfinite(rows).all(axis=1)
    has_weight = rows[:, -1] > 0
    x, y, fitted, weights = rows[is_complete & has_weight].T
    # Under a canonical link the slope is also the variance, so the working weight, slope^2 / variance, is the slope.
    slope = np.maximum(family.slope(fitted), _SMALLEST_SLOPE)
    return Residuals(x, (y - fitted) / slope, weights * slope)
