"""Transactions, cursors, COPY, errors and cancelling, through psycopg."""

import csv
import io
import threading
from decimal import Decimal

import psycopg
import pytest
from psycopg.pq import TransactionStatus

from tests.server.support import one, state

ENDLESS = "SELECT count(*) FROM range(1000000000000)"


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELEC 1", "42601"),
        ("SELECT 'unclosed", "42601"),
        ("FROM nowhere", "42P01"),
        ("SELECT nothing FROM matches", "42703"),
        ("SELECT nothing()", "42883"),
        ("SELECT 'a'::INT", "22P02"),
        ("SELECT 2147483647 + 1::INT", "22003"),
        ("SELECT league, count(*) FROM matches", "42803"),
        ("SELECT if(i < 200000, '1', 'a')::INT FROM range(300000) t(i)", "22P02"),
        ("FETCH 1 FROM nothing", "34000"),
        ("SET TimeZone = 'Nowhere/Land'", "22023"),
        ("SET client_encoding = 'LATIN99'", "22023"),
    ],
)
def test_errors_have_their_sqlstate_and_leave_the_session_usable(rita, sql, expected):
    assert state(rita, sql) == expected
    assert one(rita, "SELECT 1") == 1


def test_an_error_points_into_the_query(rita):
    with pytest.raises(psycopg.Error) as caught:
        rita.execute("SELECT 'é'; SELECT nothing FROM matches")
    assert caught.value.diag.statement_position == "20"


def test_changes_report_their_rows(ann):
    tags = {
        "CREATE TABLE tagged (a INT PRIMARY KEY)": "CREATE TABLE",
        "INSERT INTO tagged VALUES (1), (2), (3)": "INSERT 0 3",
        "WITH n AS (SELECT 3 AS a) UPDATE tagged SET a = 4 WHERE a IN (FROM n)": "UPDATE 1",
        "DELETE FROM tagged WHERE a < 3 RETURNING a": "DELETE 2",
        "FROM tagged": "SELECT 1",
    }
    assert {sql: ann.execute(sql).statusmessage for sql in tags} == tags
    assert state(ann, "INSERT INTO tagged VALUES (4)") == "23505"
    ann.cursor().executemany("INSERT INTO tagged VALUES (%s)", [(n,) for n in range(10, 30)])
    assert one(ann, "SELECT count(*) FROM tagged") == 21


def test_transactions_are_whole_or_absent(ann, rita):
    ann.execute("CREATE TABLE ledger (a INT)")
    ann.execute("BEGIN; INSERT INTO ledger VALUES (1)")
    assert one(rita, "SELECT count(*) FROM ledger") == 0
    assert state(ann, "SELECT nothing") == "42703"
    assert ann.info.transaction_status == TransactionStatus.INERROR
    assert state(ann, "SELECT 1") == "25P02"
    assert ann.execute("COMMIT").statusmessage == "ROLLBACK"
    assert state(ann, "INSERT INTO ledger VALUES (2); SELECT nothing") == "42703"
    with pytest.raises(psycopg.Error):
        ann.cursor().executemany("INSERT INTO ledger VALUES (%s::text::int)", [("3",), ("x",)])
    with ann.transaction():
        ann.execute("INSERT INTO ledger VALUES (4)")
    assert rita.execute("FROM ledger").fetchall() == [(4,)]
    assert state(ann, "BEGIN READ ONLY; DELETE FROM ledger") == "25006"


def test_a_transaction_sees_one_state(ann, rita):
    ann.execute("CREATE TABLE moving AS SELECT 1 AS a")
    with rita.transaction():
        assert one(rita, "FROM moving") == 1
        ann.execute("UPDATE moving SET a = 2")
        assert one(rita, "FROM moving") == 1
    assert one(rita, "FROM moving") == 2


def test_savepoints_undo_what_they_can_and_refuse_the_rest(ann):
    ann.execute("CREATE TABLE saved (a INT); BEGIN; COMMIT")
    ann.execute("BEGIN; SAVEPOINT a; INSERT INTO saved VALUES (1)")
    assert state(ann, "SELECT nothing") == "42703"
    ann.execute("ROLLBACK TO a; INSERT INTO saved VALUES (2); SAVEPOINT b; RELEASE b; COMMIT")
    assert state(ann, "BEGIN; INSERT INTO saved VALUES (3); SAVEPOINT a; DELETE FROM saved; ROLLBACK TO a") == "0A000"
    ann.execute("COMMIT")
    assert ann.execute("FROM saved").fetchall() == [(2,)]


@pytest.mark.parametrize("binary", [False, True])
def test_cursors_interleave_with_each_other_and_with_queries(rita, binary):
    with rita.transaction(), rita.cursor("a", binary=binary) as a, rita.cursor("b", binary=binary) as b:
        a.execute("SELECT i, i::DECIMAL(9, 1) FROM range(%s) t(i)", [100_000])
        b.execute("SELECT -i, DATE '2020-01-01' FROM range(50000) t(i)")
        assert a.fetchmany(2) == [(0, Decimal(0)), (1, Decimal(1))]
        assert b.fetchone()[0] == 0
        assert one(rita, "SELECT 7") == 7
        a.scroll(49_998)
        assert [row[0] for row in a.fetchall()] == list(range(50_000, 100_000))
        assert [row[0] for row in b.fetchall()] == list(range(-1, -50_000, -1))


