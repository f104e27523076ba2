import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import footsql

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
    with footsql.connect(":memory:") as database:
        yield database


@pytest.fixture
def run(tmp_path):
    """Run the command line in a process of its own, in a scratch folder."""

    def command(*args, stdin=None, check=True):
        environment = {name: value for name, value in os.environ.items() if name != "FOOTSQL_DB"}
        done = subprocess.run(
            [sys.executable, "-m", "footsql", *map(str, args)],
            cwd=tmp_path, env=environment, input=stdin or "", capture_output=True, encoding="utf-8", timeout=300,
        )  # fmt: skip
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stderr
        return done

    return command


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder in which `footsql demo` has run. Copy its database before opening it."""
    folder = tmp_path_factory.mktemp("demo")
    subprocess.run([sys.executable, "-m", "footsql", "demo"], cwd=folder, check=True, capture_output=True)
    return folder
