"""Times a session's statement, and stops it from other threads."""

import threading
import time
from collections.abc import Callable

from footsql.server import sqlstates
from footsql.server.failures import ServerError


class Clock:
    """A context manager around work for a client. A stop that comes outside it is ignored."""

    def __init__(self, interrupt: Callable[[], None], limit: Callable[[], float]) -> None:
        self._interrupt = interrupt
        self._limit = limit
        self._lock = threading.Lock()
        self._started: float | None = None
        self.reason: str | None = None

    def __enter__(self) -> None:
        self.reason = None
        self._started = time.monotonic()

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._started = None

    def restart(self) -> None:
        self.check()
        self._started = time.monotonic()

    def check(self) -> None:
        """Raise if the statement has been stopped."""
        if self.reason:
            raise ServerError(sqlstates.QUERY_CANCELED, self.reason)

    def stop(self, reason: str) -> None:
        with self._lock:
            if self._started is not None:
                self.reason = self.reason or reason
                self._interrupt()

    def watch(self) -> float | None:
        """Stop a statement that is over its time. Return by how much it is over, or None if none is running."""
        started = self._started  # read once, as the session's thread may clear it
        if started is None:
            return None
        late = time.monotonic() - started - self._limit()
        # An interrupt that falls between two queries of one statement is lost, so it is repeated.
        if late > 0 or self.reason:
            self.stop(f"canceling statement due to statement timeout of {self._limit():g} s")
        return late
