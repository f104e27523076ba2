"""A term means what it does in R or is refused, and is missing where its inputs are."""

import re

import duckdb
import pytest

import footsql


@pytest.mark.parametrize("term", ["((1 | w))", "x:(1 | w)", "w | match_id", "Error(w)"])
def test_a_misplaced_random_effect_is_refused_with_its_spelling(db, rows, term):
    with pytest.raises(footsql.Error, match=r"random effect.*\(1 \| g\)"):
        db.sql("FROM ols(?, t)", [f"y ~ z + {term}"])


@pytest.mark.parametrize(
    ("term", "advice"),
    [
        ("I(w & goals)", "AND"),
        ("(x > 0 & z > 1)", "AND"),
        ("I(scored &! scored)", "AND"),
        ("I(w | goals)", "OR"),
        ("(x > 0 | z > 1)", "OR"),
        ("I((x > 0) || (z > 1))", "OR"),
        ("!scored", "NOT"),
        ("I(w %% 2)", "fmod"),
        ("I(w %/% 2)", "floor"),
        ("(w %in% c(1, 2))", "IN (1, 2)"),
        ("x %in% foot", "a:b"),
        ("(x<-1)", "x < -1"),
        ("I(1:3)", "BETWEEN"),
        ("(scored == T)", "true"),
        ("(scored == F)", "false"),
        ("log(z, 2)", "log(x) / log(base)"),
        ("min(x, 1)", "least"),
        ("pmax(x, 1)", "greatest"),
        ("ifelse(scored, 1, 0)", "CASE"),
        ("scale(x)", "OVER ()"),
        ("cut(x, 3)", "CASE"),
        ("bs(x)", "ns(x, 4)"),
        ("lag(x)", "OVER"),
        ("as.integer(x)", "trunc"),
        ("is.na(x)", "IS NULL"),
        ("xor(w, goals)", "<>"),
        ("x[1]", "in the query"),
        ("foot[1]", "substring"),
        ("substr(foot, 2, 3)", "FOR length"),
        ('(foot == "league")', "'league'"),
        ('(foot = "left")', "'left'"),
        ("x--z", "a - (-b)"),
        ("x -- z", "a - (-b)"),
        ("x # and z", "/*"),
        ("I(x * 2L)", "Write 2"),
    ],
)
def test_r_spellings_are_refused_with_the_sql_to_write(db, rows, term, advice):
    with pytest.raises(footsql.Error, match=re.escape(advice)):
        db.sql("FROM ols(?, (SELECT *, x > 1 AS f FROM t))", [f"y ~ {term}"])


@pytest.mark.parametrize(
    "term",
    [
        "I(foot || league)",
        "factor(league || '-' || w)",
        "(foot || league = 'leftA')",
        "factor(match_id % 3) + I(match_id // 7)",
        "x -- across\n + z /* along */",
        "(x < -1) + (foot != 'a|b & c#' AND w != 1)",
        "foot[1:1] + I([x, z][2])",
        "substr(foot, 1, 2) + substring(league FROM 1 FOR 1)",
        "poly(x, 2, raw = F) + z**2",
        "list_sum(list_transform([x, z], lambda v: v * v))",
    ],
)
def test_sql_stays_sql(db, rows, term):
    db.sql("CREATE MODEL m USING ols(?) AS FROM t", [f"y ~ {term}"])
    assert db.sql("SELECT count(model.m(t)) FROM t").fetchone() == (400,)


def values_of(db, term, source):
    """What the stored macro makes of a term: it is the offset of a fit whose intercept is 0."""
    formula = f"({term})::DOUBLE ~ offset({term})"
    db.sql(f"CREATE OR REPLACE MODEL m USING ols(?) AS FROM {source}", [formula])
    found = db.sql(f"SELECT predicted FROM predict('m', {source}) ORDER BY id").fetchall()
    return [value if value is None else round(value, 9) for (value,) in found]


def test_round_gives_rs_values(db):
    halves = [0.5, 1.5, 2.5, -2.5, 0.15, 0.25, 0.35, 0.45, 25]
    db.sql(f"CREATE TABLE halves AS SELECT unnest({halves}::DOUBLE[]) AS x, unnest(range(9)) AS id")
    assert values_of(db, "round(x)", "halves") == [0, 2, 2, -2, 0, 0, 0, 0, 25]
    assert values_of(db, "round(x, 1)", "halves") == [0.5, 1.5, 2.5, -2.5, 0.1, 0.2, 0.3, 0.4, 25]
    assert values_of(db, "round(x, -1)^2", "halves") == [0, 0, 0, 0, 0, 0, 0, 0, 400]


