"""A file given to the wrong command, or under the wrong label."""

import pandas as pd
import pytest

import footsql
from footsql.resources import bundled
from tests.support import new_database

DATA = bundled("data")
FILES = {
    "seasons": "seasons/la-liga/season-1718.csv",
    "shots": "shots/wyscout-italy.csv",
    "players": "players/two-header-rows.csv",
}


@pytest.mark.parametrize("command", [*FILES, "events"])
def test_the_wrong_command_names_the_right_one(db, shared, command):
    for kind in FILES.keys() - {command}:
        with pytest.raises(footsql.Error, match=f"use `load {kind}`"):
            getattr(db, f"load_{command}")(shared / "data" / FILES[kind])


@pytest.mark.parametrize(
    ("kind", "file", "wrong", "table"),
    [
        ("seasons", FILES["seasons"], {"league": "SP2"}, "matches"),
        ("players", FILES["players"], {"season": "2021-22"}, "player_seasons"),
        ("players", FILES["players"], {"league": "E1"}, "player_seasons"),
        ("shots", "shots/understat-one-match.csv", {"season": "2021-22"}, "shots"),
        ("events", "shots/spadl-world-cup.csv", {"league": "E1"}, "shots"),
        ("events", DATA / "events", {"league": "E1"}, "matches"),
    ],
)
def test_a_corrected_label_replaces_the_earlier_load(db, rows, shared, kind, file, wrong, table):
    path = shared / "data" / file
    right = {"league": "SP1"} if kind == "seasons" else {"league": "SP1", "season": "2019-20"}
    counts = f"SELECT league, season, count(*), (SELECT count(*) FROM loads) FROM {table} GROUP BY ALL"
    (first,) = getattr(db, f"load_{kind}")(path, **right | wrong)
    (second,) = getattr(db, f"load_{kind}")(path, **right)
    assert f"It replaces load {first.load_id}, which was the same file" in str(second)
    with new_database() as fresh:
        getattr(fresh, f"load_{kind}")(path, **right)
        assert rows(counts) == fresh.sql(counts).fetchall()


@pytest.mark.parametrize("kind", ["players", "seasons"])
def test_a_corrected_label_leaves_the_rows_of_the_files_that_it_was_mixed_with(db, rows, shared, kind):
    if kind == "players":
        table, values = "player_seasons", "player, team, minutes"
        other, mistaken = (shared / "data/players" / name for name in ("blank-first-line.txt", "two-header-rows.csv"))
        right = {"league": "E0", "season": "2019-20"}
    else:
        table, values = "matches", "match_date, home_team, home_goals, home_shots"
        other = shared / "data/seasons/la-liga/season-2122.csv"
        mistaken = pd.read_csv(other).iloc[:50, :8]
        right = {"league": "SP1", "season": "2021-22"}
    wrong = {"league": "E0", "season": "2021-22"}
    state = f"SELECT league, season, {values} FROM {table} ORDER BY ALL"
    for file, labels in [(other, wrong), (mistaken, wrong), (mistaken, right)]:
        getattr(db, f"load_{kind}")(file, **labels)
    with new_database() as fresh:
        for file, labels in [(other, wrong), (mistaken, right)]:
            getattr(fresh, f"load_{kind}")(file, **labels)
        assert rows(state) == fresh.sql(state).fetchall()
