import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import new_database, run_command

# The tests run side by side, and BLAS's idle threads would spin on the other's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

gc.set_threshold(50_000, 20, 100)  # with every library loaded, frequent collections take a tenth of the time
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data, which is third parties' and so is not in the repository."""
    folder = os.environ.get("FOOTSQL_SHARED")
    if not folder or not Path(folder, "data").is_dir():
        pytest.skip("set FOOTSQL_SHARED to run the tests on real data")
    return Path(folder).resolve()


@pytest.fixture
def db():
    with new_database() as database:
        yield database


@pytest.fixture
def run(tmp_path):
    """Run the command line in a process of its own, in a scratch folder."""

    def command(*args, stdin="", check=True, cold=False):
        done = run_command(args, cwd=tmp_path, stdin=stdin, cold=cold)
        assert not check or done.returncode == 0, done.stderr
        return done

    return command


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder in which `footsql demo` has run. Copy its database before opening it."""
    folder = tmp_path_factory.mktemp("demo")
    assert run_command(["demo"], cwd=folder).returncode == 0
    return folder
