"""CREATE, REFRESH and DROP MODEL, versions, and calls wherever a table can stand."""

import pytest

import footsql

pytestmark = pytest.mark.usefixtures("rows")
SLOPE = "SELECT estimate FROM model_coefficients WHERE term = 'x'"


@pytest.mark.parametrize("options", ["", ", group_by := 'x > -9'"])
def test_a_refit_is_a_new_version_that_views_follow(db, options):
    db.sql(f"CREATE MODEL Xg USING wls('y ~ x + foot'{options}) AS FROM t")
    db.sql("CREATE VIEW latest AS FROM predict('xg', t, interval := 'prediction')")
    db.sql("CREATE VIEW pinned AS FROM predict('xg@1', t, interval := 'prediction')")
    sums = "SELECT sum(predicted), sum(predicted_high) FROM {}"
    before, slope = db.sql(sums.format("latest")).fetchone(), db.sql(SLOPE).fetchone()[0]
    db.sql("UPDATE t SET y = 2 * y; REFRESH MODEL XG")
    assert db.sql(sums.format("latest")).fetchone() == pytest.approx([2 * value for value in before])
    assert db.sql(sums.format("pinned")).fetchone() == pytest.approx(before)
    assert db.sql(SLOPE).fetchall() == [(pytest.approx(2 * slope),)]
    assert db.sql("DESCRIBE MODEL xg@1").df().estimate[1] == slope
    assert db.sql("SELECT model, version, is_current FROM model_versions ORDER BY 2").fetchall() == [
        ("Xg", 1, False),
        ("Xg", 2, True),
    ]


def test_a_failed_refit_leaves_the_old_model(db):
    db.sql("CREATE MODEL m USING ols('y ~ x') AS FROM t")
    before = db.sql(f"SELECT ({SLOPE}), sum(model.m(t)), (SELECT version FROM models) FROM t")
    db.sql("ALTER TABLE model_store.diagnostics RENAME TO elsewhere")  # so the next save fails halfway
    for statement in ("REFRESH MODEL m", "CREATE OR REPLACE MODEL m USING poisson('y ~ x') AS FROM t"):
        with pytest.raises(footsql.Error):
            db.sql(statement)
    assert (
        db.sql(f"SELECT ({SLOPE}), sum(model.m(t)), (SELECT version FROM models) FROM t").fetchall()
        == before.fetchall()
    )
    assert db.sql("FROM duckdb_functions() WHERE function_name = 'm@2'").fetchall() == []


def test_a_model_joins_the_users_transaction(db):
    db.sql("BEGIN; CREATE TEMP TABLE few AS FROM t LIMIT 50; CREATE MODEL m USING ols('y ~ x') AS FROM few")
    assert db.sql("SELECT n FROM models").fetchall() == [(50,)]
    db.sql("ROLLBACK")
    assert db.sql("FROM models").fetchall() == []


def test_if_exists_and_if_not_exists(db):
    db.sql("DROP MODEL IF EXISTS m; CREATE MODEL IF NOT EXISTS m USING ols('y ~ x') AS FROM t")
    db.sql("create model if not exists m using ols('y ~ z') as from t")
    assert db.sql("SELECT formula FROM models").fetchall() == [("y ~ x",)]


def test_refreshing_the_stale_models_reaches_those_built_on_them(db):
    db.sql("""CREATE MODEL z_first USING ols('y ~ x') AS FROM t;
              CREATE MODEL a_second USING ols('z ~ predicted') AS FROM predict('z_first', t);
              CREATE MODEL apart USING ols('z ~ x') AS FROM t;
              UPDATE t SET y = y + x""")
    assert list(db.refresh_models()) == ["z_first", "a_second"]
    assert set(db.sql("SHOW MODELS").df().status) == {"current"}


