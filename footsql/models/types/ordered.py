"""`ordered_logistic`, for outcomes such as lose, draw and win, through statsmodels."""

import warnings
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from footsql.errors import ModelError
from footsql.models.design.sql_arithmetic import total
from footsql.models.fitting.result import Fit
from footsql.models.fitting.states import OrderedState
from footsql.models.registry import model_type
from footsql.models.types.inference import listed
from footsql.models.types.matrices import orthonormal
from footsql.sql.quoting import literal
from footsql.stats.arrays import Floats, Ints
from footsql.stats.families import Binomial
from footsql.stats.memory import Claim
from footsql.stats.scores import ordered_scores
from footsql.stats.stopping import call_stoppably, checkpoint

if TYPE_CHECKING:
    import pandas as pd

MAX_LEVELS = 30
_LONG_CELLS = 5e6  # rows times outcomes, from which one step may take a second
_BYTES_AN_OUTCOME = 80  # for each row


@model_type(text_response=True, abilities={"sql", "levels", "likelihood"})
def ordered_logistic(x: "pd.DataFrame", y: "pd.Series", *, levels: list[str] | None = None) -> Fit:
    """The chance of each of several ordered outcomes, by proportional odds: R's `MASS::polr`."""
    if x.columns[0] != "(Intercept)" or x.shape[1] < 2:
        raise ModelError(
            "ordered_logistic() needs a term, and its cut points stand for the intercept: leave out `- 1`."
        )
    labels, outcomes = _outcomes(y, levels)
    basis = orthonormal(x)
    slopes = basis.columns.shape[1] - 1
    cells = len(y) * len(labels)
    with Claim(_BYTES_AN_OUTCOME * cells, "Each row has a chance of each outcome: use fewer of either"):
        is_long = basis.is_large or cells > _LONG_CELLS
        params, root, metrics = call_stoppably(_maximise, basis.columns[:, 1:], outcomes, is_long=is_long)
    if root is None:
        drift = np.abs(basis.back[1:, 1:] @ params[:slopes]) * x.std().to_numpy()[1:]
        raise ModelError(
            f"Separation: no finite estimate exists for {listed(list(x.columns[1:][drift > drift.max() / 3]))}, as "
            "some rows are predicted perfectly. Merge rare levels, or drop the term."
        )

    # The fit was on centred columns, which moves the cut points.
    cut_count, shift = len(labels) - 1, basis.back[0, 1:]
    back = np.block(
        [
            [basis.back[1:, 1:], np.zeros((x.shape[1] - 1, cut_count))],
            [np.tile(-shift, (cut_count, 1)), np.eye(cut_count)],
        ]
    )
    cuts = (back @ params)[-cut_count:]
    beta = basis.coefficients(np.append(0, params[:slopes]))
    del beta["(Intercept)"]

    eta = total([f"{literal(np.nan_to_num(value))} * {x.attrs['sql'][name]}" for name, value in beta.items()])
    below = ["0", *(f"1 / (1 + exp({eta} - {literal(cut)}))" for cut in cuts), "1"]
    chances = ", ".join(f"{literal(label)}: {high} - {low}" for label, (low, high) in zip(labels, pairwise(below)))
    return Fit(
        beta | {f"{low}|{high}": cut for (low, high), cut in zip(pairwise(labels), cuts)},
        metrics,
        covariance_root=back @ root,
        sql=f"CASE WHEN {eta} IS NOT NULL THEN {{{chances}}} END",
        equation=f"logit(P({y.name} <= level)) = cut point - ("
        + " + ".join(f"{value:.4g} * {name}" for name, value in beta.items() if not np.isnan(value)).replace(
            "+ -", "- "
        )
        + ")",
        notes=basis.notes,
        state=OrderedState(labels).to_json(),
    )


def _maximise(x: Floats, outcomes: Ints) -> tuple[Floats, Floats | None, dict[str, float]]:
    """The slopes and cut points, a root of their covariance and the measures of fit. No root, no maximum."""
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    class Stoppable(OrderedModel):
        def loglikeobs(self, params: Floats) -> Floats:
            checkpoint()
            return super().loglikeobs(params)

    rows, slopes = x.shape
    with warnings.catch_warnings(action="ignore"):  # `_finish` judges convergence
        model = Stoppable(outcomes, x, distr="logit")
        rough = model.fit(method="bfgs", maxiter=500, disp=False, skip_hessian=True).params
        rough[slopes:] = model.transform_threshold_params(rough)[1:-1]
        params, covariance = _finish(x, outcomes, rough)
    if covariance is None:
        return params, None, {}
    stored = np.concatenate([params[:slopes], model.transform_reverse_threshold_params([*params[slopes:], np.inf])])
    likelihood, count = model.loglike(stored), len(params)
    metrics = {"df_residual": rows - count, "log_likelihood": likelihood, "deviance": -2 * likelihood}
    metrics |= {"aic": 2 * count - 2 * likelihood, "bic": np.log(rows) * count - 2 * likelihood}
    return params, np.linalg.cholesky(covariance), metrics | ordered_scores(outcomes, model.predict(stored))


def _outcomes(y: "pd.Series", levels: list[str] | None) -> tuple[list[str], Ints]:
    """The levels from lowest to highest, and each row's place among them."""
    if y.dtype != "category":
        y = y.astype("category").cat.as_ordered().cat.rename_categories(lambda value: repr(value).removesuffix(".0"))
    seen = [str(label) for label in y.cat.categories]
    if levels is None and not y.cat.ordered:
        raise ModelError(f"Text has no order. Give it from lowest to highest, as in levels := {literal(seen[:5])}.")
    labels, present = levels or seen, sorted(map(str, y.unique()))
    if sorted(labels) != present:
        raise ModelError(f"The levels are {listed(labels)}, but the rows have {listed(present)}. They must agree.")
    if not 2 <= len(labels) <= MAX_LEVELS:
        raise ModelError(f"ordered_logistic() takes 2 to {MAX_LEVELS} outcomes, and '{y.name}' has {len(labels):,}.")
    return labels, y.cat.set_categories(labels).cat.codes.to_numpy(int)


def _finish(x: Floats, outcomes: Ints, params: Floats) -> tuple[Floats, Floats | None]:
    """Exact Newton steps, as statsmodels' numerical derivatives give only four digits. No covariance, no maximum."""
    picks = np.eye(len(params) - x.shape[1] + 2)[:, 1:-1]  # each outcome's upper cut point, after a row for none
    upper, lower = np.hstack([-x, picks[outcomes + 1]]), np.hstack([-x, picks[outcomes]])
    for _ in range(15):
        checkpoint()
        high = np.where(outcomes == outcomes.max(), 1, Binomial().mean(upper @ params))[:, None]
        low = np.where(outcomes == 0, 0, Binomial().mean(lower @ params))[:, None]
        rise, fall = upper * high * (1 - high) / (high - low), lower * low * (1 - low) / (high - low)
        scores = rise - fall
        information = scores.T @ scores - (rise * (1 - 2 * high)).T @ upper + (fall * (1 - 2 * low)).T @ lower
        if not np.isfinite(information).all() or np.linalg.eigvalsh(information).min() < 1e-12 * len(x):
            break
        step = np.linalg.solve(information, scores.sum(axis=0))
        params = params + step
        if np.abs(step).max() < 1e-8:
            return params, np.linalg.inv(information)
    return params, None
