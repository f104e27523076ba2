"""The other commands while the server runs, and backups."""

import json
import os
import signal
import stat
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import footsql
from footsql.database.backup import backup
from footsql.resources import bundled
from tests.server.support import Served, one, state
from tests.support import start_command

SEASONS = sorted((bundled("data") / "seasons").glob("*.csv"))
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it uses POSIX signals or permissions")


def rows(server, sql, **options):
    return json.loads(server.footsql("sql", "--format", "json", sql, **options).stdout)


def test_commands_keep_their_folder_input_and_exit_code(served, ann, tmp_path):
    (tmp_path / "passes.csv").write_text("team,passes\nAshford,400\nBexley,350\n")
    served.footsql("load", "table", "passes", "passes.csv", cwd=tmp_path)
    assert one(ann, "SELECT sum(passes) FROM passes") == 750
    assert state(ann, "DELETE FROM passes") == "42501"
    assert "750" in served.footsql("sql", input="SELECT sum(passes) FROM passes").stdout
    failed = served.footsql("sql", "SELECT nothing FROM passes", check=False)
    assert failed.returncode == 1 and "line 1, column 8" in failed.stderr
    served.footsql("sql", "CREATE MODEL by_owner USING ols('y ~ x') AS FROM line")
    assert "(Intercept)" in served.footsql("models", "show", "by_owner").stdout
    served.footsql("plot", "qq", "by_owner", "-o", "qq.png", cwd=tmp_path)
    assert (tmp_path / "qq.png").read_bytes().startswith(b"\x89PNG")
    assert "up to date" in served.footsql("migrate").stderr


def test_the_owners_sql_reads_and_writes_files(served, tmp_path):
    script = """
        COPY (SELECT name, budget FROM clubs) TO 'clubs.csv';
        COPY clubs TO 'clubs.parquet';
        CREATE TABLE copied AS SELECT name, budget FROM 'clubs.parquet';
        COPY copied FROM 'clubs.csv';
        SELECT count(*) AS n, any_value(typeof(copied.budget)) AS type, 'clubs.csv' AS text
        FROM copied JOIN read_csv('clubs.csv') r USING (name), 'clubs.csv' WHERE clubs.name = r.name
    """
    assert rows(served, script, cwd=tmp_path) == [{"n": 4, "type": "DECIMAL(9,2)", "text": "clubs.csv"}]
    assert (tmp_path / "clubs.csv").read_text() == "name,budget\nAshford,12.50\nBexley,0.05\n"
    assert [row["column_name"] for row in rows(served, "DESCRIBE 'clubs.csv'", cwd=tmp_path)] == ["name", "budget"]
    assert "Stop the server" in served.footsql("sql", "ATTACH 'other.duckdb'", cwd=tmp_path, check=False).stderr


@posix_only
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_stops_its_query_and_is_undone(served, sent):
    name = f"halted_{int(sent)}"
    script = f"BEGIN; CREATE TABLE {name} (a INT); SELECT 'begun'; SELECT count(*) FROM range(1000000000000)"
    with start_command("--db", served.path, "sql", script) as process:
        process.stdout.readline()
        time.sleep(0.2)
        process.send_signal(sent)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode != 0
    served.footsql("sql", f"CREATE TABLE {name} (a INT)")  # it would conflict with the first, were that still open


@posix_only
def test_the_channel_and_the_accounts_are_private(served):
    notice = served.path.with_name("club.duckdb.server")
    folder = os.path.dirname(json.loads(notice.read_text())["address"])  # noqa: PTH120
    for private in (notice, served.path.with_name("club.duckdb.users"), folder):
        assert stat.S_IMODE(os.stat(private).st_mode) & 0o077 == 0  # noqa: PTH116


def test_an_open_dashboard_does_not_hold_up_a_writer(served, rita):
    served.footsql("sql", "CREATE TABLE watched AS SELECT i, hash(i) AS h FROM range(2000000) t(i)")
    with rita.transaction(), rita.cursor("half_read") as cursor:
        assert cursor.execute("SELECT i, h::DOUBLE FROM watched").fetchone()[0] == 0
        # Enough rows to set off a checkpoint.
        served.footsql("sql", "INSERT INTO watched FROM watched; DELETE FROM watched WHERE i % 2 = 0")
        served.footsql("sql", "CREATE OR REPLACE TABLE watched AS SELECT 1 AS i")
        assert rita.execute("MOVE ALL half_read").statusmessage == "MOVE 1999999"
    assert one(rita, "SELECT count(*) FROM watched") == 1


def test_commands_work_after_the_server_is_killed(path):
    with Served(path) as server:
        server.footsql("sql", "CREATE TABLE kept AS SELECT 7 AS a")
        server.process.kill()
        server.process.communicate()
    assert rows(server, "FROM kept") == [{"a": 7}]


