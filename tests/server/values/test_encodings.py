"""Client encodings, both ways. The expected bytes and errors are PostgreSQL 15's."""

import psycopg
import pytest

from tests.server.support import one, state

# In SJIS, BIG5 and GBK, the second byte of the first character is that of a backslash.
SAMPLES = [
    ("WIN1252", "Šeško €", "8a659a6b6f2080"),
    ("LATIN1", "Málaga", "4de16c616761"),
    ("LATIN2", "Łódź", "a3f364bc"),
    ("LATIN9", "€", "a4"),
    ("WIN1251", "Зенит", "c7e5ede8f2"),
    ("WIN1254", "Beşiktaş", "4265fe696b7461fe"),
    ("KOI8R", "Зенит", "fac5cec9d4"),
    ("SJIS", "ソ浦和", "835c89599861"),
    ("BIG5", "功", "a55c"),
    ("GBK", "乗", "815c"),
    ("EUC_KR", "서울", "bcadbfef"),
]


def spelled(text):
    """SQL in ASCII for any text, so that a fault on the way in cannot hide one on the way out."""
    return " || ".join(f"chr({ord(letter)})" for letter in text)


@pytest.mark.parametrize(("encoding", "text", "data"), SAMPLES)
def test_text_is_converted_both_ways(served, encoding, text, data):
    with served.connect(client_encoding=encoding) as connection:
        assert connection.info.parameter_status("client_encoding") == encoding
        assert one(connection, "SELECT pg_client_encoding()") == encoding
        assert connection.execute(f"SELECT {spelled(text)}").pgresult.get_value(0, 0).hex() == data
        same = f"SELECT '{text}' = {spelled(text)}, %t = '{text}', %b = '{text}', (%b::text[])[1] = '{text}'"
        assert connection.execute(same, [text, text, [text]]).fetchone() == (True, True, True, True)
        query = f"""SELECT '{text}' AS "{text}", NULL::text, '\\xe9'::bytea"""
        for binary in (False, True):
            cursor = connection.execute(query, binary=binary)
            assert (cursor.description[0].name, cursor.fetchone()) == (text, (text, None, b"\xe9"))
        assert connection.execute(f"SELECT ARRAY['{text}', NULL]", binary=True).fetchone() == ([text, None],)
        assert connection.execute(f"SELECT ARRAY['{text[0]}']").pgresult.get_value(0, 0)[1:2] != b'"'
        with connection.cursor().copy(f"COPY (SELECT '{text}') TO STDOUT") as copy:
            assert b"".join(copy).hex() == data + "0a"
        with pytest.raises(psycopg.errors.UndefinedTable, match=text):
            connection.execute(f'SELECT * FROM "{text}"')


def test_copy_takes_an_encoding_of_its_own(ann):
    with ann.cursor().copy("""COPY (SELECT 'é' AS "á") TO STDOUT (FORMAT csv, HEADER, ENCODING 'latin1')""") as copy:
        assert b"".join(copy) == b"\xe1\n\xe9\n"


@pytest.mark.parametrize(
    "sql", ["SELECT chr(321)", "SELECT ARRAY[chr(321)]", "SELECT * FROM polish", "SELECT * FROM polish WHERE false"]
)
def test_a_character_that_the_client_lacks_is_an_error(ann, sql):
    ann.execute('CREATE TABLE IF NOT EXISTS polish AS SELECT 1 AS "Ł"')
    ann.execute("SET NAMES 'WIN1252'")
    with pytest.raises(psycopg.errors.UntranslatableCharacter) as caught:
        ann.execute(sql)
    assert caught.value.diag.message_primary == (
        'character with byte sequence 0xc5 0x81 in encoding "UTF8" has no equivalent in encoding "WIN1252"'
    )
    assert one(ann, "SELECT chr(233)") == "é"


@pytest.mark.parametrize(("encoding", "letter"), [("EUC_KR", "똠"), ("LATIN1", "€"), ("SJIS", "é")])
def test_no_substitute_is_sent(ann, encoding, letter):
    ann.execute(f"SET client_encoding = '{encoding}'")
    assert state(ann, f"SELECT {spelled(letter)}") == "22P05"


@pytest.mark.parametrize(
    ("encoding", "data", "expected"),
    [
        ("WIN1252", b"\x81", "22P05"),
        ("UTF8", b"\xe9", "22021"),
        ("SQL_ASCII", b"\xe9", "22021"),
        ("SJIS", b"\x81", "22021"),
    ],
)
def test_bytes_that_are_no_character_are_an_error(ann, encoding, data, expected):
    ann.execute(f"SET client_encoding = '{encoding}'")
    assert state(ann, b"SELECT '" + data + b"'") == expected
    result = ann.pgconn.exec_params(b"SELECT $1::text", [data])
    assert result.error_field(psycopg.pq.DiagnosticField.SQLSTATE).decode() == expected


def test_the_encoding_follows_the_transaction(ann):
    ann.execute("BEGIN; SET client_encoding = 'LATIN1'")
    assert ann.execute("SELECT chr(233)").pgresult.get_value(0, 0) == b"\xe9"
    assert ann.pgconn.exec_(b"ROLLBACK; SELECT chr(233)").get_value(0, 0) == b"\xc3\xa9"
    assert ann.info.encoding == "utf-8"
