"""A command's end of the channel: stand-ins for the server's DuckDB connection and its results."""

import threading
from contextlib import suppress
from functools import partial
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from typing import Any, cast

import duckdb

from footsql.database import Database
from footsql.server.owner.channel import INTERRUPT, pack, unpack
from footsql.server.owner.files import LocalFiles
from footsql.server.owner.notice import read_notice

_STOPPED = "The server stopped while this command was running. What it had not finished was undone: run it again."
_methods: set[str] = set()  # those seen so far, which saves asking again


def connect_through_server(path: str) -> Database | None:
    """Return the database by way of its server, or None if no server of this user's is running."""
    if notice := read_notice(path):
        with suppress(OSError, EOFError, AuthenticationError):  # a server that was killed leaves its notice behind
            return Database(cast(duckdb.DuckDBPyConnection, RemoteConnection(*notice)), path)
    return None


class _Remote:
    """An object in the server. Its attributes are fetched, and its methods are called there."""

    def __init__(self, connection: "RemoteConnection", number: int) -> None:
        self._connection = connection
        self._number = number

    def __getattr__(self, name: str) -> Any:
        if name not in _methods:
            is_method, value = self._connection.request(self, name, None)
            if not is_method:
                return value
            _methods.add(name)
        return partial(self._call, name)

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        return self._connection.request(self, name, args, kwargs)

    def __iter__(self) -> Any:
        return self._call("__iter__")

    def __next__(self) -> Any:
        return self._call("__next__")

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        self._call("close")

    def __str__(self) -> str:
        return str(self._call("__str__"))

    def __del__(self) -> None:
        if self._number:
            self._connection.released.append(self._number)


class RemoteConnection(_Remote):
    def __init__(self, address: str, key: bytes) -> None:
        super().__init__(self, 0)
        self._notice = address, key
        self._calling, self._sending = threading.Lock(), threading.Lock()
        self.released: list[int] = []
        self._local = duckdb.connect(
            config={"python_enable_replacements": False, "autoinstall_known_extensions": False}
        )
        self._files = LocalFiles(self._local, partial(self._call, "sql"), partial(self._call, "register"))
        self._pipe = Client(address, authkey=key)

    def sql(self, query: str, params: Any = None) -> Any:
        return self._files.sql(query, params)

    def extract_statements(self, query: str) -> Any:
        return self._local.extract_statements(query)

    def cursor(self) -> "RemoteConnection":
        return RemoteConnection(*self._notice)

    def interrupt(self) -> None:
        with suppress(OSError), self._sending:
            self._pipe.send_bytes(INTERRUPT)

    def close(self) -> None:
        self._pipe.close()
        self._local.close()

    def request(self, target: _Remote, name: str, args: Any, kwargs: dict[str, Any] | None = None) -> Any:
        """Call a method, or with `args` None ask for an attribute."""
        with self._calling:
            released = [self.released.pop() for _ in range(len(self.released))]
            message = pack((released, target, name, args, kwargs or {}), _number)
            try:
                with self._sending:
                    self._pipe.send_bytes(message)
                was_interrupted = self._wait()
                reply = self._pipe.recv_bytes()
            except (OSError, EOFError):
                raise duckdb.ConnectionException(_STOPPED) from None
            except BaseException:  # half a message cannot be taken back, so leave, and the server rolls back
                self._pipe.close()
                raise
        value, error = unpack(reply, lambda number: _Remote(self, number) if number else self)
        if was_interrupted:
            raise KeyboardInterrupt
        if error:
            raise error
        return value

    def _wait(self) -> bool:
        """Wait for the reply, passing Ctrl-C on to the server. Return whether it was pressed."""
        try:
            self._pipe.poll(None)
        except KeyboardInterrupt:
            while not self._pipe.poll(0.05):
                self.interrupt()
            return True
        return False


def _number(item: Any) -> int | None:
    return item._number if isinstance(item, _Remote) else None
