import os
import select
import signal
import subprocess
import sys
import time

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from footsql.cli.completion import SQLCompleter
from footsql.cli.shell import is_complete
from tests.support import new_database

ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000)"


class Terminal:
    """The shell, on a pseudo-terminal."""

    def __init__(self, folder):
        self.screen, theirs = os.openpty()
        environment = os.environ | {"HOME": str(folder), "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        command = [sys.executable, "-m", "footsql", "--db", ":memory:", "sql"]
        self.process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
        os.close(theirs)
        self.unread = ""

    def wait_for(self, text):
        while text not in self.unread:
            assert select.select([self.screen], [], [], 60)[0], self.unread
            self.unread += os.read(self.screen, 65536).decode(errors="replace")
        before, _, self.unread = self.unread.partition(text)
        assert "Traceback" not in before

    def type(self, keys, expected):
        self.wait_for("\x1b[?2004h")  # a new prompt turns bracketed paste on
        os.write(self.screen, keys.encode())
        self.wait_for(expected)


@pytest.fixture
def terminal(tmp_path):
    if not hasattr(os, "openpty"):
        pytest.skip("needs a pseudo-terminal")
    shell = Terminal(tmp_path)
    yield shell
    shell.process.kill()
    shell.process.wait()
    os.close(shell.screen)


def test_a_session_outlives_errors_and_ctrl_c(terminal, tmp_path):
    terminal.type("SELECT 2\r/ 3;\r", "0.6667")
    terminal.type("SELEC 1;\r", "syntax error")
    terminal.type(".summary nothing\r", "There is no model 'nothing'")
    for statement in (ENDLESS, f"CREATE TABLE t AS {ENDLESS}") * 2:  # which thread takes a query varies
        terminal.type(f"SELECT 6 * 7777; {statement};\r", "1 row")
        time.sleep(0.2)
        terminal.process.send_signal(signal.SIGINT)
        terminal.wait_for("Cancelled.")
    terminal.type(".format json\r", "json")
    terminal.type("SELECT 2 / 3 AS x;\r", '[{"x": 0.6666666666666666}]')
    terminal.type("BEGIN;\r", "TRANSACTION")
    terminal.type("\x04", "not committed")
    assert terminal.process.wait(60) == 0
    history = tmp_path / ".footsql_history"
    assert "+SELECT 2\n+/ 3;" in history.read_text() and history.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("text", ["SELECT 1;", "SELECT 1; -- done", "SELECT ';'\n; ", ".help", "\\q", "exit", ""])
def test_enter_runs_a_whole_statement(text):
    assert is_complete(text)


@pytest.mark.parametrize(
    "text", ["SELECT 1", "SELECT 'a;", 'SELECT "a;', "SELECT 1 -- a;", "SELECT /* ;", "SELECT $$;"]
)
def test_enter_waits_for_the_rest(text):
    assert not is_complete(text)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("FROM match_t|", "match_totals"),
        ("SELECT sh| FROM match_totals", "shots"),
        ("SELECT m.shots_| FROM match_totals m", "shots_ot"),
        ("SELECT odd| FROM mine", '"odd name"'),
        ("FROM turning|", "turning_point"),
        ("FROM predict('|", "slope"),
        ("SELECT model.|", "slope"),
        ("DESCRIBE MODEL s|", "slope"),
        ("CREATE MODEL m USING neg|", "negative_binomial"),
        ("SELECT regr_sl|", "regr_slope"),
        ("sele|", "SELECT"),
    ],
)
def test_tab_offers_the_likeliest_name_first(catalogue, text, first):
    document = Document(text.replace("|", ""), text.index("|"))
    assert next(SQLCompleter(catalogue).get_completions(document, CompleteEvent())).text == first


@pytest.fixture(scope="module")
def catalogue():
    with new_database() as db:
        db.sql("""
            CREATE TABLE mine AS SELECT range AS "odd name", range % 3 AS y FROM range(9);
            CREATE MODEL slope USING ols('y ~ "odd name"') AS FROM mine""")
        yield db


def test_the_list_of_models_shortens_a_long_formula(terminal):
    rows = "SELECT sin(range) AS y, range AS a_column_with_a_name_that_goes_on_and_on FROM range(9)"
    terminal.type(f"CREATE MODEL m USING ols('y ~ a_column_with_a_name_that_goes_on_and_on') AS {rows};\r", "MODEL\r\n")
    terminal.type(".models\r", "y ~ a_column_with_a_name_that_goes_on...")
