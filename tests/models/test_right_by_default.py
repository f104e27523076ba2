"""Where R or statsmodels would quietly return a misleading number, footsql does the right thing or stops."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import footsql

pytestmark = pytest.mark.usefixtures("rows")


def metrics(db, model="m"):
    return dict(db.sql("SELECT metric, value FROM model_diagnostics WHERE model = ?", [model]).fetchall())


def test_missing_values_and_zero_weights_are_left_out_and_counted(db, rows):
    result = db.sql("""
        CREATE MODEL m USING wls('y ~ x + foot', weights := 'w') AS
        SELECT * REPLACE (if(rowid = 0, NULL, y) AS y, if(rowid IN (1, 2), 'NaN'::DOUBLE, x) AS x,
                          if(rowid = 3, NULL, foot) AS foot, if(rowid = 4, 0, w) AS w) FROM t""")
    assert result.notes == [
        "Dropped 5 rows of 400: y is missing in 1; x is missing in 2; foot is missing in 1; the weight is zero in 1."
    ]
    expected = smf.wls("y ~ x + foot", rows[5:], weights=rows.w[5:]).fit()
    found = metrics(db)
    assert (found["n"], found["n_dropped"], found["df_residual"]) == (395, 5, expected.df_resid)
    assert found["log_likelihood"] == pytest.approx(expected.llf)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("ols('y ~ log(w - 1)', t)", r"'log\(w - 1\)' is infinite in \d+ rows"),
        ("ols('y ~ I(1e200 * z)', t)", "too large to square in 400 rows"),
        ("wls('y ~ x', t, weights := 'w - 2')", r"'w - 2' is negative in \d+ rows"),
        ("logistic('goals ~ x', t)", r"'goals' is outside 0 to 1 in \d+ rows"),
        ("poisson('y ~ x', t)", r"'y' is negative in \d+ rows"),
        ("negative_binomial('z ~ x', t)", "'z' is negative or fractional in 400 rows"),
        ("ols('y ~ x', (FROM t WHERE false))", "the query gives no rows"),
        ("ols('y ~ x', (SELECT y, NULL::DOUBLE AS x FROM t))", "x is missing in 400"),
        ("ols('y ~ x + z + w', (FROM t LIMIT 2))", "2 rows cannot determine 4 coefficients"),
        ("ols('foot ~ x', t)", "'foot' is text"),
        ("ols('y ~ poly(w, 3)', t)", "needs more distinct values"),
        ("logistic('scored ~ x', (FROM t WHERE NOT scored))", "never varies"),
        ("ordered_logistic('foot ~ x', t)", "Text has no order"),
    ],
)
def test_impossible_fits_stop_with_the_cause(db, call, message):
    with pytest.raises(footsql.Error, match=message):
        db.sql(f"FROM {call}")


@pytest.mark.parametrize("kind", ["ols", "poisson", "quantile_regression", "robust_regression", "ordered_logistic"])
def test_the_later_collinear_term_is_null_and_named(db, kind):
    result = db.sql(f"SELECT term, estimate FROM {kind}('result ~ x + z + I(x - z) + w', t)")
    without = dict(db.sql(f"SELECT term, estimate FROM {kind}('result ~ x + z + w', t)").fetchall())
    assert dict(result.fetchall()) == pytest.approx(without | {"I(x - z)": None}, abs=1e-7)
    assert "I(x - z)" in result.notes[0]


@pytest.mark.parametrize(
    ("call", "term"),
    [
        ("logistic('scored AND foot <> ''left'' ~ x + foot'", r"foot\[left\]"),
        ("logistic('scored AND foot <> ''head'' ~ x + foot'", r"foot\[left\], foot\[right\]"),
        ("logistic('x > 0 ~ x'", "x"),
        ("poisson('if(foot = ''right'', 0, goals) ~ x + foot'", r"foot\[right\]"),
        ("negative_binomial('if(foot = ''right'', 0, goals) ~ x + foot'", r"foot\[right\]"),
        ("poisson('if(match_id = 7, 0, goals + 1) ~ x + factor(match_id)'", r"factor\(match_id\)\[7\]"),
    ],
)
def test_separation_names_the_term_and_ridge_mends_it(db, call, term):
    with pytest.raises(footsql.Error, match=f"exists for {term}, as .* ridge"):
        db.sql(f"FROM {call}, t)")
    assert db.sql(f"SELECT bool_and(abs(estimate) < 10 AND std_error > 0) FROM {call}, t, ridge := 1)").fetchone()[0]


def test_very_small_probabilities_are_not_separation(db, rows):
    far = "(SELECT x, scored FROM t UNION ALL SELECT -900, false UNION ALL SELECT -1e6, false)"
    expected = sm.Logit(rows.scored, sm.add_constant(rows.x)).fit(disp=False).params
    assert db.sql(f"FROM logistic('scored ~ x', {far})").df().estimate.tolist() == pytest.approx(list(expected))


def test_one_failed_group_has_a_note_and_null_predictions(db):
    db.sql("CREATE MODEL m USING logistic('if(league = ''B'', x > 0, scored) ~ x', group_by := ['league']) AS FROM t")
    predicted = db.sql("SELECT league, count(model.m(t)) = count(*) FROM t GROUP BY ALL ORDER BY ALL").fetchall()
    assert predicted == [("A", True), ("B", False), ("C", True)]
    assert "Separation" in db.sql("""SELECT note FROM model_notes WHERE group_key = '{"league":"B"}'""").fetchone()[0]
    assert db.sql("SELECT count(model.m(t)) FROM t WHERE league = 'B'").fetchone() == (0,)


@pytest.mark.parametrize(
    "model", ["ols('y ~ x + foot')", "ols('y ~ foot:x', group_by := 'league')", "boosted('y ~ foot', trees := 2)"]
)
def test_an_unseen_level_predicts_null(db, model):
    db.sql(f"CREATE MODEL m USING {model} AS FROM t")
    new = "(SELECT 0.0 AS x, 'A' AS league, unnest(['head', 'knee', NULL]) AS foot)"
    assert db.sql(f"SELECT foot FROM predict('m', {new}) WHERE predicted IS NOT NULL").fetchall() == [("head",)]


def test_an_unseen_pair_of_levels_predicts_null(db):
    db.sql("CREATE MODEL m USING ols('y ~ foot * league') AS FROM t WHERE (foot, league) <> ('head', 'B')")
    assert db.sql("SELECT DISTINCT foot, league FROM t WHERE model.m(t) IS NULL").fetchall() == [("head", "B")]


@pytest.mark.parametrize(("spread", "is_log"), [("1 + z / 5", False), ("exp(1.5 * z)", True)])
def test_wls_estimates_its_weights(db, spread, is_log):
    frame = db.sql(f"SELECT x, z, x + sin(hash(rowid) % 1000) * ({spread}) AS y FROM t").df()
    db.register("noisy", frame)
    frame["squares"] = smf.ols("y ~ x + z", frame).fit().resid ** 2
    family = sm.families.Poisson() if is_log else sm.families.Gaussian()
    variance = smf.glm("squares ~ x + z", frame, family=family).fit(tol=1e-12)
    expected = smf.wls("y ~ x + z", frame, weights=1 / variance.fittedvalues).fit()
    assert bool(db.sql("CREATE MODEL m USING wls('y ~ x + z') AS FROM noisy").notes) == is_log
    assert db.sql("FROM model_coefficients").df().std_error.tolist() == pytest.approx(list(expected.bse))
    bounds = expected.get_prediction().conf_int(obs=True)[:, 1]
    found = db.sql("FROM predict('m', noisy, interval := 'prediction')").df()
    np.testing.assert_allclose(found.predicted_high, bounds, rtol=1e-6)


def test_wls_does_not_win_on_constant_noise(db):
    wins = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        db.register("noise", {name: rng.normal(size=380) for name in "yabcde"})
        for kind in ("ols", "wls"):
            db.sql(f"CREATE OR REPLACE MODEL {kind} USING {kind}('y ~ .') AS FROM noise")
        compared = db.sql("FROM compare_models('ols', 'wls')").df()
        assert compared.parameters.tolist() == [7, 12]
        assert not {"r_squared", "sigma"} & set(compared)
        wins += compared.bayes_factor[1] > 1
    assert wins == 0


def test_cross_validation_estimates_wls_weights_in_each_fold(db, rows):
    db.sql("CREATE MODEL m USING wls('y ~ x + z') AS FROM t")
    errors = []
    for league, test in rows.groupby("league"):
        db.sql("CREATE OR REPLACE MODEL part USING wls('y ~ x + z') AS FROM t WHERE league <> ?", [league])
        db.register("test", test)
        errors += [error for (error,) in db.sql("SELECT y - predicted FROM predict('part', test)")]
    found = dict(db.sql("FROM cross_validate('m', folds := 3, keep_together := 'league')").fetchall())
    assert found["rmse"] == pytest.approx(np.sqrt(np.mean(np.square(errors))), rel=1e-10)


def test_predict_counts_rows_outside_the_training_range(db):
    db.sql("CREATE MODEL m USING logistic('scored ~ x + log(z)') AS FROM t")
    assert db.sql("FROM predict('m', t)").notes == []
    (note,) = db.sql("FROM predict('m', (SELECT 0 AS x, unnest([1, 50, 100, NULL]) AS z))").notes
    assert note.startswith("z is outside the training range") and "in 2 rows" in note


def test_a_random_query_is_read_once(db):
    db.sql("CREATE SEQUENCE reads")
    found = db.sql("""SELECT estimate FROM wls('y ~ poly(x, 2, raw = true) + ns(z, 2)', (
        SELECT x, z, 2 * x + 1e-7 * sin(nextval('reads')) AS y FROM (SELECT random() AS x, z FROM t)))""").fetchall()
    assert found[1][0] == pytest.approx(2, abs=1e-5)
    assert db.sql("SELECT currval('reads')").fetchone() == (400,)


@pytest.mark.parametrize("columns", ["*", "x, scored"])
def test_folds_do_not_depend_on_row_position(db, columns):
    results = []
    for order, seed in (("x", 0), ("hash(x)", 0), ("x", 1)):
        db.sql(f"CREATE OR REPLACE MODEL m USING logistic('scored ~ x') AS SELECT {columns} FROM t ORDER BY {order}")
        results.append(dict(db.sql(f"FROM cross_validate('m', seed := {seed})").fetchall()))
    assert results[0] == pytest.approx(results[1], rel=1e-9)
    assert results[0]["log_loss"] != pytest.approx(results[2]["log_loss"], rel=1e-9)


@pytest.mark.parametrize(
    "query", ["SELECT model.M(t) FROM t", "FROM predict('m', t)", "FROM predict('m@1', t, interval := 'confidence')"]
)
def test_a_model_that_a_view_uses_is_not_dropped(db, query):
    db.sql(f"CREATE MODEL m USING ols('y ~ x') AS FROM t; CREATE VIEW scored AS {query}")
    db.sql("CREATE VIEW innocent AS SELECT 'model.m(t)' AS text, model FROM models")
    with pytest.raises(footsql.Error, match=r"used by the view scored\."):
        db.sql("DROP MODEL m")
    db.sql("DROP VIEW scored; DROP MODEL m")
    assert db.sql("FROM models").fetchall() == []


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE t SET x = x + 0.01 WHERE rowid = 5",
        "DELETE FROM t WHERE rowid = 5",
        "UPDATE t SET y = (SELECT y FROM t AS other WHERE other.rowid = 1 - t.rowid) WHERE rowid < 2",
        "ALTER TABLE t RENAME TO gone",
    ],
)
def test_changed_rows_make_a_model_stale(db, change):
    db.sql("CREATE MODEL m USING ols('y ~ x') AS FROM t; UPDATE t SET z = 0")
    assert db.sql("SHOW MODELS").df().status.tolist() == ["current"]
    db.sql(change)
    status = "broken" if "gone" in change else "stale"
    assert db.sql("SHOW MODELS").df().status.tolist() == [status]
    for call in ("residuals('m')", "cross_validate('m')", "effects('m')", "compare_models('m', 'm')"):
        with pytest.raises(footsql.Error, match=f"is {status}"):
            db.sql(f"FROM {call}")


def test_an_exact_fit_has_no_tests(db):
    result = db.sql("SELECT estimate, p_value FROM ols('y ~ x + z', (SELECT x, z, 1 + 2 * x AS y FROM t))")
    assert result.fetchall() == [(pytest.approx(value), None) for value in (1, 2, 0)]
    assert "exact" in result.notes[0]


def test_text_outcomes_are_not_offered_in_an_order(db):
    rows = "(SELECT range AS x, ['win', 'draw', 'lose'][range % 3 + 1] AS result FROM range(30))"
    with pytest.raises(footsql.Error) as refusal:
        db.sql(f"FROM ordered_logistic('result ~ x', {rows})")
    assert "the outcomes draw, lose, win" in str(refusal.value)
    assert "levels := ['the lowest', ..., 'the highest']" in str(refusal.value)
