"""Damaged files, killed processes, and loads side by side."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import footsql
from footsql.resources import bundled
from tests.support import new_database

DATA = bundled("data")
SAMPLES = {"seasons": "seasons/2023-24.csv", "shots": "shots.csv", "players": "players.csv", "table": "passes.csv"}
JUNK = [
    b",",
    b";",
    b'"',
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"-",
    b"1e+999",
    b"9" * 30,
    b"\\",
    b"'",
    b"NA",
    b".",
    b"\xd9\xa3",
]
damage = st.lists(st.tuples(st.integers(0, 700), st.integers(0, 30), st.sampled_from(JUNK) | st.binary(max_size=4)))


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    with new_database() as db:
        yield db, tmp_path_factory.mktemp("damaged") / "file.csv"


@pytest.mark.parametrize("kind", SAMPLES)
@given(edits=damage)
def test_any_damage_gives_rows_or_a_load_error(scratch, kind, edits):
    db, path = scratch
    data = bytearray((DATA / SAMPLES[kind]).read_bytes()[:700])
    for start, length, junk in edits:
        data[start : start + length] = junk
    path.write_bytes(data)
    with suppress(footsql.errors.LoadError):
        (load,) = db.load_table("t", path) if kind == "table" else getattr(db, f"load_{kind}")(path)
        assert db.sql(f"SELECT count(*) FROM {load.table}").fetchall() == [(load.added,)]
        assert kind == "table" or all(db.sql(f"SELECT bool_and(json_valid(extra)) FROM {load.table}").fetchall()[0])
        db.unload(load.load_id)
    assert db.sql("FROM loads").fetchall() == []


def test_a_process_that_dies_before_its_commit_leaves_nothing(tmp_path):
    script = """
import os, sys, footsql
db = footsql.connect(sys.argv[1])
db.load_seasons(sys.argv[2] + "/seasons")
db.engine.on_progress = lambda message: message.startswith("Linking") and os._exit(9)
db.load_shots(sys.argv[2] + "/shots.csv")
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "x.duckdb", DATA]).returncode == 9
    with footsql.connect(tmp_path / "x.duckdb") as db:
        assert db.sql("SELECT count(*), (SELECT count(*) FROM shots) FROM loads").fetchall() == [(3, 0)]


def test_loads_side_by_side_add_each_row_once(db, rows):
    def load(_):
        with db.session() as session:
            return session.load_shots(DATA / "shots.csv")[0].added

    with ThreadPoolExecutor(3) as pool:
        added = sorted(pool.map(load, range(3)))
    assert added == [0, 0, rows("SELECT count(DISTINCT shot_id) FROM shots")[0][0]]


def test_storing_needs_no_access_to_files(tmp_path):
    pd.DataFrame({"a": [1]}).to_parquet(tmp_path / "t.parquet")
    with footsql.connect(":memory:", settings={"enable_external_access": False}) as db:
        loads = db.load_table("t", tmp_path / "t.parquet") + db.load_shots(DATA / "shots.csv")
        assert all(load.added for load in loads)
