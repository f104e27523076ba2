import csv

import pytest


@pytest.fixture
def write(tmp_path):
    """Save text as a file, and return its path."""

    def save(text, name="file.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return path

    return save


@pytest.fixture
def rows(db):
    return lambda query: db.sql(query).fetchall()


@pytest.fixture(scope="session")
def expected(shared):
    """The counts that each real file of a kind must give."""

    def read(kind):
        with (shared / "data" / f"{kind}-expected.csv").open(encoding="utf-8") as file:
            return {row["file"]: row for row in csv.DictReader(file)}

    return read
