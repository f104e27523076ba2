"""`anova` and `contrasts`, against R's car and emmeans. `r/make-expected.R` makes their answers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import footsql

FOLDER = Path(__file__).parent / "r"
ANOVA = pd.read_csv(FOLDER / "anova.csv").set_index("model")
CONTRASTS = pd.read_csv(FOLDER / "contrasts.csv").set_index(["model", "arguments"]).sort_index()


def fit(db, model, query="FROM d"):
    db.sql("CREATE TABLE IF NOT EXISTS d AS FROM read_csv(?)", [str(FOLDER.parents[1] / "types" / "r" / "rows.csv")])
    db.sql(f"CREATE OR REPLACE MODEL m USING {model} AS {query}")


def untested(db):
    result = db.sql("SELECT term FROM anova('m') WHERE p_value IS NULL")
    return [term for (term,) in result], " ".join(result.notes)


@pytest.mark.parametrize("model", ANOVA.index.unique())
def test_anova_is_cars(db, model):
    fit(db, model)
    np.testing.assert_allclose(db.sql("FROM anova('m')").df()[ANOVA.columns], ANOVA.loc[model], rtol=1e-5)


@pytest.mark.parametrize(("model", "arguments"), CONTRASTS.index.unique())
def test_contrasts_are_emmeans(db, model, arguments):
    fit(db, model)
    found = db.sql(f"FROM contrasts('m', {arguments})").df()
    np.testing.assert_allclose(found[CONTRASTS.columns], CONTRASTS.loc[[(model, arguments)]], rtol=1e-5, atol=1e-6)


def test_a_ratio_is_the_first_levels_rate_over_the_others(db):
    fit(db, "poisson('goals ~ foot')")
    rates = dict(db.sql("SELECT foot, avg(goals) FROM d GROUP BY foot").fetchall())
    found = db.sql("SELECT level, other_level, ratio FROM contrasts('m', 'foot')").fetchall()
    assert [(a, b) for a, b, _ in found] == [("head", "left"), ("head", "right"), ("left", "right")]
    assert [ratio for _, _, ratio in found] == pytest.approx([rates[a] / rates[b] for a, b, _ in found])


@pytest.mark.parametrize("seed", range(3))
def test_neither_the_order_nor_the_reference_changes_a_test(db, simulated, seed):
    db.register("t", simulated(seed=seed))
    found = []
    for formula in ("scored ~ x * foot + league", "scored ~ league + factor(foot, ref := ''right'') * x"):
        db.sql(f"CREATE OR REPLACE MODEL m USING logistic('{formula}') AS FROM t")
        found.append(db.sql("SELECT df, statistic FROM anova('m') ORDER BY ALL").df())
    np.testing.assert_allclose(*found, rtol=1e-6)


@pytest.mark.parametrize("call", ["anova('m')", "contrasts('m', 'foot', at := {'x': 1})"])
def test_groups_are_separate_fits(db, call):
    rows = "FROM d WHERE NOT (side = 'home' AND foot = 'head')"
    fit(db, "ols('y ~ x * foot', group_by := 'side')", rows)
    grouped = db.sql(f"SELECT * EXCLUDE (group_key) FROM {call} WHERE group_key->>'side' = 'home'").df()
    fit(db, "ols('y ~ x * foot')", f"{rows} AND side = 'home'")
    pd.testing.assert_frame_equal(grouped, db.sql(f"SELECT * EXCLUDE (group_key) FROM {call}").df())


def test_a_league_cannot_be_told_from_its_teams(db):
    fit(db, "ols('y ~ x + league + team')", "SELECT *, if(team < 't21', 'A', 'B') AS league FROM d")
    terms, notes = untested(db)
    assert terms == ["league"] and "collinear" in notes
    rows = db.sql("SELECT *, team < 't21' AS league FROM d").df()
    expected = smf.ols("y ~ x + team", rows).fit().compare_f_test(smf.ols("y ~ x + league", rows).fit())
    assert db.sql("SELECT statistic, p_value, df FROM anova('m') WHERE term = 'team'").fetchall() == [
        pytest.approx(expected)
    ]
    for factor in ("league", "team"):
        with pytest.raises(footsql.Error, match="collinear"):
            db.sql(f"FROM contrasts('m', '{factor}')")


def test_an_empty_cell_leaves_the_tests_as_comparisons_of_fits(db):
    query = "FROM d WHERE NOT (side = 'away' AND foot = 'head')"
    fit(db, "ols('y ~ x + foot * side')", query)
    rows = db.sql(query).df()
    rss = {terms: smf.ols(f"y ~ x + {terms}", rows).fit() for terms in ("side", "side + foot", "C(side + foot)")}
    expected = (rss["side"].ssr - rss["side + foot"].ssr) / 2 / rss["C(side + foot)"].scale
    found = dict(db.sql("SELECT term, statistic FROM anova('m')").fetchall())
    assert found["foot"] == pytest.approx(expected)
    assert found["x"] == pytest.approx(rss["C(side + foot)"].tvalues["x"] ** 2)


def test_a_column_that_enters_twice_moves_both_terms(db):
    fit(db, "ols('y ~ foot + I(x * (foot = ''head'')::INT)')")
    (expected,) = db.sql("SELECT model.m({'foot': 'head', 'x': 3}) - model.m({'foot': 'left', 'x': 3})").fetchall()
    assert db.sql("SELECT estimate FROM contrasts('m', 'foot', at := {'x': 3})").fetchall()[0] == pytest.approx(
        expected
    )


def test_shrunk_levels_have_intervals_but_no_tests(db):
    fit(db, "ols('y ~ x + team', ridge := 5, ridge_terms := ['team'])")
    assert untested(db)[0] == ["team"]
    assert db.sql("SELECT count(conf_low), count(p_value) FROM contrasts('m', 'team')").fetchall() == [(780, 0)]


@pytest.mark.parametrize("cluster", ["team", "round"])
def test_too_few_clusters_give_no_test(db, cluster):
    fit(db, f"ols('y ~ x + team', cluster := '{cluster}')")
    terms, notes = untested(db)
    assert terms == ["team"] and "clusters" in notes


@pytest.mark.parametrize(
    ("model", "call", "message"),
    [
        ("ols('y ~ x * foot')", "contrasts('m', 'foot')", "depends on x"),
        ("ols('y ~ x * foot')", "contrasts('m', 'x')", "not a factor"),
        ("ols('y ~ x * foot')", "contrasts('m', 'fot')", "Did you mean"),
        ("ols('y ~ side * foot')", "contrasts('m', 'foot', at := {'side': 'neutral'})", "never saw"),
        ("ols('y ~ x * upper(foot)')", "contrasts('m', 'upper(foot)', at := {'x': 1})", "Make it a column"),
        ("boosted('y ~ x + foot', trees := 2)", "anova('m')", "covariance"),
    ],
)
def test_refusals_name_the_cause(db, model, call, message):
    fit(db, model)
    with pytest.raises(footsql.Error, match=message):
        db.sql(f"FROM {call}")
