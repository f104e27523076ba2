"""`turning_point`: where a curve peaks or bottoms out, such as minutes by age."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError, suggest
from footsql.models.equation import column_sql
from footsql.models.functions.sources import as_rows
from footsql.models.registry import table_function
from footsql.models.results import rows_query
from footsql.models.saved import Model
from footsql.sql.quoting import identifier, literal
from footsql.stats.blocks import Floats

_STEPS = 1000
_NONE = ("none", np.nan, np.nan, np.nan, np.nan)


@table_function
def turning_point(engine: Engine, model: Model, column: str, *, at: dict[str, Any] | None = None) -> str:
    """Each peak and trough inside the training range. `at` fixes the columns that interact with this one."""
    from scipy.special import stdtrit

    estimates, ranges = model.estimates("turning_point"), model.details["ranges"]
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
    rows = []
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
        found = list(
            _turns(
                x, matrix, beta, np.pad(root, ((0, len(offsets)), (0, 0))), stdtrit(fit.df, (1 + model.confidence) / 2)
            )
        )
        rows += [(design.keys[group], name, *turn) for turn in found or [_NONE]]
    if any(row[2] == "none" for row in rows):
        engine.note(
            f"'none' means that between {low:.4g} and {high:.4g} the curve does not turn, "
            "or bends too little to tell from a straight line."
        )
    columns = list(zip(*rows))
    numbers = dict(zip(("estimate", "std_error", "conf_low", "conf_high"), columns[3:]))
    return rows_query(engine, dict(zip(("group_key", "term", "kind"), columns)), numbers)


def _turns(x: Floats, matrix: Floats, beta: Floats, root: Floats, critical: float) -> Iterator[tuple[Any, ...]]:
    """Yield each turn's kind, place, standard error and interval. All are exact for a quadratic."""
    step = x[1] - x[0]
    slope_rows = np.diff(matrix, axis=0) / (step or np.nan)  # at the midpoints
    slopes = slope_rows @ beta
    signed = np.flatnonzero(np.isfinite(slopes) & (slopes != 0))
    for before, after in itertools.pairwise(signed):
        if slopes[before] * slopes[after] > 0 or after - before > 2:
            continue
        bend_row = (slope_rows[after] - slope_rows[before]) / ((after - before) * step)
        bend = bend_row @ beta
        shift = -slopes[before] / bend
        place = x[before] + step / 2 + shift
        # Fieller's interval: the places where the slope cannot be told from zero. It is bounded only if the bend can.
        slope_error, bend_error = (slope_rows[before] + shift * bend_row) @ root, bend_row @ root
        a = bend**2 - critical**2 * (bend_error @ bend_error)
        b, c = critical**2 * (slope_error @ bend_error), critical**2 * (slope_error @ slope_error)
        if not a <= 0:  # with no covariance there is a place, but no interval
            reach = np.sqrt(b**2 + a * c)
            error = np.linalg.norm(slope_error) / abs(bend)
            yield "peak" if bend < 0 else "trough", place, error, place + (b - reach) / a, place + (b + reach) / a
