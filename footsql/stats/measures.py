"""Measures of fit, as R's `summary.lm`, `summary.glm` and `logLik` define them.

Each is an array over groups, and NaN where it does not apply.
"""

from dataclasses import replace
from functools import partial
from typing import TypedDict

import numpy as np

from footsql.stats.arrays import Floats
from footsql.stats.blocks import Block, Summary
from footsql.stats.families import NegativeBinomial, is_whole
from footsql.stats.matrix import GramParts, assemble, diagonal, inverse_root
from footsql.stats.ranks import Ranked
from footsql.stats.solution import Solution
from footsql.stats.solver import solve

Metrics = dict[str, Floats]

LEAST_VARIANCE = 1e-300  # so that a row that is predicted perfectly gives 0, not 0 / 0
_ROUNDING = 1e-29  # of the response's sum of squares


class _LinearSums(GramParts):
    """Sums over each group's rows, with X' X if needed. The target is y less the offset and the intercept."""

    weight: Floats
    target: Floats
    target_squares: Floats
    response_squares: Floats
    squares: Floats  # of the residuals, unweighted
    rss: Floats  # the same, weighted
    rss_squares: Floats  # of the squares of the terms of `rss`
    x_rss: Floats  # (groups, columns): X' times the terms of `rss`
    x: Floats  # (groups, columns): X' 1
    constant: Floats


class _GlmSums(TypedDict):
    """Sums over each group's rows."""

    weight: Floats
    y: Floats
    loss: Floats
    deviance: Floats
    squares: Floats  # of y - mean, unweighted
    weighted_squares: Floats
    pearson: Floats
    fractions: Floats  # rows whose response is not whole
    offsets: Floats  # blocks that have an offset
    constant: Floats


def measure(solution: Solution) -> Metrics:
    """All the measures, from one pass over the rows."""
    family = solution.family
    ranked = Ranked(solution.data.counts, with_auc=family.link == "logit")
    n = solution.data.counts.astype(float)
    parameters = effective_parameters(solution)
    is_linear = family.link == "identity"
    measure_family = _measure_linear if is_linear else _measure_glm
    # Sigma and theta are estimated too, so the information criteria count them.
    estimated = parameters + 1 if is_linear or isinstance(family, NegativeBinomial) else parameters
    with np.errstate(all="ignore"):
        metrics = measure_family(solution, ranked, n, parameters)
        log_likelihood = metrics["log_likelihood"]
        return {
            "n": n,
            "df_residual": n - parameters,
            "log_likelihood": log_likelihood,
            "aic": 2 * estimated - 2 * log_likelihood,
            "bic": np.log(n) * estimated - 2 * log_likelihood,
            **metrics,
            **ranked.metrics(),
        }


def effective_parameters(solution: Solution) -> Floats:
    """The rank, less what a penalty takes away: the trace of the hat matrix."""
    rank: Floats = solution.kept.sum(axis=1).astype(float)
    return rank - solution.penalty.degrees_removed(solution.root, solution.coordinates)


def deviance_residuals(solution: Solution, block: Block, loss: Floats, mean: Floats) -> Floats:
    """sign(y - mean) sqrt(2 weight (loss - least loss)), as (groups, rows)."""
    excess = loss - solution.family.of(block.groups).least_loss(block.y)
    deviance = np.abs(2 * block.weigh(excess))  # rounding may leave it just below zero
    return np.copysign(np.sqrt(deviance), block.y - mean)


