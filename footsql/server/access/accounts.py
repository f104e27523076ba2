"""The server's accounts. They are kept beside the database, not in it, so no query or backup holds a verifier."""

import hmac
import os
import re
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from scramp import ScramException, ScramMechanism

from footsql.errors import Error, suggest
from footsql.rights.ownership import ACCOUNT_NAME

Verifier = tuple[bytes, bytes, bytes, int]  # salt, stored key, server key, iterations

_ITERATIONS = 4096  # PostgreSQL's
_SALT_BYTES = 16
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS accounts (
        name TEXT PRIMARY KEY, role TEXT, salt BLOB, stored_key BLOB, server_key BLOB, iterations INTEGER
    )
"""


class Account(NamedTuple):
    name: str
    role: str
    verifier: Verifier


def new_password() -> str:
    return secrets.token_urlsafe(18)


class Accounts:
    """A small SQLite file, which `footsql users` can change while the server reads it."""

    def __init__(self, database: str) -> None:
        database_path = Path(database).expanduser().resolve()
        self._path = Path(f"{database_path}.users")
        self._decoy_key = secrets.token_bytes(32)
        self._seen: int | None = None

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self._path.exists():
                # SQLite would make a file that others can read.
                descriptor = os.open(self._path, os.O_CREAT | os.O_WRONLY, 0o600)
                os.close(descriptor)
            with closing(sqlite3.connect(self._path)) as connection, connection:
                connection.execute(_SCHEMA)
                yield connection
        except (OSError, sqlite3.Error) as error:
            message = f"The accounts in {self._path} cannot be opened. Check the folder and file. ({error})"
            raise Error(message) from error

    def all(self) -> list[Account]:
        if not self._path.exists():
            return []
        with self._open() as connection:
            rows = connection.execute("SELECT * FROM accounts ORDER BY name").fetchall()
        return [Account(name, role, tuple(verifier)) for name, role, *verifier in rows]

    def find(self, name: str) -> Account | None:
        for account in self.all():
            if account.name == name:
                return account
        return None

    def add(self, name: str, role: str, password: str) -> None:
        if not re.fullmatch(ACCOUNT_NAME, name):
            raise Error("An account's name is up to 63 letters, digits and the signs _ . @ -")
        if not password:
            raise Error("The password is empty. Give one on standard input, or leave out --password-stdin.")
        salt = secrets.token_bytes(_SALT_BYTES)
        try:
            verifier = ScramMechanism().make_auth_info(password, _ITERATIONS, salt)
        except ScramException as error:
            raise Error(f"This password cannot be used. Leave out control characters. ({error})") from error
        with self._open() as connection:
            insert = "INSERT OR IGNORE INTO accounts VALUES (?, ?, ?, ?, ?, ?)"
            added = connection.execute(insert, [name, role, *verifier]).rowcount
            if not added:
                raise Error(f"There is already an account '{name}'. To change it, run `footsql users remove` first.")

    def remove(self, name: str) -> None:
        names = [account.name for account in self.all()]
        if name not in names:
            raise Error(f"There is no account '{name}'.{suggest(name, names)}")
        with self._open() as connection:
            connection.execute("DELETE FROM accounts WHERE name = ?", [name])

    def decoy(self, name: str) -> Verifier:
        """Return a verifier that no password matches, with the same salt each time, as a real account has."""
        salt = hmac.digest(self._decoy_key, name.encode(), "sha256")[:_SALT_BYTES]
        return salt, secrets.token_bytes(32), secrets.token_bytes(32), _ITERATIONS

    def have_changed(self) -> bool:
        """Say whether the file has been written since this was last asked."""
        before = self._seen
        try:
            self._seen = self._path.stat().st_mtime_ns
        except OSError:
            self._seen = None
        return before != self._seen
