"""`turning_point`: where a curve peaks or bottoms out, such as minutes by age."""

from typing import Any

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError, suggest
from footsql.models.design.column_sql import column_sql
from footsql.models.design.levels import label_sql, to_numpy
from footsql.models.functions.sources import ALIAS, as_rows
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.sql.quoting import identifier, literal
from footsql.stats.families import FAMILIES
from footsql.stats.turns import Curve, Residuals, Turn

_STEPS = 1000
_NONE = Turn("none", np.nan, np.nan, np.nan, np.nan)


@table_function
def turning_point(engine: Engine, model: Model, column: str, *, at: dict[str, Any] | None = None) -> str:
    """Each clear peak and trough in the training range. `at` fixes the columns that interact with this one."""
    estimates, ranges = model.estimates("turning_point"), model.record.ranges
    design, formula = estimates.design, estimates.design.spec.formula
    name = next((name for name in ranges if name.lower() == column.lower()), None)
    if name is None:
        raise ModelError(
            f"'{column}' is not a numeric column in the terms of '{model.label}'.{suggest(column, ranges)}",
            about=column,
        )
    terms = [term for term in formula.terms if any(name in formula.variables[i].columns for i in term.variables)]
    offsets = [offset for offset in formula.offsets if name in offset.columns]
    involved = [*offsets, *(formula.variables[index] for term in terms for index in term.variables)]
    given = {key.lower(): value for key, value in (at or {}).items()}
    others = [other for other in dict.fromkeys(other for each in involved for other in each.columns) if other != name]
    for other in (other for other in others if other.lower() not in given):
        message = f"The turning point of {name} depends on {other}. Fix it, as in at := {{{literal(other)}: ...}}."
        raise ModelError(message, about=column)

    low, high = ranges[name]
    x = np.linspace(low, high, _STEPS + 1)
    fixed = "".join(f", {literal(given[other.lower()])} AS {identifier(other)}" for other in others)
    grid = as_rows(Source(f"SELECT x AS {identifier(name)}{fixed} FROM {engine.register({'x': x})}"))
    curves = {}
    for group, fit in enumerate(estimates.fits):
        if fit is None:
            continue
        positions = np.flatnonzero(
            np.repeat([term in terms for term in formula.terms], np.diff(design.starts[:, group]))
        )
        selected = [*column_sql(design, group, terms), *(offset.value(of_row=True) for offset in offsets), "0"]
        query = f"SELECT {', '.join(f'CAST({sql} AS DOUBLE)' for sql in selected)} FROM {grid}"
        matrix = np.array(engine.query(query).fetchall(), float)[:, :-1]
        if np.isnan(matrix).all(axis=0).any() and not design.spec.groups:
            raise ModelError("`at` has a level that the fit never saw, or a NULL. Check its values.", about="at")
        beta = np.append(np.nan_to_num(list(fit.coefficients.values()))[positions], np.ones(len(offsets)))
        root = np.full((len(positions), 1), np.nan) if fit.covariance_root is None else fit.covariance_root[positions]
        known = np.isfinite(matrix).all(axis=1)
        heights, errors = matrix[known] @ beta, matrix[known, : len(positions)] @ root
        curves[group] = Curve(x[known], heights, errors, fit.df, model.confidence)
    turns = _turns(engine, model, name, curves)
    rows = [(design.keys[group], name, *turn) for group, found in turns.items() for turn in found or [_NONE]]
    if not all(turns.values()):
        engine.note(
            f"'none' means that between {low:.4g} and {high:.4g} the curve does not clearly rise and then clearly "
            "fall, or the reverse."
        )
    columns = list(zip(*rows))
    numbers = dict(zip(("estimate", "std_error", "conf_low", "conf_high"), columns[3:]))
    return rows_query(engine, dict(zip(("group_key", "term", "kind"), columns)), numbers)


def _turns(engine: Engine, model: Model, column: str, curves: dict[int, Curve]) -> dict[int, list[Turn]]:
    """By group, the curve's clear turns that the training rows bear out."""
    turns = {group: curve.turns() for group, curve in curves.items()}
    residuals = _residuals(engine, model, column) if any(turns.values()) else {}
    is_doubtful = False
    for group in (group for group in residuals if turns.get(group)):
        borne_out = curves[group].borne_out(turns[group], residuals[group])
        if curves[group].is_parabola:  # it cannot wiggle, and its vertex is what x + x^2 asks for
            is_doubtful |= not borne_out
        else:
            turns[group] = borne_out
    if is_doubtful:
        engine.note(
            f"The parabola turns, but the rows alone do not show it: they may only level off. Try ns({column}, 4)."
        )
    return turns


def _residuals(engine: Engine, model: Model, column: str) -> dict[int, Residuals]:
    """By group, the training rows to check a curve against. There are none if they are gone."""
    if not model.can("mean"):  # its residuals need not average zero
        return {}
    try:
        source = model.training_rows()
    except ModelError:
        engine.note(f"'{model.label}' is stale, so its turns are not checked against the rows. Run REFRESH MODEL.")
        return {}
    spec = model.design.spec
    assert spec.formula.response is not None
    weight = spec.weights.value() if spec.weights else "1"
    numbers = [identifier(column), spec.formula.response.value(), f"{model.macro()}({ALIAS})", weight]
    x_y_fitted_weight = ", ".join(f"coalesce(CAST({sql} AS DOUBLE), 'NaN')" for sql in numbers)
    labels = ", ".join(map(label_sql, spec.groups))
    query = f"SELECT [{labels}], list([{x_y_fitted_weight}]) FROM {source} AS {ALIAS} GROUP BY 1"
    groups = {tuple(labels): group for group, labels in enumerate(model.design.groups)}
    family, found = FAMILIES[model.link or ""], {}
    table = engine.query(query).to_arrow_table()
    for key, values in zip(table.column(0).to_pylist(), table.column(1)):
        rows = to_numpy(values.values.flatten(), float).reshape(-1, len(numbers))
        x, y, fitted, weights = rows[np.isfinite(rows).all(axis=1) & (rows[:, -1] > 0)].T
        # Each link is its family's own, so the mean's slope is also the variance.
        slope = np.maximum(family.slope(fitted), 1e-150)
        if tuple(key) in groups:
            found[groups[tuple(key)]] = Residuals(x, (y - fitted) / slope, weights * slope)
    return found
