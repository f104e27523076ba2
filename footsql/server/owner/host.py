"""The server's end of the channel: it lets commands in, and gives each a `Guest`."""

import secrets
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Listener
from pathlib import Path

import duckdb

from footsql.database import Database
from footsql.database.wal import SERVED, mark_sql
from footsql.server.owner.guest import Guest
from footsql.server.owner.notice import notice_path, write_notice


class Host:
    """Listens on a socket in a private folder, or on Windows a named pipe. A caller must also know the key."""

    def __init__(self, db: Database, private: str, on_definition: Callable[[], None]) -> None:
        self._db = db
        self._on_definition = on_definition
        self._guests: set[Guest] = set()
        self._is_closed = False
        key = secrets.token_bytes(32)
        address = None if sys.platform == "win32" else str(Path(private, "owner"))
        self._listener = Listener(address, backlog=64, authkey=key)
        write_notice(db.path, str(self._listener.address), key)
        db.engine.execute(f"{mark_sql(SERVED)}; CHECKPOINT")  # so that a copy of the file alone is known for one
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while not self._is_closed:
            with suppress(OSError, EOFError, AuthenticationError, duckdb.Error):
                pipe = self._listener.accept()
                connection = self._db.engine.connection.cursor()
                guest = Guest(pipe, connection, self._on_definition)
                self._guests.add(guest)
                threading.Thread(target=self._serve, args=[guest], daemon=True).start()

    def _serve(self, guest: Guest) -> None:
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
