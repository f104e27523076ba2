"""Frames from pandas, polars and Arrow."""

from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from footsql.errors import LoadError

RESULTS = {
    "Div": ["E0", "E0"],
    "Date": [date(2021, 8, 9), date(2021, 8, 16)],
    "HomeTeam": ["Alby", "Bexley"],
    "AwayTeam": ["Bexley", "Alby"],
    "FTHG": [2, None],
    "FTAG": [0, None],
    "feed": [{"ref": 2**53 + 1, "tags": [1, 2]}, None],
}
FRAMES = {
    "pandas": lambda: pd.DataFrame(RESULTS).set_index(["Div", "Date"]),
    "pandas on Arrow": lambda: pa.table(RESULTS).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda: pl.DataFrame(RESULTS).cast({"Div": pl.Categorical}),
    "lazy": lambda: pl.LazyFrame(RESULTS),
    "table": lambda: pa.table(RESULTS),
    "batch": lambda: pa.record_batch(RESULTS),
    "stream": lambda: pa.table(RESULTS).to_reader(),
}


@pytest.mark.parametrize("library", FRAMES)
def test_each_library(db, rows, library):
    db.load_seasons(FRAMES[library]())
    query = """SELECT league, home_goals, extra->>'feed.ref', extra->>'feed.tags' FROM matches ORDER BY match_date"""
    assert rows(query) == [("E0", 2, str(2**53 + 1), "[1, 2]"), ("E0", None, None, None)]
    db.load_table("t", FRAMES[library]())
    assert rows("SELECT Div::TEXT, Date, feed.tags FROM t LIMIT 1") == [("E0", date(2021, 8, 9), [1, 2])]


def test_a_parquet_file_keeps_its_index(db, rows, tmp_path):
    FRAMES["pandas"]().to_parquet(tmp_path / "results.parquet")
    db.load_seasons(tmp_path / "results.parquet")
    assert rows("SELECT league, min(match_date) FROM matches GROUP BY 1") == [("E0", date(2021, 8, 9))]


def test_a_position_in_an_array(db, rows):
    shots = {"type": "Shot", "shot_outcome": ["Goal", "Saved"], "shot_statsbomb_xg": [0.3, 0.1], "minute": [5, 9]}
    positions = [[108.0, 40.0], [100.5, 31.0]]
    db.load_shots(pd.DataFrame(shots | {"location": list(map(np.array, positions))}))
    from_arrays = rows("SELECT x, y FROM shots ORDER BY minute")
    db.unload(1)
    db.load_shots(pd.DataFrame(shots | {"location": list(map(str, positions))}))
    assert len(from_arrays) == 2 and from_arrays == rows("SELECT x, y FROM shots ORDER BY minute")


def test_a_table_of_unlike_cells_and_two_header_rows(db):
    frame = pd.DataFrame([["Ann", {"a": 1}, {}], ["Bea", [np.int64(2)], {}]])
    frame.columns = pd.MultiIndex.from_tuples([("player", ""), ("feed", "raw"), ("feed", "rest")])
    db.load_table("t", frame)
    expected = {"player": ["Ann", "Bea"], "feed.raw": ['{"a": 1}', "[2]"], "feed.rest": ["{}", "{}"]}
    assert db.sql("FROM t").df().to_dict("list") == expected


def test_a_lone_column_is_refused(db):
    with pytest.raises(LoadError, match="Series is not a table"):
        db.load_table("t", pl.Series([1, 2]))
