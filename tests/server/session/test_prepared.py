"""Describe, and the types of untyped parameters. The expected values are PostgreSQL 15's."""

import asyncio
from datetime import date, datetime, timedelta
from decimal import Decimal

import asyncpg
import psycopg
import pytest

from tests.server.support import SYNC, Raw, message, one, state

ROW = """(SELECT 7 AS i, 2.5::float8 AS f, 1.25::numeric(9, 2) AS n, DATE '2021-08-14' AS d,
    TIMESTAMP '2021-08-14 15:00' AS ts, INTERVAL '90 minutes' AS iv) AS t"""


def bound(sql):
    return message(b"P", b"\0" + sql.encode() + b"\0\0\0") + message(b"B", bytes(8))


DESCRIBE = message(b"D", b"S\0") + message(b"D", b"P\0")
EXECUTE = message(b"E", bytes(5))


@pytest.mark.parametrize(
    ("sql", "after"),
    [
        ("INSERT INTO described VALUES (2) RETURNING a", "3 "),
        ("UPDATE described SET a = a + 4 RETURNING *", "5 "),
        ("WITH one AS (SELECT 1) DELETE FROM described RETURNING a", "0 "),
        ("SELECT set_config('application_name', 'set', false)", "1 set"),
    ],
)
def test_only_execute_changes_anything(served, ann, sql, after):
    ann.execute("DROP TABLE IF EXISTS described; CREATE TABLE described AS SELECT 1 AS a")
    look = "SELECT coalesce(sum(a), 0)::text || ' ' || current_setting('application_name') FROM described"
    with Raw(connection=served.connect()) as raw:
        for steps, expected in ((DESCRIBE, "1 "), (DESCRIBE + EXECUTE, after)):
            raw.send(bound(sql), steps, SYNC)
            assert b"".join(kind for kind, _ in raw.replies()).startswith(b"12tTT")
            raw.send(message(b"Q", look.encode() + b"\0"))
            assert dict(raw.replies())[b"D"][6:].decode() == expected


def test_describing_a_fetch_leaves_the_cursor_where_it_is(served):
    with Raw(connection=served.connect()) as raw:
        raw.send(message(b"Q", b"BEGIN; DECLARE c CURSOR FOR VALUES (1), (2)\0"))
        raw.replies()
        raw.send(bound("FETCH 1 FROM c"), DESCRIBE, bound("FETCH 1 FROM c"), DESCRIBE, EXECUTE, SYNC)
        assert [body[6:] for kind, body in raw.replies() if kind == b"D"] == [b"1"]


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("source", ["range(1)", "ols('y ~ x', (FROM line WHERE x < %(top)s)) WHERE term = 'x'"])
def test_returning_gives_its_rows_once(ann, source, binary):
    ann.execute("DROP TABLE IF EXISTS returned; CREATE TABLE returned (a INT, b TEXT)")
    sql = f"INSERT INTO returned SELECT 40, %(b)s FROM {source} RETURNING *"
    assert ann.execute(sql, {"b": "é", "top": 30}, binary=binary).fetchall() == [(40, "é")]
    assert one(ann, "SELECT count(*) FROM returned") == 1


@pytest.mark.parametrize(
    ("expression", "types", "values", "expected"),
    [
        ("i + $1", "int4", [3], 10),
        ("$1 - i", "int4", [3], -4),
        ("i*($1)", "int4", [3], 21),
        ("i % $1", "int4", [4], 3),
        ("i / $1", "float8", [2.5], 2.8),  # int4 in PostgreSQL, whose division of integers is whole
        ("i ^ $1", "float8", [2], 49),
        ("$1 * 2", "int4", [3], 6),
        ("$1 + 3000000000", "int8", [4_000_000_000], 7_000_000_000),
        ("$1 * 1.5", "numeric", [Decimal("0.25")], Decimal("0.375")),
        ("n * $1 + $2", "numeric numeric", [Decimal("0.001"), Decimal(1)], Decimal("1.00125")),
        ("f - $1", "float8", [0.25], 2.25),
        ("f + $1 * i", "int4", [2], 16.5),
        ("$1 + $2 * f", "float8 float8", [0.5, 0.1], 0.75),
        ("i + $1 > $2", "int4 int4", [3, 9], True),
        ("i BETWEEN $1 AND $1 + 1", "int4", [6], True),
        ("count(*) * $1", "int8", [3], 3),
        ("d - $1", "date", [date(2021, 8, 1)], 13),
        ("ts + $1", "interval", [timedelta(hours=2)], datetime(2021, 8, 14, 17)),
        ("$1 - ts", "timestamp", [datetime(2021, 8, 15)], timedelta(hours=9)),
        ("now() + $1 > now()", "interval", [timedelta(days=1)], True),
        ("iv - $1", "interval", [timedelta(minutes=45)], timedelta(minutes=45)),
        ("iv / $1", "float8", [1.5], timedelta(hours=1)),
        ("d + $1 * INTERVAL '1 day'", "float8", [1.5], datetime(2021, 8, 15, 12)),
    ],
)
def test_a_parameter_beside_an_operator(served, ann, expression, types, values, expected):
    sql = f"SELECT {expression} FROM {ROW}"

    async def run():
        connection = await asyncpg.connect(**served.arguments(), database="footsql")
        statement = await connection.prepare(sql)
        found = [kind.name for kind in statement.get_parameters()], await statement.fetchval(*values)
        await connection.close()
        return found

    assert asyncio.run(run()) == (types.split(), expected)
    as_text = [str(value).replace(",", "") for value in values]  # psycopg sends a string with no type
    assert psycopg.RawCursor(ann).execute(sql, as_text).fetchone() == (expected,)


def test_an_update_adds_an_untyped_parameter_inside_a_transaction(ann):
    with ann.transaction(force_rollback=True):
        ann.execute("CREATE TABLE points AS SELECT 10 AS total, 'a' AS team")
        assert one(ann, "UPDATE points SET total = total + %s WHERE team = %s RETURNING total", ["3", "a"]) == 13


@pytest.mark.parametrize("expression", ["d + %(a)s", "-%(a)s", "%(a)s + %(a)s"])
def test_a_parameter_that_could_have_several_types_is_refused(ann, expression):
    assert state(ann, f"SELECT {expression} FROM {ROW}", {"a": "1"}) == "42725"