def _measure_linear(solution: Solution, ranked: Ranked, n: Floats, parameters: Floats) -> Metrics:
    """R^2 = 1 - RSS / TSS, and F = ((TSS - RSS) / slopes) / (RSS / df)."""
    from scipy.special import fdtrc

    totals, unweighted_root = _linear_totals(solution, ranked)
    intercepts = int(solution.data.intercept)
    df = n - parameters
    slopes = parameters - intercepts

    tss = totals["target_squares"]
    if solution.data.intercept:
        tss = tss - np.square(totals["target"]) / totals["weight"]
    # Residuals of a perfect fit are rounding noise, and so is every statistic made of them.
    noise = _ROUNDING * totals["response_squares"]
    rss = np.where(totals["rss"] > noise, totals["rss"], 0)
    tss = np.where(tss > noise, tss, np.nan)

    r_squared = np.where(slopes > 0, 1 - rss / tss, 0)
    explained = np.maximum(tss - rss, 0)
    has_f_test = (slopes > 0) & (rss > 0) & solution.penalty.is_zero
    f_statistic = np.where(has_f_test, explained / slopes / (rss / df), np.nan)
    log_variance = np.log(2 * np.pi * rss / n)  # at the maximum of the likelihood, which divides by n
    bp_statistic, bp_p_value = _breusch_pagan(totals, unweighted_root, n)
    return {
        "rmse": np.sqrt(totals["squares"] / n),
        "log_likelihood": totals["constant"] - n / 2 * (log_variance + 1),
        "sigma": np.sqrt(rss / df),
        "r_squared": r_squared,
        "adj_r_squared": 1 - (1 - r_squared) * (n - intercepts) / df,
        "f_statistic": f_statistic,
        "f_p_value": fdtrc(slopes, df, f_statistic),
        "bp_statistic": np.where(rss > 0, bp_statistic, np.nan),
        "bp_p_value": np.where(rss > 0, bp_p_value, np.nan),
    }


def _linear_totals(solution: Solution, ranked: Ranked) -> tuple[_LinearSums, Floats]:
    """The sums, and the root of inverse(X' X), which the solver has unless there are weights or a penalty."""
    totals = solution.data.total(partial(_linear_sums, solution, ranked))
    if "dense" not in totals:
        return totals, solution.root
    gram = assemble(totals)
    floor = np.where(solution.coordinates.kept, 1e-10 * diagonal(gram), np.inf)
    return totals, inverse_root(gram, floor)


def _linear_sums(solution: Solution, ranked: Ranked, block: Block) -> _LinearSums:
    matrix, eta, _ = solution.predict(block)
    residuals = block.y - eta
    squares = np.square(residuals)
    weighted = block.weigh(squares)
    pearson = residuals if block.weights is None else residuals * np.sqrt(block.weights)
    ranked.add(block, pearson, eta)

    target = block.y if block.offset is None else block.y - block.offset
    if solution.data.intercept:  # the intercept of centred columns is near the mean, so little cancels later
        level = solution.beta[block.groups, matrix.split, None]
        target = target - level * matrix.dense[:, 0, :1]
    present = block.real(np.ones_like(eta))
    sums: _LinearSums = {
        "weight": block.total_weight(),
        "target": block.sum(target),
        "target_squares": block.sum(np.square(target)),
        "response_squares": block.sum(np.square(block.y)),
        "squares": np.vecdot(squares, present),
        "rss": weighted.sum(axis=1),
        "rss_squares": np.vecdot(weighted, weighted),
        "x_rss": matrix.transposed_times(weighted),
        "x": matrix.transposed_times(present),
        "constant": solution.family.constant(block),
    }
    if block.weights is None and solution.penalty.is_zero:
        return sums
    return {**sums, **matrix.gram(present)}


def _breusch_pagan(totals: _LinearSums, root: Floats, n: Floats) -> tuple[Floats, Floats]:
    """The statistic and p-value of Koenker's (1981) studentised test, as R's `lmtest::bptest`.

    The statistic is n times the R-squared of the squared (weighted) residuals on the columns. X `root` is orthonormal,
    so a vector's projection on the columns is root' X' vector.
    """
    from scipy.special import chdtrc

    def project(x_times_vector: Floats) -> Floats:
        return (x_times_vector[:, None, :] @ root)[:, 0]

    mean = totals["rss"] / n
    x_centred = totals["x_rss"] - mean[:, None] * totals["x"]
    explained = project(x_centred)
    ones = project(totals["x"])
    # The test needs a constant. Where the columns do not span one, it is added as a last column.
    unspanned = n - np.vecdot(ones, ones)
    adds_constant = unspanned > 1e-8 * n
    by_constant = np.where(adds_constant, np.vecdot(explained, ones) ** 2 / unspanned, 0)
    explained_squares = np.vecdot(explained, explained) + by_constant
    total_squares = totals["rss_squares"] - n * np.square(mean)

    rank = np.count_nonzero(diagonal(root) > 0, axis=1)
    df = np.where(adds_constant, rank, rank - 1)
    is_defined = (df > 0) & (total_squares > 1e-12 * totals["rss_squares"])
    statistic = np.where(is_defined, n * explained_squares / total_squares, np.nan)
    return statistic, chdtrc(df, statistic)


