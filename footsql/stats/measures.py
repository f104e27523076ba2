"""Measures of fit, by R's definitions. Each is an array over groups, and NaN where it does not apply."""

from dataclasses import replace

import numpy as np

from footsql.stats.arrays import Floats
from footsql.stats.blocks import Block, Summary
from footsql.stats.families import NegativeBinomial, is_whole
from footsql.stats.matrix import Matrix, assemble, diagonal, inverse_root
from footsql.stats.ranks import Ranked
from footsql.stats.solver import Solution, solve

Metrics = dict[str, Floats]


def measure(solution: Solution) -> Metrics:
    """All the measures, from one pass over the rows."""
    data = solution.data
    ranked = Ranked(data.counts, with_auc=solution.family.link == "logit")
    is_linear = solution.family.link == "identity"
    totals = data.total(lambda block: (_linear_sums if is_linear else _glm_sums)(solution, ranked, block))
    n, parameters = data.counts.astype(float), effective_parameters(solution)
    with np.errstate(all="ignore"):
        metrics = (_linear if is_linear else _glm)(solution, totals, n, parameters)
        counted = parameters + (is_linear or isinstance(solution.family, NegativeBinomial))
        return {
            "n": n,
            "df_residual": n - parameters,
            "log_likelihood": metrics["log_likelihood"],
            "aic": 2 * counted - 2 * metrics["log_likelihood"],
            "bic": np.log(n) * counted - 2 * metrics["log_likelihood"],
            "rmse": np.sqrt(totals["squares"] / n),
            **metrics,
            **ranked.metrics(),
        }


def effective_parameters(solution: Solution) -> Floats:
    """The rank, less what a ridge penalty takes away."""
    rank = solution.kept.sum(axis=1).astype(float)
    if not solution.coordinates.ridge.any():
        return rank
    root = solution.restore(solution.root)[:, solution.data.order]
    return rank - np.vecdot(root, root) @ solution.coordinates.ridge


def deviance_residuals(solution: Solution, block: Block, loss: Floats, mean: Floats) -> Floats:
    excess = loss - solution.family.of(block.groups).least_loss(block.y)
    return np.copysign(np.sqrt(np.abs(2 * block.weigh(excess))), block.y - mean)


