"""Small files of made-up teams in the layouts that people have. `cases/expected.csv` says what each must give."""

import csv
import json
import shlex
from pathlib import Path

import pytest

import footsql
from tests.support import run_command

CASES = Path(__file__).with_name("cases")


def expectations():
    """Each command's queries, so that it is run once."""
    by_command = {}
    with (CASES / "expected.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            by_command.setdefault(row["load"], []).append((row["query"], row["expected"]))
    return by_command


@pytest.mark.parametrize(("arguments", "checks"), expectations().items(), ids=expectations())
def test_a_layout_gives_its_values_or_is_refused(arguments, checks, tmp_path):
    path = tmp_path / "club.duckdb"
    done = run_command(["--db", path, "load", *shlex.split(arguments)], cwd=CASES)
    with footsql.connect(path) as db:
        for query, expected in checks:
            if expected.startswith("refused: "):
                assert done.returncode == 1 and expected.removeprefix("refused: ") in done.stderr
                assert db.sql("FROM loads").fetchall() == []
            else:
                assert done.returncode == 0, done.stderr
                assert list(db.sql(query).fetchone()) == json.loads(expected), query
