"""Judging and explaining models, against statsmodels and hand calculations."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost
from scipy.stats import mannwhitneyu, ttest_1samp
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.proportion import proportion_confint

import footsql

pytestmark = pytest.mark.usefixtures("rows")


def test_evaluate_roc_and_the_fit_agree_on_the_auc_with_ties(db, rows):
    db.sql("CREATE MODEL m USING logistic('scored ~ round(x) + foot') AS FROM t")
    p = db.sql("SELECT model.m(t) AS p FROM t").df().p
    auc = mannwhitneyu(p[rows.scored], p[~rows.scored]).statistic / (rows.scored.sum() * (~rows.scored).sum())
    expected = {
        "auc": auc,
        "log_loss": -np.log(np.where(rows.scored, p, 1 - p)).mean(),
        "brier": ((rows.scored - p) ** 2).mean(),
    }
    for query in ("FROM evaluate('m', t)", "SELECT metric, value FROM model_diagnostics"):
        assert {name: value for name, value in db.sql(query) if name in expected} == pytest.approx(expected)
    curve = db.sql("FROM roc('m', t)").df()
    assert np.trapezoid(curve.true_positive_rate, curve.false_positive_rate) == pytest.approx(auc)


def test_calibration_bins_have_wilson_intervals(db, rows):
    db.sql("CREATE MODEL m USING logistic('scored ~ x') AS FROM t")
    bins = db.sql("FROM calibration('m', t, bins := 4)").df()
    goals = rows.sort_values("x").scored.to_numpy().reshape(4, 100).sum(axis=1)
    np.testing.assert_allclose(bins.observed, goals / 100)
    np.testing.assert_allclose([bins.conf_low, bins.conf_high], proportion_confint(goals, 100, method="wilson"))


def test_leave_one_out_equals_the_press_statistic(db, rows):
    db.sql("CREATE MODEL m USING ols('y ~ x + z') AS SELECT y, x, z FROM t LIMIT 30")
    press = smf.ols("y ~ x + z", rows[:30]).fit().get_influence().ess_press
    assert dict(db.sql("FROM cross_validate('m', folds := 30)").fetchall())["rmse"] == pytest.approx(
        (press / 30) ** 0.5
    )


def test_cross_validation_keeps_a_match_together_by_default(db):
    # Only a row of the same match could tell the model that match's level.
    db.sql("CREATE MODEL m USING ols('y ~ factor(match_id)') AS FROM t")
    with pytest.raises(footsql.Error, match="No row has both"):
        db.sql("FROM cross_validate('m')")
    assert dict(db.sql("FROM cross_validate('m', keep_together := 'x')").fetchall())["n"] > 390


def test_cross_validation_in_order_trains_on_the_past_only(db, rows):
    db.sql("CREATE MODEL m USING ols('y ~ x') AS SELECT *, DATE '2021-08-01' + match_id::INT AS day FROM t ORDER BY z")
    errors = []
    for start in range(10, 50, 10):
        future = rows[rows.match_id.between(start, start + 9)]
        errors += list(future.y - smf.ols("y ~ x", rows[rows.match_id < start]).fit().predict(future))
    found = dict(db.sql("FROM cross_validate('m', folds := 4, order_by := 'day')").fetchall())
    assert (found["n"], found["rmse"]) == pytest.approx((320, np.sqrt(np.mean(np.square(errors)))))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("order_by := 'league'", "5 folds need 6"),
        ("order_by := 'nullif(w, 1)'", "is missing in"),
        ("order_by := 'if(w = 1, ''NaN''::DOUBLE, x)'", "is missing in"),
        ("order_by := 'x', keep_together := 'league'", "not both"),
    ],
)
def test_cross_validation_needs_a_clear_order(db, options, message):
    db.sql("CREATE MODEL m USING ols('y ~ x') AS FROM t")
    with pytest.raises(footsql.Error, match=message):
        db.sql(f"FROM cross_validate('m', {options})")


def test_compare_models_refuses_different_rows(db):
    db.sql("""CREATE MODEL a USING ols('y ~ x') AS FROM t;
              CREATE MODEL fewer USING ols('y ~ x + nullif(w, 1)') AS FROM t;
              CREATE MODEL other_response USING ols('z ~ x') AS FROM t;
              CREATE MODEL moved USING ols('y ~ x + z') AS SELECT * REPLACE (-x AS x) FROM t""")
    for other in ("fewer", "other_response", "moved"):
        with pytest.raises(footsql.Error, match="different rows"):
            db.sql(f"FROM compare_models('a', '{other}')")


def test_compare_models_tests_only_nested_fits_and_like_likelihoods(db, rows):
    db.sql("""CREATE MODEL a USING poisson('goals ~ x') AS FROM t;
              CREATE MODEL b USING poisson('goals ~ z + w') AS FROM t;
              CREATE MODEL c USING ols('goals ~ x') AS FROM t""")
    found = db.sql("FROM compare_models('a', 'b')").df()
    bic = [smf.poisson(formula, rows).fit(disp=False).bic for formula in ("goals ~ x", "goals ~ z + w")]
    assert found.p_value.isna().all()
    assert found.bayes_factor.tolist() == pytest.approx([1, np.exp((bic[0] - bic[1]) / 2)])
    found = db.sql("FROM compare_models('a', 'c')").df()
    assert found.bic.isna().all() and found.rmse.notna().all()


def test_effects_match_statsmodels(db, rows):
    db.sql("CREATE MODEL m USING logistic('scored ~ x + z + (w > 1) + lefty') AS FROM t SELECT *, foot = 'left' lefty")
    columns = rows[["x", "z"]].assign(heavy=rows.w > 1, left=rows.foot == "left").astype(float)
    expected = sm.Logit(rows.scored, sm.add_constant(columns)).fit(disp=False)
    margins = expected.get_margeff(dummy=True)
    found = db.sql("FROM effects('m')").df()
    np.testing.assert_allclose(found.ratio, np.exp(expected.params), rtol=1e-6)
    np.testing.assert_allclose(found.marginal_effect[[1, 2, 4]], margins.margeff[[0, 1, 3]], rtol=1e-6)
    np.testing.assert_allclose(found.marginal_std_error[[1, 2, 4]], margins.margeff_se[[0, 1, 3]], rtol=1e-5)


def test_marginal_effects_go_through_every_term(db, rows):
    db.sql("CREATE MODEL m USING ols('y ~ x * foot + log(z) + floor(w)') AS FROM t")
    fit = smf.ols("y ~ x * foot + np.log(z) + w", rows).fit()
    found = db.sql("FROM effects('m')").df().set_index("term")
    changes = {
        "x": (rows.assign(x=rows.x + 1), rows),
        "foot[left]": (rows.assign(foot="left"), rows.assign(foot="head")),
    }
    for term, (after, before) in changes.items():
        assert found.marginal_effect[term] == pytest.approx((fit.predict(after) - fit.predict(before)).mean())
    assert found.marginal_effect["z"] == pytest.approx(fit.params["np.log(z)"] * (1 / rows.z).mean())
    assert "w" not in found.index  # a staircase has no slope
    assert found.vif["x"] == pytest.approx(variance_inflation_factor(fit.model.exog, fit.model.exog_names.index("x")))


def test_turning_point_has_fiellers_interval(db, rows):
    db.sql(
        "CREATE MODEL m USING ols('y ~ x + z + z^2') AS FROM t;"
        " CREATE MODEL flipped USING ols('-y ~ x + poly(z, 2)') AS FROM t"
    )
    fit = smf.ols("y ~ x + z + I(z**2)", rows).fit()
    for model, expected in (("m", "peak"), ("flipped", "trough")):
        kind, place, *ends = db.sql(
            f"SELECT kind, estimate, conf_low, conf_high FROM turning_point('{model}', 'z')"
        ).fetchone()
        assert (kind, place) == (expected, pytest.approx(-fit.params.iloc[2] / (2 * fit.params.iloc[3])))
        assert [float(fit.t_test([0, 0, 1, 2 * end]).pvalue) for end in ends] == pytest.approx([0.05, 0.05])


@pytest.mark.parametrize("formula", ["y ~ z", "x ~ z + z^2", "exp(z) ~ z + log(z + 9)", "y ~ (z > 1)::INT:z"])
def test_a_flat_or_monotone_curve_has_no_turning_point(db, formula):
    db.sql("CREATE MODEL m USING ols(?) AS FROM t WHERE z > 1.5 OR ? NOT LIKE 'exp%'", [formula, formula])
    assert db.sql("SELECT kind, estimate FROM turning_point('m', 'z')").fetchall() == [("none", None)]


def test_a_turning_point_that_depends_on_another_column_needs_its_value(db, rows):
    db.sql("CREATE MODEL m USING ols('y ~ foot * (z + z^2)') AS FROM t")
    with pytest.raises(footsql.Error, match="depends on foot"):
        db.sql("FROM turning_point('m', 'z')")
    square, linear, _ = np.polyfit(*rows[rows.foot == "left"][["z", "y"]].to_numpy().T, 2)
    found = db.sql("SELECT estimate FROM turning_point('m', 'z', at := {'foot': 'left'})").fetchone()[0]
    assert found == pytest.approx(-linear / (2 * square))


@pytest.mark.parametrize("options", ["", ", group_by := 'league'"])
def test_contributions_add_up_to_the_prediction(db, options):
    db.sql(f"CREATE MODEL m USING poisson('goals ~ ns(x, 2) * foot + offset(log(z))'{options}) AS FROM t")
    found = db.sql("""SELECT count(*) AS terms, exp(sum(contribution)) / any_value(predicted) AS ratio
                      FROM contributions('m', t) GROUP BY x""").df()
    assert len(found) == 400 and (found.terms == 5).all()
    np.testing.assert_allclose(found.ratio, 1)


def test_ridge_on_chosen_terms_equals_the_closed_form(db, rows):
    found = db.sql("FROM ols('y ~ x + factor(match_id)', t, ridge := 7, ridge_terms := ['factor(match_id)'])").df()
    x = np.column_stack([np.ones(400), rows.x, np.eye(50)[rows.match_id]])
    inverse = np.linalg.inv(x.T @ x + np.diag([0, 0] + [7] * 50))
    beta = inverse @ x.T @ rows.y
    variance = ((rows.y - x @ beta) ** 2).sum() / (400 - np.trace(inverse @ x.T @ x))
    np.testing.assert_allclose(found.estimate, beta, atol=1e-10)
    np.testing.assert_allclose(found.std_error, np.sqrt(variance * np.diag(inverse)))
    assert found.p_value.notna().tolist() == [True, True] + [False] * 50


@pytest.mark.parametrize("depth", [1, 3, 8])
def test_boosted_trees_compile_to_xgboosts_predictions(db, rows, depth):
    options = f"trees := 40, depth := {depth}, learning_rate := 0.2"
    db.sql(f"CREATE MODEL m USING boosted('scored ~ x + z + w', {options}) AS FROM t")
    data = xgboost.DMatrix(rows[["x", "z", "w"]], rows.scored)
    settings = {"objective": "binary:logistic", "max_depth": depth, "eta": 0.2, "base_score": rows.scored.mean()}
    expected = xgboost.train(settings, data, 40).predict(data)
    np.testing.assert_allclose(db.sql("SELECT model.m(t) AS p FROM t").df().p, expected, atol=1e-6)
    assert dict(db.sql("FROM cross_validate('m', folds := 2)").fetchall())["auc"] > 0.55


def test_ordered_chances_sum_to_one_and_follow_an_enum(db, rows):
    db.sql("""CREATE MODEL m USING ordered_logistic('outcome ~ x') AS
              SELECT x, ['lose', 'draw', 'win'][result + 1]::ENUM ('lose', 'draw', 'win') AS outcome FROM t""")
    chances = db.sql("SELECT unnest(model.m(t)) FROM t").df()
    assert list(chances) == ["lose", "draw", "win"]
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    likelihood = db.sql("SELECT value FROM model_diagnostics WHERE metric = 'log_likelihood'").fetchone()[0]
    assert np.log(chances.to_numpy()[np.arange(400), rows.result]).sum() == pytest.approx(likelihood)


def test_residuals_of_other_types_have_no_influence(db):
    db.sql("CREATE MODEL m USING quantile_regression('y ~ x', quantile := 0.25) AS FROM t")
    found = db.sql("SELECT count_if(residual < -1e-9), count(leverage), count(normal_quantile) FROM residuals('m')")
    assert found.fetchone() == (pytest.approx(99, abs=1), 0, 400)


def test_bias_is_the_prediction_less_the_response(db, rows):
    db.sql("CREATE MODEL m USING ols('y ~ x') AS FROM t")
    scores = dict(db.sql("FROM evaluate('m', (SELECT x, y - 2 AS y FROM t))"))
    assert scores["bias"] == pytest.approx(2)


def test_calibration_bins_of_numbers_have_students_intervals(db, rows):
    db.sql("CREATE MODEL m USING ols('y ~ x') AS FROM t")
    bins = db.sql("FROM calibration('m', t, bins := 40)").df()
    by_bin = rows.sort_values("x").y.to_numpy().reshape(40, 10)
    expected = ttest_1samp(by_bin, 0, axis=1).confidence_interval(0.95)
    np.testing.assert_allclose([bins.conf_low, bins.conf_high], expected)


def test_the_scores_of_ordered_outcomes(db, rows):
    """The ranked probability score of three outcomes is divided by two, so that it runs from 0 to 1."""
    db.sql("CREATE MODEL m USING ordered_logistic('result ~ x') AS FROM t")
    chances = db.sql("SELECT unnest(model.m(t)) FROM t").df().to_numpy()
    lowest_error = chances[:, 0] - (rows.result == 0)
    highest_error = chances[:, 2] - (rows.result == 2)
    scores = dict(db.sql("FROM evaluate('m', t)"))
    assert scores["rps"] == pytest.approx(np.mean(lowest_error**2 + highest_error**2) / 2)
    assert scores["accuracy"] == pytest.approx(np.mean(chances.argmax(axis=1) == rows.result))
    assert scores["log_loss"] == pytest.approx(-np.log(chances[np.arange(400), rows.result]).mean())
