"""Real processes that are killed, interrupted, run out of disk or meet a file that is not theirs."""

import contextlib
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time

import duckdb
import pytest

import footsql
from footsql.database import migrations, opening
from footsql.resources import bundled
from tests.support import start_python

ROUNDS = int(os.environ.get("FOOTSQL_KILL_ROUNDS", "3"))
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")
ROWS = "CREATE TABLE t AS SELECT range % 20 AS g, sin(range) AS x, cos(range) AS y FROM range(2000)"


@contextlib.contextmanager
def python(script, *args):
    """A process that has printed its first line, and so is past its imports."""
    with start_python(f"import sys, footsql\n{script}", *args) as process:
        try:
            assert process.stdout.readline(), process.stderr.read()
            yield process
        finally:
            process.kill()


def kill_midway(script, path, seed, within=0.5):
    """Return the last line that the script printed before `kill -9`."""
    with python(script, path) as process:
        time.sleep(random.Random(seed).uniform(0, within))
        assert process.poll() is None, process.stderr.read()
        process.kill()
        return ["0", *process.stdout.read().split()][-1]


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_killed_fit_is_whole_or_absent(tmp_path, seed):
    script = f"""
db = footsql.connect(sys.argv[1])
db.sql("{ROWS}; CREATE MODEL m USING ols('y ~ x', group_by := 'g') AS FROM t")
while True:
    print(db.model("m").version)
    db.sql("BEGIN; UPDATE t SET y = y + 1; REFRESH MODEL m; COMMIT; REFRESH MODEL m")"""
    reported = int(kill_midway(script, tmp_path / "club.duckdb", seed))
    with footsql.connect(tmp_path / "club.duckdb") as db:
        version = db.model("m").version
        assert version >= reported
        assert db.sql("SELECT count(*) FROM model_store.coefficients").fetchone() == (40 * version,)
        assert db.sql("SELECT count(*) FROM duckdb_functions() WHERE schema_name = 'model'").fetchone() == (
            version + 1,
        )
        assert db.sql("SELECT avg(y - model.m(t)) FROM t").fetchone()[0] == pytest.approx(0, abs=1e-9)
        assert db.model("m").staleness() is None


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_killed_load_is_whole_or_absent(tmp_path, seed):
    script = f"""
db = footsql.connect(sys.argv[1])
db.load_seasons({str(bundled("data") / "seasons")!r})
while True:
    (load,) = db.load_shots({str(bundled("data") / "shots.csv")!r})
    print(1)
    db.unload(load.load_id)"""
    kill_midway(script, tmp_path / "club.duckdb", seed, within=1)
    shots = len((bundled("data") / "shots.csv").read_bytes().splitlines()) - 1
    with footsql.connect(tmp_path / "club.duckdb") as db:
        state = "SELECT count(*), count(matches.match_id), (SELECT count(*) FROM loads WHERE kind = 'shots')"
        state += " FROM shots LEFT JOIN matches USING (match_id)"
        assert db.sql(state).fetchone() in [(0, 0, 0), (shots, shots, 1)]
        db.load_shots(bundled("data") / "shots.csv")
        assert db.sql(state).fetchone() == (shots, shots, 1)


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_killed_migration_is_finished_on_the_next_opening(tmp_path, db, seed):
    script = """
for number in range(10_000):
    footsql.connect(f"{sys.argv[1]}/{number}.duckdb").close()
    print(number)"""
    kill_midway(script, tmp_path, seed)
    columns = (
        "SELECT schema_name, table_name, column_name, comment FROM duckdb_columns() WHERE NOT internal ORDER BY ALL"
    )
    for path in tmp_path.glob("*.duckdb"):
        with footsql.connect(path) as reopened:
            assert reopened.sql(columns).fetchall() == db.sql(columns).fetchall()


def test_a_failed_migration_leaves_the_earlier_format(tmp_path, monkeypatch):
    footsql.connect(tmp_path / "club.duckdb").close()
    files = migrations.migration_files()
    (tmp_path / "999_faulty.sql").write_text("DROP VIEW league_table; SELECT error('halfway');")
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "migration_files", lambda: files | {999: tmp_path / "999_faulty.sql"})
        with pytest.raises(footsql.Error, match="halfway"):
            footsql.connect(tmp_path / "club.duckdb")
    with footsql.connect(tmp_path / "club.duckdb") as db:
        assert db.sql("SELECT count(*) FROM league_table").fetchone() == (0,)


