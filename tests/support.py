"""Quick ways to a new database and to the command line, as a test needs hundreds of each."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import footsql

_IN_MEMORY = "/dev/shm" if Path("/dev/shm").is_dir() else None  # a commit there does not wait for a disk
# Importing these is most of a command's time, so commands are forked from a process that already has.
_PRELOADED = [
    "footsql.cli",
    "footsql.football",
    "footsql.load.sample",
    "footsql.report",
    "scipy.stats",
    "tests.support",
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


def run_command(args, *, cwd=None, stdin="", cold=False):
    """Run `footsql` in a process of its own. A `cold` one starts a new Python, and so imports everything itself."""
    args = [str(each) for each in args]
    environment = {name: value for name, value in os.environ.items() if name != "FOOTSQL_DB"}
    if cold or "forkserver" not in multiprocessing.get_all_start_methods():
        command = [sys.executable, "-m", "footsql", *args]
        done = subprocess.run(
            command, cwd=cwd, env=environment, input=stdin, capture_output=True, encoding="utf-8", timeout=300
        )
    else:
        done = _run_forked(args, cwd or Path.cwd(), environment, stdin)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def _run_forked(args, cwd, environment, stdin):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(stdin, encoding="utf-8")
        process = context.Process(target=_main, args=(args, cwd, environment, streams))
        process.start()
        process.join(300)
        process.kill()
        stdout, stderr = (stream.read_text(encoding="utf-8") for stream in streams[1:])
    return subprocess.CompletedProcess(args, process.exitcode, stdout, stderr)


def _main(args, cwd, environment, streams):
    from footsql.cli import main

    for number, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_RDWR | os.O_CREAT), number)
    sys.stdin = os.fdopen(0)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["footsql", *args]
    main()
