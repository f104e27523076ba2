"""`evaluate`, `cross_validate`, `calibration` and `roc`."""

from typing import NamedTuple

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError, counted
from footsql.formula.expressions import ROW
from footsql.formula.variables import Binder
from footsql.models.design.levels import label_sql
from footsql.models.design.spec import row_hash
from footsql.models.fitting.steps import fit_model
from footsql.models.functions.sources import as_rows, check_columns, predictors, trials
from footsql.models.registry import table_function
from footsql.models.store.equation import Equation
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.sql.quoting import literal
from footsql.stats.arrays import Floats, Ints
from footsql.stats.bins import Bins, one_by_one
from footsql.stats.families import is_whole
from footsql.stats.scores import ordered_scores, scores

MAX_FOLDS = 1000
MAX_BINS = 1000


class _Scored(NamedTuple):
    y: Floats
    predicted: Floats  # a column, or one for each level
    counts: Floats | None  # how many trials each row stands for, if the model has trials
    dropped: float


@table_function
def evaluate(engine: Engine, model: Model, source: Source) -> str:
    """How well the model predicts these rows."""
    return _score_rows(engine, model, _outcomes(engine, model, source))


@table_function
def cross_validate(
    engine: Engine, model: Model, *, folds: int = 5, keep_together: str | None = None, seed: int = 0
) -> str:
    """How well the model predicts training rows that it was not fitted on. Each fold estimates everything anew."""
    if not 2 <= folds <= MAX_FOLDS:
        raise ModelError(f"folds must be from 2 to {MAX_FOLDS:,}.", about="folds")
    _check_scorable(model)
    source = model.training_rows()
    numbers = engine.register({"footsql fold": _folds(engine, source, folds, keep_together, seed)})
    with_folds = f'SELECT * EXCLUDE ("footsql fold") FROM {source} POSITIONAL JOIN {numbers} WHERE "footsql fold"'
    parts = []
    for fold in range(folds):
        try:
            fitted = fit_model(engine, model.recipe, Source(f"{with_folds} <> {fold}"))
        except ModelError as error:
            raise ModelError(f"Without fold {fold + 1} the model cannot be fitted. {error.message}") from error
        parts.append(_outcomes(engine, model, Source(f"{with_folds} = {fold}"), Equation(engine, fitted).prediction()))
    return _score_rows(engine, model, np.vstack(parts))


@table_function
def calibration(engine: Engine, model: Model, source: Source, *, bins: int = 10) -> str:
    """Equally full bins of the prediction, each with the mean outcome and its interval."""
    if not 1 <= bins <= MAX_BINS:
        raise ModelError(f"bins must be from 1 to {MAX_BINS:,}.", about="bins")
    model.require("residuals", "calibration")
    scored = _complete(engine, model, _outcomes(engine, model, source))
    predicted = scored.predicted[:, 0]
    binned = Bins.of(predicted, bins, scored.counts)
    observed, low, high = binned.estimate(scored.y, model.confidence)
    lowest = np.full(len(observed), np.inf)
    np.minimum.at(lowest, binned.members, predicted)
    n = binned.counts.astype(int) if is_whole(binned.counts) else binned.counts
    columns = {"bin": np.arange(1, len(n) + 1), "bin_low": lowest, "bin_high": binned.edges, "n": n}
    columns |= {"predicted": binned.mean(predicted), "observed": observed}
    return rows_query(engine, {}, columns | {"conf_low": low, "conf_high": high})


@table_function
def roc(engine: Engine, model: Model, source: Source) -> str:
    """The true and false positive rates when each prediction is the threshold. The first row, (0, 0), has none."""
    y, predicted, counts, _ = _complete(engine, model, _outcomes(engine, model, source))
    if not model.can("residuals") or set(np.unique(y)) != {0, 1}:
        raise ModelError("roc() needs a yes-or-no response, with both outcomes among these rows.", about=model.name)
    negated, member = np.unique(-predicted[:, 0], return_inverse=True)
    counts = np.ones(len(y)) if counts is None else counts
    true, false = (np.cumsum(np.append(0, np.bincount(member, counts * outcome))) for outcome in (y, 1 - y))
    rates = {"false_positive_rate": false / false[-1], "true_positive_rate": true / true[-1]}
    return rows_query(engine, {}, {"threshold": np.append(np.nan, -negated), **rates})


def _check_scorable(model: Model) -> None:
    response = model.design.spec.formula.response
    if response is None or (response.is_factor and not model.can("levels")):
        raise ModelError(
            f"The type {model.model_type} has no response to score against. For team ratings, use backtest().",
            about=model.name,
        )
    model.require("sql")


