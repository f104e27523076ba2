"""What must not change a fit, and what must agree with it."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

from footsql.models.design import model_frame as frame
from footsql.models.design import spool
from footsql.sql.quoting import identifier, literal
from footsql.stats import blocks, solver
from tests.support import new_database

MODELS = [
    "ols('y ~ x * foot + ns(z, 3)', se := 'HC3'",
    "ols('y ~ x + factor(match_id % 35):z + foot'",
    "wls('y ~ x + poly(z, 2)'",
    "logistic('scored ~ x + z + foot', weights := 'w'",
    "logistic('scored ~ x + factor(match_id)', ridge := 2, ridge_terms := ['factor(match_id)']",
    "poisson('goals ~ x + foot + offset(log(z))', cluster := 'match_id'",
    "negative_binomial('goals ~ x'",
]


def fit(db, model, query="FROM t", options=""):
    """Every number of a saved model, by group."""
    db.sql(f"CREATE OR REPLACE MODEL m USING {model}{options}) AS {query}")
    numbers = db.sql("""SELECT group_key, term || ' estimate', estimate FROM model_coefficients
                        UNION ALL SELECT group_key, term || ' error', std_error FROM model_coefficients
                        UNION ALL SELECT group_key, metric, value FROM model_diagnostics""")
    found = {}
    for key, name, value in numbers:
        found.setdefault(key, {})[name] = value
    return found


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("options", ["", ", group_by := 'league'"])
def test_row_order_block_size_threads_and_spilling_change_nothing(db, rows, monkeypatch, model, options):
    expected = fit(db, model, options=options)
    for order, block_rows, threads, budget in [("hash(x)", 16_384, 1, 2**30), ("y", 37, 1, 2**30), ("z", 23, 3, 0)]:
        monkeypatch.setattr(blocks, "BLOCK_ROWS", block_rows)
        monkeypatch.setattr(frame, "BATCH_ROWS", 3 * block_rows)
        monkeypatch.setattr(spool, "MEMORY_BUDGET", budget)
        db.sql(f"SET threads = {threads}")
        found = fit(db, model, f"FROM t ORDER BY {order}", options)
        assert found == {key: pytest.approx(numbers, rel=1e-7, abs=1e-10) for key, numbers in expected.items()}


@pytest.mark.parametrize("model", MODELS)
def test_starting_from_a_sample_changes_nothing(db, simulated, monkeypatch, model):
    db.register("t", simulated(4000).assign(match_id=lambda rows: rows.match_id % 50))
    expected = fit(db, model)[None]
    monkeypatch.setattr(solver, "_SAMPLE_FROM", 0)
    monkeypatch.setattr(solver, "_SAMPLE_ROWS_PER_COLUMN", 1)
    assert fit(db, model)[None] == pytest.approx(expected, rel=2e-6, abs=1e-10)


@pytest.mark.parametrize("model", [*MODELS, "robust_regression('y ~ x + foot'", "ordered_logistic('result ~ x + foot'"])
def test_a_grouped_fit_equals_the_separate_fits(db, rows, model):
    db.sql("DELETE FROM t WHERE league = 'B' AND foot = 'head'")  # so B has another reference level
    interval = "" if model.startswith("ordered") else ", interval := 'confidence'"
    predict = f"SELECT COLUMNS('predicted.*') FROM predict('m', (FROM t WHERE league = ?){interval}) ORDER BY x"
    grouped = fit(db, model, options=", group_by := ['league']")
    predictions = {league: db.sql(predict, [league]).fetchall() for league in "ABC"}
    for league in "ABC":
        alone = fit(db, model, f"FROM t WHERE league = '{league}'")[None]
        assert grouped[f'{{"league":"{league}"}}'] == pytest.approx(alone, rel=1e-7, abs=1e-10)
        for together, apart in zip(predictions[league], db.sql(predict, [league]), strict=True):
            assert list(together) == [pytest.approx(value, rel=1e-7) for value in apart]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("options", ["", ", group_by := 'league'"])
def test_the_macro_gives_the_solvers_predictions(db, rows, model, options):
    response = model.split("'")[1].split()[0]
    solved = {key: numbers["rmse"] for key, numbers in fit(db, model, options=options).items()}
    key = "json_object('league', league)::VARCHAR" if options else "NULL"
    scored = db.sql(f"SELECT {key}, sqrt(avg(({response}::DOUBLE - model.m(t))^2)) FROM t GROUP BY 1")
    assert dict(scored.fetchall()) == pytest.approx(solved, rel=1e-11)


@pytest.mark.parametrize("model", ["logistic('scored ~ x + foot'", "poisson('goals ~ x * z'"])
def test_repeating_rows_equals_weighting_them(db, rows, model):
    weighted = fit(db, model, options=", weights := 'w'")[None]
    repeated = fit(db, model, "FROM t, range(w)")[None]
    same = [name for name in weighted if name.endswith(("estimate", "error", "deviance", "likelihood", "auc"))]
    assert {name: repeated[name] for name in same} == pytest.approx({name: weighted[name] for name in same}, rel=1e-8)


ODD = st.sampled_from(
    ["select", "a b", "it's", 'say "hi"', "é ü", "r", "model", "x]", "1st", "a;--", "%s {0}", "\\", "t"]
)
NAMES = ODD | st.text(st.characters(codec="utf-8", exclude_characters="\0@"), min_size=1, max_size=6)


@settings(max_examples=25)
@given(st.lists(NAMES, min_size=7, max_size=7, unique_by=str.lower), st.booleans())
def test_odd_names_and_levels_work(simulated, names, grouped):
    y, x, foot, league, model, *levels = names
    rows = simulated(120)
    with new_database() as db:
        db.register(
            "plain", rows.assign(odd=np.where(rows.foot == "left", *levels), in_a=np.where(rows.league == "A", *levels))
        )
        columns = ", ".join(f"{old} AS {identifier(new)}" for old, new in zip(("y", "x", "odd", "in_a"), names))
        formula = literal(f"{identifier(y)} ~ abs({identifier(x)}) * {identifier(foot)}")
        groups = [f", group_by := [{literal(name)}]" * grouped for name in (league, "in_a")]
        db.sql(f"CREATE TABLE renamed AS SELECT {columns} FROM plain")
        db.sql(f"CREATE MODEL {identifier(model)} USING ols({formula}{groups[0]}) AS FROM renamed")
        db.sql(f"CREATE MODEL usual_names USING ols('y ~ abs(x) * (foot = ''left'')'{groups[1]}) AS FROM plain")
        found, expected = (
            sorted(db.sql("SELECT predicted FROM predict(?, query_table(?))", pair).fetchall())
            for pair in ([model, "renamed"], ["usual_names", "plain"])
        )
        np.testing.assert_allclose(found, expected, rtol=1e-9)
        assert len(db.sql("FROM residuals(?)", [model]).fetchall()) == 120
        db.sql(f"DROP MODEL {identifier(model)}")


def test_longley_has_ten_correct_digits(db):
    # NIST's certified values.
    estimates = [-3482258.63459582, 15.0618722713733, -0.358191792925910e-1, -2.02022980381683]
    estimates += [-1.03322686717359, -0.511041056535807e-1, 1829.15146461355]
    errors = [890420.383607373, 84.9149257747669, 0.334910077722432e-1, 0.488399681651699]
    errors += [0.214274163161675, 0.226073200069370, 455.478499142212]
    db.register("longley", sm.datasets.longley.load_pandas().data)
    found = db.sql("FROM ols('TOTEMP ~ .', longley)").df()
    np.testing.assert_allclose(found.estimate, estimates, rtol=1e-11)
    np.testing.assert_allclose(found.std_error, errors, rtol=1e-11)


@pytest.mark.parametrize("model", ["ols('y", "wls('y", "logistic('scored", "poisson('goals", "robust_regression('y"])
def test_a_large_shift_leaves_the_slope_alone(db, rows, model):
    slopes = []
    for shift in (0, 1.7e7):
        source = f"(SELECT * REPLACE (x + {shift} AS x) FROM t)"
        db.sql(f"CREATE OR REPLACE MODEL m USING {model} ~ x + z') AS FROM {source}")
        slope = db.sql("SELECT estimate, std_error FROM model_coefficients WHERE term = 'x'").fetchone()
        width = db.sql(
            f"SELECT sum(predicted_high - predicted_low) FROM predict('m', {source}, interval := 'confidence')"
        )
        slopes.append([*slope, *width.fetchone()])
    assert slopes[1] == pytest.approx(slopes[0], rel=1e-7)


def test_a_raw_cubic_in_the_year_equals_the_orthogonal_one(db):
    years = np.arange(1993, 2026)
    db.register("seasons", pd.DataFrame({"year": years, "y": np.sin(years)}))
    raw, orthogonal = (
        db.sql(f"SELECT statistic FROM ols('y ~ {terms}', seasons)").fetchall()[-1][0]
        for terms in ("year + year^2 + year^3", "poly(year, 3)")
    )
    assert raw == pytest.approx(orthogonal, rel=1e-7)


def test_a_level_that_spells_a_look_up_stays_text(db, rows):
    db.sql("CREATE MODEL plain USING ols('y ~ 0 + factor(match_id) + (foot = ''left'')') AS FROM t")
    body = db.sql("SELECT macro_definition FROM duckdb_functions() WHERE function_name = 'plain'").fetchone()[0]
    for text in (body, '"footsql value 0.0"'):
        formula = f"y ~ 0 + factor(match_id) + (foot = {literal(text)})"
        db.sql("CREATE OR REPLACE TABLE odd AS SELECT * REPLACE (if(foot = 'left', ?, foot) AS foot) FROM t", [text])
        db.sql("CREATE OR REPLACE MODEL odd USING ols(?) AS FROM odd", [formula])
        sums = "SELECT (SELECT sum(model.odd(o)^2) FROM odd o), (SELECT sum(model.plain(t)^2) FROM t)"
        found, expected = db.sql(sums).fetchone()
        assert found == pytest.approx(expected)