@posix_only
@pytest.mark.parametrize(
    "arguments",
    [
        ["sql", "CREATE OR REPLACE MODEL m USING ols('y ~ x + factor(k)') AS SELECT *, rowid % 600 AS k FROM t"],
        ["load", "table", "big", "big.csv"],
        ["backup", "copy.duckdb"],
    ],
    ids=["fit", "load", "backup"],
)
def test_a_full_disk_loses_nothing(tmp_path, arguments):
    import resource

    with footsql.connect(tmp_path / "footsql.duckdb") as db:
        db.sql(f"{ROWS}; CREATE MODEL m USING ols('y ~ x') AS FROM t")
        db.sql(f"COPY (SELECT random() AS a FROM range(100_000)) TO '{tmp_path / 'big.csv'}'")
    done = subprocess.run(
        [sys.executable, "-m", "footsql", "--db", "footsql.duckdb", *arguments],
        cwd=tmp_path, capture_output=True, text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )  # fmt: skip
    assert done.returncode == 1 and "disk is full" in done.stderr and "Traceback" not in done.stderr, done.stderr
    assert not (tmp_path / "copy.duckdb").exists()
    with footsql.connect(tmp_path / "footsql.duckdb") as db:
        assert db.sql("SELECT version, (SELECT count(*) FROM loads) FROM models").fetchall() == [(1, 0)]


@posix_only
@pytest.mark.parametrize(
    "slow",
    [
        "CREATE TABLE big AS SELECT sum(hash(range)) FROM endless",
        "CREATE OR REPLACE MODEL m USING ols('y ~ x') AS SELECT max(hash(range)) x, 1 y FROM endless",
    ],
    ids=["query", "fit"],
)
def test_ctrl_c_stops_at_once_and_keeps_earlier_work(tmp_path, slow):
    path = tmp_path / "club.duckdb"
    script = f"{ROWS}; CREATE MODEL m USING ols('y ~ x') AS FROM t"
    script += f"; CREATE VIEW endless AS FROM range(100_000_000_000); SELECT 1; {slow}"
    with python("from footsql.cli import main; main()", "--db", path, "sql", script) as process:
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) != 0
        assert process.stderr.read().split() == ["CREATE", "MODEL", "Aborted!"]
    with footsql.connect(path) as db:
        assert db.sql("SELECT version, n FROM models").fetchall() == [(1, 2000)]


def test_a_second_command_waits_briefly_or_names_the_holder(tmp_path, monkeypatch):
    path = tmp_path / "club.duckdb"
    with python("import time; db = footsql.connect(sys.argv[1]); print(1); time.sleep(2.5)", path) as holder:
        with monkeypatch.context() as patch:
            patch.setattr(opening, "LOCK_WAIT_SECONDS", 0)
            with pytest.raises(footsql.Error, match=rf"in use by .*PID {holder.pid}"):
                footsql.connect(path)
        footsql.connect(path).close()


def test_a_file_of_no_bytes_is_a_new_database(tmp_path):
    (tmp_path / "club.duckdb").touch()
    with footsql.connect(tmp_path / "club.duckdb") as db:
        assert db.sql("SELECT count(*) FROM matches").fetchone() == (0,)


def make_foreign(path):
    with duckdb.connect(path) as other:
        other.execute("CREATE TABLE matches AS SELECT 1 AS mine")


def make_sqlite(path):
    with contextlib.closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE t (a)")


def make_newer(path):
    with footsql.connect(path) as db:
        db.sql("INSERT INTO footsql_meta.migrations VALUES (999, 'later', now())")


def make_damaged(change):
    def make(path):
        footsql.connect(path).close()
        path.write_bytes(change(path.read_bytes()))

    return make


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("results.csv", lambda path: path.write_text("a,b\n1,2\n"), "not a footsql database"),
        ("noise.duckdb", lambda path: path.write_bytes(random.Random(0).randbytes(50_000)), "not a footsql database"),
        ("other.duckdb", make_foreign, "not a footsql database"),
        ("lite.db", make_sqlite, "not a footsql database"),
        ("newer.duckdb", make_newer, "newer footsql"),
        ("cut.duckdb", make_damaged(lambda data: data[:20_000]), "restore a backup"),
        ("zeroed.duckdb", make_damaged(lambda data: data[:13_000] + bytes(len(data) - 13_000)), "restore a backup"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_a_file_that_is_not_ours_is_refused_untouched(tmp_path, name, make, message):
    make(tmp_path / name)
    before = (tmp_path / name).read_bytes()
    with pytest.raises(footsql.Error, match=message):
        footsql.connect(tmp_path / name)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@posix_only
def test_a_read_only_file_is_refused_untouched(tmp_path):
    path = tmp_path / "club.duckdb"
    footsql.connect(path).close()
    path.chmod(0o444)
    before = path.read_bytes()
    # Root may write to anything, unless it gives up that capability.
    prefix = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    if prefix and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to be refused a write")
    command = [*prefix, sys.executable, "-m", "footsql", "--db", path, "sql", "CREATE TABLE t (a INT)"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "cannot be written" in done.stderr, done.stderr
    assert path.read_bytes() == before
    with footsql.connect(path, read_only=True) as db:
        assert len(db.sql("FROM ols('y ~ x', (SELECT range AS x, sin(range) AS y FROM range(9)))").fetchall()) == 2
