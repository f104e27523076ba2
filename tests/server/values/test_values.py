"""Values cross in both directions and both formats, as psycopg and asyncpg read and write them."""

import asyncio
import math
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import asyncpg
import pytest
from hypothesis import given
from hypothesis import strategies as st
from psycopg.types.json import Json, Jsonb

from tests.server.support import one, state

ID = UUID("12345678-1234-5678-1234-567812345678")
VALUES = {
    "true": True,
    "(-128)::TINYINT": -128,
    "65535::USMALLINT": 65535,
    "4294967295::UINTEGER": 4294967295,
    "(-9223372036854775808)::BIGINT": -(2**63),
    "18446744073709551615::UBIGINT": Decimal(2**64 - 1),
    "(SELECT sum(home_goals) FROM matches WHERE league = 'X1')": Decimal(3),
    "340282366920938463463374607431768211455::UHUGEINT": Decimal(2**128 - 1),
    "(-0.00001)::DECIMAL(38, 12)": Decimal("-0.00001"),
    "0.5::DECIMAL(3, 3)": Decimal("0.5"),
    "0.0::DECIMAL(4, 1)": Decimal(0),
    "1.5::REAL": 1.5,
    "0.1::DOUBLE + 0.2": 0.1 + 0.2,
    "1e-300": 1e-300,
    "'-inf'::DOUBLE": -math.inf,
    "'Málaga ⚽'": "Málaga ⚽",
    "''": "",
    "'b'::ENUM('a', 'b')": "b",
    "'101'::BIT": "101",
    "'12:00:00+01'::TIMETZ": "12:00:00+01",
    "unhex('00ff5c')": b"\x00\xff\\",
    "DATE '1888-09-08'": date(1888, 9, 8),
    "TIME '15:00:01.25'": time(15, 0, 1, 250000),
    "TIMESTAMP '1999-05-26 21:30:00.000001'": datetime(1999, 5, 26, 21, 30, 0, 1),
    "'2021-08-14 12:30:00'::TIMESTAMP_NS": datetime(2021, 8, 14, 12, 30),
    "TIMESTAMPTZ '2021-08-14 12:30:00+01'": datetime(2021, 8, 14, 11, 30, tzinfo=UTC),
    "INTERVAL '2 months 3 days -90 minutes'": timedelta(days=63, minutes=-90),
    f"UUID '{ID}'": ID,
    "[1, NULL, 3]": [1, None, 3],
    "[]::DOUBLE[]": [],
    "[]::DATE[]": [],
    "[0.5, 2]::DOUBLE[2]": [0.5, 2.0],
    "[1.25, NULL]": [Decimal("1.25"), None],
    "[true, false]": [True, False],
    "[DATE '2021-08-14']": [date(2021, 8, 14)],
    r"""['a b', '', 'NULL', NULL, '{"\,}']""": ["a b", "", "NULL", None, '{"\\,}'],
}
JSON_VALUES = {
    """'{"a": [1]}'::JSON""": {"a": [1]},
    "{'home': 0.5, 'team': 'Ashford'}": {"home": 0.5, "team": "Ashford"},
    "MAP {'a': 1}": {"a": 1},
    "[[1], [2, 3]]": [[1], [2, 3]],
    "[{'a': 1}]": [{"a": 1}],
}


def with_nulls(expressions):
    return f"SELECT {', '.join(f'CASE WHEN i = 1 THEN {sql} END' for sql in expressions)} FROM range(3) t(i) ORDER BY i"


@pytest.mark.parametrize("binary", [False, True])
def test_psycopg_reads_each_type_and_its_null(rita, binary):
    expected = {sql: value for sql, value in (VALUES | JSON_VALUES).items() if "[2]" not in sql}
    rows = rita.execute(with_nulls(expected), binary=binary).fetchall()
    assert dict(zip(expected, rows[1])) == expected
    assert rows[0] == rows[2] == (None,) * len(expected)
    assert rita.execute("SELECT [0.5, 2]::DOUBLE[2], NULL", binary=binary).fetchone() == ([0.5, 2.0], None)


@pytest.mark.parametrize("binary", [False, True])
def test_very_wide_rows_are_sent_in_slices(rita, binary):
    query = """
        SELECT repeat('a', 30000 + i), DATE '2020-01-01' + i::INT, [i / 2], nullif(i % 3, 0), to_days(i::INT)
        FROM range(700) t(i)
    """
    assert rita.execute(query, binary=binary).fetchall() == [
        ("a" * (30000 + i), date(2020, 1, 1) + timedelta(i), [i / 2], i % 3 or None, timedelta(i)) for i in range(700)
    ]


