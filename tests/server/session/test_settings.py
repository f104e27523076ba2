"""Settings: their spellings, their transactions, and time zones. The expected values are PostgreSQL 15's."""

import asyncio
import random
import re
from contextlib import suppress

import asyncpg
import psycopg
import pytest

from tests.server.support import one, state

READ_ONLY = "default_transaction_read_only"
NOON = "SELECT (TIMESTAMPTZ '2021-07-01 12:00:00+00')::TEXT"
SPELLINGS = [
    *((READ_ONLY, word, "on") for word in ("ON", "True", "t", "YES", "y", "1")),
    *((READ_ONLY, word, "off") for word in ("OFF", "of", "FALSE", "n", "0")),
    ("standard_conforming_strings", "Yes", "on"),
    ("client_min_messages", "WARNING", "warning"),
    ("client_min_messages", "Debug", "debug2"),
    ("client_min_messages", "info", "info"),
    ("bytea_output", "HEX", "hex"),
    ("statement_timeout", "120000", "2min"),
    ("lock_timeout", "1.5s", "1500ms"),
    ("extra_float_digits", "+2", "2"),
    ("client_encoding", "windows-1252", "WIN1252"),
    ("TimeZone", "europe/london", "Europe/London"),
]


@pytest.mark.parametrize(("name", "spelling", "shown"), SPELLINGS)
def test_a_value_is_read_alike_by_every_route(served, ann, name, spelling, shown):
    ann.execute(f"SET {name.upper()} = '{spelling}'")
    assert one(ann, f"SHOW {name}") == shown
    ann.execute("RESET ALL")
    assert one(ann, "SELECT set_config(%s, %s, %s)", [name, spelling, False]) == shown
    assert one(ann, f"SELECT current_setting('{name}')") == shown
    with served.connect(options=f"-c {name}={spelling}") as connection:
        connection.execute("RESET ALL")
        assert one(connection, f"SHOW {name}") == shown


@pytest.mark.parametrize(
    "assignment",
    ["jit = 'o'", "jit = ''", "jit = 2", "client_min_messages = debug6", "extra_float_digits = 4", "lock_timeout = -1"],
)
def test_a_bad_value_is_refused(ann, assignment):
    assert state(ann, f"SET {assignment}") == "22023"


@pytest.mark.parametrize(
    "sql",
    [
        f"SET {READ_ONLY} = 'ON'",
        f"SELECT pg_catalog.set_config('{READ_ONLY}', 'TRUE', 'f')",
        "BEGIN; SET transaction_read_only TO yes",
        "BEGIN; SELECT set_config('transaction_read_only', '1', true)",
        f"SET {READ_ONLY} = on; COMMIT; BEGIN; SET {READ_ONLY} = off",
        "BEGIN READ ONLY; RESET ALL",
    ],
)
def test_read_only_stops_writes(ann, sql):
    ann.execute(sql)
    assert state(ann, "CREATE TABLE never_made (a INT)") == "25006"


def test_a_read_only_transaction_stays_so_once_it_has_read(ann):
    assert state(ann, "BEGIN READ ONLY; SELECT 1; SET TRANSACTION READ WRITE") == "25001"


def test_options_are_split_as_postgresql_does(served):
    options = r"-c application_name=it's\ me --default-transaction-read-only=YES -cjit=1"
    with served.connect(options=options) as connection:
        assert [one(connection, f"SHOW {name}") for name in ("application_name", READ_ONLY, "jit")] == [
            "it's me",
            "on",
            "on",
        ]
    with pytest.raises(psycopg.OperationalError, match="jit"):
        served.connect(options="-c jit")


def test_set_config_can_be_prepared_and_the_start_up_message_takes_any_spelling(served):
    async def run():
        connection = await asyncpg.connect(**served.arguments(), database="footsql", server_settings={READ_ONLY: "ON"})
        found = [await connection.fetchval("SELECT set_config($1, $2, $3)", "jit", "Y", False)]
        found += [await connection.fetchval(f"SHOW {name}") for name in ("jit", "transaction_read_only")]
        await connection.close()
        return found

    assert asyncio.run(run()) == ["on", "on", "on"]


def test_set_config_never_changes_a_setting_for_a_call_that_is_not_made(ann):
    with suppress(psycopg.errors.FeatureNotSupported):
        ann.execute("SELECT set_config('application_name', 'no', false) WHERE false")
    assert one(ann, "SHOW application_name") == ""
    assert one(ann, "SELECT set_config('bytea_output', 'hex', false) FROM pg_settings WHERE name = 'jit'") == "hex"


