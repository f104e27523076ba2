"""`residuals` and `residual_tests`."""

from typing import Any

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError, counted
from footsql.formula.variables import Binder
from footsql.models.design.model_frame import read_frame
from footsql.models.design.spec import row_hash
from footsql.models.discovery import find_type
from footsql.models.fitting.training import prepare_training
from footsql.models.functions.sources import ALIAS, check_columns
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.stats.arrays import Floats, Ints
from footsql.stats.influence import influence
from footsql.stats.memory import Claim
from footsql.stats.stopping import checkpoint

_MEASURES = ("std_residual", "leverage", "cooks_distance", "normal_quantile")
_SHAPIRO_ROWS = range(3, 5001)
_BYTES_A_ROW = 160  # the measures, as they are found, sorted and handed to DuckDB


@table_function
def residuals(engine: Engine, model: Model) -> str:
    """The training rows, with each one's fitted value, residual and influence."""
    source, rows = _by_row(engine, model, "residuals")
    response = model.design.spec.formula.response
    assert response is not None
    check_columns(engine, model, source, [], ["fitted", "residual", *_MEASURES])
    rows["normal_quantile"] = np.full(len(rows["group"]), np.nan)
    ranked = rows["std_residual"] if np.isfinite(rows["std_residual"]).any() else rows["pearson"]
    for members in _members(rows["group"], np.isfinite(ranked), np.argsort(ranked, kind="stable")):
        checkpoint()
        rows["normal_quantile"][members] = _normal_quantiles(len(members))
    measures = rows_query(engine, {}, {"group": rows["group"], **{name: rows[name] for name in _MEASURES}})
    fitted = f"{model.macro()}({ALIAS})"
    return f"""
        SELECT data.*, {", ".join(f"measures.{name}" for name in _MEASURES)}
        FROM (SELECT *, {fitted} AS fitted, {response.value()} - {fitted} AS residual FROM {source} AS {ALIAS}) AS data
        POSITIONAL JOIN ({measures}) AS measures
        WHERE measures."group" >= 0"""


@table_function
def residual_tests(engine: Engine, model: Model, *, order_by: str | None = None, lags: int = 1) -> str:
    """Tests of normality, and of autocorrelation along `order_by` or else the order of the model's query."""
    from scipy.stats import jarque_bera, shapiro
    from statsmodels.stats.diagnostic import acorr_ljungbox
    from statsmodels.stats.stattools import durbin_watson

    if lags < 1:
        raise ModelError("lags must be 1 or more.", about="lags")
    source, rows = _by_row(engine, model, "residual_tests")
    order = np.arange(len(rows["group"]))
    if order_by is None:
        engine.note(
            "Autocorrelation is along the order of the model's query. Choose one with order_by := 'match_date'."
        )
    else:  # ties are settled by the rows' values, never by their position
        binder = Binder(engine, source)
        keys = f"{binder.variable(order_by, 'factor').sql}, {row_hash(binder, list(binder.types))}"
        numbered = f'SELECT *, row_number() OVER () - 1 AS "footsql row" FROM {source}'
        order = engine.query(f'SELECT "footsql row" FROM ({numbered}) ORDER BY {keys}').fetchnumpy()["footsql row"]
    found: list[tuple[Any, ...]] = []
    for members in _members(rows["group"], np.isfinite(rows["pearson"]), order):
        checkpoint()
        values, key = rows["pearson"][members], model.design.keys[rows["group"][members[0]]]
        if len(values) <= lags + 1 or not values.std() > 0 or model.metrics[key].get("sigma") == 0:
            continue
        if model.link in ("identity", None):  # of counts and chances, normal residuals are not expected
            found += [(key, "shapiro_wilk", *shapiro(values))] if len(values) in _SHAPIRO_ROWS else []
            found.append((key, "jarque_bera", *jarque_bera(values)))
        found.append((key, "durbin_watson", durbin_watson(values), np.nan))
        found.append((key, "ljung_box", *acorr_ljungbox(values, lags=[lags]).iloc[0]))
    group_keys, tests, statistics, p_values = zip(*found) if found else ((),) * 4
    return rows_query(engine, {"group_key": group_keys, "test": tests}, {"statistic": statistics, "p_value": p_values})


def _by_row(engine: Engine, model: Model, function: str) -> tuple[Source, dict[str, Any]]:
    """The training rows and, for each, its group (-1 if it was not used) and its measures."""
    model.require("residuals", function)
    find_type(model.model_type)  # a plug-in that is not loaded cannot say how its residuals are scaled
    spec, response = model.design.spec, model.design.spec.formula.response
    assert response is not None
    source = model.training_rows()
    # The solver's own state is the exact way to leverage, and fitting again is quicker than storing it.
    is_solver = model.can("influence")
    fitted = model.refit(source) if is_solver else None
    training = fitted.training if fitted else prepare_training(engine, read_frame(engine, source, spec, numbered=True))
    cause = f"There are measures for each of {counted(training.frame.read, 'row')}: fit the model on fewer"
    engine.keep(Claim(_BYTES_A_ROW * training.frame.read, cause))
    rows = {name: np.full(training.frame.read, np.nan) for name in ("pearson", *_MEASURES[:-1])}
    rows["group"] = groups = np.full(training.frame.read, -1)
    groups[training.frame.positions()] = training.group_of_row
    groups[~np.array([*model.record.is_fitted, False])[groups]] = -1
    for _, solution, dispersion in training.solutions:
        found = influence(solution, dispersion)
        positions = found.pop("row")
        for name, values in found.items():
            rows[name][positions] = values
    if not is_solver:
        residual = f"coalesce({response.value()} - {model.macro()}({ALIAS}), 'NaN')"
        query = f"SELECT {residual} AS residual FROM {source} AS {ALIAS}"
        rows["pearson"] = engine.query(query).fetchnumpy()["residual"]
    return source, rows


def _members(groups: Ints, usable: Any, order: Ints) -> list[Ints]:
    """Each group's usable rows, in the given order."""
    order = order[(usable & (groups >= 0))[order]]
    order = order[np.argsort(groups[order], kind="stable")]
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1) if len(order) else []


def _normal_quantiles(count: int) -> Floats:
    """R's `qnorm(ppoints(count))`."""
    from scipy.special import ndtri

    inset = 3 / 8 if count <= 10 else 1 / 2
    return ndtri((np.arange(1, count + 1) - inset) / (count + 1 - 2 * inset))
