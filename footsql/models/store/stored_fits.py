"""Rebuilds each group's `Fit` from a saved version's result rows."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from footsql.models.design.levels import to_numpy
from footsql.models.fitting.result import Fit
from footsql.models.store.version import SavedVersion
from footsql.stats.arrays import Floats


class _Coefficients(NamedTuple):
    """The stored columns, each with an entry for every coefficient of every group."""

    keys: list[str | None]
    terms: list[str]
    estimates: Floats  # NaN for a term that was left out as aliased
    std_errors: Floats
    roots: list[Floats | None]  # its row of L, where L L' is its group's covariance


def read_fits(saved: SavedVersion) -> dict[str | None, Fit]:
    """Return the `Fit` of each group that was fitted, by group key."""
    coefficients = _read_coefficients(saved)
    rows_by_key = defaultdict(list)
    for row, key in enumerate(coefficients.keys):
        rows_by_key[key].append(row)

    record = saved.record
    fits = {}
    for group, key in enumerate(saved.design.keys):
        if not record.is_fitted[group]:
            continue
        rows = rows_by_key[key]
        terms = [coefficients.terms[row] for row in rows]
        estimates = coefficients.estimates[rows].tolist()
        roots = [coefficients.roots[row] for row in rows]
        fits[key] = Fit(
            coefficients=dict(zip(terms, estimates)),
            metrics=saved.metrics[key],
            std_errors=coefficients.std_errors[rows],
            covariance_root=_stack(roots),
            df=record.degrees_of_freedom[group],
            link=saved.link,
            state=record.states[group],
        )
    return fits


def _read_coefficients(saved: SavedVersion) -> _Coefficients:
    query = f"""
        SELECT group_key, term, estimate, std_error, covariance_root
        FROM {saved.stored("coefficients")} ORDER BY position"""
    # Arrow hands over the roots as arrays, where plain rows would make a Python float of each entry.
    table = saved.engine.connection.sql(query).to_arrow_table().combine_chunks()
    roots = [to_numpy(root.values, float) if root.is_valid else None for root in table["covariance_root"]]
    return _Coefficients(
        keys=table["group_key"].to_pylist(),
        terms=table["term"].to_pylist(),
        estimates=np.array(table["estimate"].to_pylist(), float),
        std_errors=np.array(table["std_error"].to_pylist(), float),
        roots=roots,
    )


def _stack(roots: list[Floats | None]) -> Floats | None:
    """Join the rows of a covariance's root. There is no covariance if any is missing."""
    if not roots or any(root is None for root in roots):
        return None
    return np.array(roots)
