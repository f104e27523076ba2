"""Checks the Fit that a user's function returns, and puts it in the one form that the store reads."""

from dataclasses import replace

import numpy as np
import pandas as pd

from footsql.errors import ModelError
from footsql.models.fitting.result import Fit
from footsql.stats.arrays import Floats
from footsql.stats.covariance import square_root
from footsql.stats.families import FAMILIES


def checked_fit(type_name: str, returned: object, columns: list[str], rows: int) -> Fit:
    """Give a result plain types and, if it is the formula's equation, the order of the model matrix's `columns`."""
    if not isinstance(returned, Fit):
        raise ModelError(f"{type_name}() must return a footsql.Fit, not a {type(returned).__name__}.")
    if returned.link is not None and returned.link not in FAMILIES:
        links = ", ".join(FAMILIES)
        raise ModelError(f"{type_name}() gave the link '{returned.link}'. Use one of {links}, or give `sql`.")
    try:
        return _normalised(returned, columns, rows)
    except (TypeError, ValueError, np.linalg.LinAlgError) as error:
        raise ModelError(f"{type_name}() returned a Fit that cannot be saved: {error}.") from error


def _normalised(fit: Fit, columns: list[str], rows: int) -> Fit:
    coefficients = _named_coefficients(fit, columns)
    given_terms = coefficients.index
    terms = _terms_to_save(fit, given_terms, columns)
    root = _covariance_root(fit, given_terms, terms)

    std_errors = None
    if fit.std_errors is not None:
        named_errors = pd.Series(fit.std_errors, index=given_terms, dtype=float)
        std_errors = named_errors.reindex(terms).to_numpy()

    metrics: dict[str, float] = {"n": rows}
    for name, value in dict(fit.metrics).items():
        metrics[str(name)] = float(value)

    names = map(str, terms)
    return replace(
        fit,
        coefficients=dict(zip(names, coefficients.reindex(terms), strict=True)),
        metrics=metrics,
        std_errors=std_errors,
        covariance=None,
        covariance_root=root,
        df=float(fit.df),
    )


def _named_coefficients(fit: Fit, columns: list[str]) -> pd.Series:
    """Coefficients without names are those of the columns, in order."""
    if hasattr(fit.coefficients, "keys"):
        return pd.Series(fit.coefficients, dtype=float)
    return pd.Series(fit.coefficients, index=columns, dtype=float)


def _terms_to_save(fit: Fit, given_terms: pd.Index, columns: list[str]) -> pd.Index:
    """Where footsql writes the macro, it needs an entry for each column and for nothing else."""
    if fit.sql or not fit.link:
        return given_terms
    for term in given_terms:
        if term not in columns:
            raise ValueError(f"'{term}' is not a column of x, so the macro cannot use it")
    return pd.Index(columns)


def _covariance_root(fit: Fit, given_terms: pd.Index, terms: pd.Index) -> Floats | None:
    """A matrix L with L L' the covariance and a row for each of `terms`. One that was not given has zeros."""
    root = fit.covariance_root
    if fit.covariance is not None:
        covariance = pd.DataFrame(fit.covariance, index=given_terms, columns=given_terms)
        root = square_root(np.nan_to_num(covariance.to_numpy(float)))
    if root is None:
        return None
    named_rows = pd.DataFrame(np.asarray(root, float), index=given_terms)
    reordered: Floats = named_rows.reindex(terms, fill_value=0.0).to_numpy()
    return reordered