def test_repeated_floats_and_dates(rita):
    query = "SELECT nullif(i % 5, 0) / 4, NULL::DOUBLE, DATE '2020-01-01' + nullif(i % 3, 0)::INT FROM range(9000) t(i)"
    assert rita.execute(query).fetchall() == [
        (i % 5 / 4 or None, None, date(2020, 1, 1 + i % 3) if i % 3 else None) for i in range(9000)
    ]


def test_special_values_are_spelt_as_in_postgresql(rita):
    result = rita.pgconn.exec_(b"SELECT 'nan'::DOUBLE, '-nan'::DOUBLE, 'inf'::REAL, 'infinity'::DATE, 2::DOUBLE")
    assert [result.get_value(0, i) for i in range(5)] == [b"NaN", b"NaN", b"Infinity", b"infinity", b"2"]


def test_asyncpg_reads_values_and_learns_parameter_types(served):
    async def check():
        connection = await asyncpg.connect(**served.arguments("rita"), database="footsql")
        assert dict(zip(VALUES, await connection.fetchrow(f"SELECT {', '.join(VALUES)}"))) == VALUES
        assert await connection.fetchval("SELECT ['infinity', '-infinity']::DATE[]") == [date.max, date.min]
        query = (
            "SELECT match_id FROM matches WHERE league = $1 AND match_date > $2 AND home_goals < $3 ORDER BY 1 LIMIT $4"
        )
        assert [tuple(row) for row in await connection.fetch(query, "X1", date(2021, 8, 15), 5, 1)] == [(2,)]
        assert await connection.fetchval("SELECT count(*) FROM matches WHERE match_id = ANY($1)", [1, 3, 9]) == 2
        assert await connection.fetchval("SELECT name FROM clubs WHERE budget < $1", Decimal("0.051")) == "Bexley"
        sent = (7, Decimal("-1234.567891"), ["a", None], ID, timedelta(1, 2, 3), b"\0", '{"a": 1}', 0.1, time(1, 2))
        casts = "int numeric text[] uuid interval bytea json float time".split()  # noqa: SIM905
        query = "SELECT " + ", ".join(f"${number}::{name}" for number, name in enumerate(casts, 1))
        assert tuple(await connection.fetchrow(query, *sent)) == sent
        async with connection.transaction():
            assert [row[0] async for row in connection.cursor("FROM range($1::int)", 25, prefetch=7)] == list(range(25))
        await connection.reset()  # as a pool does
        await connection.close()

    asyncio.run(check())


TEXT = st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]))
PARAMETERS = st.one_of(
    st.booleans(),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(allow_nan=False),
    st.decimals(-(10**15), 10**15, places=9),
    TEXT,
    st.binary(),
    st.dates(),
    st.times(),
    st.datetimes(),
    st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1), timezones=st.just(UTC)),
    st.timedeltas(timedelta(-99_999), timedelta(99_999)),
    st.uuids(),
    st.lists(st.integers(-(2**31), 2**31 - 1), min_size=1),
    st.lists(st.dates(), min_size=1),
)


@pytest.mark.parametrize("marker", ["%t", "%b"])
@pytest.mark.parametrize("binary", [False, True])
def test_parameters_come_back_unchanged(served, marker, binary):
    with served.connect("rita") as connection:

        @given(st.lists(PARAMETERS, min_size=1, max_size=6), st.lists(TEXT | st.none()))
        def check(values, words):
            query = f"SELECT {', '.join([marker] * len(values))}, {marker}::text[]"
            assert connection.execute(query, [*values, words], binary=binary).fetchone() == (*values, words)

        check()


def test_json_parameters(rita):
    assert rita.execute("SELECT %t, %b", [Json({"a": 1}), Jsonb([1])]).fetchone() == ({"a": 1}, [1])


def test_a_parameter_is_never_rounded_or_run(rita):
    assert state(rita, "SELECT * FROM matches WHERE home_goals = %s", ["1.6"]) == "22P02"
    assert one(rita, "SELECT count(*) FROM matches WHERE home_team LIKE %s", ["' OR true --"]) == 0
