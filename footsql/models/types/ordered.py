"""`ordered_logistic`, for outcomes such as lose, draw and win.

It is the proportional odds model of McCullagh (1980): logit(P(outcome <= level k)) = cut point k - x'slopes.
"""

from itertools import compress, pairwise

import numpy as np

from footsql.errors import ModelError
from footsql.models.design.sql_arithmetic import total
from footsql.models.fitting.group import Group
from footsql.models.fitting.result import Fit
from footsql.models.fitting.states import OrderedState
from footsql.models.registry import model_type
from footsql.models.types.inference import listed
from footsql.models.types.matrices import Orthonormal, orthonormal
from footsql.sql.quoting import literal
from footsql.stats.arrays import Floats, Ints
from footsql.stats.families import Binomial
from footsql.stats.memory import Claim
from footsql.stats.scores import ordered_scores
from footsql.stats.stopping import call_stoppably, checkpoint

MAX_LEVELS = 30
_LONG_CELLS = 5e6  # rows times outcomes, from which one step may take a second
_BYTES_AN_OUTCOME = 80  # for each row
_NEWTON_STEPS = 60
_SMALL_STEP = 1e-8
_LEAST_INFORMATION = 1e-12  # a row, in any direction; with less, the likelihood is flat and has no maximum


@model_type(takes="arrays", text_response=True, abilities={"sql", "levels", "likelihood"})
def ordered_logistic(group: Group, *, levels: list[str] | None = None) -> Fit:
    """The chance of each of several ordered outcomes, by proportional odds: R's `MASS::polr`."""
    if group.names[0] != "(Intercept)" or len(group.names) < 2:
        raise ModelError(
            "ordered_logistic() needs a term, and its cut points stand for the intercept: leave out `- 1`."
        )
    labels, outcomes = _outcomes(group, levels)
    cut_count = len(labels) - 1
    basis = orthonormal(group)
    cells = group.rows * len(labels)
    with Claim(_BYTES_AN_OUTCOME * cells, "Each row has a chance of each outcome: use fewer of either"):
        is_long = basis.is_large or cells > _LONG_CELLS
        params, root, metrics = call_stoppably(_maximise, basis.columns[:, 1:], outcomes, is_long=is_long)
    basis_slopes = params[:-cut_count]
    if root is None:
        raise _separation_error(group, basis, basis_slopes)

    slopes = basis.coefficients(np.append(0, basis_slopes))
    del slopes["(Intercept)"]
    back = _back_to_formula(basis, cut_count)
    cuts = (back @ params)[-cut_count:]
    cut_names = [f"{lower}|{higher}" for lower, higher in pairwise(labels)]
    return Fit(
        slopes | dict(zip(cut_names, cuts)),
        metrics,
        covariance_root=back @ root,
        sql=_chances_sql(slopes, group.sql, cuts, labels),
        equation=_equation(group.response.label, slopes),
        notes=basis.notes,
        state=OrderedState(labels).to_json(),
    )


def _outcomes(group: Group, levels: list[str] | None) -> tuple[list[str], Ints]:
    """The levels from lowest to highest, and each row's place among them."""
    response = group.response
    if response.is_factor:
        found, codes = group.text_response()
    else:  # numbers have an order of their own
        numbers, codes = np.unique(group.y + 0.0, return_inverse=True)  # adding zero turns -0.0 into 0.0
        found = [repr(number).removesuffix(".0") for number in numbers.tolist()]
    if levels is None and response.is_factor and response.type_id != "enum":
        raise ModelError(
            f"Text has no order, and '{response.label}' has the outcomes {listed(found)}. Put them in order "
            "yourself, as levels := ['the lowest', ..., 'the highest']."
        )
    labels = levels or found
    present = sorted(found[code] for code in np.unique(codes))
    if sorted(labels) != present:
        raise ModelError(f"The levels are {listed(labels)}, but the rows have {listed(present)}. They must agree.")
    if not 2 <= len(labels) <= MAX_LEVELS:
        has = f"'{response.label}' has {len(labels):,}"
        raise ModelError(f"ordered_logistic() takes 2 to {MAX_LEVELS} outcomes, and {has}.")
    places = np.array([labels.index(label) if label in labels else -1 for label in found])
    return labels, places[codes]


def _separation_error(group: Group, basis: Orthonormal, basis_slopes: Floats) -> ModelError:
    """Blame the terms that had run furthest when the search stopped, by the effect of one standard deviation."""
    slopes = basis.back[1:, 1:] @ basis_slopes
    effects = np.abs(slopes) * group.x.std(axis=0)[1:]
    runaways = compress(group.names[1:], effects > effects.max() / 3)
    return ModelError(
        f"Separation: no finite estimate exists for {listed(list(runaways))}, as "
        "some rows are predicted perfectly. Merge rare levels, or drop the term."
    )


def _back_to_formula(basis: Orthonormal, cut_count: int) -> Floats:
    """The matrix that takes the basis's slopes and cut points to the formula's.

    The basis's columns are centred. What that adds to the intercept comes off each cut point instead.
    """
    slopes_from_slopes = basis.back[1:, 1:]
    slopes_from_cuts = np.zeros((len(slopes_from_slopes), cut_count))
    intercept_from_slopes = basis.back[0, 1:]
    cuts_from_slopes = np.tile(-intercept_from_slopes, (cut_count, 1))
    return np.block(
        [
            [slopes_from_slopes, slopes_from_cuts],
            [cuts_from_slopes, np.eye(cut_count)],
        ]
    )