def _linear_sums(solution: Solution, ranked: Ranked, block: Block) -> Summary:
    matrix, eta, _ = solution.predict(block)
    residuals = block.y - eta
    squares = np.square(residuals)
    weighted = block.weigh(squares)
    ranked.add(block, residuals if block.weights is None else residuals * np.sqrt(block.weights), eta)
    target = block.y if block.offset is None else block.y - block.offset
    if solution.data.intercept:  # the intercept of centred columns is near the mean, so little cancels later
        target = target - solution.beta[block.groups, matrix.split, None] * matrix.dense[:, 0, :1]
    present = block.real(np.ones_like(eta))
    sums = {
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
    return sums | _unweighted_gram(solution, matrix, block, present)


def _unweighted_gram(solution: Solution, matrix: Matrix, block: Block, present: Floats) -> Summary:
    """The Breusch-Pagan test needs X'X, which the solver already has unless there are weights or a penalty."""
    return {} if block.weights is None and not solution.coordinates.ridge.any() else matrix.gram(present)


def _linear(solution: Solution, totals: Summary, n: Floats, parameters: Floats) -> Metrics:
    from scipy.special import fdtrc

    intercept, df = solution.data.intercept, n - parameters
    rss = totals["rss"]
    tss = totals["target_squares"] - intercept * np.square(totals["target"]) / totals["weight"]
    # Residuals of a perfect fit are rounding noise, and so is every statistic made of them.
    rss = np.where(rss > 1e-29 * totals["response_squares"], rss, 0)
    tss = np.where(tss > 1e-29 * totals["response_squares"], tss, np.nan)
    slopes = parameters - intercept
    r_squared = np.where(slopes > 0, 1 - rss / tss, 0)
    tested = (slopes > 0) & (rss > 0) & ~solution.coordinates.ridge.any()
    f_statistic = np.where(tested, np.maximum(tss - rss, 0) / slopes / (rss / df), np.nan)
    return {
        "log_likelihood": totals["constant"] - n / 2 * (np.log(2 * np.pi * rss / n) + 1),
        "sigma": np.sqrt(rss / df),
        "r_squared": r_squared,
        "adj_r_squared": 1 - (1 - r_squared) * (n - intercept) / df,
        "f_statistic": f_statistic,
        "f_p_value": fdtrc(slopes, df, f_statistic),
        **{name: np.where(rss > 0, value, np.nan) for name, value in _breusch_pagan(solution, totals, n).items()},
    }


def _breusch_pagan(solution: Solution, totals: Summary, n: Floats) -> Metrics:
    """Koenker's studentised test: n times the R-squared of the squared (weighted) residuals on the columns."""
    from scipy.special import chdtrc

    root = solution.root
    if "dense" in totals:
        gram = assemble(totals)
        root = inverse_root(gram, np.where(solution.coordinates.kept, 1e-10 * diagonal(gram), np.inf))
    mean = totals["rss"] / n
    explained = ((totals["x_rss"] - mean[:, None] * totals["x"])[:, None, :] @ root)[:, 0]
    ones = (totals["x"][:, None, :] @ root)[:, 0]
    # The test needs a constant. Where the columns do not span one, it is added as a last column.
    left = n - np.vecdot(ones, ones)
    added = left > 1e-8 * n
    squares = np.vecdot(explained, explained) + np.where(added, np.vecdot(explained, ones) ** 2 / left, 0)
    df = (diagonal(root) > 0).sum(axis=1) + added - 1
    spread = totals["rss_squares"] - n * np.square(mean)
    statistic = np.where((df > 0) & (spread > 1e-12 * totals["rss_squares"]), n * squares / spread, np.nan)
    return {"bp_statistic": statistic, "bp_p_value": chdtrc(df, statistic)}


def _glm_sums(solution: Solution, ranked: Ranked, block: Block) -> Summary:
    family = solution.family.of(block.groups)
    _, eta, mean = solution.predict(block)
    loss = family.loss(block.y, eta, mean)
    residuals = deviance_residuals(solution, block, loss, mean)
    ranked.add(block, residuals, eta)
    squares = np.square(block.y - mean)
    whole = is_whole(block.y)
    return {
        "weight": block.total_weight(),
        "y": block.sum(block.y),
        "loss": block.sum(loss),
        "deviance": np.square(residuals).sum(axis=1),
        "squares": block.real(squares).sum(axis=1),
        "weighted_squares": block.sum(squares),
        "pearson": block.sum(squares / np.maximum(family.variance(mean), 1e-300)),
        "fractions": np.zeros(len(eta)) if whole else (block.y != np.rint(block.y)).sum(axis=1),
        "offsets": np.full(len(eta), block.offset is not None),
        "constant": family.constant(block),
    }


def _glm(solution: Solution, totals: Summary, n: Floats, parameters: Floats) -> Metrics:
    null_loss = _null_loss(solution, totals)
    metrics = {
        "log_likelihood": totals["constant"] - totals["loss"],
        "deviance": totals["deviance"],
        "null_deviance": totals["deviance"] + 2 * (null_loss - totals["loss"]),
        "mcfadden_r_squared": 1 - (totals["constant"] - totals["loss"]) / (totals["constant"] - null_loss),
        "dispersion": totals["pearson"] / (n - parameters),
        "fractions": totals["fractions"],
    }
    if solution.family.link == "logit":
        metrics |= {
            "brier": totals["weighted_squares"] / totals["weight"],
            "log_loss": totals["loss"] / totals["weight"],
        }
    return metrics


def _null_loss(solution: Solution, totals: Summary) -> Floats:
    """The loss with no terms but the intercept and the offset."""
    data, family = solution.data, solution.family
    if not totals["offsets"].any():  # a loss is linear in y, so the mean response stands for all rows
        y = (totals["y"] / totals["weight"])[:, None]
        eta = family.eta(y) if data.intercept else np.zeros_like(y)
        return totals["weight"] * family.loss(y, eta, family.mean(eta))[:, 0]
    bare = data.derive(lambda block: replace(block, columns=block.columns[: data.intercept], sparse=None))
    null = solve(replace(bare, is_sparse=np.zeros(int(data.intercept), bool)), family)
    losses = null.data.total(
        lambda block: {"loss": block.sum(family.of(block.groups).loss(block.y, *null.predict(block)[1:]))}
    )
    return losses["loss"]
