"""Turns fits into the rows of the result tables."""

from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from footsql.engine import Engine
from footsql.models.fitting.estimates import Fitted
from footsql.models.fitting.recipe import CONFIDENCE
from footsql.models.fitting.result import Fit
from footsql.stats.arrays import Floats
from footsql.stats.stopping import checkpoint

COEFFICIENT_COLUMNS = "group_key, term, estimate, std_error, statistic, p_value, conf_low, conf_high"


def std_errors(fit: Fit) -> Floats:
    if fit.std_errors is not None:
        return fit.std_errors
    root = fit.covariance_root
    return np.full(len(fit.coefficients), np.nan) if root is None else np.sqrt(np.vecdot(root, root))


def coefficient_rows(engine: Engine, fitted: Fitted) -> str:
    """A query with `position` and `COEFFICIENT_COLUMNS`."""
    from scipy.special import stdtr, stdtrit

    fits, sizes = [fit for fit in fitted.fits if fit], np.diff(fitted.starts)
    terms = list(chain.from_iterable(fit.coefficients for fit in fits))
    estimate = fitted.values
    checkpoint()
    error = np.where(np.isnan(estimate), np.nan, np.concatenate([std_errors(fit) for fit in fits]))
    checkpoint()
    df = np.array([fit.df if fit else np.nan for fit in fitted.fits])
    margin = error * np.repeat(stdtrit(df, (1 + fitted.recipe.options.get("confidence", CONFIDENCE)) / 2), sizes)
    checkpoint()
    statistic = estimate / np.where(error > 0, error, np.nan)
    if any(fit.shrunk for fit in fits):
        statistic[[term in fit.shrunk for fit in fits for term in fit.coefficients]] = np.nan
    numbers = {
        "estimate": estimate,
        "std_error": error,
        "statistic": statistic,
        "p_value": 2 * stdtr(np.repeat(df, sizes), -np.abs(statistic)),
        "conf_low": estimate - margin,
        "conf_high": estimate + margin,
    }
    texts = {"group_key": np.repeat(np.array(fitted.design.keys, object), sizes), "term": terms}
    return rows_query(engine, texts, {"position": np.arange(1, len(terms) + 1), **numbers})


def root_rows(engine: Engine, fitted: Fitted) -> str:
    """A query with each coefficient's `covariance_root`, in the order of `coefficient_rows`."""
    fits = [fit for fit in fitted.fits if fit]
    roots = [
        np.empty((len(fit.coefficients), 0)) if fit.covariance_root is None else fit.covariance_root for fit in fits
    ]
    checkpoint()
    lengths = np.repeat([root.shape[1] for root in roots], [len(root) for root in roots])
    values = (
        np.concatenate([root.ravel() for root in roots]) if len(roots) > 1 else np.ascontiguousarray(roots[0]).ravel()
    )
    offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
    # Built from buffers, as `pa.array` would import pandas.
    flat = pa.Array.from_buffers(pa.float64(), len(values), [None, pa.py_buffer(values)])
    lists = pa.Array.from_buffers(
        pa.large_list(pa.float64()), len(lengths), [None, pa.py_buffer(offsets)], children=[flat]
    )
    name = engine.register(pa.Table.from_arrays([lists], ["root"]))
    return f"SELECT CASE WHEN isfinite(root[1]) THEN root END AS covariance_root FROM {name}"


def diagnostic_rows(engine: Engine, fitted: Fitted) -> str:
    metrics = [fit.metrics if fit else {} for fit in fitted.fits]
    keys = np.repeat(np.array(fitted.design.keys, object), [len(each) for each in metrics])
    names = np.array(list(chain.from_iterable(metrics)), object)
    checkpoint()
    values = np.fromiter(chain.from_iterable(each.values() for each in metrics), float)
    known = np.isfinite(values)
    return rows_query(engine, {"group_key": keys[known], "metric": names[known]}, {"value": values[known]})


def note_rows(engine: Engine, fitted: Fitted) -> str:
    keys = [None if group is None else fitted.design.keys[group] for group, _ in fitted.notes]
    return rows_query(engine, {"group_key": keys, "note": [note for _, note in fitted.notes]}, {})


def rows_query(engine: Engine, texts: dict[str, Any], numbers: dict[str, Any]) -> str:
    """A query over columns of text and then of numbers. None, NaN and infinities are NULL."""
    checkpoint()
    arrays = {name: np.asarray(values, object) for name, values in texts.items()}
    for name, values in numbers.items():
        array = np.asarray(values)
        arrays[name] = (
            array if array.dtype.kind in "ib" else np.where(np.isfinite(array := array.astype(float)), array, np.nan)
        )
    columns = [f'CAST("{name}" AS VARCHAR) AS "{name}"' for name in texts] + [f'"{name}"' for name in numbers]
    return f"SELECT {', '.join(columns)} FROM {engine.register(arrays)}"