def _chances_sql(slopes: dict[str, float], columns: dict[str, str], cuts: Floats, labels: list[str]) -> str:
    """A struct of each level's chance: that of it or any lower level, less that of any lower one."""
    products = []
    for name, slope in slopes.items():
        factor = literal(np.nan_to_num(slope))  # a collinear term adds nothing
        products.append(f"{factor} * {columns[name]}")
    eta = total(products)

    at_cuts = [f"1 / (1 + exp({eta} - {literal(cut)}))" for cut in cuts]
    cumulative = pairwise(["0", *at_cuts, "1"])
    chances = []
    for label, (below, up_to) in zip(labels, cumulative):
        chances.append(f"{literal(label)}: {up_to} - {below}")
    return f"CASE WHEN {eta} IS NOT NULL THEN {{{', '.join(chances)}}} END"


def _equation(response: str, slopes: dict[str, float]) -> str:
    products = []
    for name, slope in slopes.items():
        if not np.isnan(slope):
            products.append(f"{slope:.4g} * {name}")
    eta = " + ".join(products).replace("+ -", "- ")
    return f"logit(P({response} <= level)) = cut point - ({eta})"


def _maximise(x: Floats, outcomes: Ints) -> tuple[Floats, Floats | None, dict[str, float]]:
    """The slopes and then the cut points, a root of their covariance, and the measures of fit.

    `x` is (rows, slopes). The root is None if the likelihood has no maximum.
    """
    rows, slope_count = x.shape
    shares_up_to = np.bincount(outcomes).cumsum()[:-1] / rows
    start = np.append(np.zeros(slope_count), np.log(shares_up_to / (1 - shares_up_to)))
    with np.errstate(all="ignore"):  # under separation the chances reach 0 and 1
        params, covariance = _newton(x, outcomes, start)
    if covariance is None:
        return params, None, {}

    log_likelihood = _log_likelihood(x, outcomes, params)
    deviance = -2 * log_likelihood
    metrics = {
        "df_residual": rows - len(params),
        "log_likelihood": log_likelihood,
        "deviance": deviance,
        "aic": deviance + 2 * len(params),
        "bic": deviance + np.log(rows) * len(params),
        **ordered_scores(outcomes, _chances(x, params)),
    }
    root = np.linalg.cholesky(covariance).astype(float, copy=False)
    return params, root, metrics


def _chances(x: Floats, params: Floats) -> Floats:
    """Of each outcome, as (rows, outcomes)."""
    slopes, cuts = np.split(params, [x.shape[1]])
    up_to = Binomial().mean(cuts - (x @ slopes)[:, None])
    return np.diff(up_to, prepend=0, append=1)


def _log_likelihood(x: Floats, outcomes: Ints, params: Floats) -> float:
    """It is NaN if the cut points are out of order."""
    return float(np.log(_chances(x, params)[np.arange(len(x)), outcomes]).sum())


def _newton(x: Floats, outcomes: Ints, params: Floats) -> tuple[Floats, Floats | None]:
    """The log-likelihood is concave, so Newton's steps find its maximum if those that overshoot are halved.

    Returns the parameters and their covariance, which is None if there is no maximum.

    A row's likelihood is F(u) - F(l), where F is the logistic function, and u and l are the cut points above and below
    its outcome, each less x'slopes. The derivatives follow from F' = F (1 - F) and F'' = F' (1 - 2F).
    """
    rows, slope_count = x.shape
    cut_count = len(params) - slope_count
    # Row k picks the cut point below outcome k. The first and last rows pick none, as those lie at infinity.
    cut_below = np.eye(cut_count + 2, cut_count, k=-1)
    upper = np.hstack([-x, cut_below[outcomes + 1]])  # (rows, params): u = upper @ params
    lower = np.hstack([-x, cut_below[outcomes]])
    is_highest = outcomes == cut_count
    is_lowest = outcomes == 0
    logistic = Binomial().mean

    for _ in range(_NEWTON_STEPS):
        checkpoint()
        up_to = np.where(is_highest, 1, logistic(upper @ params))[:, None]
        below = np.where(is_lowest, 0, logistic(lower @ params))[:, None]
        likelihood = up_to - below
        upper_score = upper * up_to * (1 - up_to) / likelihood
        lower_score = lower * below * (1 - below) / likelihood
        scores = upper_score - lower_score  # each row's gradient of the log-likelihood

        information = scores.T @ scores
        information -= (upper_score * (1 - 2 * up_to)).T @ upper
        information += (lower_score * (1 - 2 * below)).T @ lower
        if not np.isfinite(information).all():
            break
        flattest = np.linalg.eigvalsh(information).min()
        if flattest < _LEAST_INFORMATION * rows:
            break
        step = np.linalg.solve(information, scores.sum(axis=0))
        if np.abs(step).max() < _SMALL_STEP:
            return params + step, np.linalg.inv(information)
        to_beat = np.log(likelihood).sum() - _SMALL_STEP * rows
        while not _log_likelihood(x, outcomes, params + step) >= to_beat and np.abs(step).max() > _SMALL_STEP:
            step /= 2
        params = params + step
    return params, None
