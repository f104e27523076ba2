"""Quick ways to a new database and to the command line, as a test needs hundreds of each."""

import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import footsql

_IN_MEMORY = "/dev/shm" if Path("/dev/shm").is_dir() else None  # a commit there does not wait for a disk
# Importing these is most of a process's time, so processes are forked from one that already has.
_PRELOADED = [
    "footsql.football",
    "footsql.load.sample",
    "footsql.report",
    "footsql.server",
    "pytest",
    "statsmodels.api",
    __name__,
]


@cache
def _empty_file():
    with tempfile.TemporaryDirectory() as folder:
        footsql.connect(path := Path(folder, "empty.duckdb")).close()
        return path.read_bytes()


@contextmanager
def new_database(**options):
    """An empty database. Copying one takes a fifth of the time of running the migrations."""
    with tempfile.TemporaryDirectory(dir=_IN_MEMORY) as folder:
        (path := Path(folder, "scratch.duckdb")).write_bytes(_empty_file())
        with footsql.connect(path, **options) as db:
            db.engine.execute("PRAGMA disable_checkpoint_on_shutdown")
            yield db


class Forked:
    """A Python script in a process of its own, with as much of `subprocess.Popen` as the tests use."""

    def __init__(self, script, args, cwd=None):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_PRELOADED)
        (their_in, our_in), (our_out, their_out), (our_err, their_err) = (context.Pipe(False) for _ in range(3))
        theirs = [their_in, their_out, their_err]
        self._process = context.Process(target=_run, args=(script, args, cwd or Path.cwd(), _environment(), theirs))
        self._process.start()
        for end in theirs:
            end.close()
        self.stdin, self.stdout, self.stderr = _as_file(our_in, "w"), _as_file(our_out, "r"), _as_file(our_err, "r")
        self.pid, self.kill, self.terminate = self._process.pid, self._process.kill, self._process.terminate

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def send_signal(self, number):
        os.kill(self.pid, number)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            self.kill()
            raise subprocess.TimeoutExpired("a forked script", timeout)
        return self.returncode

    def communicate(self, input=None, timeout=None):
        with ThreadPoolExecutor() as pool:
            stdout, stderr = pool.submit(self.stdout.read), pool.submit(self.stderr.read)
            with self.stdin:
                self.stdin.write(input or "")
            self.wait(timeout)
            return stdout.result(), stderr.result()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for stream in (self.stdin, self.stdout, self.stderr):
            stream.close()
        self.wait()


def _as_file(end, mode):
    with end:
        return os.fdopen(os.dup(end.fileno()), mode, encoding="utf-8")


def _environment():
    return {name: value for name, value in os.environ.items() if name != "FOOTSQL_DB"}


def _run(script, args, cwd, environment, streams):
    for number, end in enumerate(streams):
        with end:
            os.dup2(end.fileno(), number)
    sys.stdin = os.fdopen(0)
    sys.stdout, sys.stderr = (os.fdopen(number, "w", buffering=1, encoding="utf-8") for number in (1, 2))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["footsql", *args]
    exec(script, {"__name__": "__main__"})


def start_python(script, *args, cwd=None, cold=False):
    """Start a script with pipes to its three streams. A `cold` one gets a new Python, and imports everything itself."""
    args = [str(each) for each in args]
    if not cold and "forkserver" in multiprocessing.get_all_start_methods():
        return Forked(script, args, cwd)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-P", "-u", "-c", script, *args]
    return subprocess.Popen(command, cwd=cwd, env=_environment(), encoding="utf-8", **pipes)


def start_command(*args, **options):
    return start_python("from footsql.cli import main; main()", *args, **options)


def run_command(args, *, stdin="", **options):
    with start_command(*args, **options) as process:
        stdout, stderr = process.communicate(stdin, timeout=300)
    assert "Traceback" not in stderr, stderr
    return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)
