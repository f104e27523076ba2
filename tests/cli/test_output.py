import csv
import io
import json
import subprocess
import sys
from contextlib import redirect_stdout
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import footsql
from footsql.cli.output import print_results
from footsql.database.display import rounded
from footsql.sql.quoting import identifier, literal
from tests.support import new_database


@pytest.fixture(scope="module")
def printed():
    """What a script prints, to a pipe or to a terminal."""
    with new_database() as db:

        def capture(script, style, terminal=False):
            stream = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
            stream.isatty = lambda: terminal
            with redirect_stdout(stream), pytest.MonkeyPatch.context() as patch:
                patch.setenv("TERM", "dumb")  # no styles, and 80 columns
                print_results(db, script, style)
            return stream.buffer.getvalue().decode()

        yield capture


def csv_rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@given(st.text(), st.floats(allow_nan=False, allow_infinity=False), st.integers(-(2**100), 2**100))
def test_values_survive_json_and_csv(printed, text, number, whole):
    query = f"SELECT {literal('a' + text)} AS t, {literal(number)} AS x, {literal(whole)} AS n"
    assert json.loads(printed(query, "json")) == [{"t": "a" + text, "x": number, "n": whole}]
    t, x, n = csv_rows(printed(query, "csv"))[1]
    assert (t, float(x), int(n)) == ("a" + text, number, whole)


def test_json_keeps_every_column_and_is_valid(printed):
    query = "SELECT 1 AS a, 2 AS a, 3 AS a_1, 'NaN' AS s, ['nan'::DOUBLE, '-inf'] AS l, 12345678901234567.89 AS d"
    row = {"a": 1, "a_2": 2, "a_1": 3, "s": "NaN", "l": [None, "-inf"], "d": Decimal("12345678901234567.89")}
    assert json.loads(printed(query, "json"), parse_float=Decimal) == [row]
    assert printed("FROM range(0); SELECT DATE '2021-08-13' AS d", "json") == '[]\n[{"d": "2021-08-13"}]\n'


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", " =1", '=A1&",b"'])
def test_csv_text_is_never_a_formula(printed, text):
    query = f"SELECT {literal(text)} AS {identifier(text)}, {literal(text)}::ENUM({literal(text)}) AS e"
    assert csv_rows(printed(query, "csv")) == [["'" + text, "e"], ["'" + text] * 2]


def test_csv_numbers_stay_numbers_and_null_is_not_empty_text(printed):
    query = "SELECT -1 AS a, -0.5::DECIMAL(2, 2) AS b, -1e-30 AS c, '-2' AS d, NULL AS e, '' AS f, true AS g"
    assert printed(query, "csv") == 'a,b,c,d,e,f,g\n-1,-0.50,-1e-30,-2,,"",true\n'


@pytest.mark.parametrize("style", ["table", "csv", "json"])
def test_order_holds_across_chunks(printed, style):
    text = printed("SELECT range AS n FROM range(25000) ORDER BY n DESC", style)
    numbers = [row["n"] for row in json.loads(text)] if style == "json" else list(map(int, text.split()[1:]))
    assert numbers == list(range(25000))[::-1]


@pytest.mark.parametrize(("style", "terminal"), [("table", False), ("table", True), ("csv", True), ("json", True)])
def test_control_characters_never_reach_a_terminal(printed, style, terminal):
    text = printed("SELECT 'a\x1b[2J\x9b\r\u202e[bold]' AS \"\x07\"", style, terminal)
    assert text.replace("\n", "").isprintable() and "[2J" in text and "[bold]" in text


def test_a_table_is_rounded_on_a_terminal_only(printed):
    query = "SELECT 'a' AS team, 1 / 3 AS share"
    assert printed(query, "table") == "team               share\na     0.3333333333333333\n"
    assert printed(query, "table", terminal=True).split()[-4:] == ["a", "0.3333", "1", "row"]


def test_a_terminal_gets_every_column_whole_and_hears_of_missing_rows(printed):
    columns = ", ".join(f"{10**15 + n} AS c{n}" for n in range(12))
    text = printed(f"SELECT {columns}", "table", terminal=True)
    assert {str(10**15 + n) for n in range(12)} <= set(text.split())
    assert max(map(len, text.splitlines())) <= 80
    assert "The first 200 rows; there are more." in printed("FROM range(10000000000)", "table", terminal=True)


def test_a_query_that_fails_midway_frees_the_connection(printed):
    with pytest.raises(footsql.Error, match="late"):
        printed("SELECT if(range < 500000, range::VARCHAR, error('late')) FROM range(600000)", "csv")
    assert printed("SELECT 1 AS a", "csv") == "a\n1\n"


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300)))
def test_rounding_keeps_two_digits_of_every_value(values):
    assert [float(text) for text in rounded(values)] == pytest.approx(values, rel=0.05, abs=0)


def test_a_notebook_gets_an_escaped_table(db):
    page = db.sql("""SELECT '<b>' AS "<i>", 2 / 3 AS x, NULL AS n FROM range(60)""")._repr_html_()
    assert "&lt;b&gt;" in page and "&lt;i&gt;" in page and ">0.6667<" in page
    assert page.count("<tr>") == 51 and "there are more" in page
    assert db.sql("CREATE TABLE t (a INT)")._repr_html_() is None


def test_an_endless_result_streams_and_a_closed_pipe_is_quiet(tmp_path):
    command = [
        sys.executable,
        "-m",
        "footsql",
        "--db",
        ":memory:",
        "sql",
        "FROM range(1000000000000)",
        "--format",
        "csv",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"range\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_piped_query_imports_nothing_heavy(run, monkeypatch):
    run("migrate")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = {line.split("|")[-1].strip() for line in run("sql", "SELECT 1.5", cold=True).stderr.splitlines()}
    assert "duckdb" in imported and not imported & {"pandas", "scipy", "rich", "matplotlib", "pyarrow", "numpy"}


def test_a_negative_number_is_rounded_as_a_positive_one_is(printed):
    text = printed("SELECT 10000 / 3 AS gain, -10000 / 3 AS loss", "table", terminal=True)
    assert text.split()[-4:-2] == ["3333.3", "-3333.3"]
