"""Wald tests of several coefficients at once, and of many pairs."""

import math

import numpy as np

from footsql.stats.arrays import Floats

_DEPENDENT = 1e-7  # the share of a coefficient's error that the earlier ones must leave unexplained


def added_chi_squared(estimates: Floats, root: Floats, last: int) -> float:
    """Return what the `last` estimates add to the Wald statistic b' V^-1 b of those before them.

    V is root root'. With root' = Q R, the entries of R'^-1 b are independent standard normals, each being what its
    estimate adds to the earlier ones. It is NaN if V is singular.
    """
    from scipy.linalg import solve_triangular

    errors = np.linalg.norm(root, axis=1)
    if root.shape[1] < len(estimates) or not (errors > 0).all():
        return math.nan
    triangle = np.linalg.qr(root.T / errors, mode="r")
    if np.abs(np.diag(triangle)).min() < _DEPENDENT:
        return math.nan
    added = solve_triangular(triangle, estimates / errors, trans="T")[-last:]
    return float(added @ added)


def joint_test(chi_squared: float, df: float, df_residual: float) -> tuple[float, float]:
    """Return the statistic and its p-value: F where the dispersion was estimated, and else chi-squared."""
    from scipy.special import chdtrc, fdtrc

    if math.isinf(df_residual):
        return chi_squared, chdtrc(df, chi_squared)
    f = chi_squared / df
    return f, fdtrc(df, df_residual, f)


def holm(p_values: Floats) -> Floats:
    """Adjust p-values for their number, as R's `p.adjust` does. NaN stays, and does not count."""
    count = np.count_nonzero(~np.isnan(p_values))
    order = np.argsort(p_values)[:count]
    scaled = p_values[order] * np.arange(count, 0, -1)
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted
