"""What a load says that it understood, and the dry run that says so without writing."""

import lzma
from pathlib import Path

import pytest

import footsql
from footsql.errors import LoadError
from footsql.resources import bundled

DATA = bundled("data")
LOADS = {
    "seasons": lambda db, **options: db.load_seasons(DATA / "seasons", DATA / "seasons/2023-24.csv", **options),
    "shots": lambda db, **options: db.load_shots(DATA / "shots.csv", **options),
    "players": lambda db, **options: db.load_players(DATA / "players.csv", league="X", season="2023-24", **options),
    "table": lambda db, **options: db.load_table("passes", DATA / "passes.csv", **options),
}


@pytest.mark.parametrize("kind", LOADS)
def test_a_dry_run_says_what_the_load_then_does(db, rows, write, kind):
    db.load_table("first", write("a\n1\n"))
    state = "SELECT count(*), (SELECT count(*) FROM loads), (SELECT count(*) FROM matches) FROM duckdb_tables()"
    before = rows(state)
    rehearsed = LOADS[kind](db, dry_run=True)
    assert rows(state) == before
    assert rehearsed[0].load_id == 2 and rehearsed[0].added > 0
    assert LOADS[kind](db) == rehearsed


def test_a_dry_run_with_a_bad_file_keeps_none_of_the_good_ones(db, rows, write):
    with pytest.raises(LoadError) as refusal:
        db.load_seasons(DATA / "seasons", write("<html>"), dry_run=True)
    assert len(refusal.value.loads) == 3 and rows("FROM matches") == []


def test_a_dry_run_leaves_a_transaction_alone(db, rows):
    db.sql("BEGIN; CREATE TABLE mine AS SELECT 1")
    with pytest.raises(LoadError, match="inside a transaction"):
        LOADS["table"](db, dry_run=True)
    assert rows("COMMIT; FROM mine") == [(1,)]


@pytest.mark.parametrize("state", ["missing", "old", "current"])
def test_a_dry_run_leaves_the_file_as_it_is(run, tmp_path, state):
    path = tmp_path / "club.duckdb"
    if state == "old":
        path.write_bytes(lzma.decompress((Path(__file__).parents[1] / "formats/3.duckdb.xz").read_bytes()))
    if state == "current":
        footsql.connect(path).close()
    command = ["--db", path, "load", "table", "t", DATA / "passes.csv"]
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    rehearsed = run(*command, "--dry-run").stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    assert rehearsed == run(*command).stderr + "This was a dry run: nothing was written.\n"


def test_files_in_one_layout_list_their_columns_once(run, write):
    paths = [write(f"Who,Min,team\n{name},90,Alby\n", f"{name}.csv") for name in ("Ann", "Bea")]
    said = run("load", "table", "t", *paths, "--column", "player=who", "--column", "min=Min").stderr
    assert said.count("Columns: player=Who, min.") == 1
    assert said.count("1 row, 3 columns: 2 of text, 1 of numbers.") == 2


def test_a_tables_columns_are_renamed(db, rows, write):
    path = write("a,b\n1,2\n")
    (load,) = db.load_table("t", path, columns={"b": "a", "a": "b"})
    assert load.columns == {"b": "a", "a": "b"} and rows("SELECT a, b FROM t") == [(2, 1)]
    db.load_table("t", path, columns={"c": "a"}, replace=True)
    assert rows("SELECT c, b FROM t") == [(1, 2)]
    for columns, cause in [({"B": "a"}, "two columns called 'b'"), ({"c": "z"}, "no column 'z'")]:
        with pytest.raises(LoadError, match=cause):
            db.load_table("u", path, columns=columns)
