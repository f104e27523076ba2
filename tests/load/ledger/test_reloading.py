"""Loading again, and taking loads back."""

from datetime import date

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import footsql
from tests.support import new_database

MATCHES = "SELECT match_date, home_team, home_goals, home_shots, home_odds, extra->>'Note' FROM matches ORDER BY ALL"


def season(*lines, league="E0"):
    columns = ["Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG", "HS", "Note", "B365H", "B365D", "B365A"]
    return pd.DataFrame([dict(zip(columns, line.split(","))) for line in lines]).assign(Div=league)


def counts(loads):
    return [(load.added, load.changed, load.unchanged) for load in loads]


def test_the_same_file_twice_changes_nothing(db, rows):
    file = season("2021-08-13,A,B,1,0")
    (first,) = db.load_seasons(file)
    before = rows("FROM matches"), rows("FROM loads")
    (second,) = db.load_seasons(file)
    assert (second.load_id, counts([second])) == (first.load_id, [(0, 0, 1)])
    assert (rows("FROM matches"), rows("FROM loads")) == before


def test_a_newer_download_adds_corrects_and_moves(db, rows):
    db.load_seasons(season("2021-08-13,A,B,1,0", "2021-08-14,C,D,2,2", "2021-08-21,B,C"))
    fixture = rows("SELECT match_id FROM matches WHERE home_team = 'B'")
    newer = season("2021-08-13,A,B,1,0", "2021-08-14,C,D,3,2", "2022-03-01,B,C,0,0", "2022-03-02,D,A,1,1")
    assert counts(db.load_seasons(newer)) == [(1, 2, 1)]
    assert rows("SELECT match_id FROM matches WHERE match_date = '2022-03-01'") == fixture
    assert rows("SELECT count(*), sum(home_goals) FROM matches") == [(4, 5)]


@pytest.mark.parametrize("listed", ["2021-10-13", "2021-08-21"])
def test_a_fixture_list_never_blanks_or_doubles_a_result(db, rows, listed):
    db.load_seasons(season("2021-10-13,A,B,1,0,9,result,2,3,4"))
    db.load_seasons(season(f"{listed},A,B,,,,fixture,5,5,5"))
    assert rows(MATCHES) == [(date(2021, 10, 13), "A", 1, 9, 2, "result")]


def test_a_second_meeting_at_one_ground_is_another_match(db):
    db.load_seasons(season("2022-02-12,A,B", league="SC0"))
    assert counts(db.load_seasons(season("2021-08-13,A,B,1,0", league="SC0"))) == [(1, 0, 0)]


def test_a_row_deleted_by_hand_comes_back_with_its_file(db, rows):
    db.load_seasons(season("2021-08-13,A,B,1,0"))
    db.sql("DELETE FROM matches")
    assert counts(db.load_seasons(season("2021-08-13,A,B,1,0"))) == [(1, 0, 0)]


def test_unload_restores_a_row_that_was_typed_in(db, rows):
    db.sql("""
        INSERT INTO matches (league, season, match_date, home_team, away_team, home_goals, away_goals)
        VALUES ('E0', '2021-22', '2021-08-13', 'A', 'B', 5, 5)
    """)
    before = rows("FROM matches")
    (load,) = db.load_seasons(season("2021-08-13,A,B,1,0,9"))
    assert rows("SELECT home_goals FROM matches") == [(1,)]
    db.unload(load.load_id)
    assert rows("FROM matches") == before
    with pytest.raises(footsql.Error, match="no load"):
        db.unload(load.load_id)


VERSIONS = [
    "2021-08-13,{0},{0}2",
    "2021-08-13,{0},{0}2,,,,early,2,3,4",
    "2021-09-20,{0},{0}2,1,0",
    "2021-09-20,{0},{0}2,2,0,7,late",
]
downloads = st.dictionaries(st.sampled_from("ABC"), st.sampled_from(VERSIONS), min_size=1)


@settings(max_examples=12)
@given(st.lists(downloads, min_size=2, max_size=4, unique_by=lambda file: tuple(file.items())), st.data())
def test_unload_leaves_what_the_other_loads_give(files, data):
    frames = [season(*(line.format(team) for team, line in file.items())) for file in files]
    taken = data.draw(st.integers(0, len(files) - 1))
    with new_database() as db, new_database() as without:
        db.unload(db.load_seasons(frames)[taken].load_id)
        without.load_seasons(frames[:taken] + frames[taken + 1 :])
        assert db.sql(MATCHES).fetchall() == without.sql(MATCHES).fetchall()
