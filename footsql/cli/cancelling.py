"""Makes Ctrl-C stop a query."""

import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from footsql.database import Database

_GRACE_SECONDS = 0.2


@contextmanager
def cancellable(db: Database) -> Iterator[None]:
    """Whatever the block is doing, Ctrl-C ends it with KeyboardInterrupt."""
    pressed = threading.Event()
    try:
        with _watching(db, pressed):
            yield
    except Exception:
        if pressed.is_set():  # DuckDB reports an interruption in several ways
            raise KeyboardInterrupt from None
        raise


@contextmanager
def _watching(db: Database, pressed: threading.Event) -> Iterator[None]:
    """On Ctrl-C, set `pressed` and interrupt the database.

    Python cannot act on a signal while DuckDB works on the main thread. It does write the signal to a socket,
    where another thread can hear of it.
    """
    ended = threading.Event()
    reader, writer = socket.socketpair()

    def watch() -> None:
        while signals := reader.recv(64):
            if signal.SIGINT in signals:
                pressed.set()
                if not ended.wait(_GRACE_SECONDS):  # or this might cut short the rollback of a block that did stop
                    db.interrupt()

    writer.setblocking(False)
    previous = signal.set_wakeup_fd(writer.fileno())
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        signal.set_wakeup_fd(previous)
        writer.close()
        watcher.join()
        reader.close()
