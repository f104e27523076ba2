"""What each row does to a fit: R's `rstandard`, `hatvalues` and `cooks.distance`, and what each column does."""

import numpy as np

from footsql.stats.arrays import Floats
from footsql.stats.blocks import Block, Data, Summary
from footsql.stats.covariance import leverage
from footsql.stats.families import Family
from footsql.stats.matrix import Matrix
from footsql.stats.measures import deviance_residuals, effective_parameters
from footsql.stats.solver import Solution


def influence(solution: Solution, dispersion: Floats) -> dict[str, Floats]:
    """Return `row`, `pearson`, `std_residual`, `leverage` and `cooks_distance` for the rows of every group."""
    parameters = effective_parameters(solution)

    def summarise(block: Block) -> list[Floats]:
        assert block.rows is not None
        family = solution.family.of(block.groups)
        matrix, eta, mean = solution.predict(block)
        hat = leverage(solution, block, matrix, mean)
        rest = np.where(hat < 1 - 1e-10, 1 - hat, np.nan)
        scale = dispersion[block.groups, None] * rest
        standardised = deviance_residuals(solution, block, family.loss(block.y, eta, mean), mean) / np.sqrt(scale)
        pearson = (block.y - mean) * np.sqrt(block.weigh(1 / np.maximum(family.variance(mean), 1e-300)))
        cooks = np.square(pearson) / scale * hat / rest / parameters[block.groups, None]
        real = block.real(np.ones_like(eta)) > 0
        return [values[real] for values in (block.rows, pearson, standardised, hat, cooks)]

    columns = zip(*(result for _, result in solution.data.map(summarise)))
    return dict(zip(("row", "pearson", "std_residual", "leverage", "cooks_distance"), map(np.concatenate, columns)))


def variance_inflation(solution: Solution) -> Floats:
    """Each coefficient's variance, over what it would be if its column were unrelated to the others."""
    data = solution.data
    centre = solution.coordinates.centre

    def summarise(block: Block) -> Summary:
        weights = solution.information(block, solution.predict(block)[2])
        dense = _stacked(block) - centre[block.groups, :, None]
        sums = [np.vecdot(dense**power, weights[:, None, :]) for power in (1, 2)]
        if block.sparse is not None:
            sums = [np.hstack([weights @ block.sparse.power(power), sums[power - 1]]) for power in (1, 2)]
        return {"weight": weights.sum(axis=1), "x": sums[0], "squares": sums[1]}

    totals = data.total(summarise)
    spread = (totals["squares"] - np.square(totals["x"]) / totals["weight"][:, None])[:, np.argsort(data.order)]
    root = solution.restore(solution.root)
    inflation = np.where(solution.kept, np.vecdot(root, root) * spread, np.nan)
    inflation[:, 0] = np.nan
    return inflation


def average_prediction(data: Data, family: Family, beta: Floats) -> Floats:
    """For each group: the mean prediction over its rows, and then that mean's gradient by the coefficients."""
    ordered = beta[:, data.order]

    def summarise(block: Block) -> Summary:
        matrix = Matrix(_stacked(block), block.sparse)
        mean = family.mean(matrix.times(ordered[block.groups]) + (0 if block.offset is None else block.offset))
        # A logistic model's weights are trials, and each trial counts.
        is_trials = family.link == "logit" and block.weights is not None
        counts = block.weigh(np.ones_like(mean)) if is_trials else block.real(np.ones_like(mean))
        slope = matrix.transposed_times(counts * block.real(family.slope(mean)))
        return {"count": counts.sum(axis=1), "mean": np.vecdot(counts, block.real(mean)), "slope": slope}

    totals = data.total(summarise)
    return np.column_stack([totals["mean"], totals["slope"][:, np.argsort(data.order)]]) / totals["count"][:, None]


def _stacked(block: Block) -> Floats:
    return np.array(block.columns, float).reshape(-1, *block.y.shape).swapaxes(0, 1)
