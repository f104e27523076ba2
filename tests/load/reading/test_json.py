"""JSON in each of its shapes gives the rows that the same table gives as CSV."""

import gzip
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footsql.errors import LoadError
from tests.support import new_database

MATCHES = [
    {"Date": "2021-08-14", "HomeTeam": "Alby", "AwayTeam": "Béxley", "FTHG": 2, "FTAG": 0},
    {"Date": "2021-08-21", "HomeTeam": "Béxley", "AwayTeam": "Corby", "FTHG": 1, "FTAG": 1},
    {"Date": "2021-08-28", "HomeTeam": "Corby", "AwayTeam": "Alby", "FTHG": None, "FTAG": None},
]
EXPECTED = [tuple(match.values()) for match in MATCHES]
FRAME = pd.DataFrame(MATCHES)
TEAMS = [{"name": f"Team {number}", "ground": "Park"} for number in range(20)]
SHAPES = {
    "list": json.dumps(MATCHES, indent=2),
    "lines": "\n".join(map(json.dumps, MATCHES)) + "\n\n",
    "wrapped": json.dumps({"errors": [], "paging": {"total": 1}, "data": {"response": MATCHES}}),
    "rounds": json.dumps({"rounds": [{"n": 1, "matches": MATCHES[:2]}, {"n": 2, "matches": MATCHES[2:]}]}),
    "groups": json.dumps({"h": MATCHES[:1], "a": MATCHES[1:]}),
    "groups beside a title": json.dumps({"title": "Cup", "played": MATCHES[:2], "to_come": MATCHES[2:]}),
    "groups in objects": json.dumps({"n": 2, "old": {"list": MATCHES[:2]}, "new": {"list": MATCHES[2:]}}),
    "a list that repeats": json.dumps({"latest": MATCHES[1:2], "all": MATCHES}),
    "by id": json.dumps({f"m{number}": match for number, match in enumerate(MATCHES)}),
    "pages": json.dumps([MATCHES[:2], MATCHES[2:]]),
    "pages as lines": "\n".join(json.dumps({"page": 1, "matches": [match]}) for match in MATCHES),
    "cells": json.dumps([list(FRAME), *EXPECTED]),
    "column lists": json.dumps({name: [match[name] for match in MATCHES] for name in FRAME}),
    "labelled columns": FRAME.set_axis(["x", "y", "z"]).to_json(),
    **{orient: FRAME.to_json(orient=orient) for orient in ("columns", "index", "split", "table")},
}
RESULTS = "SELECT match_date::TEXT, home_team, away_team, home_goals, away_goals FROM matches ORDER BY 1"


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape(db, rows, write, shape):
    path = write(SHAPES[shape], "file.json")
    db.load_seasons(path, league="X")
    assert rows(RESULTS) == EXPECTED
    db.load_table("t", path)
    assert rows("SELECT Date::TEXT, HomeTeam, AwayTeam, FTHG, FTAG FROM t ORDER BY 1") == EXPECTED


def test_pandas_writes_dates_as_milliseconds(db, rows, write):
    days = pd.to_datetime(FRAME["Date"]).astype("datetime64[ms]").astype("int64")
    db.load_seasons(write(gzip.compress(FRAME.assign(Date=days).to_json().encode())), league="X")
    assert rows(RESULTS) == EXPECTED


def test_the_wanted_list_need_not_be_the_longest(db, rows, write):
    path = write(json.dumps({"teams": TEAMS, "matches": MATCHES}), "file.json")
    db.load_seasons(path, league="X")
    assert rows(RESULTS) == EXPECTED
    (longest,) = db.load_table("teams", path)
    assert longest.added == 20 and "#matches" in longest.notes[0]
    assert db.load_table("games", f"{path}#matches")[0].added == 3
    with pytest.raises(LoadError, match="Did you mean 'matches'"):
        db.load_table("games", f"{path}#match")


def test_a_refused_list_does_not_give_way_to_one_inside_it(db, write):
    matches = [match | {"goals": [{"Div": "E0", "minute": 5}]} for match in MATCHES]
    with pytest.raises(LoadError, match="--league"):
        db.load_seasons(write(json.dumps(matches)))


def test_nested_fields_and_those_of_the_wrapper(db, write):
    shots = [{"shotDate": "2021-08-14", "by": {"name": "Ann"}, "tags": [1, 2]}, {"by": None, "tags": []}]
    db.load_table("t", write(json.dumps({"id": 7, "date": "2024-01-01", "cup": {"name": "Vase"}, "shots": shots})))
    table = db.sql("FROM t").df()
    assert list(table) == ["shotDate", "by.name", "tags", "parent.id", "parent.date", "cup.name"]
    assert table["tags"].tolist() == ["[1, 2]", "[]"] and table["cup.name"].tolist() == ["Vase", "Vase"]


def test_long_ids_keep_every_digit(db, rows, write):
    db.load_table("t", write(json.dumps([{"a": 2**53 + 1, "b": 10**25 + 1}, {"a": None, "b": 1}])))
    assert rows("FROM t") == [(2**53 + 1, str(10**25 + 1)), (None, "1")]


@pytest.mark.parametrize("shape", ["list", "lines", "wrapped"])
def test_a_file_that_is_cut_off_is_refused(db, rows, write, shape):
    with pytest.raises(LoadError, match=r"half\.json: Its JSON is cut off"):
        db.load_seasons(write(SHAPES[shape][:-20], "half.json"), league="X")
    assert rows("FROM matches") == []


def test_endless_nesting_is_refused(db, write):
    with pytest.raises(LoadError, match="nested too deeply"):
        db.load_table("t", write('{"a":' * 100_000 + "1" + "}" * 100_000))


def _nest(inner):
    return st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b", "1", "", "data", "columns"]), inner)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    with new_database() as db:
        yield db, tmp_path_factory.mktemp("json") / "file.json"


@given(document=_nest(st.recursive(st.none() | st.integers() | st.floats() | st.text(max_size=3), _nest)))
def test_any_document_gives_rows_or_a_load_error(scratch, document):
    db, path = scratch
    path.write_text(json.dumps(document))
    try:
        (load,) = db.load_table("t", path, dry_run=True)
    except LoadError as error:
        assert path.name in error.message
    else:
        assert load.added > 0