def _measure_glm(solution: Solution, ranked: Ranked, n: Floats, parameters: Floats) -> Metrics:
    """The deviance is twice the loss beyond a perfect fit's, and the dispersion is Pearson's chi-squared over df."""
    totals = solution.data.total(partial(_glm_sums, solution, ranked))
    loss = totals["loss"]
    null_loss = _null_loss(solution, totals)
    log_likelihood = totals["constant"] - loss
    null_log_likelihood = totals["constant"] - null_loss
    metrics = {
        "rmse": np.sqrt(totals["squares"] / n),
        "log_likelihood": log_likelihood,
        "deviance": totals["deviance"],
        "null_deviance": totals["deviance"] + 2 * (null_loss - loss),
        "mcfadden_r_squared": 1 - log_likelihood / null_log_likelihood,
        "dispersion": totals["pearson"] / (n - parameters),
        "fractions": totals["fractions"],
    }
    if solution.family.link == "logit":
        metrics["brier"] = totals["weighted_squares"] / totals["weight"]
        metrics["log_loss"] = loss / totals["weight"]
    return metrics


def _glm_sums(solution: Solution, ranked: Ranked, block: Block) -> _GlmSums:
    family = solution.family.of(block.groups)
    y = block.y
    _, eta, mean = solution.predict(block)
    loss = family.loss(y, eta, mean)
    residuals = deviance_residuals(solution, block, loss, mean)
    ranked.add(block, residuals, eta)
    squares = np.square(y - mean)
    variance = np.maximum(family.variance(mean), LEAST_VARIANCE)
    fractions = np.zeros(len(y))
    if not is_whole(y):
        fractions += np.count_nonzero(y != np.rint(y), axis=1)
    return {
        "weight": block.total_weight(),
        "y": block.sum(y),
        "loss": block.sum(loss),
        "deviance": np.square(residuals).sum(axis=1),
        "squares": block.real(squares).sum(axis=1),
        "weighted_squares": block.sum(squares),
        "pearson": block.sum(squares / variance),
        "fractions": fractions,
        "offsets": np.full(len(y), block.offset is not None),
        "constant": family.constant(block),
    }


def _null_loss(solution: Solution, totals: _GlmSums) -> Floats:
    """The loss with no terms but the intercept and the offset."""
    if totals["offsets"].any():
        return _refitted_null_loss(solution)
    # A loss is linear in y, so the mean response stands for all rows.
    family = solution.family
    y = (totals["y"] / totals["weight"])[:, None]
    eta = family.eta(y) if solution.data.intercept else np.zeros_like(y)
    loss = family.loss(y, eta, family.mean(eta))
    return totals["weight"] * loss[:, 0]


def _refitted_null_loss(solution: Solution) -> Floats:
    """Beside an offset the best intercept has no general formula, so it is fitted."""
    width = int(solution.data.intercept)

    def drop_terms(block: Block) -> Block:
        return replace(block, columns=block.columns[:width], sparse=None)

    bare = replace(solution.data.derive(drop_terms), is_sparse=np.zeros(width, bool))
    null = solve(bare, solution.family)

    def summarise(block: Block) -> Summary:
        _, eta, mean = null.predict(block)
        loss = null.family.of(block.groups).loss(block.y, eta, mean)
        return {"loss": block.sum(loss)}

    return bare.total(summarise)["loss"]
