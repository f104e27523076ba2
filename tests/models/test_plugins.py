"""A user's own model types and table functions."""

import json

import numpy as np
import pandas as pd
import pytest

import footsql
from footsql.models.registry import MODEL_TYPES, TABLE_FUNCTIONS

ROWS = "(SELECT range AS x, 1 + 2 * range AS y, range % 2 AS side FROM range(10))"
PLUGIN = """
import footsql

@footsql.model_type
def through_the_mean(x, y, *, scale: float = 1):
    return footsql.Fit({"(Intercept)": scale * y.mean()}, link="identity")
"""


@pytest.fixture(autouse=True)
def forget_plugins():
    yield
    for registry in (MODEL_TYPES, TABLE_FUNCTIONS):
        for name in [name for name, entry in registry.items() if entry.function.__module__ == __name__]:
            del registry[name]


def test_a_types_state_is_not_taken_for_random_effects(db):
    @footsql.model_type
    def seeded(x, y):
        return footsql.Fit({"(Intercept)": 1, "x": 2}, link="identity", state={"random": 42})

    db.sql(f"CREATE MODEL m USING seeded('y ~ x') AS FROM {ROWS}")
    assert db.sql(f"SELECT sum(contribution) FROM contributions('m', {ROWS})").fetchall() == [(100,)]


def test_a_type_may_give_its_terms_in_any_order(db):
    @footsql.model_type
    def backwards(x, y, *, weights=None):
        assert weights.tolist() == list(range(1, 11))
        covariance = pd.DataFrame([[4, 0], [0, 9]], ["x", "(Intercept)"], ["x", "(Intercept)"])
        return footsql.Fit(pd.Series({"x": 2, "(Intercept)": 1}), {"mine": 7}, covariance=covariance, link="identity")

    db.sql(f"CREATE MODEL m USING backwards('y ~ x', weights := 'x + 1') AS FROM {ROWS}")
    assert db.sql("SELECT term, estimate, std_error FROM model_coefficients").fetchall() == [
        ("(Intercept)", 1, 3),
        ("x", 2, 2),
    ]
    assert dict(db.sql("SELECT metric, value FROM model_diagnostics").fetchall()) == {
        "n": 10,
        "n_dropped": 0,
        "mine": 7,
    }
    found = db.sql("FROM predict('m', (SELECT 2 AS x), interval := 'confidence')").fetchone()
    assert found == pytest.approx((2, 5, 5 - 1.959964 * 5, 5 + 1.959964 * 5))


def test_a_type_that_gives_no_sql_has_no_macro(db):
    @footsql.model_type(takes="rows")
    def averages(rows):
        return footsql.Fit(rows.mean())

    db.sql(f"CREATE MODEL m USING averages(group_by := 'side') AS FROM {ROWS}")
    assert db.sql("SELECT estimate FROM model_coefficients WHERE term = 'x'").fetchall() == [(4,), (5,)]
    for query in (f"FROM predict('m', {ROWS})", f"SELECT model.m(s) FROM {ROWS} s"):
        with pytest.raises(footsql.Error, match="gives no SQL"):
            db.sql(query)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda x, y: 1 / 0, "ZeroDivisionError"),
        (lambda x, y: {"x": 1}, "must return a footsql.Fit"),
        (lambda x, y: footsql.Fit({"const": 1}, link="identity"), "'const' is not a column"),
        (lambda x, y: footsql.Fit([1, 2, 3]), "cannot be saved"),
        (lambda x, y: footsql.Fit({"x": 1}, sql="r['x'] +"), "syntax error"),
    ],
)
def test_a_faulty_type_saves_nothing(db, body, message):
    footsql.model_type(name="faulty")(body)
    with pytest.raises(footsql.Error, match=message):
        db.sql(f"CREATE MODEL m USING faulty('y ~ x') AS FROM {ROWS}")
    assert db.sql("FROM models").fetchall() == []


def test_a_table_function_gets_models_sources_and_constants(db):
    @footsql.table_function
    def worst_miss(engine: footsql.Engine, model: footsql.Model, source: footsql.Source, *, times: int = 1):
        rows = engine.df(f"SELECT {model.macro()}(s) - y AS miss FROM {source} s")
        return {"miss": np.array([rows.miss.max() * times])}

    db.sql(f"CREATE MODEL m USING ols('y ~ 1') AS FROM {ROWS}")
    assert db.sql(f"FROM worst_miss('m', {ROWS}, times := 2)").fetchall() == [(pytest.approx(18),)]


def test_a_built_in_name_cannot_be_taken():
    with pytest.raises(footsql.Error, match="already registered"):
        footsql.model_type(name="ols")(lambda x, y: None)


def test_plugin_file_and_entry_point(run, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(PLUGIN)
    query = ("sql", "--format", "json", f"SELECT estimate FROM through_the_mean('y ~ 1', {ROWS}, scale := 2)")
    assert run(*query, check=False).returncode == 1
    assert json.loads(run("--plugin", "mine.py", *query).stdout) == [{"estimate": 20}]
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    (tmp_path / "mine-1.dist-info/entry_points.txt").write_text("[footsql.plugins]\nmine = mine\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert json.loads(run(*query, cold=True).stdout) == [{"estimate": 20}]


def test_a_type_gets_the_functions_that_it_declares(db):
    def flat(x, y):
        return footsql.Fit({"mean": y.mean()}, sql=f"{y.mean()}::DOUBLE")

    footsql.model_type(name="flat_declared", abilities={"sql", "residuals", "mean"})(flat)
    footsql.model_type(name="flat_undeclared")(flat)
    db.sql("CREATE TABLE wave AS SELECT i AS x, sin(i) AS y FROM range(60) t(i)")
    for name in ("flat_declared", "flat_undeclared", "ols"):
        db.sql(f"CREATE MODEL m_{name} USING {name}('y ~ 1') AS FROM wave")
    declared, ols = (db.sql(f"FROM residual_tests('m_{name}')").fetchall() for name in ("flat_declared", "ols"))
    assert len(ols) == 4 and declared == [pytest.approx(row) for row in ols]
    with pytest.raises(footsql.Error, match="predicts no single number"):
        db.sql("FROM residual_tests('m_flat_undeclared')")
    with pytest.raises(footsql.Error, match="no ability 'residual'"):
        footsql.model_type(abilities={"residual"})


def test_a_missing_plug_in_is_named_as_the_cause_even_beside_a_similar_type(db):
    @footsql.model_type
    def ols2(x, y):
        return footsql.Fit({"(Intercept)": 1, "x": 2}, link="identity")

    db.sql(f"CREATE MODEL m USING ols2('y ~ x') AS FROM {ROWS}")
    del MODEL_TYPES["ols2"]
    for statement in ("REFRESH MODEL m", "FROM residuals('m')", f"CREATE MODEL n USING ols2('y ~ x') AS FROM {ROWS}"):
        with pytest.raises(footsql.Error, match=r"no model type 'ols2'.*--plugin"):
            db.sql(statement)
