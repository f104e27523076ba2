"""Makes loads take turns. Two at once would not see each other's rows, and would add a match twice."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import duckdb

from footsql.engine import Engine
from footsql.errors import LoadError

_WAIT_SECONDS = 600
_POLL_SECONDS = 0.05


@contextmanager
def exclusive_transaction(engine: Engine) -> Iterator[None]:
    """Open a transaction once no other load has one."""
    may_wait = not engine.in_transaction()  # a conflict aborts the caller's transaction, so it cannot be retried
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            transaction = _take_turn(engine)
            break
        except duckdb.TransactionException as error:
            if "conflict" not in str(error).lower():
                raise
            if not may_wait or time.monotonic() > deadline:
                raise LoadError("Another load is running. Try again when it has finished.") from error
        engine.progress("Waiting for another load")
        time.sleep(_POLL_SECONDS)
    with transaction:
        yield


def _take_turn(engine: Engine) -> ExitStack:
    """Return an open transaction that has written the one row which every load writes."""
    with ExitStack() as attempt:
        attempt.enter_context(engine.transaction())
        engine.execute("UPDATE footsql_meta.load_turn SET turn = turn + 1")
        return attempt.pop_all()
