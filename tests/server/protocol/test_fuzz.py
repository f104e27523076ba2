"""Seeded fuzzing of the wire. Set FOOTSQL_FUZZ_EXAMPLES for a longer run."""

import os
import struct

from hypothesis import given, settings
from hypothesis import strategies as st
from psycopg.pq import DiagnosticField

from footsql.server.values.types import BY_OID
from tests.server.support import SYNC, Raw, message

FUZZ_EXAMPLES = int(os.environ.get("FOOTSQL_FUZZ_EXAMPLES", "100"))
WORDS = """
    SELECT FROM WITH AS line x 1 'a' '{1}' 'YYYY' $1 $2 ( ) [ ] , . :: ; = - || ANY LIKE CAST numeric regclass bytea
    public pg_catalog pg_class OPERATOR COLLATE to_char generate_series set_config current_user BEGIN COMMIT ROLLBACK TO
    SAVEPOINT RELEASE SET SHOW RESET DECLARE CURSOR FOR FETCH MOVE CLOSE ALL COPY STDOUT HEADER NULL EXPLAIN PIVOT ON
    INSERT INTO CREATE TABLE MODEL DROP ALTER COMMENT COLUMN ols E'\\x' 'unclosed DEALLOCATE timezone
""".split()  # noqa: SIM905
SQL = st.one_of(
    st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join),
    st.sampled_from(
        ["SELECT $1", "FROM range(5)", "BEGIN", "DECLARE a CURSOR FOR FROM line", "FETCH a", "COPY line TO STDOUT"]
    ),
).map(lambda sql: sql.encode() + b"\0")
NAME = st.sampled_from([b"\0", b"a\0"])


def counted(items, most=2):
    return st.lists(items, max_size=most).map(lambda found: struct.pack(">H", len(found)) + b"".join(found))


def built(kind, *parts):
    return st.tuples(*parts).map(lambda fields: message(kind, b"".join(fields)))


FORMATS = counted(st.sampled_from([b"\0\0", b"\0\1"]))
VALUE = st.binary(max_size=24).map(lambda data: struct.pack(">i", len(data)) + data) | st.just(b"\xff" * 4)
OID = st.sampled_from([0, 999, *BY_OID]).map(lambda oid: struct.pack(">I", oid))
MESSAGE = st.one_of(
    built(b"Q", SQL),
    built(b"P", NAME, SQL, counted(OID)),
    built(b"B", NAME, NAME, FORMATS, counted(VALUE), FORMATS),
    built(b"D", st.sampled_from([b"S", b"P"]), NAME),
    built(b"C", st.sampled_from([b"S", b"P"]), NAME),
    built(b"E", NAME, st.integers(-1, 3).map(lambda rows: struct.pack(">i", rows))),
    st.tuples(OID, st.sampled_from([b"\0\0", b"\0\1"]), VALUE).map(
        lambda parameter: (
            message(b"P", b"\0SELECT $1\0\0\1" + parameter[0])
            + message(b"B", b"\0\0\0\1" + parameter[1] + b"\0\1" + parameter[2] + b"\0\0")
            + message(b"E", bytes(5))
        )
    ),
    st.builds(message, st.sampled_from([bytes([kind]) for kind in b"QPBDECHFdcfp"]), st.binary(max_size=20)),
)


@settings(max_examples=FUZZ_EXAMPLES)
@given(st.lists(st.tuples(MESSAGE, st.sampled_from([b"", SYNC])), max_size=12))
def test_any_messages_get_answers_or_plain_errors(served, sent):
    with Raw(connection=served.connect("rita")) as raw:
        raw.send(*(b"".join(pair) for pair in sent), message(b"X"))
        while replies := raw.replies():
            assert not [body for kind, body in replies if kind == b"E" and b"CXX000\0" in body]


# Spaces part the tokens, and blank lines the scripts.
VALID = r"""
    SELECT CAST ( 1.5 AS pg_catalog . numeric ( 3 , 1 ) ) , '{1}' :: int [ ] , 'clubs' :: regclass :: text , (
    1 ) :: float

    SELECT to_char ( 1 , '9' :: text ) , 'a' LIKE lower ( 'a\_' ) || 'b' , 'a' = ANY ( '{a}' ) , 'a' SIMILAR
    TO 'a'

    SELECT set_config ( 'jit' , 'off' , false ) , current_user , generate_series ( 1 , 2 ) FROM
    generate_series ( 1 , 2 ) s

    SELECT indkey [ 0 ] FROM footsql . pg_catalog . pg_index WHERE 'a' OPERATOR ( pg_catalog . ~ ) 'a' COLLATE
    pg_catalog . default

    COPY public . clubs ( name ) TO STDOUT WITH ( FORMAT csv , HEADER true , NULL E'\t' , DELIMITER AS ';' )

    DECLARE c BINARY NO SCROLL CURSOR WITH HOLD FOR SELECT 1 ; FETCH FORWARD 2 FROM c ; MOVE ALL IN c ; CLOSE
    c

    BEGIN ISOLATION LEVEL SERIALIZABLE , READ ONLY ; SAVEPOINT a ; ROLLBACK TO SAVEPOINT a ; RELEASE a ; END

    SET LOCAL TIME ZONE 'UTC' ; SET search_path TO public , pg_catalog ; SHOW TIME ZONE ; RESET ALL ;
    DEALLOCATE ALL

    EXPLAIN ( ANALYZE ) PIVOT clubs ON name USING sum ( budget )

    CREATE OR REPLACE TEMP TABLE t ( a numeric ) ; COMMENT ON COLUMN t . a IS 'a' ; ALTER TABLE t RENAME TO u
    ; DROP TABLE u

    CREATE TEMP TABLE t AS SELECT 1 AS a ; WITH b AS ( FROM t ) INSERT INTO t FROM b RETURNING a ; DROP TABLE
    t

    SELECT $1 :: int , $2 FROM ols ( $3 , ( FROM line WHERE x = ANY ( $4 ) ) )
""".split("\n\n")  # noqa: SIM905


def test_damaged_statements_get_plain_errors(served):
    with served.connect() as connection:

        @settings(max_examples=FUZZ_EXAMPLES)
        @given(
            st.sampled_from(VALID), st.integers(0, 40), st.integers(0, 40), st.lists(st.sampled_from(WORDS), max_size=1)
        )
        def check(valid, start, length, inserted):
            words = valid.split()
            words[start % len(words) : start % len(words) + length] = inserted
            sql, link = " ".join(words).encode(), connection.pgconn
            for result in (link.exec_(sql), link.prepare(b"", sql), link.describe_prepared(b"")):
                assert result.error_field(DiagnosticField.SQLSTATE) != b"XX000", result.error_message
            link.exec_(b"ROLLBACK; DISCARD ALL")

        check()


@settings(max_examples=FUZZ_EXAMPLES)
@given(st.binary(max_size=40), st.binary(max_size=40), st.integers(0, 2))
def test_no_bytes_log_in_without_the_password(served, first, final, steps):
    opening = b"n,,n=,r=abc" if steps == 2 else first
    start = message(b"", struct.pack(">i", 3 << 16) + b"user\0ann\0\0") if steps else b""
    with Raw(served) as raw:
        raw.send(
            start, message(b"p", b"SCRAM-SHA-256\0" + struct.pack(">i", len(opening)) + opening), message(b"p", final)
        )
        assert (b"R", bytes(4)) not in raw.replies()