@pytest.mark.parametrize("name", ["exp", "sum", "list_transform", "predict"])
def test_a_model_may_be_named_like_a_function(db, rows, name):
    db.sql(f"CREATE MODEL {name} USING poisson('goals ~ x') AS FROM t")
    found = db.sql(f"SELECT sum(predicted), count(predicted_low) FROM predict('{name}', t, interval := 'confidence')")
    assert found.fetchone() == (pytest.approx(rows.goals.sum()), 400)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT ols.estimate FROM ols('y ~ x', main.t) WHERE term = 'x'",
        "SELECT b FROM OLS(formula := 'y ~ x', source := t) AS c(g, a, b) WHERE a = 'x'",
        "SELECT c.estimate FROM (SELECT 'x' AS term) AS w JOIN ols('y ~ x', t) c USING (term)",
        "SELECT estimate FROM range(1), ols('y ~ x', t) WHERE term = 'x'",
        "SELECT estimate FROM\u00a0ols('y\u00a0~\u00a0x',\u00a0t) WHERE term = 'x'",
        "SELECT c.estimate FROM c: ols('y ~ x', t) WHERE term = 'x'",
        "SELECT (SELECT estimate FROM ols('y' || ' ~ x', (SELECT * FROM t -- all\n)) WHERE term = 'x')",
        "WITH a AS (FROM t), b AS (FROM a) SELECT estimate FROM ols('y ~ x', b) WHERE term = 'x'",
        "WITH a AS (FROM t), c AS (FROM ols('y ~ x', a)), a2 AS (FROM c) SELECT estimate FROM a2 WHERE term = 'x'",
        "WITH t AS (SELECT y, x AS v FROM t) FROM (WITH u AS (FROM t) FROM ols('y ~ v', u)) SELECT estimate OFFSET 1",
        "WITH p AS (FROM predict('m', t)) SELECT estimate FROM ols('predicted ~ x', p) WHERE term = 'x'",
        "SELECT estimate FROM ols('fitted ~ x', residuals('m')) WHERE term = 'x'",
        "CREATE TABLE kept AS FROM ols('y ~ x', t); SELECT estimate FROM kept WHERE term = 'x'",
        "SELECT x FROM (PIVOT ols('y ~ x', t) ON term IN ('x') USING first(estimate) GROUP BY group_key)",
    ],
)
def test_calls_work_wherever_a_table_does(db, query):
    db.sql("CREATE MODEL m USING ols('y ~ x') AS FROM t")
    assert db.sql(query).fetchall() == [pytest.approx(db.sql(SLOPE).fetchone())]


def test_parameters_are_stored_as_values(db, rows):
    db.sql(
        "CREATE MODEL m USING ols($f) AS FROM t WHERE league <> $l AND x -$x > 0",
        {"f": "y ~ x", "l": "'; --", "x": -1.5},
    )
    db.sql("REFRESH MODEL m")
    assert db.sql("SELECT n FROM models").fetchone() == ((rows.x > -1.5).sum(),)
    assert db.sql("SELECT count(*) FROM predict(?, (FROM t LIMIT ?)) WHERE x < ?", ["m", 7, 99]).fetchone() == (7,)


