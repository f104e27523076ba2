"""A view or a macro that holds a table function stays right, or the change to its model is refused."""

import pytest

import footsql
from footsql.models.registry import TABLE_FUNCTIONS
from footsql.sql.quoting import literal

ROWS = """
    CREATE TABLE t AS
    SELECT i::DOUBLE AS x, sin(i) + i / 9 AS y, 'L' || i % 2 AS league, 2020 + i % 3 AS season, i % 5 AS "a/b~.c"
    FROM range(300) t(i)"""
HOLDERS = [("VIEW v AS", "v"), ("MACRO v(unused) AS TABLE", "v(1)")]


@pytest.fixture
def db(db):
    db.sql(ROWS)
    fit(db, ["league", "season"])
    return db


def fit(db, groups, rows="t"):
    option = f", group_by := {literal(groups)}" if groups else ""
    db.sql(f"CREATE OR REPLACE MODEL g USING ols('y ~ x'{option}) AS FROM {rows}")


@pytest.mark.parametrize("function", ["coefficients", "diagnostics"])
@pytest.mark.parametrize(("holder", "rows"), HOLDERS)
def test_groups_may_change_their_order_and_nothing_else(db, function, holder, rows):
    db.sql(f"CREATE {holder} FROM {function}('G')")
    groups = f"SELECT DISTINCT league, season FROM {rows} ORDER BY ALL"
    fit(db, ["season", "league"])
    assert db.sql(groups).fetchall() == [(league, season) for league in ("L0", "L1") for season in (2020, 2021, 2022)]

    for changed, source in [
        (["league", "year"], "(SELECT *, season AS year FROM t)"),
        (["league", "season", "x > 99"], "t"),
        (["league"], "t"),
        ([], "t"),
        (["league", "season"], "(SELECT * REPLACE (season || '-x' AS season) FROM t)"),
    ]:
        with pytest.raises(footsql.Error, match=r"would break the \w+ v. Its groups would change from league"):
            fit(db, changed, source)
    assert db.model("g").version == 2


def test_a_view_made_without_groups_gets_none(db):
    fit(db, [])
    db.sql("CREATE VIEW v AS SELECT term, estimate FROM coefficients('g')")
    with pytest.raises(footsql.Error, match=r"from none to league \(VARCHAR\)"):
        fit(db, ["league"])


def test_a_refresh_cannot_change_a_groups_type(db):
    db.sql("CREATE VIEW v AS FROM coefficients('g'); ALTER TABLE t ALTER season TYPE VARCHAR USING season || '-x'")
    with pytest.raises(footsql.Error, match="would break the view v"):
        db.sql("REFRESH MODEL g")


def test_a_group_may_have_any_name(db):
    fit(db, ['"a/b~.c"', "x > 99"])
    found = db.sql("SELECT DISTINCT #1, #2 FROM coefficients('g')").fetchall()
    assert set(found) == {(rest, is_late) for rest in range(5) for is_late in (False, True)}


@pytest.mark.parametrize("call", ["coefficients('{}')", "diagnostics('{}')", "predict('{}', t)"])
@pytest.mark.parametrize(("holder", "rows"), HOLDERS)
@pytest.mark.parametrize("label", ["g", "g@1"])
def test_a_model_in_use_is_neither_dropped_nor_pruned(db, call, holder, rows, label):
    db.sql(f"CREATE {holder} FROM {call.format(label)}")
    before = db.sql(f"SELECT count(*) FROM {rows}").fetchall()
    db.sql("REFRESH MODEL g")
    assert db.prune_models(keep=1) == ([] if "@" in label else ["g@1"])
    with pytest.raises(footsql.Error, match=r"used by the \w+ v"):
        db.sql("DROP MODEL g")
    assert db.sql(f"SELECT count(*) FROM {rows}").fetchall() == before != [(0,)]
    db.sql(f"DROP {holder.split()[0]} v; DROP MODEL g")


def test_a_view_of_one_version_allows_any_replacement(db):
    db.sql("CREATE VIEW v AS FROM coefficients('g@1')")
    before = db.sql("FROM v ORDER BY ALL").fetchall()
    fit(db, [])
    assert db.sql("FROM v ORDER BY ALL").fetchall() == before


@pytest.mark.parametrize(("holder", "rows"), HOLDERS)
def test_predictions_follow_any_groups_that_the_rows_have(db, holder, rows):
    db.sql(f"CREATE {holder} FROM predict('g', t)")
    for groups in (["season", "league"], ["league"], [], ["league", "season", "x > 99"]):
        fit(db, groups)
        residuals = db.sql(f"SELECT sum(y - predicted), count(predicted) FROM {rows}").fetchall()
        assert residuals == [(pytest.approx(0, abs=1e-8), 300)]
    with pytest.raises(footsql.Error, match="would break"):
        fit(db, ["year"], "(SELECT *, season AS year FROM t)")


def test_predictions_keep_the_type_of_their_rows(db):
    db.sql("CREATE VIEW v AS FROM predict('g', t)")
    with pytest.raises(footsql.Error, match="It takes season as VARCHAR"):
        fit(db, ["season"], "(SELECT * REPLACE (season || '-x' AS season) FROM t)")
    with pytest.raises(footsql.Error, match="It takes league as BIGINT"):
        fit(db, ["league"], "(SELECT * REPLACE (season AS league) FROM t)")
    db.sql("ALTER TABLE t ALTER season TYPE VARCHAR USING season || '-x'; REFRESH MODEL g")
    assert db.sql("SELECT count(predicted) FROM v").fetchall() == [(300,)]


def test_a_plug_ins_function_holds_its_model_too(db, monkeypatch):
    monkeypatch.setitem(TABLE_FUNCTIONS, "sizes", None)  # so that it is forgotten afterwards

    @footsql.table_function(in_views=True)
    def sizes(model: footsql.Model):
        return f"SELECT n FROM models WHERE model = {literal(model.name)}"

    db.sql("CREATE VIEW v AS FROM sizes('g')")
    with pytest.raises(footsql.Error, match="used by the view v"):
        db.sql("DROP MODEL g")
    assert db.sql("FROM v").fetchall() == [(300,)]
