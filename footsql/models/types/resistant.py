"""Straight-line fits that resist outliers."""

import numpy as np

from footsql.errors import ModelError
from footsql.models.fitting.group import Group
from footsql.models.fitting.result import Fit
from footsql.models.registry import model_type
from footsql.models.types.matrices import Orthonormal, orthonormal
from footsql.stats.arrays import Floats
from footsql.stats.covariance import LONG_DECOMPOSITION
from footsql.stats.quantile import fit_quantile, pinball_loss, quantile_covariance
from footsql.stats.stopping import call_stoppably, checkpoint

_MAX_STEPS = 1000
_LUMP = 0.15  # the share of the rows that one value may have
_HUBER_BEND = 1.345
_NORMAL_MAD = 0.6745  # the median absolute value of a standard normal, as R's `rlm` rounds it


@model_type(takes="arrays", abilities={"sql", "equation", "intervals", "residuals"})
def quantile_regression(group: Group, *, quantile: float = 0.5) -> Fit:
    """A quantile of the response, by default its median: R's `quantreg::rq`."""
    if not 0 < quantile < 1:
        raise ModelError("quantile must lie between 0 and 1, such as 0.9.")
    basis = orthonormal(group)
    found = fit_quantile(basis.columns, group.y, quantile)
    if found is None:
        raise ModelError("The quantile regression was not solved. Use a quantile nearer to 0.5, or fewer terms.")
    residuals = group.y - basis.columns @ found.beta
    covariance = quantile_covariance(basis.columns, group.y, quantile)
    fit = _as_fit(basis, found.beta, covariance, residuals, {"pinball_loss": pinball_loss(residuals, quantile)})
    if not found.is_unique:
        fit.notes = [*fit.notes, "A range of estimates fit equally well, and these lie within it."]
    if _is_lumpy(group.y):
        note = "The response has few distinct values, so its quantile jumps between them and the errors may mislead."
        fit.notes = [*fit.notes, f"{note} poisson() suits counts such as goals."]
    return fit


def _is_lumpy(y: Floats) -> bool:
    _, counts = np.unique(y, return_counts=True)
    return bool(counts.max() > max(_LUMP * len(y), 3))


@model_type(takes="arrays", abilities={"sql", "equation", "intervals", "residuals", "mean"})
def robust_regression(group: Group) -> Fit:
    """Least squares in which far rows count for less, by Huber's weights: R's `MASS::rlm`."""
    basis = orthonormal(group)
    beta, covariance, scale = call_stoppably(_huber, basis.columns, group.y, is_long=basis.is_large)
    residuals = group.y - basis.columns @ beta
    return _as_fit(basis, beta, covariance, residuals, {"scale": scale})


def _huber(x: Floats, y: Floats) -> tuple[Floats, Floats, float]:
    """The estimates, their covariance and the scale, by reweighted least squares. `x` is (rows, terms).

    A row's weight is min(1, 1.345 * scale / |residual|), and the scale is median(|residual|) / 0.6745.
    """
    beta = np.asarray(np.linalg.solve(x.T @ x, x.T @ y), float)
    spread = y.std()
    for _ in range(_MAX_STEPS):
        checkpoint()
        residuals = y - x @ beta
        scale = float(np.median(np.abs(residuals)) / _NORMAL_MAD)
        if scale <= 1e-9 * spread:
            break
        weighted = x.T / np.maximum(np.abs(residuals) / (_HUBER_BEND * scale), 1)
        step = np.linalg.solve(weighted @ x, weighted @ residuals)
        beta = beta + step
        if np.abs(step).max() <= 1e-11 * spread:
            return beta, _huber_covariance(x, residuals, scale), scale
    raise ModelError("Over half of the rows lie on one line, so there is no scale to judge outliers by. Use ols().")


def _huber_covariance(x: Floats, residuals: Floats, scale: float) -> Floats:
    """That of least squares on the clipped residuals, with Huber's (1981) correction for the share that is clipped."""
    rows, terms = x.shape
    bend = _HUBER_BEND * scale
    is_within = np.abs(residuals) <= bend
    share = is_within.mean()
    correction = 1 + terms / rows * is_within.var() / share**2
    variance = np.sum(residuals.clip(-bend, bend) ** 2) / (rows - terms)
    covariance: Floats = variance * (correction / share) ** 2 * np.linalg.inv(x.T @ x)
    return covariance


def _covariance_root(back: Floats, covariance: Floats) -> Floats | None:
    """A root of the covariance of the formula's coefficients, unless it is not positive definite."""
    if not np.isfinite(covariance).all() or np.linalg.eigvalsh(covariance).min() <= 0:
        return None
    return back @ np.linalg.cholesky(covariance)


def _as_fit(basis: Orthonormal, beta: Floats, covariance: Floats, residuals: Floats, metrics: dict[str, float]) -> Fit:
    """`beta` and `covariance` are those of the basis's columns."""
    df = len(residuals) - len(beta)
    rmse = np.sqrt(np.mean(np.square(residuals)))
    root = call_stoppably(_covariance_root, basis.back, covariance, is_long=len(beta) > LONG_DECOMPOSITION)
    notes = basis.notes
    if root is None:
        notes = [*notes, "There are no standard errors: the rows are too few, or too many residuals are equal."]
    return Fit(
        basis.coefficients(beta),
        {"df_residual": df, "rmse": rmse, **metrics},
        covariance_root=root,
        df=df,
        link="identity",
        notes=notes,
    )
