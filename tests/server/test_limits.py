"""Limits, clients that misbehave, and shutting down."""

import struct
import sys

import psycopg
import pytest

import footsql
from tests.server.support import SYNC, Raw, Served, add_accounts, message, one, state

ENDLESS = "SELECT count(*) FROM range(1000000000000)"


def query(sql):
    return message(b"Q", sql.encode() + b"\0")


@pytest.fixture(scope="module")
def tight(tmp_path_factory):
    add_accounts(path := tmp_path_factory.mktemp("tight") / "club.duckdb")
    limits = "--max-connections 2 --max-message 1 --login-timeout 1 --statement-timeout 1 --memory 60MB"
    with Served(path, *limits.split()) as server:
        yield server


def connect_when_free(server):
    """Wait for the server to notice that a place is free."""
    for _ in range(2000):
        try:
            return server.connect()
        except psycopg.OperationalError as error:
            assert "limit of 2 connections" in str(error)
    pytest.fail("no place came free")


def test_connections(tight):
    with (
        connect_when_free(tight),
        connect_when_free(tight),
        pytest.raises(psycopg.OperationalError, match="limit of 2"),
    ):
        tight.connect()


def test_message_size(tight):
    with connect_when_free(tight) as connection:
        assert one(connection, "SELECT length(%s)", ["a" * 1_000_000]) == 1_000_000
        with Raw(connection=connect_when_free(tight)) as raw:
            raw.send(b"Q" + struct.pack(">i", 2**31 - 1))
            assert raw.states() == ["54000"]


def test_a_client_that_never_logs_in_holds_no_place(tight):
    with Raw(tight) as silent, Raw(tight), connect_when_free(tight), connect_when_free(tight):
        assert silent.states() == ["57014"]


def test_statement_time_cannot_be_raised(tight):
    with connect_when_free(tight) as connection:
        connection.execute("SET statement_timeout = '1h'")
        with pytest.raises(psycopg.errors.QueryCanceled, match="statement timeout of 1 s"):
            connection.execute(ENDLESS)
        assert one(connection, "SELECT 1") == 1


def test_memory(tight):
    with connect_when_free(tight) as connection:
        with pytest.raises(psycopg.errors.OutOfMemory, match="60MB"):
            connection.execute("SELECT len(list(repeat('a', 1000) || i)) FROM range(10000000) t(i)")
        assert one(connection, "SELECT 1") == 1


def test_a_client_that_stops_reading_delays_no_other_and_loses_its_place(tight):
    with connect_when_free(tight) as other, Raw(connection=connect_when_free(tight)) as stalled:
        stalled.send(query("FROM range(1000000000000)"))
        assert one(other, "SELECT 1") == 1
        connect_when_free(tight).close()


def test_a_client_that_vanishes_is_rolled_back(served, ann):
    ann.execute("CREATE TABLE contested AS SELECT 1 AS a")
    with Raw(connection=served.connect()) as raw:
        raw.send(query("BEGIN; UPDATE contested SET a = 2"))
        raw.replies()
        assert state(ann, "UPDATE contested SET a = a + 10") == "40001"
        raw.send(query(f"SET statement_timeout = 0; {ENDLESS}"))
    for _ in range(100):
        try:
            ann.execute("SELECT pg_sleep(0.05); UPDATE contested SET a = a + 10")
            break
        except psycopg.errors.SerializationFailure:
            continue
    assert one(ann, "FROM contested") == 11


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        (struct.pack(">i", 2), "08P01"),
        (struct.pack(">i", 1 << 20), "54000"),
        (b"GET / HTTP/1.1\r\n\r\n", "54000"),
        (message(b"", struct.pack(">i", 2 << 16)), "0A000"),
        (message(b"", struct.pack(">i", 3 << 16) + b"user\0ann"), "08P01"),
        (message(b"", struct.pack(">i", 3 << 16) + b"user\0ann\0\0") + query("SELECT 1"), "08P01"),
    ],
)
def test_malformed_logins(served, sent, expected):
    with Raw(served) as raw:
        raw.send(sent)
        assert raw.states() == [expected]


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        (message(b"?"), "08P01"),
        (b"Q" + struct.pack(">i", -1), "08P01"),
        (message(b"Q", b"SELECT 1"), "08P01"),
        (message(b"Q", b"SELECT '\xff'\0"), "22021"),
        (message(b"P", b"\0SELECT 1\0\0\5") + SYNC, "08P01"),
        (message(b"P", b"\0SELECT $99999999999\0\0\0") + SYNC, "42P02"),
        (message(b"B", b"\0missing\0" + bytes(6)) + message(b"E", bytes(5)) + SYNC, "26000"),
    ],
)
def test_malformed_messages(served, sent, expected):
    with Raw(connection=served.connect("rita")) as raw:
        raw.send(sent)
        assert raw.states() == [expected]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
def test_sigterm_keeps_what_was_committed_and_nothing_else(path):
    with Served(path) as server, server.connect() as idle, Raw(connection=server.connect()) as busy, Raw(server):
        idle.execute("CREATE TABLE kept AS SELECT 1 AS a")
        idle.execute("BEGIN; INSERT INTO kept VALUES (2)")
        busy.send(query(ENDLESS))
        assert server.stop() == 0
        assert state(idle, "SELECT 1") == "57P01"
    assert sorted(file.name for file in path.parent.iterdir()) == ["club.duckdb", "club.duckdb.users"]
    with footsql.connect(path) as db:
        assert db.sql("FROM kept").fetchall() == [(1,)]
