"""Starts real servers on loopback, and speaks to them."""

import os
import re
import socket
import struct
import sys

import psycopg
import pytest

from footsql.server.access.accounts import Accounts
from tests.support import run_command, start_command

PASSWORD = "pässword 1"
ROLES = {"ann": "analyst", "bob": "analyst", "rita": "reader"}

FIXTURE = """
    INSERT INTO matches (match_id, league, season, match_date, home_team, away_team, home_goals, away_goals, home_odds)
    VALUES (1, 'X1', '2021-22', '2021-08-14', 'Ashford', 'Bexley', 2, 0, 1.85),
           (2, 'X1', '2021-22', '2021-08-21', 'Bexley', 'Málaga', 1, 1, 2.5),
           (3, 'X1', '2021-22', '2021-09-04', 'Málaga', 'Ashford', 0, 3, NULL);
    CREATE TABLE clubs (club_id INTEGER PRIMARY KEY, name VARCHAR NOT NULL UNIQUE, budget DECIMAL(9, 2) DEFAULT 0);
    CREATE TABLE squads (
        club_id INTEGER REFERENCES clubs (club_id), shirt SMALLINT CHECK (shirt > 0), PRIMARY KEY (club_id, shirt)
    );
    CREATE INDEX by_shirt ON squads (shirt);
    COMMENT ON TABLE clubs IS 'One row a club.';
    COMMENT ON COLUMN clubs.budget IS 'In millions.';
    INSERT INTO clubs VALUES (1, 'Ashford', 12.5), (2, 'Bexley', 0.05);
    CREATE TABLE line AS SELECT i::DOUBLE AS x, 1 + 2 * i + (i % 4 IN (0, 3))::INT - 0.5 AS y FROM range(40) t(i);
"""


def require(found, what):
    """A missing system client is a skip on a developer's machine, and a failure in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is not installed")
    return found


def command(path, *args):
    return [sys.executable, "-m", "footsql", "--db", str(path), *map(str, args)]


def add_accounts(path):
    for name, role in ROLES.items():
        Accounts(str(path)).add(name, role, PASSWORD)


class Served:
    def __init__(self, path, *options, before=()):
        self.path = path
        self.process = start_command("--db", path, *before, "serve", "--port", 0, *options)
        said = ""
        while not (found := re.search(r"Serving .* on \S+:(\d+)", said)):
            line = self.process.stderr.readline()
            assert line, said
            said += line
        self.port = int(found[1])

    def arguments(self, user="ann"):
        return {"host": "127.0.0.1", "port": self.port, "user": user, "password": PASSWORD}

    def connect(self, user="ann", **options):
        return psycopg.connect(**{**self.arguments(user), "dbname": "footsql", "autocommit": True, **options})

    def footsql(self, *args, check=True, cwd=None, input=""):
        done = run_command(["--db", self.path, *args], cwd=cwd, stdin=input)
        assert not check or done.returncode == 0, done.stderr
        return done

    def stop(self):
        self.process.terminate()
        self.stdout, self.stderr = self.process.communicate(timeout=30)
        assert "Traceback" not in self.stderr, self.stderr
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.stop()


def message(kind, body=b""):
    return kind + struct.pack(">i", len(body) + 4) + body


SYNC = message(b"S")


class Raw:
    """A socket for sending what no driver would. It is new, or taken over from a connection that has logged in."""

    def __init__(self, served=None, connection=None):
        if connection:
            with connection:
                self.socket = socket.socket(fileno=socket.dup(connection.fileno()))
                with socket.socket() as spare:  # libpq says goodbye to this one instead
                    os.dup2(spare.fileno(), connection.fileno())
        else:
            self.socket = socket.create_connection(("127.0.0.1", served.port))
        self.socket.settimeout(20)
        self.file = self.socket.makefile("rb")

    def send(self, *messages):
        self.socket.sendall(b"".join(messages))

    def replies(self):
        """Read up to ReadyForQuery, or the end of the connection."""
        found = []
        try:
            while (not found or found[-1][0] != b"Z") and (head := self.file.read(5)):
                found.append((head[:1], self.file.read(int.from_bytes(head[1:]) - 4)))
        except ConnectionResetError:
            pass
        return found

    def states(self):
        return [re.search(rb"\0C(\w{5})\0", body)[1].decode() for kind, body in self.replies() if kind == b"E"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.file.close()
        self.socket.close()


def state(connection, sql, params=None):
    """Return the SQLSTATE with which a statement fails."""
    with pytest.raises(psycopg.Error) as caught:
        connection.execute(sql, params)
    return caught.value.sqlstate


def one(connection, sql, params=None):
    return connection.execute(sql, params).fetchone()[0]