GAPS = """CREATE TABLE gaps AS FROM (
    VALUES (1, 40::DOUBLE, 2::DOUBLE, 'é'), (2, 0, 0, 'b'), (3, NULL, 2, NULL), (4, 'NaN', 2, NULL), (5, 40, NULL, 'b')
) AS gaps (id, x, z, word)"""
_ = None


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("x + 1", [41, 1, _, _, 41]),
        ("least(x, 35)", [35, 0, _, _, 35]),
        ("greatest(x, z)", [40, 0, _, _, _]),
        ("(x > 5)", [1, 0, _, _, 1]),
        ("sign(x)", [1, 0, _, _, 1]),
        ("x::INTEGER", [40, 0, _, _, 40]),
        ("CASE WHEN x > 5 THEN 1 ELSE 2 END", [1, 2, _, _, 1]),
        ("CASE word WHEN 'é' THEN 1 WHEN 'b' THEN z ELSE 3 END", [1, 0, _, _, _]),
        ("if(x > 5, 1, 2)", [1, 2, _, _, 1]),
        ("length(concat(word, 'é'))", [2, 2, _, _, 2]),
        ("list_max([x, z])", [40, 0, _, _, _]),
        ("(x > 5 OR z > 1)", [1, 0, _, _, _]),
        ("(z IN (2, x))", [1, 1, _, _, _]),
        ("least(x / z, 35)", [20, _, _, _, _]),
        ("((x + 0) / (z + 0) > 5)", [1, _, _, _, _]),
        ("least(nullif(x, 0), 35)", [35, _, _, _, 35]),
        ("CASE WHEN z > 0 THEN least(x / z, 35) ELSE 0 END", [20, 0, _, _, _]),
        ("(z > 0 AND x / z > 5)", [1, 0, _, _, _]),
        ("coalesce(x, 7)", [40, 0, 7, 7, 40]),
        ("ifnull(x, z)", [40, 0, 2, 2, 40]),
        ("coalesce(least(x, 35), 7)", [35, 0, 7, 7, 35]),
        ("coalesce(-x / z, 7)", [-20, 7, 7, 7, 7]),
        ("coalesce(NOT x BETWEEN -1 AND 5, true)", [1, 0, 1, 1, 1]),
        ("coalesce(DATE '2020-01-01' + x::INT - INTERVAL 1 DAY > DATE '2020-01-05', false)", [1, 0, 0, 0, 1]),
        ("coalesce(x NOT IN (0, 1) AND word LIKE 'b%', false)", [0, 0, 0, 0, 1]),
        ("(x IS NULL)", [0, 0, 1, 1, 0]),
        ("(x IS DISTINCT FROM 0)", [1, 0, 1, 1, 1]),
        ("((x > 5) IS TRUE)", [1, 0, 0, 0, 1]),
        ("(x IS NULL OR x < 5)", [0, 1, 1, 1, 0]),
        ("CASE WHEN x IS NULL THEN 7 ELSE least(x, 35) END", [35, 0, 7, 7, 35]),
        ("CASE WHEN isfinite(x) THEN x ELSE 7 END", [40, 0, 7, 7, 40]),
        ("least(coalesce(x, 1), z)", [2, 0, 1, 1, _]),
    ],
)
def test_a_term_is_missing_with_its_inputs_unless_it_asks(db, term, expected):
    db.sql(GAPS)
    assert values_of(db, term, "gaps") == expected
    assert db.sql("SELECT n FROM models").fetchone()[0] == len(expected) - expected.count(None)


@pytest.mark.parametrize("gap", ["NULL", "'NaN'"])
@pytest.mark.parametrize(
    "call",
    [
        "ols('y ~ least(z, 2)')",
        "ols('y ~ ns(least(z, 2.8), 3)')",
        "ols('y ~ z', group_by := ['league'])",
        "ols('y ~ CASE WHEN z > 1 THEN ''far'' ELSE ''near'' END')",
        "ols('greatest(z, 1) ~ x')",
        "ols('y ~ x', weights := 'least(z, 2)')",
    ],
)
def test_a_gap_leaves_the_fit_and_gives_no_interval(db, rows, call, gap):
    db.sql(f"UPDATE t SET z = {gap} WHERE match_id < 5")
    db.sql(f"CREATE MODEL m USING {call} AS FROM t; CREATE MODEL whole USING {call} AS FROM t WHERE match_id >= 5")
    found, expected = (
        db.sql("SELECT estimate FROM model_coefficients WHERE model = ? ORDER BY group_key, term", [name]).df().estimate
        for name in ("m", "whole")
    )
    assert list(found) == pytest.approx(list(expected))
    (bounded,) = db.sql("SELECT count(predicted_low) FROM predict('m', t, interval := 'prediction')").fetchone()
    assert bounded == (400 if "greatest" in call else 360)


def test_a_plain_client_scores_a_gap_as_null(tmp_path):
    with footsql.connect(tmp_path / "club.duckdb") as db:
        db.sql(f"{GAPS}; CREATE MODEL m USING ols('id ~ least(x, 35)') AS FROM gaps")
    with duckdb.connect(tmp_path / "club.duckdb") as client:
        assert client.sql("SELECT id FROM gaps WHERE model.m(gaps) IS NULL ORDER BY id").fetchall() == [(3,), (4,)]


def test_a_dot_leaves_out_the_response_and_the_groups(db, rows):
    fit = "FROM ols(?, (SELECT y, x, z, w FROM t), group_by := 'w')"
    assert db.sql(fit, ["y ~ ."]).fetchall() == db.sql(fit, ["y ~ x + z"]).fetchall()
