"""Databases that are copied, moved and restored, with and without their write-ahead log."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import footsql
from tests.server.support import Served


@pytest.fixture
def club(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with footsql.connect("club.duckdb") as db:
        db.sql("CREATE TABLE t AS SELECT 1 AS a")
        db.backup("backup.duckdb")
    return tmp_path / "club.duckdb"


def change_and_crash(path):
    script = "import footsql, os, sys; db = footsql.connect(sys.argv[1]); db.sql('UPDATE t SET a = 2'); os._exit(0)"
    subprocess.run([sys.executable, "-c", script, path], check=True)


def value(path, **options):
    with footsql.connect(path, **options) as db:
        return db.sql("FROM t").fetchone()[0]


@pytest.mark.parametrize("restored_before", [False, True])
def test_a_backup_restored_beside_an_old_log_is_not_mixed_with_it(club, restored_before):
    if restored_before:  # so the log is of this very backup, and DuckDB would replay it
        shutil.copy("backup.duckdb", club)
    change_and_crash(club)
    shutil.copy("backup.duckdb", club)
    with pytest.raises(footsql.Error, match=r"write-ahead log.*move it away"):
        footsql.connect(club)
    Path("club.duckdb.wal").unlink()
    assert value(club) == 1


def test_a_log_whose_database_was_moved_is_kept(club):
    change_and_crash(club)
    club.rename("moved.duckdb")
    with pytest.raises(footsql.Error, match=r"write-ahead log.*move the log with it"):
        footsql.connect(club)
    Path("club.duckdb.wal").rename("moved.duckdb.wal")
    assert value("moved.duckdb") == 2


def test_a_served_database_copied_without_its_log_is_refused(club):
    with Served(club) as server:
        server.footsql("sql", "UPDATE t SET a = 2")
        server.footsql("backup", "proper.duckdb")
        shutil.copy(club, "bare.duckdb")
        shutil.copy(club, "both.duckdb")
        shutil.copy("club.duckdb.wal", "both.duckdb.wal")
    shutil.copy(club, "stopped.duckdb")
    Path("link.duckdb").symlink_to("both.duckdb")
    assert [value(f"{name}.duckdb") for name in ("proper", "link", "both", "stopped")] == [2] * 4
    for read_only in (True, False):
        with pytest.raises(footsql.Error, match=r"without bare\.duckdb\.wal.*write-ahead log"):
            footsql.connect("bare.duckdb", read_only=read_only)
    Path("bare.duckdb.wal").touch()
    assert [value("bare.duckdb"), value("bare.duckdb")] == [1, 1]


def test_a_server_killed_just_after_a_checkpoint_is_no_copy(club):
    with Served(club) as server:
        server.footsql("sql", "UPDATE t SET a = 2; CHECKPOINT")
        server.process.kill()
        server.process.communicate()
    assert not Path("club.duckdb.wal").exists()
    assert value(club) == 2


def test_a_backup_never_replaces_an_earlier_one(club):
    earlier = Path("backup.duckdb").read_bytes()
    with footsql.connect(club) as db, pytest.raises(footsql.Error, match="already exists"):
        db.backup("backup.duckdb")
    assert Path("backup.duckdb").read_bytes() == earlier
