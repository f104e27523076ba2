"""Quantile regression against a linear programme, on responses that strain an interior point method."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

RESPONSES = {
    "normal": lambda rng, x: x + rng.normal(size=len(x)),
    "heavy tails": lambda rng, x: x + rng.standard_cauchy(len(x)),
    "goals": lambda rng, x: rng.poisson(np.exp(x / 3)),
    "mostly none": lambda rng, x: rng.poisson(0.1, len(x)),
}


def fit(db, rows, formula, quantile):
    db.register("t", pd.DataFrame(rows))
    call = f"quantile_regression('{formula}', t, quantile := {quantile})"
    return db.sql(f"SELECT estimate, std_error FROM {call}")


@pytest.mark.parametrize("response", RESPONSES)
@pytest.mark.parametrize("quantile", [0.02, 0.5, 0.9])
def test_no_line_has_a_smaller_loss(db, response, quantile):
    rng = np.random.default_rng(4)
    for count in (12, 380):
        x = rng.normal(size=count)
        home = np.arange(count) % 2
        y = RESPONSES[response](rng, x).astype(float)
        matrix = np.column_stack([np.ones(count), x, home])
        least = -linprog(-y, A_eq=matrix.T, b_eq=np.zeros(3), bounds=(quantile - 1, quantile)).fun

        beta = fit(db, {"y": y, "x": x, "home": home}, "y ~ x + home", quantile).df().estimate
        residuals = y - matrix @ beta
        assert residuals @ (quantile - (residuals < 0)) == pytest.approx(least, abs=1e-9)


@pytest.mark.parametrize("wild", [1e5, 1e14])
def test_how_far_out_a_wild_value_lies_changes_nothing(db, wild):
    rng = np.random.default_rng(5)
    x = rng.normal(size=301)
    y = x + rng.normal(size=301)
    y[0] = 100
    expected = fit(db, {"y": y, "x": x}, "y ~ x", 0.5).df()
    y[0] = wild
    assert fit(db, {"y": y, "x": x}, "y ~ x", 0.5).df().to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-8)


@pytest.mark.parametrize(("quantile", "extreme"), [(1e-12, min), (1e-6, min), (1 - 1e-9, max)])
def test_a_quantile_beyond_the_rows_is_their_extreme(db, quantile, extreme):
    y = np.sin(np.arange(50))
    assert fit(db, {"y": y}, "y ~ 1", quantile).fetchone()[0] == pytest.approx(extreme(y), abs=1e-9)


def test_a_response_with_few_values_gets_a_warning(db):
    rng = np.random.default_rng(6)
    rows = {"x": rng.normal(size=380), "goals": rng.poisson(1.4, 380), "passes": rng.poisson(400, 380)}
    assert "few distinct values" in " ".join(fit(db, rows, "goals ~ x", 0.5).notes)
    assert "few distinct values" not in " ".join(fit(db, rows, "passes ~ x", 0.5).notes)


def test_a_median_that_is_not_unique_says_so(db):
    result = fit(db, {"y": [0.0, 1, 3, 4]}, "y ~ 1", 0.5)
    assert result.fetchone()[0] == pytest.approx(2)
    assert "A range of estimates fit equally well" in result.notes[-1]
    assert not fit(db, {"y": np.arange(21.0)}, "y ~ 1", 0.5).notes
