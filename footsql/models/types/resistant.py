"""Straight-line fits that resist outliers, through statsmodels."""

import warnings
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from footsql.errors import ModelError
from footsql.models.fitting.result import Fit
from footsql.models.registry import model_type
from footsql.models.types.matrices import Orthonormal, orthonormal
from footsql.stats.arrays import Floats
from footsql.stats.covariance import LONG_DECOMPOSITION
from footsql.stats.memory import Claim
from footsql.stats.stopping import call_stoppably, checkpoint

if TYPE_CHECKING:
    import pandas as pd

_MAX_STEPS = 1000
_LONG_PROGRAMME = 200_000  # entries, from which a linear programme may take a second
_BYTES_AN_ENTRY = 250  # in its solver


class _StepLimit(int):
    """statsmodels' quantile loop takes no callback, but it compares its count with this at each step."""

    def __gt__(self, steps: int) -> bool:
        checkpoint()
        return int(self) > steps


@model_type(abilities={"sql", "equation", "intervals", "residuals"})
def quantile_regression(x: "pd.DataFrame", y: "pd.Series", *, quantile: float = 0.5) -> Fit:
    """A quantile of the response, by default its median: R's `quantreg::rq`."""
    if not 0 < quantile < 1:
        raise ModelError("quantile must lie between 0 and 1, such as 0.9.")
    basis, values = orthonormal(x), y.to_numpy()
    scale = (values.std() or 1) / 1000  # statsmodels' tolerances are absolute
    rough, covariance = call_stoppably(_rough, basis.columns, values / scale, quantile, is_long=basis.is_large)
    beta = _exact(basis.columns, values / scale, quantile, rough) * scale
    residuals = values - basis.columns @ beta
    loss = np.mean(residuals * (quantile - (residuals < 0)))
    return _fit(basis, beta, covariance * scale**2, residuals, {"pinball_loss": loss})


def _rough(x: Floats, y: Floats, quantile: float) -> tuple[Floats, Floats]:
    """Estimates that are nearly right, and their covariance."""
    from statsmodels.regression.quantile_regression import QuantReg

    with warnings.catch_warnings(action="ignore"):  # its iterations may stop short, and `_exact` finishes them
        result = QuantReg(y, x).fit(quantile, max_iter=_StepLimit(_MAX_STEPS))
    return result.params, result.cov_params()


def _exact(x: Floats, y: Floats, quantile: float, start: Floats) -> Floats:
    """Solve the linear programme. Only rows near the rough fit are free, unless another turns out to cross it."""
    from scipy.optimize import linprog

    rough = y - x @ start
    free = np.abs(rough) <= np.quantile(np.abs(rough), min(1, 50 * x.shape[1] / len(y)))
    while True:
        fixed = (~free * (quantile - (rough < 0))) @ x
        programme = partial(linprog, -y[free], A_eq=x[free].T, b_eq=-fixed, bounds=(quantile - 1, quantile))
        entries = free.sum() * (x.shape[1] + 3)  # a row's cost and bounds count too
        with Claim(
            _BYTES_AN_ENTRY * entries, "The exact solution is a large linear programme: use fewer rows or terms"
        ):
            answer = call_stoppably(programme, is_long=entries > _LONG_PROGRAMME)
        if answer.success and (~free * rough * (y + x @ answer.eqlin.marginals) >= 0).all():
            return -answer.eqlin.marginals
        if free.all():
            raise ModelError(f"The quantile regression was not solved: {answer.message}")
        free = np.abs(rough) <= np.quantile(np.abs(rough), min(1, 4 * free.mean()))


@model_type(abilities={"sql", "equation", "intervals", "residuals", "mean"})
def robust_regression(x: "pd.DataFrame", y: "pd.Series") -> Fit:
    """Least squares in which far rows count for less, by Huber's weights: R's `MASS::rlm`."""
    basis, values = orthonormal(x), y.to_numpy()
    beta, covariance, scale = call_stoppably(_huber, basis.columns, values, is_long=basis.is_large)
    return _fit(basis, beta, covariance, values - basis.columns @ beta, {"scale": scale})


def _huber(x: Floats, y: Floats) -> tuple[Floats, Floats, float]:
    """The estimates, their covariance and the scale."""
    from statsmodels.robust.robust_linear_model import RLM

    class Frugal(RLM):
        def _update_history(self, step: Any, *others: Any) -> Any:
            if isinstance(step, dict):  # it refers to itself, so each step's copy of the rows would pile up
                step.pop("model", None)
            return super()._update_history(step, *others)

    def spread(_: Any, residuals: Floats) -> float:
        checkpoint()
        return float(np.median(np.abs(residuals)) / 0.6745)  # R's constant

    size = y.std()
    with warnings.catch_warnings(action="ignore"):  # of a zero scale, which is checked below
        result = Frugal(y, x).fit(_MAX_STEPS, 1e-11 * size, scale_est=spread, conv="coefs")
    if not result.scale > 1e-9 * size or result.fit_history["iteration"] >= _MAX_STEPS:
        raise ModelError("Over half of the rows lie on one line, so there is no scale to judge outliers by. Use ols().")
    return result.params, result.cov_params(), result.scale


def _root(back: Floats, covariance: Floats) -> Floats | None:
    is_known = np.isfinite(covariance).all() and np.linalg.eigvalsh(covariance).min() > 0
    return back @ np.linalg.cholesky(covariance) if is_known else None


def _fit(basis: Orthonormal, beta: Floats, covariance: Floats, residuals: Floats, metrics: dict[str, Any]) -> Fit:
    df = len(residuals) - len(beta)
    root = call_stoppably(_root, basis.back, covariance, is_long=len(beta) > LONG_DECOMPOSITION)
    return Fit(
        basis.coefficients(beta),
        {"df_residual": df, "rmse": np.sqrt(np.mean(np.square(residuals))), **metrics},
        covariance_root=root,
        df=df,
        link="identity",
        notes=basis.notes + ["Too many residuals are equal to estimate standard errors."] * (root is None),
    )
