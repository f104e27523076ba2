import shutil

import pytest

import footsql
from tests.server.support import FIXTURE, Served, add_accounts


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "club.duckdb"
    with footsql.connect(path) as db:
        db.sql(FIXTURE)
    return path


@pytest.fixture
def path(template, tmp_path):
    """A database of the test's own, with accounts."""
    add_accounts(copy := shutil.copy(template, tmp_path / "club.duckdb"))
    return copy


@pytest.fixture(scope="session")
def served(template, tmp_path_factory):
    """One server for all the tests that need no options. Each gives what it makes a name of its own."""
    add_accounts(copy := shutil.copy(template, tmp_path_factory.mktemp("served") / "club.duckdb"))
    with Served(copy, "--statement-timeout", 20) as server:
        yield server


@pytest.fixture
def ann(served):
    with served.connect("ann") as connection:
        yield connection


@pytest.fixture
def rita(served):
    with served.connect("rita") as connection:
        yield connection