def test_a_cursor_that_was_put_aside_still_reports_its_error(rita):
    rita.execute("BEGIN; DECLARE c CURSOR FOR SELECT if(i < 3000000, '1', 'a')::INT FROM range(4000000) t(i)")
    with pytest.raises(psycopg.Error):
        rita.execute("FETCH 1 FROM c; SELECT 1; MOVE ALL c")


def test_a_held_cursor_outlives_its_transaction(rita):
    rita.execute("BEGIN; DECLARE h CURSOR WITH HOLD FOR FROM range(3); DECLARE c CURSOR FOR SELECT 1; COMMIT")
    assert state(rita, "FETCH c") == "34000"
    assert rita.execute("FETCH 2 FROM h").fetchall() == [(0,), (1,)]
    assert rita.execute("FETCH ALL FROM h").fetchall() == [(2,)]


def test_an_endless_result_streams_and_can_be_left(rita):
    with rita.transaction():
        with rita.cursor("endless") as cursor:
            assert cursor.execute("FROM range(1000000000000)").fetchmany(3) == [(0,), (1,), (2,)]
        assert one(rita, "SELECT 1") == 1


def test_order_survives_many_batches(rita):
    rows = rita.execute("SELECT i, DATE '2000-01-01' + (i % 9)::INT FROM range(300000) t(i) ORDER BY i DESC").fetchall()
    assert [row[0] for row in rows] == list(range(299_999, -1, -1))


AWKWARD = [(1, 'a,"b"\t\\\n'), (2, ""), (3, None), (4, "\\N")]
AWKWARD_SQL = "VALUES (1, E'a,\"b\"\\t\\\\\\n'), (2, ''), (3, NULL), (4, '\\N')"


@pytest.mark.parametrize("options", ["", "(FORMAT binary)"])
def test_copy_rows(rita, options):
    for limit in (9, 0):
        with rita.cursor().copy(f"COPY ({AWKWARD_SQL} LIMIT {limit}) TO STDOUT {options}") as copy:
            copy.set_types(["int4", "text"])
            assert list(copy.rows()) == AWKWARD[:limit]


def test_copy_csv(rita):
    with rita.cursor().copy(f"COPY (FROM ({AWKWARD_SQL}) t(n, s)) TO STDOUT WITH CSV HEADER") as copy:
        text = b"".join(copy).decode()
    assert list(csv.reader(io.StringIO(text))) == [["n", "s"], *([str(n), s or ""] for n, s in AWKWARD)]
    assert '2,""\n3,\n' in text
    with rita.cursor().copy("COPY public.clubs (name, budget) TO STDOUT (FORMAT csv, DELIMITER ';')") as copy:
        assert b"".join(copy) == b"Ashford;12.50\nBexley;0.05\n"


def test_cancel_stops_only_the_running_statement(rita):
    done = threading.Event()

    def cancel():
        while not done.wait(0.1):
            rita.cancel()

    (thread := threading.Thread(target=cancel)).start()
    try:
        assert state(rita, ENDLESS) == "57014"
    finally:
        done.set()
        thread.join()
    rita.cancel()
    assert one(rita, "SELECT 1") == 1


def test_settings_belong_to_one_session(ann, rita):
    rita.execute("SET TIME ZONE 'Europe/Madrid'; SET statement_timeout = '100ms'")
    moment = "SELECT (TIMESTAMPTZ '2021-08-14 12:00:00+00')::TEXT"
    assert (one(rita, moment), one(ann, moment)) == ("2021-08-14 14:00:00+02", "2021-08-14 12:00:00+00")
    assert rita.info.parameter_status("TimeZone") == one(rita, "SHOW timezone") == "Europe/Madrid"
    assert state(rita, ENDLESS) == "57014"
    rita.execute("DISCARD ALL; BEGIN; SET LOCAL application_name = 'once'; COMMIT")
    assert rita.execute("SELECT current_setting('TimeZone'), current_setting('application_name')").fetchone() == (
        "UTC",
        "",
    )


def test_duckdb_statements_that_only_read(rita):
    assert ("clubs",) in rita.execute("SHOW TABLES").fetchall()
    assert one(rita, "DESCRIBE clubs") == "club_id"
    assert one(rita, "SUMMARIZE clubs") == "club_id"
    assert rita.execute("EXPLAIN ANALYZE FROM clubs").fetchall()
    assert rita.execute("PIVOT (SELECT name, budget FROM clubs) ON name USING sum(budget)").fetchall() == [
        (Decimal("12.5"), Decimal("0.05"))
    ]
    assert [column.name for column in rita.execute("SELECT 1 AS a, DATE '2020-01-01' AS a").description] == ["a", "a"]
    assert one(rita, "SELECT " + " + ".join(["1"] * 400)) == 400
