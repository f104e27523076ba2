"""Keeps BLAS to one thread. On small products its threads wait for each other longer than they work."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_users: set[object] = set()
_limits: dict[bool, Any] = {}  # those in force, by whether SciPy's own BLAS had been loaded


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting is the whole process's, so it goes back only when the last of a server's fits is done."""
    user = object()
    has_scipy = "scipy.linalg" in sys.modules
    with _lock:
        if has_scipy not in _limits:
            _limits[has_scipy] = _controller(has_scipy).limit(limits=1, user_api="blas")
        _users.add(user)
    try:
        yield
    finally:
        with _lock:
            _users.remove(user)
            while _limits and not _users:
                _, latest = _limits.popitem()
                latest.restore_original_limits()


@cache
def _controller(has_scipy: bool) -> Any:
    """It knows the libraries that were loaded when it was made, and is slow to make."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
