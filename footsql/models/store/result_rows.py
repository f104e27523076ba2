"""Turns fits into the rows of the result tables."""

from collections.abc import Mapping
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from footsql.engine import Engine
from footsql.models.fitting.estimates import Fitted
from footsql.models.fitting.recipe import CONFIDENCE
from footsql.models.fitting.result import Fit
from footsql.stats.arrays import Floats, Ints
from footsql.stats.stopping import checkpoint

COEFFICIENT_COLUMNS = "group_key, term, estimate, std_error, statistic, p_value, conf_low, conf_high"
Columns = Mapping[str, object]  # by name, each a sequence or an array


def rows_query(engine: Engine, texts: Columns, numbers: Columns) -> str:
    """Return a query over columns of text and then of numbers. None, NaN and infinities are NULL."""
    checkpoint()
    arrays: dict[str, NDArray[np.generic]] = {}
    selected = []
    for name, values in texts.items():
        arrays[name] = np.asarray(values, object)
        selected.append(f'CAST("{name}" AS VARCHAR) AS "{name}"')
    for name, values in numbers.items():
        arrays[name] = _finite_or_nan(values)
        selected.append(f'"{name}"')
    return f"SELECT {', '.join(selected)} FROM {engine.register(arrays)}"


def _finite_or_nan(values: object) -> NDArray[np.generic]:
    """DuckDB reads NaN as NULL. Whole numbers and booleans keep their type."""
    array = np.asarray(values)
    if array.dtype.kind in "ib":
        return array
    floats = array.astype(float)
    return np.where(np.isfinite(floats), floats, np.nan)


def coefficient_rows(engine: Engine, fitted: Fitted) -> str:
    """Return a query with `position` and `COEFFICIENT_COLUMNS`.

    These are Wald tests, as in R's `summary.lm` and `summary.glm`: estimate / std_error follows Student's t with the
    fit's degrees of freedom, and the interval is estimate ± t quantile * std_error. With infinite degrees of freedom
    t is the normal. The arrays are (coefficients,), with one group after another.
    """
    from scipy.special import stdtr, stdtrit

    fits = [fit for fit in fitted.fits if fit]
    group_sizes = np.diff(fitted.starts)
    terms = list(chain.from_iterable(fit.coefficients for fit in fits))
    estimate = fitted.values
    checkpoint()
    std_error = np.concatenate([_std_errors(fit) for fit in fits])
    std_error = np.where(np.isnan(estimate), np.nan, std_error)
    checkpoint()
    confidence = fitted.recipe.options.get("confidence", CONFIDENCE)
    group_df = np.array([fit.df if fit else np.nan for fit in fitted.fits])
    group_quantile = stdtrit(group_df, (1 + confidence) / 2)
    margin = std_error * np.repeat(group_quantile, group_sizes)
    checkpoint()
    statistic = estimate / np.where(std_error > 0, std_error, np.nan)
    if any(fit.shrunk for fit in fits):  # a penalised estimate is biased, so it gets no test
        is_shrunk = [term in fit.shrunk for fit in fits for term in fit.coefficients]
        statistic[is_shrunk] = np.nan
    df = np.repeat(group_df, group_sizes)
    texts = {"group_key": _repeated_keys(fitted, group_sizes), "term": terms}
    numbers = {
        "position": np.arange(1, len(terms) + 1),
        "estimate": estimate,
        "std_error": std_error,
        "statistic": statistic,
        "p_value": 2 * stdtr(df, -np.abs(statistic)),
        "conf_low": estimate - margin,
        "conf_high": estimate + margin,
    }
    return rows_query(engine, texts, numbers)


def _std_errors(fit: Fit) -> Floats:
    """With a covariance of L L', a coefficient's standard error is the length of its row of L."""
    if fit.std_errors is not None:
        return np.asarray(fit.std_errors)
    root: Floats | None = fit.covariance_root
    if root is None:
        return np.full(len(fit.coefficients), np.nan)
    variances: Floats = np.vecdot(root, root)
    return np.sqrt(variances)


def root_rows(engine: Engine, fitted: Fitted) -> str:
    """Return a query with each coefficient's `covariance_root`, in the order of `coefficient_rows`."""
    roots = [_covariance_root(fit) for fit in fitted.fits if fit]
    checkpoint()
    table = pa.Table.from_arrays([_as_lists(roots)], ["root"])
    return f"SELECT CASE WHEN isfinite(root[1]) THEN root END AS covariance_root FROM {engine.register(table)}"


def _covariance_root(fit: Fit) -> Floats:
    """Return a matrix with a row for each coefficient. Without a covariance it has no columns."""
    root: Floats | None = fit.covariance_root
    return np.empty((len(fit.coefficients), 0)) if root is None else root


def _as_lists(matrices: list[Floats]) -> pa.Array:
    """Make one Arrow list of each row of each matrix. It is built from buffers, as `pa.array` would import pandas."""
    widths = [matrix.shape[1] for matrix in matrices]
    heights = [len(matrix) for matrix in matrices]
    lengths = np.repeat(widths, heights)
    offsets = np.append(0, np.cumsum(lengths)).astype(np.int64)
    pieces = [matrix.ravel() for matrix in matrices]
    values = pieces[0] if len(pieces) == 1 else np.concatenate(pieces)  # a lone one may be huge, so it is not copied
    flat = pa.Array.from_buffers(pa.float64(), len(values), [None, pa.py_buffer(values)])
    list_type = pa.large_list(pa.float64())
    return pa.Array.from_buffers(list_type, len(lengths), [None, pa.py_buffer(offsets)], children=[flat])


def diagnostic_rows(engine: Engine, fitted: Fitted) -> str:
    """Return a query with `group_key`, `metric` and `value`, for the metrics that are finite."""
    by_group = [fit.metrics if fit else {} for fit in fitted.fits]
    keys = _repeated_keys(fitted, [len(metrics) for metrics in by_group])
    names = np.array(list(chain.from_iterable(by_group)), object)
    checkpoint()
    every_value = chain.from_iterable(metrics.values() for metrics in by_group)
    values = np.fromiter(every_value, float)
    is_known = np.isfinite(values)
    texts = {"group_key": keys[is_known], "metric": names[is_known]}
    return rows_query(engine, texts, {"value": values[is_known]})


def note_rows(engine: Engine, fitted: Fitted) -> str:
    """Return a query with `group_key` and `note`. The key is NULL for a note about the whole model."""
    keys, notes = [], []
    for group, note in fitted.notes:
        keys.append(None if group is None else fitted.design.keys[group])
        notes.append(note)
    return rows_query(engine, {"group_key": keys, "note": notes}, {})


def _repeated_keys(fitted: Fitted, rows_by_group: Ints | list[int]) -> NDArray[np.object_]:
    keys = np.array(fitted.design.keys, object)
    return np.repeat(keys, rows_by_group)
