"""The solver under a penalty, against the closed form of ridge regression and the penalised score equations."""

import numpy as np
import pytest

from footsql.stats.blocks import Data
from footsql.stats.families import Binomial, Family
from footsql.stats.penalty import Penalty
from footsql.stats.solver import solve

SLOPES = np.array([False, True, True, True])


def design(independence):
    """An intercept and three columns, the last of which differs from the first by `independence` times a noise."""
    first, second, noise = np.random.default_rng(1).normal(size=(3, 200))
    return np.column_stack([np.ones(200), first + 5, 3 * second, first + independence * noise])


def as_data(x, y):
    return Data.from_arrays(x[None], y[None], intercept=True)


@pytest.mark.parametrize("independence", [1, 1e-3, 0])
@pytest.mark.parametrize("earlier", [0, 5, 300])
def test_a_start_does_not_bring_its_own_penalty(independence, earlier):
    x = design(independence)
    y = x @ [1, 2, -1, 0.5] + np.random.default_rng(2).normal(size=200)
    data = as_data(x, y)
    start = solve(data, Family(), Penalty.on(SLOPES, earlier))
    solution = solve(data, Family(), Penalty.on(SLOPES, 5), start=start)
    expected = np.linalg.solve(x.T @ x + np.diag([0, 5, 5, 5]), x.T @ y)
    assert solution.coefficients[0] == pytest.approx(expected, rel=1e-8)


def test_without_the_starts_penalty_a_collinear_column_is_aliased():
    x = design(0)
    y = np.random.default_rng(2).normal(size=200)
    data = as_data(x, y)
    solution = solve(data, Family(), start=solve(data, Family(), Penalty.on(SLOPES, 5)))
    expected = [*np.linalg.lstsq(x[:, :3], y)[0], np.nan]
    assert solution.coefficients[0] == pytest.approx(expected, rel=1e-8, nan_ok=True)


@pytest.mark.parametrize("noise", [0, 1])
def test_a_penalised_logistic_fit_from_a_plain_one_even_if_that_is_separated(noise):
    x = design(1)
    y = (x[:, 1] + noise * np.random.default_rng(2).logistic(size=200) > 5).astype(float)
    data = as_data(x, y)
    start = solve(data, Binomial())
    assert start.failed[0] == (noise == 0)
    beta = solve(data, Binomial(), Penalty.on(SLOPES, 2), start=start).coefficients[0]
    score = x.T @ (y - 1 / (1 + np.exp(-x @ beta)))
    assert score == pytest.approx([0, *(2 * beta[1:])], abs=1e-8)
