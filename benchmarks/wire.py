"""Fetches the same table from footsql and from PostgreSQL, on loopback, with the same client.

`servers()` starts a scratch one of each and `fetch()` reads from either. `python benchmarks/wire.py` prints medians.
"""

import os
import secrets
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg

import footsql

COLUMNS = "shot_id BIGINT, match_date DATE, team TEXT, minute INTEGER, x FLOAT8, y FLOAT8, xg FLOAT8, is_goal BOOLEAN"
ROWS = """
    SELECT i, DATE '2015-08-01' + (i // 300)::INT, 'Team ' || hash(i, 1) % 400, hash(i, 2) % 95,
           hash(i, 3) % 10500 / 100, hash(i, 4) % 6800 / 100, hash(i, 5) / 2 ** 64, hash(i, 6) % 10 = 0
    FROM range({rows}) t(i)
"""
ALL_ROWS = "SELECT * FROM wire"
SMALL_QUERY = "SELECT * FROM wire_small WHERE shot_id = 7"


def unprivileged_user() -> str | None:
    """Return the user to switch to for a program that should not run as root."""
    return "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None


@contextmanager
def footsql_server(path: Path) -> Iterator[str]:
    """Serve a database that has no accounts yet, and yield its connection string."""
    command = [sys.executable, "-m", "footsql", "--db", str(path), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            assert process.stdout is not None
            if not (url := process.stdout.readline().strip()):
                raise RuntimeError(f"footsql serve did not start on {path}.")
            yield url
        finally:
            process.terminate()


@contextmanager
def postgres_server() -> Iterator[str]:
    """Start an empty PostgreSQL in a scratch folder, and yield its connection string."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        raise RuntimeError("PostgreSQL's initdb was not found. Install PostgreSQL 15.")
    programs, password = Path(found).parent, secrets.token_hex(12)
    user = unprivileged_user()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(password)

        def run(program: str, *args: str) -> None:
            command = [str(programs / program), "-D", "data", *args]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run(
            "initdb",
            "-U",
            "bench",
            "-A",
            "scram-sha-256",
            "--pwfile=password",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        )
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c shared_buffers=1GB"
        run("pg_ctl", "start", "-l", "log", "-o", options)
        try:
            yield f"postgresql://bench:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def servers(rows: int = 1_000_000) -> Iterator[dict[str, psycopg.Connection]]:
    """Yield a connection to each server. Both hold the same tables, `wire` and its first 1,000 rows as `wire_small`."""
    small = "CREATE TABLE wire_small AS SELECT * FROM wire WHERE shot_id < 1000"
    with tempfile.TemporaryDirectory() as folder:
        with footsql.connect(path := Path(folder, "wire.duckdb")) as db:
            db.sql(f"CREATE TABLE wire ({COLUMNS}); INSERT INTO wire {ROWS.format(rows=rows)}; {small}")
        with (
            footsql_server(path) as ours,
            postgres_server() as theirs,
            psycopg.connect(ours, autocommit=True) as source,
            psycopg.connect(theirs, autocommit=True) as target,
        ):
            target.execute(f"CREATE TABLE wire ({COLUMNS})")
            with (
                source.cursor().copy("COPY wire TO STDOUT (FORMAT binary)") as reader,
                target.cursor().copy("COPY wire FROM STDIN (FORMAT binary)") as writer,
            ):
                for data in reader:
                    writer.write(data)
            target.execute(small)
            target.execute("VACUUM (FREEZE, ANALYZE)")
            target.execute("CHECKPOINT")
            yield {"footsql": source, "PostgreSQL": target}


def fetch(connection: psycopg.Connection, query: str = ALL_ROWS, binary: bool = False) -> psycopg.Cursor:
    """Receive every row into libpq. Making Python objects of them, by `fetchall()`, costs the same for both."""
    return connection.execute(query, binary=binary)


def agree(connections: dict[str, psycopg.Connection], binary: bool = False) -> bool:
    ours, theirs = (sorted(fetch(connection, binary=binary).fetchall()) for connection in connections.values())
    return ours == theirs


def main() -> None:
    jobs = {"text": (ALL_ROWS, False, 7), "binary": (ALL_ROWS, True, 7), "one row": (SMALL_QUERY, False, 500)}
    with servers() as connections:
        if not (agree(connections) and agree(connections, binary=True)):
            sys.exit("The two servers gave different rows.")
        for job, (query, binary, repeats) in jobs.items():
            for name, connection in connections.items():
                seconds = []
                for _ in range(repeats):
                    started = time.perf_counter()
                    cursor = fetch(connection, query, binary)
                    seconds.append(time.perf_counter() - started)
                    cursor.close()
                print(f"{job:8} {name:11} {1000 * statistics.median(seconds):9.2f} ms")


if __name__ == "__main__":
    main()
