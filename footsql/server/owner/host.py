"""The server's end of the channel. Each command gets a DuckDB connection, with no guard and no time limit."""

import re
import secrets
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from footsql.database import Database
from footsql.database.wal import SERVED, mark_sql
from footsql.server.owner.channel import INTERRUPT, pack, unpack
from footsql.server.owner.notice import notice_path, write_notice

_STAYING = (duckdb.DuckDBPyConnection, duckdb.DuckDBPyRelation, pa.RecordBatchReader, Iterator)
_DEFINES = re.compile(r"\b(VIEW|MACRO|FUNCTION|ALTER)\b", re.IGNORECASE)
_COMMITS = re.compile(r"\s*(COMMIT|END)\b", re.IGNORECASE)


class Host:
    """Listens on a socket in a private folder, or on Windows a named pipe. A caller must also know the key."""

    def __init__(self, db: Database, private: str, on_definition: Callable[[], None]) -> None:
        self._db = db
        self._on_definition = on_definition
        self._guests: set[_Guest] = set()
        key = secrets.token_bytes(32)
        self._listener = Listener(
            None if sys.platform == "win32" else str(Path(private, "owner")), backlog=64, authkey=key
        )
        self._is_closed = False
        write_notice(db.path, str(self._listener.address), key)
        db.engine.execute(f"{mark_sql(SERVED)}; CHECKPOINT")  # so that a copy of the file alone is known for one
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while not self._is_closed:
            with suppress(OSError, EOFError, AuthenticationError, duckdb.Error):
                guest = _Guest(self._listener.accept(), self._db.engine.connection.cursor(), self._on_definition)
                self._guests.add(guest)
                threading.Thread(target=self._serve, args=[guest], daemon=True).start()

    def _serve(self, guest: "_Guest") -> None:
        guest.serve()
        self._guests.discard(guest)

    def close(self) -> None:
        self._is_closed = True
        with suppress(duckdb.Error):  # if the mark has to stay, the notice shows that this file is no copy
            self._db.engine.execute(mark_sql(None))
            notice_path(self._db.path).unlink(missing_ok=True)
        self._listener.close()
        for guest in list(self._guests):
            guest.close()


class _Guest:
    """Calls methods for one command. Object 0 is its connection, and the others are results that it still holds."""

    def __init__(
        self, pipe: Connection, connection: duckdb.DuckDBPyConnection, on_definition: Callable[[], None]
    ) -> None:
        self._pipe = pipe
        self._connection = connection
        self._on_definition = on_definition
        self._objects: dict[int, Any] = {0: connection}
        self._numbers = count(1)
        self._has_defined = False
        self._worker = ThreadPoolExecutor(1)  # this thread stays free to hear of Ctrl-C, or that the command has died

    def serve(self) -> None:
        with suppress(OSError, EOFError, RuntimeError, duckdb.Error), self._pipe:
            while True:
                if (data := self._pipe.recv_bytes()) == INTERRUPT:
                    self._connection.interrupt()
                else:
                    self._worker.submit(self._answer, data)
        self.close()

    def close(self) -> None:
        """Stop the command's query and roll back what it has not committed."""
        with suppress(duckdb.Error):
            self._connection.interrupt()
        self._worker.shutdown()
        self._objects.clear()
        with suppress(duckdb.Error):
            self._connection.close()

    def _answer(self, data: bytes) -> None:
        try:
            reply = pack((self._call(*unpack(data, self._objects.__getitem__)), None), self._refer)
        except Exception as error:
            reply = pack((None, error), self._refer)
        with suppress(OSError):
            self._pipe.send_bytes(reply)

    def _call(self, released: list[int], target: Any, name: str, args: Any, kwargs: dict[str, Any]) -> Any:
        for number in released:
            self._objects.pop(number, None)
        found = getattr(target, name)
        if args is None:
            return (True, None) if callable(found) else (False, found)
        sql = args[0] if target is self._connection and args and isinstance(args[0], str) else ""
        defines = bool(_DEFINES.search(sql))
        self._has_defined |= defines
        try:
            return found(*args, **kwargs)
        finally:
            if defines or (self._has_defined and _COMMITS.match(sql)):
                self._on_definition()

    def _refer(self, item: Any) -> int | None:
        if item is self._connection:
            return 0
        if not isinstance(item, _STAYING):
            return None
        self._objects[number := next(self._numbers)] = item
        return number