def contents(db):
    """Every table's rows, and the definition and comments of everything."""
    own = "database_name = current_database()"
    tables = db.sql(f"SELECT schema_name, table_name FROM duckdb_tables() WHERE {own}").fetchall()
    queries = [f'SELECT t::VARCHAR FROM {schema}."{name}" t' for schema, name in tables] + [
        f"SELECT sql, comment FROM duckdb_tables() WHERE {own}",
        f"SELECT sql, comment FROM duckdb_views() WHERE {own}",
        f"SELECT sql FROM duckdb_indexes() WHERE {own}",
        f"SELECT table_name, column_name, comment FROM duckdb_columns() WHERE {own}",
        f"SELECT function_name, macro_definition FROM duckdb_functions() WHERE {own}",
    ]
    return {query: sorted(db.sql(query).fetchall(), key=str) for query in queries}


def test_a_backup_equals_its_database_and_goes_on_working(path, tmp_path):
    with footsql.connect(path) as db:
        first = db.load_seasons(SEASONS[0])[0]
        db.sql("""
            INSERT INTO squads VALUES (1, 9);
            CREATE MODEL by_group USING ols('y ~ x', group_by := ['g']) AS SELECT *, x < 20 AS g FROM line;
            CREATE VIEW a_view AS FROM predict('by_group', (SELECT 3.0 AS x, true AS g), interval := 'confidence');
            CREATE TABLE gone (a INT); CREATE VIEW broken AS FROM gone; DROP TABLE gone
        """)
        backup(db.engine, tmp_path / "copy.duckdb")
        with pytest.raises(footsql.Error, match="already exists"):
            backup(db.engine, path)
    with footsql.connect(path) as db, footsql.connect(tmp_path / "copy.duckdb") as copy:
        assert contents(copy) == contents(db)
        assert copy.sql("SELECT predicted FROM a_view").fetchone()[0] == pytest.approx(7)
        assert copy.load_seasons(SEASONS[1])[0].load_id > first.load_id


@contextmanager
def repeating(*jobs):
    """Run each job over and over on a thread of its own. Yields how often each has finished."""
    stop, counts = threading.Event(), [0] * len(jobs)

    def repeat(number):
        try:
            while not stop.is_set():
                jobs[number]()
                counts[number] += 1
        finally:
            stop.set()

    with ThreadPoolExecutor(len(jobs)) as pool:
        running = [pool.submit(repeat, number) for number in range(len(jobs))]
        try:
            yield counts, stop
        finally:
            stop.set()
    for job in running:
        job.result()


def test_a_backup_under_writes_holds_one_moment(served, ann, tmp_path):
    ann.execute("CREATE TABLE paid AS SELECT 0 AS n; CREATE TABLE owed AS SELECT 0 AS n")
    step = "INSERT INTO paid SELECT max(n) + 1 FROM paid; UPDATE owed SET n = n + 1"
    with repeating(lambda: ann.execute(step)):
        for name in ("a", "b"):
            served.footsql("backup", f"{name}.duckdb", cwd=tmp_path)
    reached = []
    for name in ("a", "b"):
        with footsql.connect(tmp_path / f"{name}.duckdb") as copy:
            reached.append(copy.sql("FROM owed").fetchone()[0])
            assert copy.sql("FROM paid ORDER BY n").fetchall() == [(n,) for n in range(reached[-1] + 1)]
    assert 0 < reached[0] < reached[1]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.duckdb", "b.duckdb"]


WHOLE = """
    SELECT (SELECT count(*) FROM matches WHERE league <> 'X1'), (SELECT coalesce(sum(added), 0) FROM loads),
           (SELECT count(*) FROM match_totals), version, count(*), sum(estimate), model.moving({'x': 1.0})
    FROM models JOIN model_coefficients USING (model) GROUP BY version
"""


def test_32_clients_see_no_torn_read_during_loads_and_refits(path):
    """Set FOOTSQL_SOAK_SECONDS for a longer run. It lasts at least until there has been a load and a refit."""
    # Each refit gives the line a new slope, which the macro and the coefficients must agree on.
    fit = "CREATE OR REPLACE MODEL moving USING ols('y ~ x') AS SELECT x, y * (1 + random()) AS y FROM line"
    seen = set()

    def read(connection):
        matches, added, _, version, terms, total, predicted = connection.execute(WHOLE).fetchone()
        assert (matches, terms, total) == (added, 2, pytest.approx(predicted, rel=1e-9))
        seen.add((matches, version))

    def poll(connection):
        read(connection)
        time.sleep(0 if seconds else 2)

    def load():
        server.footsql("load", "seasons", SEASONS[0])
        read(analyst)
        server.footsql("unload", one(analyst, "SELECT max(load_id) FROM loads"))
        read(analyst)

    seconds = float(os.environ.get("FOOTSQL_SOAK_SECONDS", "0"))
    with Served(path) as server, server.connect() as analyst, server.connect() as fitter:
        fitter.execute(fit)
        clients = [server.connect("rita") for _ in range(32)]
        readers = [lambda connection=connection: poll(connection) for connection in clients]
        with repeating(load, lambda: (fitter.execute(fit), time.sleep(0.5)), *readers) as (counts, stop):
            stop.wait(seconds)
            while not (all(counts) or stop.wait(0.1)):
                pass
        for connection in clients:
            connection.close()
    print(f"{counts[0]} loads and unloads, {counts[1]} refits, {sum(counts[2:])} reads, {len(seen)} states seen")
    assert len({matches for matches, _ in seen}) == 2 and len({version for _, version in seen}) > 1
