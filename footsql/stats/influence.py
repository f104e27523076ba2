"""What each row does to a fit, and what each column does."""

import numpy as np

from footsql.stats.arrays import Floats, Ints
from footsql.stats.blocks import Block, Data, Summary
from footsql.stats.covariance import leverage
from footsql.stats.families import Family
from footsql.stats.matrix import Matrix
from footsql.stats.measures import LEAST_VARIANCE, deviance_residuals, effective_parameters
from footsql.stats.solution import Solution, linear_predictor


def influence(solution: Solution, dispersion: Floats) -> dict[str, Floats]:
    """Return `row`, `pearson`, `std_residual`, `leverage` and `cooks_distance`, each flat over every group's rows.

    With the leverage h (R's `hatvalues`), `rstandard` is the deviance residual over sqrt(dispersion (1 - h)), and
    `cooks.distance` is pearson^2 h / (dispersion (1 - h)^2 parameters). Both are NaN where h is one.
    """
    parameters = effective_parameters(solution)

    def summarise(block: Block) -> dict[str, Floats | Ints]:
        assert block.rows is not None
        family = solution.family.of(block.groups)
        matrix, eta, mean = solution.predict(block)
        hat = leverage(solution, block, matrix, mean)
        rest = np.where(hat < 1 - 1e-10, 1 - hat, np.nan)
        scale = dispersion[block.groups, None] * rest

        loss = family.loss(block.y, eta, mean)
        standardised = deviance_residuals(solution, block, loss, mean) / np.sqrt(scale)
        variance = np.maximum(family.variance(mean), LEAST_VARIANCE)
        pearson = (block.y - mean) * np.sqrt(block.weigh(1 / variance))
        studentised_squares = np.square(pearson) / scale
        cooks = studentised_squares * hat / rest / parameters[block.groups, None]

        is_real = block.real(np.ones_like(eta)) > 0
        return {
            "row": block.rows[is_real],
            "pearson": pearson[is_real],
            "std_residual": standardised[is_real],
            "leverage": hat[is_real],
            "cooks_distance": cooks[is_real],
        }

    parts = [part for _, part in solution.data.map(summarise)]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def variance_inflation(solution: Solution) -> Floats:
    """Each coefficient's variance, over what it would be if its column were unrelated to the others.

    This is inverse(X' W X)[j, j] times column j's weighted sum of squares about its mean, as (groups, columns).
    The model must have an intercept, whose own value is NaN.
    """
    centre = solution.coordinates.centre

    def summarise(block: Block) -> Summary:
        weights = solution.information(block, solution.mean(block))
        dense = _dense(block) - centre[block.groups, :, None]  # so that little cancels below

        def power_sums(power: int) -> Floats:
            of_dense: Floats = np.vecdot(dense**power, weights[:, None, :])
            if block.sparse is None:
                return of_dense
            return np.hstack([weights @ block.sparse.power(power), of_dense])

        return {"weight": weights.sum(axis=1), "x": power_sums(1), "squares": power_sums(2)}

    totals = solution.data.total(summarise)
    spread = totals["squares"] - np.square(totals["x"]) / totals["weight"][:, None]
    root = solution.restore(solution.root)
    inflation = np.vecdot(root, root) * solution.data.in_user_order(spread)
    inflation[:, 0] = np.nan
    return np.where(solution.kept, inflation, np.nan)


def average_prediction(data: Data, family: Family, beta: Floats) -> Floats:
    """For each group: the mean prediction over its rows, and then that mean's gradient by the coefficients.

    `beta` is (groups, columns) on the user's scale, and the result is (groups, 1 + columns).
    """
    ordered = beta[:, data.order]

    def summarise(block: Block) -> Summary:
        matrix = Matrix(_dense(block), block.sparse)
        mean = family.mean(linear_predictor(matrix, ordered, block))
        # A logistic model's weights are trials, and each trial counts.
        ones = np.ones_like(mean)
        counts = block.weigh(ones) if family.link == "logit" else block.real(ones)
        slopes = block.real(family.slope(mean))
        return {
            "count": counts.sum(axis=1),
            "mean": np.vecdot(counts, block.real(mean)),
            "gradient": matrix.transposed_times(counts * slopes),
        }

    totals = data.total(summarise)
    sums: Floats = np.column_stack([totals["mean"], data.in_user_order(totals["gradient"])])
    return sums / totals["count"][:, None]


def _dense(block: Block) -> Floats:
    """The dense columns as they are, (groups, columns, rows)."""
    return block.stacked_columns().swapaxes(0, 1)
