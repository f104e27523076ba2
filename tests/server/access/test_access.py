"""Each guard: logging in, a reader's writes, an analyst's reach, and files by every route."""

import shutil
import subprocess

import psycopg
import pytest

import footsql
from tests.server.support import Served, add_accounts, command, one, require, state

DENIED = "42501"


def test_a_wrong_password_and_an_unknown_user_fail_alike(served):
    for user in ("ann", "nobody"):
        with pytest.raises(psycopg.OperationalError, match=f'password authentication failed for user "{user}"'):
            served.connect(user, password="wrong")
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        served.connect("nobody")
    with pytest.raises(psycopg.OperationalError, match='Connect to "footsql"'):
        served.connect(dbname="postgres")


def test_the_first_start_makes_an_account_and_shows_it_once(tmp_path):
    with Served(tmp_path / "new.duckdb") as server:
        url = server.process.stdout.readline().strip()
        assert url.endswith(f"@127.0.0.1:{server.port}/footsql")
        with psycopg.connect(url) as connection:
            assert one(connection, "SELECT current_user") == "analyst"
    with Served(tmp_path / "new.duckdb") as server:
        server.stop()
    assert "postgresql://" not in server.stdout + server.stderr
    password = psycopg.conninfo.conninfo_to_dict(url)["password"].encode()
    assert not [file for file in tmp_path.iterdir() if password in file.read_bytes()]


def test_accounts_change_while_the_server_runs(served):
    password = served.footsql("users", "add", "carl", "--role", "reader").stdout.strip()
    assert "carl  reader" in served.footsql("users", "list").stdout
    assert "already" in served.footsql("users", "add", "carl", "--role", "analyst", check=False).stderr
    assert (
        "empty"
        in served.footsql("users", "add", "x", "--role", "reader", "--password-stdin", input="", check=False).stderr
    )
    with served.connect("carl", password=password) as connection:
        served.footsql("users", "remove", "carl")
        with pytest.raises(psycopg.OperationalError):
            connection.execute("SELECT pg_sleep(10)")
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        served.connect("carl", password=password)


