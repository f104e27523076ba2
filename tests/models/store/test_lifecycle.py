"""Replacing, refreshing and pruning models that other things use, and models whose query has broken."""

import pytest

import footsql

ROWS = """
    CREATE TABLE t AS
    SELECT i::DOUBLE AS x, sin(i) + i / 9 AS y, i % 3 = 0 AS b, 'l' || i % 40 AS f, i % 5 AS w, i::VARCHAR AS text
    FROM range(400) t(i)"""


@pytest.fixture
def db(db):
    db.sql(ROWS)
    return db


def statuses(db):
    return db.sql("SHOW MODELS").df().set_index("model").status.to_dict()


def versions(db, name):
    return [number for (number,) in db.sql("SELECT version FROM model_versions WHERE model = ? ORDER BY 1", [name])]


@pytest.mark.parametrize(
    ("user", "replacement"),
    [
        ("VIEW v AS FROM predict('m', t, interval := 'confidence')", "ordered_logistic('w ~ x')"),
        ("VIEW v AS FROM predict('m', t, interval := 'prediction')", "logistic('b ~ x')"),
        ("VIEW v AS FROM predict('m', (SELECT x FROM t))", "ols('y ~ x + w')"),
        ("VIEW v AS FROM predict('m', (SELECT x FROM t), interval := 'prediction')", "ols('y ~ x', weights := 'w')"),
        ("VIEW v AS SELECT 2 * model.m(t) FROM t", "ordered_logistic('w ~ x')"),
        ("MACRO score(n) AS model.m({'x': n}); CREATE VIEW v AS SELECT score(1)", "ols('y ~ w')"),
        ("VIEW a AS FROM predict('m', t); CREATE VIEW v AS SELECT 2 * predicted FROM a", "ordered_logistic('w ~ x')"),
        ("MACRO v() AS TABLE FROM predict('m', t, interval := 'prediction')", "logistic('b ~ x')"),
    ],
)
def test_a_replacement_that_would_break_a_view_is_refused(db, user, replacement):
    db.sql(f"CREATE MODEL m USING ols('y ~ x') AS FROM t; CREATE {user}")
    read = "FROM v()" if user.startswith("MACRO v") else "FROM v"
    before = db.sql(read).fetchall()
    with pytest.raises(footsql.Error, match=r"would break the (view|macro) v\b"):
        db.sql(f"CREATE OR REPLACE MODEL m USING {replacement} AS FROM t")
    assert db.sql(read).fetchall() == before
    assert versions(db, "m") == [1]


@pytest.mark.parametrize("replacement", ["ols('y ~ x + f')", "wls('y ~ ns(x, 3)')", "ols('y ~ x', group_by := 'b')"])
def test_a_view_follows_a_replacement_that_it_can_use(db, replacement):
    call = "FROM predict('m', t, interval := 'prediction') ORDER BY x"
    db.sql(f"CREATE MODEL m USING ols('y ~ x') AS FROM t; CREATE VIEW v AS {call}")
    db.sql("CREATE TABLE gone AS FROM t; CREATE VIEW was_broken AS FROM predict('m', gone); DROP TABLE gone")
    db.sql(f"CREATE OR REPLACE MODEL m USING {replacement} AS FROM t")
    assert db.sql("FROM v").fetchall() == [pytest.approx(row) for row in db.sql(call)]


def test_pruning_spares_the_newest_versions_and_those_in_use(db):
    db.sql("CREATE MODEL m USING ols('y ~ x + f') AS FROM t; CREATE MODEL other USING ols('y ~ x') AS FROM t")
    db.sql("REFRESH MODEL m; " * 11 + "REFRESH MODEL other")
    db.sql("""
        CREATE VIEW v AS FROM predict('m@1', t, interval := 'confidence');
        CREATE MACRO third(r) AS model."m@3"(r);
        CREATE MODEL on_top USING ols('y ~ predicted') AS FROM predict('M@5', t)""")
    before = db.sql("FROM v ORDER BY x").fetchall()

    assert db.prune_models("M", keep=2) == [f"m@{number}" for number in (2, 4, 6, 7, 8, 9, 10)]
    assert versions(db, "m") == [1, 3, 5, 11, 12]
    assert versions(db, "other") == [1, 2]
    assert db.sql("FROM v ORDER BY x").fetchall() == before
    assert set(statuses(db).values()) == {"current"}
    with pytest.raises(footsql.Error, match="no 'm@2'"):
        db.model("m@2")
    assert db.prune_models(keep=1) == ["other@1", "m@11"]
    db.sql("REFRESH MODEL m")
    assert versions(db, "m") == [1, 3, 5, 12, 13]
    with pytest.raises(footsql.Error, match="at least 1"):
        db.prune_models(keep=0)


