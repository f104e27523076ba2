"""Lets a cancel reach numerical work, which DuckDB's own interrupt does not.

A loop calls `checkpoint`. A library call that has no loop of ours, and would take long, goes through `call_stoppably`.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from footsql.errors import Cancelled, OutOfMemory

T = TypeVar("T")

_POLL_SECONDS = 0.05
_stops: ContextVar[tuple[threading.Event, ...]] = ContextVar("stops", default=())


@contextmanager
def stopped_by(stop: threading.Event) -> Iterator[None]:
    """Once `stop` is set, the next checkpoint inside the block raises."""
    token = _stops.set((*_stops.get(), stop))
    try:
        yield
    finally:
        _stops.reset(token)


def checkpoint() -> None:
    for stop in _stops.get():
        if stop.is_set():
            raise Cancelled


def call_stoppably(function: Callable[..., T], *arguments: Any, is_long: bool) -> T:
    """Call a module's function. Nothing interrupts compiled code, so a long call gets a process that can be killed."""
    checkpoint()
    if not is_long:
        return function(*arguments)
    with tempfile.TemporaryDirectory(prefix="footsql-") as folder:
        path = Path(folder, "call")
        _write(path, (function, arguments))
        program = f"from {__name__} import _answer; _answer()"
        command = [sys.executable, "-P", "-c", program, str(path)]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        # In a session of its own it does not hear Ctrl-C, which is for this process to act on.
        with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, start_new_session=True) as process:
            try:
                _wait_for(process)
            finally:
                process.kill()
        if process.returncode:
            raise OutOfMemory("the system ended the process that held this fit. Use fewer rows or terms.")
        outcome: tuple[T, Exception | None] = _read(path)
    result, error = outcome
    if error:
        raise error
    return result


def _wait_for(process: "subprocess.Popen[bytes]") -> None:
    while True:
        try:
            process.wait(_POLL_SECONDS)
            return
        except subprocess.TimeoutExpired:
            checkpoint()


def _answer() -> None:
    """The other process: replace the call in the file by its outcome."""

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)  # returns when the parent's end of the pipe closes
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    path = Path(sys.argv[1])
    try:
        function, arguments = _read(path)
        _write(path, (function(*arguments), None))
    except Exception as error:
        _write(path, (None, error))


def _write(path: Path, value: Any) -> None:
    with path.open("wb") as file:
        pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)


def _read(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)
