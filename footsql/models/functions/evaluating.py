"""`evaluate`, `cross_validate`, `calibration` and `roc`."""

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError, counted
from footsql.formula.expressions import ROW
from footsql.formula.variables import Binder
from footsql.models.equation import Equation
from footsql.models.fitting import fit_model
from footsql.models.functions.sources import as_rows, check_columns, predictors
from footsql.models.levels import label_sql
from footsql.models.registry import table_function
from footsql.models.results import rows_query
from footsql.models.saved import Model
from footsql.models.spec import row_hash
from footsql.sql.quoting import literal
from footsql.stats.blocks import Floats, Ints
from footsql.stats.families import is_whole
from footsql.stats.scores import ordered_scores, scores, wilson_interval

MAX_FOLDS = 1000
MAX_BINS = 1000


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
    from scipy.special import stdtrit

    if not 1 <= bins <= MAX_BINS:
        raise ModelError(f"bins must be from 1 to {MAX_BINS:,}.", about="bins")
    if model.link is None:
        raise ModelError(f"calibration() needs one predicted number, which the type {model.model_type} lacks.")
    y, predicted = _complete(engine, model, _outcomes(engine, model, source)).T
    # Equal predictions share a bin, so the order of rows changes nothing.
    edges = np.unique(np.quantile(predicted, np.arange(1, bins + 1) / bins, method="inverted_cdf"))
    member = np.searchsorted(edges, predicted)
    n = np.bincount(member)
    observed, lowest = np.bincount(member, y) / n, np.full(len(n), np.inf)
    np.minimum.at(lowest, member, predicted)
    if model.link == "logit" and is_whole(y):
        low, high = wilson_interval(observed, n, model.confidence)
    else:
        variance = np.bincount(member, np.square(y - observed[member])) / np.maximum(n - 1, 1)
        margin = stdtrit(n - 1, (1 + model.confidence) / 2) * np.sqrt(variance / n)
        low, high = observed - margin, observed + margin
    columns = {"bin": np.arange(1, len(n) + 1), "bin_low": lowest, "bin_high": edges, "n": n}
    columns |= {"predicted": np.bincount(member, predicted) / n, "observed": observed}
    return rows_query(engine, {}, columns | {"conf_low": low, "conf_high": high})


@table_function
def roc(engine: Engine, model: Model, source: Source) -> str:
    """The true and false positive rates when each prediction is the threshold. The first row, (0, 0), has none."""
    y, predicted = _complete(engine, model, _outcomes(engine, model, source))[:, :2].T
    if model.link is None or set(np.unique(y)) != {0, 1}:
        raise ModelError("roc() needs a yes-or-no response, with both outcomes among these rows.", about=model.name)
    negated, member = np.unique(-predicted, return_inverse=True)
    true, false = (np.cumsum(np.append(0, np.bincount(member, outcome))) for outcome in (y, 1 - y))
    rates = {"false_positive_rate": false / false[-1], "true_positive_rate": true / true[-1]}
    return rows_query(engine, {}, {"threshold": np.append(np.nan, -negated), **rates})


def _levels(model: Model) -> list[str] | None:
    """The ordered outcomes, for a model that predicts a chance of each."""
    state = next(state for state, is_fitted in zip(model.details["states"], model.details["fitted"]) if is_fitted)
    return state.get("levels") if isinstance(state, dict) else None


def _check_scorable(model: Model) -> None:
    response = model.design.spec.formula.response
    if response is None or (response.is_factor and not _levels(model)):
        raise ModelError(
            f"The type {model.model_type} has no response to score against. For team ratings, use backtest().",
            about=model.name,
        )
    model.macro()


def _outcomes(engine: Engine, model: Model, source: Source, prediction: str | None = None) -> Floats:
    """A row for each of the source's: the response and then the prediction, or the chance of each level."""
    _check_scorable(model)
    response = model.design.spec.formula.response
    assert response is not None
    check_columns(engine, model, source, [response, *predictors(model)])
    y, predicted = response.value(of_row=True), ["predicted"]
    if levels := _levels(model):
        y = f"list_position({literal(levels)}, {label_sql(response, of_row=True)}) - 1"
        predicted = [f"predicted[{literal(level)}]" for level in levels]
    columns = ", ".join(f"coalesce(CAST({sql} AS DOUBLE), 'NaN') AS c{i}" for i, sql in enumerate(["y", *predicted]))
    scored = f"SELECT {y} AS y, {prediction or f'{model.macro()}({ROW})'}\n AS predicted FROM {as_rows(source)}"
    return np.column_stack(list(engine.query(f"SELECT {columns} FROM ({scored})").fetchnumpy().values()))


def _complete(engine: Engine, model: Model, outcomes: Floats) -> Floats:
    complete = outcomes[~np.isnan(outcomes).any(axis=1)]
    if not len(complete):
        raise ModelError("No row has both a response and a prediction. Check the query.", about=model.name)
    if dropped := len(outcomes) - len(complete):
        engine.note(
            f"Dropped {counted(dropped, 'row')} with a missing value, or a level or group that the fit never saw."
        )
    lowest, highest = {"logit": (0, 1), "log": (0, np.inf)}.get(model.link or "", (-np.inf, np.inf))
    if bad := np.count_nonzero((complete[:, 0] < lowest) | (complete[:, 0] > highest) | np.isinf(complete).any(axis=1)):
        message = f"In {counted(bad, 'row')} a value is infinite, or the response is outside {lowest} to {highest}."
        raise ModelError(f"{message} Leave them out with WHERE.", about=model.name)
    return complete


def _score_rows(engine: Engine, model: Model, outcomes: Floats) -> str:
    complete = _complete(engine, model, outcomes)
    y, predicted = complete[:, 0], complete[:, 1:]
    found = ordered_scores(y.astype(int), predicted) if _levels(model) else scores(y, predicted[:, 0], model.link)
    metrics = {"n": len(complete), "n_dropped": len(outcomes) - len(complete), **found}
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
