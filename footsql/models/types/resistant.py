"""Straight-line fits that resist outliers, through statsmodels."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from footsql.errors import ModelError
from footsql.models.fit import Fit
from footsql.models.registry import model_type
from footsql.models.types.matrices import Orthonormal, orthonormal
from footsql.stats.blocks import Floats

if TYPE_CHECKING:
    import pandas as pd


@model_type
def quantile_regression(x: "pd.DataFrame", y: "pd.Series", *, quantile: float = 0.5) -> Fit:
    """A quantile of the response, by default its median: R's `quantreg::rq`."""
    from statsmodels.regression.quantile_regression import QuantReg

    if not 0 < quantile < 1:
        raise ModelError("quantile must lie between 0 and 1, such as 0.9.")
    basis, values = orthonormal(x), y.to_numpy()
    scale = (values.std() or 1) / 1000  # statsmodels' tolerances are absolute
    with warnings.catch_warnings(action="ignore"):  # its iterations may stop short, and `_exact` finishes them
        result = QuantReg(values / scale, basis.columns).fit(quantile)
    beta = _exact(basis.columns, values / scale, quantile, result.params) * scale
    residuals = values - basis.columns @ beta
    loss = np.mean(residuals * (quantile - (residuals < 0)))
    return _fit(basis, beta, result.cov_params() * scale**2, residuals, {"pinball_loss": loss})


def _exact(x: Floats, y: Floats, quantile: float, start: Floats) -> Floats:
    """Solve the linear programme. Only rows near the rough fit are free, unless another turns out to cross it."""
    from scipy.optimize import linprog

    rough = y - x @ start
    free = np.abs(rough) <= np.quantile(np.abs(rough), min(1, 50 * x.shape[1] / len(y)))
    while True:
        fixed = (~free * (quantile - (rough < 0))) @ x
        answer = linprog(-y[free], A_eq=x[free].T, b_eq=-fixed, bounds=(quantile - 1, quantile))
        if answer.success and (~free * rough * (y + x @ answer.eqlin.marginals) >= 0).all():
            return -answer.eqlin.marginals
        if free.all():
            raise ModelError(f"The quantile regression was not solved: {answer.message}")
        free = np.abs(rough) <= np.quantile(np.abs(rough), min(1, 4 * free.mean()))


@model_type
def robust_regression(x: "pd.DataFrame", y: "pd.Series") -> Fit:
    """Least squares in which far rows count for less, by Huber's weights: R's `MASS::rlm`."""
    from statsmodels.robust.robust_linear_model import RLM

    def spread(_: Any, residuals: Floats) -> float:
        return float(np.median(np.abs(residuals)) / 0.6745)  # R's constant

    basis, values = orthonormal(x), y.to_numpy()
    steps, size = 1000, values.std()
    with warnings.catch_warnings(action="ignore"):  # of a zero scale, which is checked below
        result = RLM(values, basis.columns).fit(steps, 1e-11 * size, scale_est=spread, conv="coefs")
    if not result.scale > 1e-9 * size or result.fit_history["iteration"] >= steps:
        raise ModelError("Over half of the rows lie on one line, so there is no scale to judge outliers by. Use ols().")
    return _fit(basis, result.params, result.cov_params(), result.resid, {"scale": result.scale})


def _fit(basis: Orthonormal, beta: Floats, covariance: Floats, residuals: Floats, metrics: dict[str, Any]) -> Fit:
    df = len(residuals) - len(beta)
    is_known = np.isfinite(covariance).all() and np.linalg.eigvalsh(covariance).min() > 0
    return Fit(
        basis.coefficients(beta),
        {"df_residual": df, "rmse": np.sqrt(np.mean(np.square(residuals))), **metrics},
        covariance_root=basis.back @ np.linalg.cholesky(covariance) if is_known else None,
        df=df,
        link="identity",
        notes=basis.notes + ["Too many residuals are equal to estimate standard errors."] * (not is_known),
    )
