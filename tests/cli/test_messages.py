"""What reaches the user's terminal, and what is read from it, on any system."""

import io
import os
import subprocess
import sys
from types import SimpleNamespace

import click
import duckdb
import psycopg
import pytest
from click.testing import CliRunner
from scramp import ScramMechanism

import footsql
from footsql.cli import context
from footsql.cli.main import cli, main
from footsql.database import opening
from footsql.server.access.accounts import Accounts
from tests.server.support import Served, add_accounts, command

TITLE = "\x1b]0;title\x07"  # click takes out colours by itself, but not this
SPELLED = r"\u001b]0;title\u0007"
CONFLICT = r"another connection changed .* Run it again"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FOOTSQL_DB", raising=False)


def said(*arguments):
    return CliRunner().invoke(cli, arguments).output


def assert_spelled(text):
    assert SPELLED in text
    assert "\x1b" not in text


def test_a_cell_in_a_loads_notes_is_spelled_out(tmp_path):
    (tmp_path / "E0.csv").write_text(f"Div,Date,HomeTeam,AwayTeam,FTHG,FTAG\nE{TITLE}0,21/08/2021,Hull,Leeds,1,0\n")
    assert_spelled(said("load", "seasons", "E0.csv", "--league", "E1"))


@pytest.mark.skipif(os.name != "posix", reason="Windows allows no such name")
def test_a_files_name_is_spelled_out(tmp_path):
    (tmp_path / f"{TITLE}.csv").write_text("a,b\n1,2\n")
    assert_spelled(said("load", "table", "t", f"{TITLE}.csv"))
    assert_spelled(said("backup", f"{TITLE}.duckdb"))
    assert_spelled(said("backup", "one", TITLE))


def test_a_failed_refresh_is_spelled_out():
    said("migrate")
    assert_spelled(said("models", "refresh", TITLE))


def test_a_progress_line_is_spelled_out(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(context, "_QUIET_SECONDS", -1)
    context.progress.show(f"Reading {TITLE}")
    context.progress.clear()
    assert_spelled(terminal.getvalue())


def test_a_warning_is_spelled_out(run, tmp_path):
    (tmp_path / "plugin.py").write_text(f"import warnings; warnings.warn({TITLE!r})")
    assert_spelled(run("--plugin", "plugin.py", "migrate").stderr)


def test_a_printed_result_is_spelled_out(db):
    result = db.sql("SELECT 1")
    result.notes.append(TITLE)
    assert_spelled(repr(result))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("UPDATE t SET a = 2", "UPDATE t SET a = 3"),
        ("DELETE FROM t", "DELETE FROM t"),
        ("CREATE TABLE u (a INT)", "CREATE TABLE u (a INT)"),
        ("ALTER TABLE t ADD b INT", "INSERT INTO t VALUES (5)"),
        ("ALTER TABLE t ADD b INT", "DROP TABLE t"),
        ("REFRESH MODEL m", "REFRESH MODEL m"),
    ],
)
def test_a_write_conflict_says_what_to_do(db, first, second):
    db.sql("CREATE TABLE t AS SELECT 1 AS a")
    db.sql("CREATE MODEL m USING ols('y ~ x') AS SELECT range AS x, sin(range) AS y FROM range(9)")
    db.sql(f"BEGIN; {first}")
    with db.session() as other, pytest.raises(footsql.Error, match=CONFLICT):
        other.sql(second)


def test_a_write_conflict_reads_the_same_over_the_wire_and_in_a_command(tmp_path):
    add_accounts(path := tmp_path / "club.duckdb")
    with Served(path) as server, server.connect() as first, server.connect() as second:
        first.execute("CREATE TABLE t AS SELECT 1 AS a")
        first.execute("BEGIN; UPDATE t SET a = 2")
        with pytest.raises(psycopg.errors.SerializationFailure, match=CONFLICT):
            second.execute("UPDATE t SET a = 3")
        assert "Run it again" in server.footsql("sql", "UPDATE t SET a = 4", check=False).stderr
        first.execute("ROLLBACK")
        first.execute("BEGIN; INSERT INTO t VALUES (5)")
        second.execute("ALTER TABLE t ADD b INT")
        with pytest.raises(psycopg.errors.SerializationFailure, match=CONFLICT):
            first.execute("COMMIT")


def piped(data, *arguments):
    """Run a command whose locale is that of Windows in western Europe."""
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    return subprocess.run(command("club.duckdb", *arguments), input=data, env=environment, capture_output=True)


def test_sql_on_standard_input_is_utf_8():
    assert piped("SELECT 'Málaga' AS a".encode("utf-8-sig"), "sql").stdout.decode().split() == ["a", "Málaga"]
    assert b"not UTF-8" in piped("SELECT 'Málaga'".encode("cp1252"), "sql").stderr


def test_a_password_on_standard_input_is_utf_8():
    piped("pässword\r\n".encode(), "users", "add", "ann", "--role", "reader", "--password-stdin")
    verifier = Accounts("club.duckdb").find("ann").verifier
    assert ScramMechanism().make_auth_info("pässword", verifier[3], verifier[0]) == verifier


def test_on_windows_sql_is_not_taken_for_a_pattern_of_files(tmp_path, monkeypatch, capsys):
    (tmp_path / "SELECT 2 + 3 AS n").touch()
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["footsql", "sql", "SELECT 2 * 3 AS n"])
    monkeypatch.setattr("logging.captureWarnings", lambda _: None)
    with pytest.raises(SystemExit):
        main()
    assert capsys.readouterr().out.split() == ["n", "6"]


def test_the_lock_is_known_on_a_windows_in_another_language(monkeypatch):
    def locked(*_, **__):
        raise duckdb.IOException(
            'IO Error: Cannot open file "club.duckdb": Der Prozess kann nicht auf die Datei zugreifen.\r\n\n'
            "File is already open in \nC:\\Program Files (x86)\\python.exe (PID 42)"
        )

    monkeypatch.setattr(duckdb, "connect", locked)
    monkeypatch.setattr(opening, "LOCK_WAIT_SECONDS", 0)
    with pytest.raises(footsql.Error, match=r"in use by C:.*python.exe \(PID 42\)"):
        footsql.connect("club.duckdb")
