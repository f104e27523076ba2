"""Valid DuckDB SQL gives what DuckDB gives, and any other text gives a result or a `footsql.Error`."""

import datetime
import os
from contextlib import suppress
from decimal import Decimal
from uuid import UUID

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import footsql
from footsql.sql.quoting import literal
from tests.support import new_database

EXAMPLES = int(os.environ.get("FOOTSQL_FUZZ_EXAMPLES", "300"))
SETUP = """CREATE TABLE t AS SELECT range AS x, sin(range) AS y, range % 2 AS k, 'ab'[1 + range % 2] AS f,
           range % 7 + 1 AS z FROM range(40)"""


@pytest.mark.parametrize(
    "script",
    [
        "SELECT 'FROM predict(''xg'', t); DROP MODEL xg', $$ FROM ols('y ~ x', t) $$, E'it\\'s; FROM roc(1)'",
        "SELECT 1 /* FROM ols( /* nested; */ */ + 1 -- CREATE MODEL x; FROM predict(",
        "SELECT 1 AS a, 2 AS a, 'x' ~ 'x', -2^2, log(100), 7 // 2, [1, 2][1:1], {'a': 1}.a, count(*) FROM t",
        "SELECT 1::HUGEINT, '00000000-0000-0000-0000-000000000001'::UUID, INTERVAL 1 MONTH, 1.50, '101'::BIT, (1, 2)",
        "WITH predict(a, b) AS (VALUES (1, 2)), ols(c) AS (FROM range(1)) FROM predict, ols",
        "FROM range(2) ratings(a), range(1) AS roc(b) JOIN range(2) effects(c) ON a = c ORDER BY ALL",
        "CREATE TABLE ratings(a INT); INSERT INTO ratings(a) VALUES (1); FROM ratings",
        "CREATE MACRO predict(a) AS TABLE SELECT a AS mine; FROM predict(3)",
        "CREATE MACRO roc(a) AS a + 1; SELECT 2 IS DISTINCT FROM roc(1), substring('abc' FROM roc(1))",
        "CREATE SCHEMA s; CREATE MACRO s.ols(a) AS TABLE SELECT a; FROM s.ols(1)",
        "CREATE TABLE model AS SELECT 1 AS model; DESCRIBE model",
        "SELECT model.upper(), model AS models FROM (SELECT 'a' AS model)",
        'SELECT "FROM ols(", "é;" FROM (SELECT 1 AS "FROM ols(", 2 AS "é;");;',
        "PIVOT t ON f USING sum(x) GROUP BY k ORDER BY k",
        "SELECT list_transform([1], lambda ols: ols + x) FROM t, LATERAL (SELECT unnest([1, 2])) ORDER BY ALL",
        "PREPARE p AS SELECT $1 + 1; EXECUTE p(2)",
        "SET VARIABLE v = 3; SELECT getvariable('v')",
        "INSERT INTO t(x) VALUES (99) RETURNING x AS Count",
        "UPDATE t SET x = 0 WHERE x < 5",
        "SUMMARIZE SELECT x FROM t",
        "EXPLAIN SELECT 1",
        "CALL range(2)",
        "SELECT\u00a0'a\u00a0b',\u30001;\u00a0 ",
    ],
)
def test_duckdb_sql_is_untouched(db, script):
    plain = duckdb.connect()
    plain.execute(SETUP)
    db.sql(SETUP)
    result, expected = db.sql(script), plain.execute(script)
    assert result.columns == [column[0] for column in expected.description]
    assert result.fetchall() == expected.fetchall()


def test_a_result_can_be_read_in_every_way_and_later(db):
    result = db.sql("SELECT ? AS a, random() AS b", [1])
    db.sql("SELECT 2")
    assert [tuple(row) for row in result.df().itertuples(index=False)] == result.fetchall()
    assert result.arrow().to_pylist() == [dict(zip("ab", result.fetchone()))]


def test_python_variables_are_not_tables(db):
    with pytest.raises(footsql.Error, match="does not exist"):
        db.sql("FROM params")


@pytest.fixture(scope="module")
def fitted():
    with new_database() as db:
        db.sql(f"{SETUP}; CREATE MODEL m USING ols('y ~ x + f') AS FROM t")
        yield db


VALUES = st.one_of(
    st.none(), st.booleans(), st.integers(-(2**63), 2**63), st.floats(allow_nan=False), st.binary(), st.uuids(),
    st.text(st.characters(codec="utf-8")), st.dates(), st.datetimes(), st.times(),
    st.decimals(-1000, 1000, places=3), st.lists(st.text("a'\\")),
    st.timedeltas(datetime.timedelta(-999), datetime.timedelta(999)),
)  # fmt: skip


@settings(max_examples=EXAMPLES)
@given(VALUES)
def test_a_literal_reads_back_as_its_value(fitted, value):
    (found,) = fitted.sql(f"SELECT {literal(value)}").fetchone()
    assert found == value
    assert isinstance(found, type(value)) or not isinstance(value, float | Decimal | UUID)


