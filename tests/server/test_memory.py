"""`--memory` covers fits, and the time limit stops them."""

import psycopg
import pytest

import footsql
from tests.server.support import Served, add_accounts, one

DATA = """
    CREATE VIEW numbers AS
    SELECT i, (hash(i) % 1000) / 1000 AS x, (hash(hash(i)) % 1000) / 1000 AS y FROM range(100000000) AS r(i);
    INSERT INTO matches (match_id, league, season, match_date, home_team, away_team, home_goals, away_goals)
    SELECT 20 * h + a, 'X1', '2021-22', DATE '2021-08-01' + (10 * h + a)::INT, 't' || h, 't' || a, h % 3, a % 4
    FROM range(20) AS home(h), range(20) AS away(a) WHERE h <> a;
    CREATE MODEL ratings USING team_ratings() AS FROM matches;
    CREATE MODEL long USING ols('y ~ x') AS FROM numbers LIMIT 1500000;
    CREATE MODEL medium USING ols('y ~ x') AS FROM numbers LIMIT 450000;
    CREATE MODEL padded USING ols('y ~ x') AS SELECT *, repeat('a', 2000) || i AS remark FROM numbers LIMIT 100000;
"""
MANY_TEAMS = """(
    SELECT DATE '2021-08-01' + (i // 100)::INT AS match_date, 't' || (i % 1400) AS home_team,
           't' || ((i + 1 + i // 1400) % 1400) AS away_team, i % 3 AS home_goals, i % 2 AS away_goals
    FROM range(9000) AS r(i))"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    add_accounts(path := tmp_path_factory.mktemp("small") / "club.duckdb")
    with footsql.connect(path) as db:
        db.sql(DATA)
    with Served(path, "--memory", "200MB") as server:
        yield server


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("ols('y ~ factor(i % 9999)', (FROM numbers LIMIT 20000))", r"'factor\(i % 9999\)' has 9,998"),
        ("ols('y ~ x', (FROM numbers LIMIT 20000000), group_by := 'i % 2')", "fewer rows"),
        ("ols('y ~ x', (FROM numbers LIMIT 400000), group_by := 'i // 4')", "100,000 groups"),
        ("ols('y ~ ns(x, 30)', (FROM numbers LIMIT 400000), group_by := 'i // 40')", "fewer groups"),
        ("ols('y ~ poly(x, 2)', (FROM numbers LIMIT 4000000))", "fewer rows"),
        ("ols('y ~ factor(i)', (FROM numbers LIMIT 3000000))", "values or more"),
        ("ols('y ~ poly(x, 12)', (FROM numbers LIMIT 300000), cluster := 'i % 100000')", "cluster"),
        ("robust_regression('y ~ factor(i % 50)', (FROM numbers LIMIT 200000))", "fewer rows or terms"),
        ("boosted('y ~ x', (FROM numbers LIMIT 100), trees := 1000, depth := 8)", "lower trees or depth"),
        (f"team_ratings({MANY_TEAMS})", "select fewer"),
        ("simulate_season('ratings', simulations := 500000)", "lower simulations"),
        ("residuals('long')", "fewer"),
        ("cross_validate('padded')", "every column"),
    ],
)
def test_a_fit_that_is_too_large_is_refused(small, call, cause):
    with small.connect("rita") as reader:
        with pytest.raises(psycopg.errors.OutOfMemory, match=f"{cause}.*raise --memory"):
            reader.execute(f"SELECT count(*) FROM {call}")
        assert one(reader, "SELECT count(*) FROM ols('y ~ x', (FROM numbers LIMIT 1000))") == 2


def test_sessions_share_the_limit_and_get_it_back(small):
    query = "SELECT count(*) FROM residuals('medium')"
    with small.connect("rita") as first, small.connect("ann") as second:
        with first.transaction():
            assert one(first, query) == 450_000
            with pytest.raises(psycopg.errors.OutOfMemory, match="is left of the"):
                second.execute(query)
        assert one(second, query) == 450_000


def test_fits_that_follow_each_other_do_not_add_up(small):
    with small.connect("rita") as reader:
        assert one(reader, "SELECT count(*) FROM cross_validate('medium', folds := 10)") > 0


def test_rows_that_can_wait_on_disk_are_not_refused(small):
    with small.connect("rita") as reader:
        assert (
            one(reader, "SELECT count(*) FROM ols('y ~ x + log(i + 1) + sqrt(i)', (FROM numbers LIMIT 2000000))") == 4
        )


def test_the_time_limit_stops_a_fit(small):
    with small.connect("rita") as reader:
        reader.execute("SET statement_timeout = '3s'")
        with pytest.raises(psycopg.errors.QueryCanceled):
            reader.execute("FROM boosted('y ~ x', (FROM numbers LIMIT 100000), trees := 5000, group_by := 'i % 20')")