# Each step is one query, and application_name after it. `SET a` sets it to a, and `!` is a statement that fails.
@pytest.mark.parametrize(
    "steps",
    [
        {"BEGIN; SET a": "a", "ROLLBACK": ""},
        {"BEGIN; SET a; SET LOCAL b": "b", "COMMIT": "a"},
        {"BEGIN; SET LOCAL a; SET b": "b", "COMMIT": "b"},
        {"SET a": "a", "BEGIN; RESET application_name": "", "ABORT": "a", "BEGIN; RESET ALL": "", "ROLLBACK": "a"},
        {"BEGIN; SET a; SAVEPOINT s; SET b": "b", "ROLLBACK TO s": "a", "SET c; ROLLBACK TO s": "a", "COMMIT": "a"},
        {"BEGIN; SET LOCAL a; SAVEPOINT s; SET b; ROLLBACK TO s": "a", "COMMIT": ""},
        {"BEGIN; SAVEPOINT s; SET LOCAL a; RELEASE s": "a", "COMMIT": ""},
        {"BEGIN; SET a; SAVEPOINT s; SET b": "b", "!": "a", "ROLLBACK TO s; COMMIT": "a"},
        {"BEGIN; SET a": "a", "!": "", "COMMIT": ""},
        {"SET a; !": "", "SET b; COMMIT; SET c; !": "b", "SET d; BEGIN; ROLLBACK": "b", "SET LOCAL e": "b"},
        {"BEGIN; SELECT set_config('application_name', 'a', false)": "a", "ROLLBACK": ""},
        {"BEGIN; SELECT set_config('application_name', 'a', true)": "a", "COMMIT": ""},
    ],
    ids=" | ".join,
)
def test_a_change_is_part_of_its_transaction(ann, steps):
    for step, expected in steps.items():
        sql = re.sub(r"\b(SET|SET LOCAL) ([a-e])\b", r"\1 application_name = \2", step).replace("!", "SELECT nothing")
        with suppress(psycopg.errors.UndefinedColumn):
            ann.execute(sql)
        assert ann.info.parameter_status("application_name") == expected, step
    assert one(ann, "SHOW application_name") == expected


def test_a_failed_pipeline_undoes_its_settings(ann):
    with pytest.raises(psycopg.errors.UndefinedColumn), ann.pipeline():
        ann.execute("SET application_name = 'piped'")
        ann.execute("SELECT nothing")
    assert one(ann, "SHOW application_name") == ""


@pytest.mark.parametrize("ending", ["ROLLBACK", "COMMIT", "ROLLBACK TO s"])
def test_queries_go_back_to_the_earlier_zone_after_a_failure(ann, ending):
    ann.execute("BEGIN; SAVEPOINT s; SET TIME ZONE 'Asia/Tokyo'")
    assert one(ann, NOON) == "2021-07-01 21:00:00+09"
    assert state(ann, "SELECT 'a'::INT") == "22P02"
    ann.execute(ending)
    assert (one(ann, NOON), ann.info.parameter_status("TimeZone")) == ("2021-07-01 12:00:00+00", "UTC")


@pytest.mark.parametrize(
    ("zone", "shown", "noon"),
    [
        ("'GMT+05:30'", "GMT+05:30", "06:30:00-05:30"),
        ("'GMT-05:45'", "GMT-05:45", "17:45:00+05:45"),
        ("'gmt-5'", "GMT-5", "17:00:00+05"),
        ("'UTC+00:20'", "UTC+00:20", "11:40:00-00:20"),
        ("'+05:30'", "+05:30", "06:30:00-05:30"),
        ("'<+03>-3'", "<+03>-3", "15:00:00+03"),
        ("'JST-9'", "JST-9", "21:00:00+09"),
        ("'-8'", "<-08>+08", "04:00:00-08"),
        ("-3", "<-03>+03", "09:00:00-03"),
        ("5.5", "<+05:30>-05:30", "17:30:00+05:30"),
        ("0", "<+00>-00", "12:00:00+00"),
        ("INTERVAL '-08:00' HOUR TO MINUTE", "<-08>+08", "04:00:00-08"),
        ("'Etc/GMT+5'", "Etc/GMT+5", "07:00:00-05"),
        ("'EST5EDT'", "EST5EDT", "08:00:00-04"),
        ("'asia/kolkata'", "Asia/Kolkata", "17:30:00+05:30"),
    ],
)
def test_time_zones(served, ann, monkeypatch, zone, shown, noon):
    ann.execute(f"SET TIME ZONE {zone}")
    monkeypatch.setenv("PGTZ", shown)  # libpq puts it in the start-up message
    with served.connect() as started:
        for connection in (ann, started):
            assert connection.info.parameter_status("TimeZone") == shown
            assert one(connection, NOON) == f"2021-07-01 {noon}"


def test_any_posix_offset_counts_west(ann):
    for minutes in random.Random(1).sample(range(-15 * 60, 15 * 60), 30):
        ann.execute(f"SET TIME ZONE 'GMT{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}'")
        assert one(ann, "SELECT extract(timezone FROM now())") == -60 * minutes


@pytest.mark.parametrize("zone", ["BST", "IST", "UTC+0530", "GMT+5:60", ""])
def test_what_postgresql_takes_for_no_zone_is_refused(ann, zone):
    assert state(ann, f"SET TIME ZONE '{zone}'") == "22023"