def soup(words):
    pieces = st.lists(st.sampled_from(words) | st.text(max_size=2), max_size=12)
    return st.builds(str.join, st.sampled_from([" ", ""]), pieces)


def mutated(samples, words):
    """A valid sample with a stretch of it replaced."""

    def mutate(sample, start, length, piece):
        start %= len(sample)
        return sample[:start] + piece + sample[start + length :]

    piece = st.sampled_from(["", *words]) | soup(words)
    return st.builds(mutate, st.sampled_from(samples), st.integers(0, 200), st.integers(0, 6), piece)


FORMULA_WORDS = [
    *"x y z f k ~ + - * : / ^ ** ( ) [ ] , . 0 1 2 -1 1e400 I( log( poly( ns( factor( offset( = > :: INT NULL".split(),  # noqa: SIM905
    *["CASE", "END", "'a'", '"x"', "'", '"', "--", "/*", ";", "df =", "knots = c(", "ref :=", "`", "?", "AS", "true"],
]
FORMULAS = [
    "y ~ (x + z + f)^2 - 1",
    "k ~ ns(x, df = 3) + poly(z, 2, raw = TRUE) + offset(log(z))",
    "log(z) ~ factor(k, ref := 1) * I(-x^2 / 3) + (f = 'a')",
    "y ~ . - f + CASE WHEN x > 3 THEN z ELSE 0 END + f / x::DOUBLE",
]
STATEMENT_WORDS = [
    *"CREATE OR REPLACE MODEL MODELS IF NOT EXISTS USING AS DROP REFRESH SHOW DESCRIBE FROM WITH SELECT JOIN".split(),  # noqa: SIM905
    *["m", "t", "ols(", "predict(", "(", ")", ",", ";", ":=", "'m'", "'y ~ x'", "@", "1", "-1", "?", "$", "NULL", "[]"],
    *["'", '"', "--", "/*", "\0", "1e400", "''", "{}"],
]
STATEMENTS = [
    "CREATE OR REPLACE MODEL n USING poisson('z ~ x', group_by := ['f'], weights := 'z', se := 'HC1') AS FROM t",
    "WITH a AS (FROM t) SELECT * FROM predict('m', (FROM a), interval := 'confidence', name := 'p') AS q",
    "FROM cross_validate('m@1', folds := 2, keep_together := 'k', seed := 1), calibration('m', t, bins := 2)",
    "FROM turning_point('m', 'x', at := {'f': 'a'}), compare_models('m', 'm'), residual_tests('m', lags := 2)",
    "FROM logistic('k ~ x', t, ridge := 1, ridge_terms := ['x'], confidence := 0.9, cluster := 'z')",
    "DESCRIBE MODEL m@1; DROP MODEL IF EXISTS n; SHOW MODELS",
]


def ends_cleanly(db, sql, params=None):
    try:
        db.sql(sql, params).fetchall()
    except footsql.Error as error:
        assert str(error)
        # An unexpected exception inside one of our own functions is wrapped, and is still a fault.
        assert not isinstance(error.__cause__, LookupError | TypeError | AttributeError | AssertionError), error
    with suppress(footsql.Error):
        db.sql("ROLLBACK")
    assert db.sql("SELECT count(*) FROM t").fetchone() == (40,)


@settings(max_examples=EXAMPLES)
@given(st.sampled_from(["ols", "poisson"]), mutated(FORMULAS, FORMULA_WORDS) | soup(FORMULA_WORDS).map("y ~ {}".format))
def test_any_formula_fits_or_is_refused(fitted, kind, formula):
    ends_cleanly(fitted, f"CREATE OR REPLACE MODEL fuzzed USING {kind}(?) AS FROM t", [formula])


@settings(max_examples=EXAMPLES)
@given(mutated(STATEMENTS, STATEMENT_WORDS) | soup(STATEMENT_WORDS))
def test_any_statement_runs_or_is_refused(fitted, statement):
    ends_cleanly(fitted, statement)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ " + "(" * 5000 + "x" + ")" * 5000, "nest 40 deep"),
        ("y ~ " + " * ".join(f"I(x + {n})" for n in range(40)), "1,000 terms"),
        ("y ~ (" + " + ".join(f"I(x + {n})" for n in range(900)) + ")^2", "1,000 terms"),
        ("y ~ " + "x + " * 50_000 + "x", "100,000 characters"),
        ("y ~ factor(x):factor(x + 1):factor(x + 2)", "10,000 coefficients"),
        ("y ~ poly(x, 1000)", "from 1 to 12"),
    ],
    ids=range(6),
)
def test_limits_are_stated(fitted, formula, message):
    with pytest.raises(footsql.Error, match=message):
        fitted.sql("FROM ols(?, t)", [formula])