def test_pruning_gives_the_space_back(run, tmp_path):
    def used():
        with footsql.connect(tmp_path / "footsql.duckdb") as db:
            return db.sql("SELECT used_blocks FROM pragma_database_size()").fetchone()[0]

    with footsql.connect(tmp_path / "footsql.duckdb") as db:
        db.sql(f"{ROWS}; CREATE MODEL m USING ols('y ~ x + f') AS FROM t")
    first = used()
    with footsql.connect(tmp_path / "footsql.duckdb") as db:
        db.sql("REFRESH MODEL m; " * 10)
    assert used() > first + 10
    assert "Dropped 10 old versions" in run("models", "prune", "--keep", 1).stderr
    assert used() <= first + 3


@pytest.mark.parametrize("opening", ["SELECT 1", "BEGIN"])
def test_a_broken_model_is_named_and_the_rest_carry_on(db, opening):
    db.sql("""
        CREATE TABLE gone AS FROM t;
        CREATE MODEL casts USING ols('y ~ n') AS SELECT y, text::INT AS n FROM t;
        CREATE MODEL built_on_it USING ols('residual ~ n') AS FROM residuals('casts');
        CREATE MODEL orphan USING ols('y ~ x') AS FROM gone;
        CREATE MODEL circle USING ols('y ~ x') AS SELECT x, y FROM t;
        CREATE OR REPLACE MODEL circle USING ols('y ~ x') AS SELECT x, y FROM residuals('circle');
        CREATE MODEL sound USING ols('y ~ x') AS FROM t;
        UPDATE t SET text = 'n/a' WHERE x = 7;
        DROP TABLE gone""")
    db.sql(opening)
    shown = db.sql("SHOW MODELS").df().set_index("model")
    assert shown.status.to_dict() == dict.fromkeys(["built_on_it", "casts", "circle", "orphan"], "broken") | {
        "sound": "current"
    }
    assert "n/a" in shown.reason["casts"] and "gone" in shown.reason["orphan"] and "itself" in shown.reason["circle"]
    assert shown.reason.isna()["sound"]
    assert "It is broken" in db.sql("DESCRIBE MODEL casts").notes[-1]
    assert "It is broken" in db.summary("casts")


def test_the_report_and_a_refresh_carry_on_past_a_broken_model(db, tmp_path):
    db.sql("""
        CREATE MODEL casts USING ols('y ~ n') AS SELECT y, text::INT AS n FROM t;
        CREATE MODEL unused_cast USING ols('y ~ x') AS SELECT x, y, text::INT AS n FROM t;
        CREATE MODEL sound USING ols('y ~ w') AS FROM t;
        UPDATE t SET text = 'n/a', w = 9 WHERE x = 7""")
    outcomes = db.refresh_models()
    assert isinstance(outcomes["casts"], footsql.Error) and outcomes["sound"] == []
    page = footsql.write_report(db, tmp_path / "report.html").read_text(encoding="utf-8")
    assert "This model is broken" in page and "It cannot be described" in page and "<img" in page


def test_a_transaction_sees_its_own_changes_in_the_status(db):
    db.sql("CREATE MODEL m USING ols('y ~ x') AS FROM t; BEGIN; CREATE TEMP TABLE mine AS FROM t")
    db.sql("CREATE MODEL fresh USING ols('y ~ x') AS FROM mine; DELETE FROM t WHERE x = 1")
    assert statuses(db) == {"fresh": "current", "m": "stale"}


@pytest.mark.parametrize(
    "query",
    [
        "FROM predict('base', t)",
        "SELECT y, model.base(t) AS predicted FROM t",
        "FROM scored",
        "SELECT y, fitted AS predicted FROM residuals(model := 'BASE')",
        "SELECT y, x * estimate AS predicted FROM t, model_coefficients WHERE model = 'base' AND term = 'x'",
    ],
)
@pytest.mark.parametrize("names", [(), ("above", "base")])
def test_models_are_refreshed_after_those_that_they_use(db, query, names):
    db.sql(f"""
        CREATE MODEL base USING ols('y ~ x') AS FROM t;
        CREATE VIEW scored AS FROM predict('base', t);
        CREATE MODEL above USING ols('y ~ predicted') AS {query};
        REFRESH MODEL base;
        UPDATE t SET y = 2 * y WHERE b""")
    assert list(db.refresh_models(*names).items()) == [("base", []), ("above", [])]
    assert statuses(db) == {"above": "current", "base": "current"}


def test_listings_mean_the_same_inside_another_statement(db):
    db.sql("CREATE MODEL m USING ols('y ~ x') AS FROM t; CREATE TABLE kept AS SHOW MODELS")
    assert db.sql("FROM kept").fetchall() == db.sql("SHOW MODELS").fetchall()
    assert db.sql("SELECT s.model FROM (show models) s WHERE status = 'current'").fetchall() == [("m",)]
    assert db.sql("SELECT term FROM (DESCRIBE MODEL m@1)").fetchall() == [("(Intercept)",), ("x",)]
    assert db.sql("FROM (DESCRIBE models)").columns[0] == "column_name"
    for body in ("SHOW MODELS", "FROM (SHOW MODELS)", "DESCRIBE MODEL m"):
        with pytest.raises(footsql.Error, match="a view or a macro cannot hold it"):
            db.sql(f"CREATE VIEW v AS {body}")