def test_beyond_loopback_needs_tls(path):
    done = subprocess.run(
        command(path, "serve", "--host", "0.0.0.0", "--port", 0), capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 1 and "--tls-cert" in done.stderr


def test_tls(path, tmp_path):
    openssl, cert, key = require(shutil.which("openssl"), "openssl"), tmp_path / "cert.pem", tmp_path / "key.pem"
    options = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([openssl, *options.split(), "-keyout", key, "-out", cert], check=True, capture_output=True)
    with Served(path, "--host", "0.0.0.0", "--tls-cert", cert, "--tls-key", key) as server:
        with server.connect(sslmode="verify-full", sslrootcert=cert) as connection:
            assert connection.pgconn.ssl_in_use
            assert len(connection.execute("FROM range(50000)").fetchall()) == 50_000
        with pytest.raises(psycopg.OperationalError, match="requires TLS"):
            server.connect(sslmode="disable")


LOADED_DATA = [
    "INSERT INTO matches (league) VALUES ('X1')",
    "UPDATE public.matches SET home_goals = 9",
    'DELETE FROM "MATCHES"',
    "TRUNCATE matches",
    "DROP TABLE matches",
    "DROP VIEW IF EXISTS match_totals",
    "CREATE OR REPLACE VIEW match_totals AS SELECT 1",
    "CREATE OR REPLACE TABLE line AS SELECT 1",
    "CREATE TEMP TABLE matches AS SELECT 1",
    "ALTER TABLE matches ADD COLUMN a INT",
    "COMMENT ON TABLE matches IS '[owner: ann]'",
    "COMMENT ON COLUMN matches.league IS 'a'",
    "INSERT INTO team_aliases VALUES ('a', 'b', NULL)",
    "DELETE FROM model_store.versions",
    "UPDATE model_store.versions SET author = NULL",
    "CREATE TABLE model_store.mine (a INT)",
    "CREATE TABLE child (id INT REFERENCES clubs (club_id))",
    "CREATE TABLE counter (id BIGINT DEFAULT nextval('footsql_meta.typed_ids'))",
    "SELECT nextval('footsql_meta.typed_ids')",
    "WITH gone AS (DELETE FROM matches RETURNING 1) SELECT 1",
    "WITH a AS (SELECT 1) DELETE FROM matches",
    "MERGE INTO matches USING line ON true WHEN MATCHED THEN DELETE",
    "EXPLAIN ANALYZE DELETE FROM matches",
    "EXPLAIN (ANALYZE) DELETE FROM matches",
    "COPY (DELETE FROM matches RETURNING 1) TO STDOUT",
    "COPY matches FROM STDIN",
    "PREPARE p AS DELETE FROM matches",
    "CREATE MACRO ln(x) AS 0",
    "CREATE TEMP MACRO ln(x) AS 0",
    "CREATE OR REPLACE MACRO model.xg(r) AS 0",
    "CREATE VIEW duckdb_tables AS SELECT 1",
    "CREATE TEMP TABLE footsql_rows_1 AS SELECT 1",
    "CREATE SCHEMA mine",
    "SET threads = 1",
    "SET GLOBAL memory_limit = '1MB'",
    "RESET enable_external_access",
    "PRAGMA threads = 1",
    "USE temp",
    "CHECKPOINT",
    "FROM enable_logging()",
    "CALL force_checkpoint()",
    "INSTALL json",
    "LOAD json",
    "CREATE SECRET (TYPE http)",
    "SELECT current_setting('TimeZone') FROM duckdb_settings()",
]


@pytest.mark.parametrize("user", ["rita", "ann"])
def test_no_account_changes_loaded_data_or_the_server(served, user):
    with served.connect(user) as connection:
        for sql in LOADED_DATA:
            for opening in ("", "BEGIN READ WRITE; "):
                assert state(connection, opening + sql) == DENIED, sql
                connection.execute("COMMIT")
        assert one(connection, "SELECT sum(home_goals) FROM matches WHERE league = 'X1'") == 3


def test_a_reader_makes_nothing(rita):
    for sql in (
        "CREATE TABLE t (a INT)",
        "CREATE TEMP VIEW v AS SELECT 1",
        "CREATE MODEL m USING ols('y ~ x') AS FROM line",
    ):
        assert state(rita, sql) == DENIED


@pytest.fixture(scope="module")
def guarded(template, tmp_path_factory):
    """A server whose owner had left views, macros and a model over a file."""
    folder = tmp_path_factory.mktemp("guarded")
    (folder / "secret.csv").write_text("x,y\n1,4242\n2,4243\n3,4245\n")
    add_accounts(path := shutil.copy(template, folder / "club.duckdb"))
    with footsql.connect(path) as db:
        db.sql(f"""
            CREATE VIEW over_file AS FROM '{folder / "secret.csv"}';
            CREATE VIEW over_view AS FROM over_file;
            CREATE MACRO bytes_of(file) AS (SELECT content FROM read_blob(file));
            CREATE MACRO rows_of(name) AS TABLE FROM query_table(name);
            CREATE MODEL from_file USING ols('y ~ x') AS FROM over_view;
        """)
    with Served(path) as server:
        yield server


FILE_ROUTES = [
    "FROM '{file}'",
    'FROM "{file}"',
    "FROM club.duckdb",
    "FROM read_csv('{file}')",
    "FROM system.main.READ_BLOB('{file}')",
    "SELECT (SELECT content FROM read_text('{file}'))",
    "FROM glob('{file}')",
    "DESCRIBE '{file}'",
    "SUMMARIZE '{file}'",
    "EXPLAIN FROM '{file}'",
    "PIVOT '{file}' ON x USING sum(y)",
    "FROM query('FROM read_text(''{file}'')')",
    "FROM query_table('{file}')",
    "FROM histogram('{file}', x)",
    "SELECT json_serialize_plan('FROM ''{file}''')",
    "FROM over_view",
    "FROM rows_of('over_file')",
    "FROM rows_of('{file}')",
    "FROM rows_of(concat('club', chr(46), 'duckdb'))",
    "SELECT bytes_of('{file}')",
    "SELECT '{file}'.bytes_of()",
    "FROM ols('y ~ x', '{file}')",
    "FROM ols('y ~ x', line, ridge := (SELECT count(*) FROM read_text('{file}')))",
    "FROM predict('from_file', read_csv('{file}'))",
    "FROM residuals('from_file')",
    "CREATE TABLE taken AS FROM '{file}'",
    "CREATE VIEW taken AS FROM read_text('{file}')",
    "CREATE MODEL taken USING ols('y ~ x') AS FROM '{file}'",
    "COPY (FROM '{file}') TO STDOUT",
    "COPY line FROM '{file}'",
    "COPY line TO '{file}.out'",
    "WITH c AS (COPY line TO '{file}.out') SELECT 1",
    "EXPORT DATABASE '{file}.out'",
    "ATTACH '{file}.out' AS other",
]
# The formula's own rules refuse these before the server's do.
IN_FORMULAS = [
    "FROM ols('y ~ I((SELECT max(y) FROM read_csv(''{file}'')))', line)",
    "FROM ols('y ~ octet_length(bytes_of(''{file}''))', line)",
    "FROM ols('y ~ x', line, weights := '(SELECT count(*) FROM read_text(''{file}''))')",
    "FROM ols('y ~ x', line, weights := '1) FROM line; COPY line TO ''{file}.out''; SELECT (1')",
]


@pytest.mark.parametrize("user", ["rita", "ann"])
def test_no_account_reaches_a_file(guarded, user):
    folder = guarded.path.parent
    with guarded.connect(user) as connection:
        # DuckDB's own lock leaves the database file open to it, so only vetting guards that one.
        for file in (folder / "secret.csv", guarded.path):
            for route in FILE_ROUTES + IN_FORMULAS:
                with pytest.raises(psycopg.Error) as caught:
                    connection.execute(route.format(file=file))
                assert "4242" not in str(caught.value)
                assert route in IN_FORMULAS or "ccount" in str(caught.value) or "reader" in str(caught.value), route
        assert state(connection, "FROM read_text(%s)", [str(guarded.path)]) == DENIED
        assert one(connection, "SELECT count(*) FROM rows_of(line)") == 40
        assert one(connection, "SHOW MODELS") == "from_file"
    assert not list(folder.glob("*.out"))


def test_a_view_that_the_owner_redefines_is_vetted_again(guarded):
    guarded.footsql("sql", "CREATE VIEW changing AS SELECT 1 AS a")
    with guarded.connect("rita") as connection:
        assert one(connection, "FROM changing") == 1
        guarded.footsql("sql", "BEGIN; CREATE OR REPLACE VIEW changing AS FROM duckdb_settings(); COMMIT")
        assert state(connection, "FROM changing") == DENIED


def test_analysts_own_what_they_make(served, ann, rita):
    ann.execute("""
        CREATE TABLE anns AS FROM line; CREATE VIEW anns_view AS FROM anns; CREATE TEMP TABLE anns_scratch (a INT);
        CREATE MODEL anns_model USING ols('y ~ x') AS FROM anns_view;
        COMMENT ON TABLE anns IS 'Mine.'; ALTER TABLE anns ADD COLUMN z INT; CREATE TABLE anns_old (a INT);
        ALTER TABLE anns_old RENAME TO anns_new
    """)
    assert one(rita, "SELECT count(*) FROM anns_view") == 40
    assert rita.execute(
        "SELECT tableowner, obj_description('anns'::regclass) FROM pg_tables WHERE tablename = 'anns'"
    ).fetchall() == [("ann", "Mine.")]
    changes = [
        "INSERT INTO anns VALUES (1, 2, 3)",
        "DROP TABLE anns_new",
        "REFRESH MODEL anns_model",
        "CREATE OR REPLACE MODEL ANNS_MODEL USING ols('y ~ 1') AS FROM line",
        "CREATE OR REPLACE VIEW anns_view AS FROM line",
        "DROP MODEL anns_model",
    ]
    with served.connect("bob") as bob:
        bob.execute('CREATE TABLE bobs (a INT); CREATE TABLE "only" (a INT)')
        for sql in [
            *changes,
            "DROP TABLE bobs, anns",
            "WITH a AS (DELETE FROM anns) DELETE FROM bobs",
            "ALTER TABLE bobs RENAME TO pg_class",
        ]:
            assert state(bob, sql) == DENIED, sql
        state(bob, "DELETE FROM only anns")
    for sql in changes:
        ann.execute(sql)
    assert one(ann, "SELECT count(*) FROM anns") == 41

    served.footsql(
        "sql", "CREATE OR REPLACE TABLE anns AS FROM line; CREATE MODEL anns_model USING ols('y ~ x') AS FROM line"
    )
    assert state(ann, "DELETE FROM anns") == state(ann, "DROP MODEL anns_model") == DENIED


@pytest.mark.parametrize(
    "call",
    [
        "system.main.current_setting('threads')",
        "getenv('HOME')",
        "json_serialize_plan('SELECT 1')",
        "nextval('footsql_meta.typed_ids')",
        "setval('footsql_meta.typed_ids', 5)",
        "write_log('a')",
    ],
)
def test_functions_that_reach_beyond_the_tables_are_barred(ann, call):
    name = call.partition("(")[0].rpartition(".")[2]
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match=f"An account cannot use {name}"):
        ann.execute(f"SELECT {call}")


def test_only_these_table_functions_are_open_to_accounts(db, rita):
    """A new one of DuckDB's is barred until it has been looked at, and added here."""
    open_to_all = set()
    for (name,) in db.sql("SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type = 'table'"):
        try:
            rita.execute(f"FROM system.main.{name}(no_such_option := 1)")  # so none of them runs
        except psycopg.errors.InsufficientPrivilege:
            continue
        except psycopg.Error:
            pass
        open_to_all.add(name)
    listings = "columns constraints dependencies functions indexes keywords schemas sequences tables types views"
    assert open_to_all == {
        *("range", "generate_series", "unnest", "repeat", "repeat_row", "summary", "json_each", "json_tree"),
        "query_table",  # of a plain name only
        *("pg_timezone_names", "pragma_collations", "pragma_show", "pragma_table_info", "pragma_version"),
        *(f"duckdb_{name}" for name in listings.split()),
    }


def test_a_model_belongs_to_the_author_of_its_current_version(served, ann):
    ann.execute("CREATE MODEL taken_over USING ols('y ~ x') AS FROM line")
    served.footsql("sql", "CREATE OR REPLACE MODEL taken_over USING ols('y ~ 1') AS FROM line")
    assert state(ann, "DROP MODEL taken_over") == DENIED
