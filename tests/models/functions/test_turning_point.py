"""`turning_point` on simulated truths, a trial to a group."""

import numpy as np
import pandas as pd
import pytest

TRIALS = 60
CURVES = ["x + x^2", "ns(x, 4)", "poly(x, 5)"]


def turns(db, truth, terms, rows=400, noise=1.0):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 10, TRIALS * rows)
    y = truth(x) + noise * rng.normal(size=len(x))
    db.register("trials", pd.DataFrame({"trial": np.arange(len(x)) // rows, "x": x, "y": y}))
    db.sql("CREATE TABLE t AS FROM trials")
    db.sql("CREATE MODEL m USING ols(?, group_by := ['trial']) AS FROM t", [f"y ~ {terms}"])
    return db.sql("FROM turning_point('m', 'x') WHERE kind <> 'none'").df()


@pytest.mark.parametrize("terms", ["ns(x, 3)", *CURVES[1:]])
@pytest.mark.parametrize(
    ("truth", "noise"),
    [(lambda x: np.minimum(x, 4), 1), (lambda x: np.minimum(x, 4), 0.05), (np.zeros_like, 1), (np.log1p, 1)],
    ids=["rise then level", "with little noise", "noise", "monotone"],
)
def test_a_truth_that_never_falls_seldom_turns(db, truth, noise, terms):
    assert turns(db, truth, terms, noise=noise).group_key.nunique() <= 0.1 * TRIALS


@pytest.mark.parametrize("terms", CURVES)
def test_a_real_peak_is_found_and_covered(db, terms):
    found = turns(db, lambda x: -0.1 * (x - 6) ** 2, terms)
    peaks = found[found.kind == "peak"]
    assert peaks.group_key.nunique() == len(peaks) == TRIALS
    assert ((peaks.conf_low < 6) & (peaks.conf_high > 6)).mean() > 0.85


def test_a_parabola_says_when_the_rows_only_level_off(db):
    db.sql("CREATE MODEL m USING ols('y ~ x + x^2') AS SELECT range AS x, least(range, 40) AS y FROM range(100)")
    assert "may only level off" in " ".join(db.sql("FROM turning_point('m', 'x')").notes)


def test_a_wave_has_each_of_its_turns(db):
    found = turns(db, np.sin, "ns(x, 8)", noise=0.3)
    assert found.kind.tolist() == ["peak", "trough", "peak"] * TRIALS
    assert found.estimate.to_numpy().reshape(-1, 3).mean(axis=0) == pytest.approx(
        np.pi * np.array([0.5, 1.5, 2.5]), 0.05
    )