@pytest.mark.parametrize(
    ("sql", "message", "pointed"),
    [
        ("CREATE MODEL n USING logisitc('scored ~ x') AS FROM t", "Did you mean 'logistic'", "logisitc"),
        ("CREATE MODEL n USING ols('y ~ x + legue') AS FROM t", "Did you mean 'league'", "legue"),
        ("CREATE MODEL n USING ols('y ~ x', weight := 'w') AS FROM t", "Did you mean 'weights'", "weight"),
        ("CREATE MODEL n USING ols('y ~ x', weights := w) AS FROM t", "single quotes", "w)"),
        ("CREATE MODEL n USING ols('y ~ x', ridge := 'big') AS FROM t", "ridge must be a number", "ridge"),
        ("CREATE MODEL n USING ols('y ~ x', se := 'HC9') AS FROM t", "HC0, HC1", "se :="),
        ("CREATE MODEL n ols('y ~ x') AS FROM t", "USING should come here", "ols"),
        ("CREATE MODEL n USING ols('y ~ x') AS\nSELECT y, x FROM t WHERE leage = 'A'", '"league"', "leage"),
        ("CREATE MODEL n USING ols('y ~ x') AS SELECT y, x FROM t WHERE WHERE", "syntax error", "WHERE"),
        ("CREATE MODEL goals USING ols('y ~ x') AS FROM t", "OR REPLACE", "goals"),
        ("SELECT 'é', model.goal(t) FROM t", "Did you mean 'goals'", "goal("),
        ("SELECT model.goals(x) FROM t x", "needs a whole row", "model.goals"),
        ("SELECT model.goals(s) FROM (SELECT 1 AS z) s", "lack its column 'x'", "s)"),
        ("FROM ols(y ~ x, t)", "single quotes: 'y ~ x'", "y ~ x"),
        ("FROM predict('gaols', t)", "Did you mean 'goals'", "gaols"),
        ("FROM predict('goals@7', t)", "The latest is 1", "goals@7"),
        ("FROM predict('goals', (SELECT 1 AS z))", "needs the column 'x'", "goals"),
        ("FROM predict('goals', predict('goals', t))", "name :=", "goals"),
        ("FROM predict('goals')", "needs its source", "predict"),
        ("FROM residual('goals')", "Did you mean 'residuals'", "residual"),
        ("CREATE VIEW v AS FROM predict('goals', residuals('goals'))", "CREATE TABLE", "residuals"),
        ("FROM ols('y ~ x + avg(z)', t)", "aggregate", "avg"),
        ("FROM ols('y ~ x + lag(z) OVER ()', t)", "window", "lag"),
        ("FROM ols('y ~ I((SELECT 1))', t)", "subquery", "I("),
        ("FROM ols('y ~ I(x + random())', t)", "changes from run to run", "I("),
        ("FROM ols('y ~ year(current_date)', t)", "changes from run to run", "year"),
        ("FROM ols('y ~ x > z - 1', t)", "brackets", "x > z"),
    ],
)
def test_errors_say_what_and_where(db, sql, message, pointed):
    db.sql("CREATE MODEL goals USING ols('y ~ x') AS FROM t")
    with pytest.raises(footsql.Error, match=message) as raised:
        db.sql(f"SELECT 1;\n{sql}")
    *_, place, line, caret = str(raised.value).splitlines()
    assert place.startswith(f"At line {2 + sql.count(chr(10))}, column ")
    assert line[caret.index("^") :].startswith(pointed)


@pytest.mark.parametrize(
    "formula",
    ["y ~ (x - z)^2", "y ~ (x - 1)^2", "y ~ (x + z - 1)^0.5", "y ~ x / z", "y ~ 2 * x", "y ~ log(z, 2)", "y ~ x + y"],
)
def test_a_formula_that_r_would_quietly_read_otherwise_is_refused(db, formula):
    with pytest.raises(footsql.Error, match=r"I\(|log\(x\) / log|also a term"):
        db.sql("FROM ols(?, t)", [formula])


def test_terms_have_readable_names(db):
    found = db.sql(
        """SELECT term FROM ols('y ~ X * foot + z^2 + scored + CASE WHEN w = 1 THEN x - 1 ELSE 0 END + w::DOUBLE', t)"""
    )
    assert [term for (term,) in found] == [
        *("(Intercept)", "x", "foot[left]", "foot[right]", "z^2", "scored", "CASE WHEN w = 1 THEN x - 1 ELSE 0 END"),
        *("w::DOUBLE", "x:foot[left]", "x:foot[right]"),
    ]


def test_a_date_counts_days_also_when_it_comes_back_as_a_timestamp(db):
    db.sql("CREATE MODEL m USING ols('y ~ day') AS SELECT DATE '1970-01-01' + w::INT AS day, 2 * w AS y FROM t")
    found = db.sql("SELECT model.m({'day': DATE '1970-01-11'}), model.m({'day': TIMESTAMP '1970-01-11'})")
    assert found.fetchone() == pytest.approx((20, 20))