def _outcomes(engine: Engine, model: Model, source: Source, prediction: str | None = None) -> Floats:
    """A row for each of the source's: its trials, the response, and the prediction or the chance of each level."""
    _check_scorable(model)
    response = model.design.spec.formula.response
    assert response is not None
    check_columns(engine, model, source, [response, *predictors(model)])
    y, predicted = response.value(of_row=True), ["predicted"]
    if levels := model.levels:
        y = f"list_position({literal(levels)}, {label_sql(response, of_row=True)}) - 1"
        predicted = [f"predicted[{literal(level)}]" for level in levels]
    weights = trials(engine, model, source)
    values = ["trials", "y", *predicted]
    columns = ", ".join(f"coalesce(CAST({sql} AS DOUBLE), 'NaN') AS c{i}" for i, sql in enumerate(values))
    scored = f"""
        SELECT {weights.value(of_row=True) if weights else 1} AS trials, {y} AS y,
               {prediction or f"{model.macro()}({ROW})"}\n AS predicted
        FROM {as_rows(source)}"""
    return np.column_stack(list(engine.query(f"SELECT {columns} FROM ({scored})").fetchnumpy().values()))


def _complete(engine: Engine, model: Model, outcomes: Floats) -> _Scored:
    """The rows that can be scored. A share of trials becomes its yeses and its noes."""
    if bad := np.count_nonzero(outcomes[:, 0] < 0):
        message = f"In {counted(bad, 'row')} the weight is negative. Leave them out with WHERE."
        raise ModelError(message, about=model.name)
    outcomes = outcomes[outcomes[:, 0] != 0]
    has_gap = np.isnan(outcomes).any(axis=1)
    complete = outcomes[~has_gap]
    if not len(complete):
        raise ModelError("No row has both a response and a prediction. Check the query.", about=model.name)
    if has_gap.any():
        rows = counted(int(has_gap.sum()), "row")
        engine.note(f"Dropped {rows} with a missing value, or a level or group that the fit never saw.")
    counts, y, predicted = complete[:, 0], complete[:, 1], complete[:, 2:]
    lowest, highest = {"logit": (0, 1), "log": (0, np.inf)}.get(model.link or "", (-np.inf, np.inf))
    if bad := np.count_nonzero((y < lowest) | (y > highest) | np.isinf(complete).any(axis=1)):
        message = f"In {counted(bad, 'row')} a value is infinite, or the response is outside {lowest} to {highest}."
        raise ModelError(f"{message} Leave them out with WHERE.", about=model.name)
    dropped = np.nan_to_num(outcomes[has_gap, 0], nan=1).sum()
    if model.link != "logit" or model.design.spec.weights is None:
        return _Scored(y, predicted, None, dropped)
    origins, y, counts = one_by_one(y, counts)
    return _Scored(y, predicted[origins], counts, dropped)


def _score_rows(engine: Engine, model: Model, outcomes: Floats) -> str:
    y, predicted, counts, dropped = _complete(engine, model, outcomes)
    if model.can("levels"):
        found = ordered_scores(y.astype(int), predicted)
    else:
        found = scores(y, predicted[:, 0], model.link, counts)
    metrics = {"n": len(y) if counts is None else counts.sum(), "n_dropped": dropped, **found}
    return rows_query(engine, {"metric": list(metrics)}, {"value": np.array(list(metrics.values()), float)})


def _folds(engine: Engine, source: Source, folds: int, keep_together: str | None, seed: int) -> Ints:
    """Deal units out in the order of a seeded hash of their values, so that row position plays no part."""
    binder = Binder(engine, source)

    def hashes(sql: str) -> Ints:
        return engine.query(f"SELECT hash(hash({sql}, {seed})) AS h FROM {source}").fetchnumpy()["h"]

    if unit := keep_together or binder.columns.get("match_id"):
        variable = binder.variable(binder.quoted(unit), "factor")
        units, member = np.unique(hashes(label_sql(variable)), return_inverse=True)
        if len(units) >= folds:
            return member % folds
        if keep_together:
            message = f"{unit} has {counted(len(units), 'value')}, too few for {folds} folds. Use fewer folds."
            raise ModelError(message, about="keep_together")
    rows = hashes(row_hash(binder, list(binder.types)))
    if len(rows) < folds:
        raise ModelError(f"{counted(len(rows), 'row')} cannot make {folds} folds. Use fewer folds.", about="folds")
    # Identical rows are interchangeable, so the order among them does not matter.
    return np.argsort(np.argsort(rows)) % folds
