"""Real files, against counts that were made without footsql."""

import csv

import numpy as np
import pytest

import footsql
from tests.support import new_database

SHOT_COUNTS = "SELECT count(*), count_if(is_goal), count_if(is_penalty) FROM shot_features"


@pytest.fixture(scope="module")
def seasons(shared):
    folders = [path for path in sorted((shared / "data/seasons").iterdir()) if path.name != "odd"]
    with new_database() as db:
        with pytest.raises(footsql.Error) as refused:
            db.load_seasons(folders)
        yield db, refused.value


def test_every_season_file_gives_its_counts(seasons, expected):
    db, refused = seasons
    counts = """
        SELECT load_id, [count(*), count(home_goals), sum(home_goals + away_goals)]::VARCHAR[]
               || [min(match_date), max(match_date)]::VARCHAR[], list(DISTINCT season[3:4] || season[6:])
        FROM (
            SELECT load_id, season, match_date, home_goals, away_goals FROM footsql_meta.matches_claims
            UNION ALL
            SELECT load_id, season, match_date, home_goals, away_goals
            FROM matches ANTI JOIN footsql_meta.matches_claims USING (match_id)
        )
        GROUP BY load_id
    """
    found = {load_id: rest for load_id, *rest in db.sql(counts).fetchall()}
    wanted = {name: row for name, row in expected("seasons").items() if not name.startswith(("odd", "not-csv"))}
    assert len(refused.loads) == len(wanted)
    for load in refused.loads:
        name = "/".join(load.file.replace("\\", "/").split("/")[-2:])
        numbers, labels = found[load.load_id]
        assert numbers == [wanted[name][column] for column in ("matches", "played", "goals", "first_date", "last_date")]
        assert "all-seasons" in name or labels == [name[-8:-4]]


def test_error_pages_are_refused_by_name(seasons, shared):
    pages = list((shared / "data/seasons/not-csv").iterdir())
    assert pages
    for page in pages:
        assert f"{page.name}: It is a web page" in str(seasons[1])


def test_odd_season_files(db, rows, shared, expected):
    for name, row in expected("seasons").items():
        if name.startswith("odd"):
            (load,) = db.load_seasons(shared / "data/seasons" / name, league="E0" if "no-league" in name else None)
            found = rows("SELECT count(*), coalesce(sum(home_goals + away_goals), 0), max(match_date) FROM matches")
            assert list(map(str, found[0])) == [row["matches"], row["goals"], row["last_date"]]
            db.unload(load.load_id)


def test_league_tables(seasons):
    db, _ = seasons
    top = "SELECT team, points FROM league_table WHERE league = ? AND season = ? AND position <= 2 ORDER BY position"
    assert db.sql(top, ["SP1", "2006-07"]).fetchall() == [("Real Madrid", 76), ("Barcelona", 76)]
    assert db.sql(top, ["E0", "2011-12"]).fetchall() == [("Man City", 89), ("Man United", 89)]
    assert db.sql(top, ["SP1", "1993-94"]).fetchall() == [("Barcelona", 56), ("La Coruna", 56)]
    assert db.sql("SELECT count(*) FROM matches WHERE league = 'I1' AND season = '2019-20'").fetchall() == [(380,)]


@pytest.mark.parametrize("league", ["E1", "I1", "SP2", "D1"])
def test_seasons_in_one_file_are_told_apart(seasons, db, league):
    labelled = "SELECT match_date, home_team, away_team, season FROM matches WHERE league = ? ORDER BY ALL"
    separate = seasons[0].sql(labelled, [league])
    db.load_seasons(separate.df().drop(columns="season"), league=league)
    assert db.sql(labelled, [league]).fetchall() == separate.fetchall()


def test_every_shot_file_gives_its_counts(db, rows, shared, expected):
    for name, row in expected("shots").items():
        (load,) = db.load_shots(shared / "data/shots" / name)
        assert rows(SHOT_COUNTS) == [(int(row["shots"]), int(row["goals"]), int(row["penalties"] or 0))], name
        assert load.problems == 0
        if row["penalties"] not in ("", "0"):
            assert 10 <= rows("SELECT median(distance) FROM shot_features WHERE is_penalty")[0][0] <= 12, name
        db.unload(load.load_id)


@pytest.mark.parametrize("layout", ["kloppy", "spadl", "statsbombpy-layout", "mplsoccer-layout"])
def test_world_cup_layouts_agree(db, rows, shared, layout):
    db.load_shots(shared / "data/shots/wyscout-world-cup.csv", shared / f"data/shots/{layout}-world-cup.csv")
    ours, theirs = (
        np.array(rows(f"SELECT x, y FROM shots WHERE {which} ORDER BY match_id, period, second // 1, player_id, rowid"))
        for which in ("provider = 'wyscout'", "provider <> 'wyscout'")
    )
    assert np.abs(ours - theirs)[ours[:, 0] > 70].max() < 2
    assert np.abs(ours - theirs).max() < 5  # a pitch in yards is out of proportion far from the goal
    assert (((ours[:, 1] - 34) * (theirs[:, 1] - 34)) >= -1e-9).all()
    assert rows(SHOT_COUNTS) == [(1534, 157, 29)]


def test_every_player_file_gives_its_counts(db, rows, shared, expected):
    for name, row in expected("players").items():
        (load,) = db.load_players(shared / "data/players" / name)
        players, minutes, worst = rows(f"""
            SELECT count(*), sum(minutes), max(abs(minutes - 90 * (extra->>'90s')::DOUBLE))
            FROM player_seasons WHERE load_id = {load.load_id}
        """)[0]
        assert players == int(row["players"])
        assert worst is None or worst <= 5
        # There the listed total reads 1,43 as 143 minutes, for a player with 15.9 full matches.
        assert minutes == int(row["minutes"]) or name == "repeated-headers.csv"


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2)])
def test_three_sources_of_one_season_join(db, rows, shared, order):
    steps = [
        lambda: db.load_seasons(shared / "data/seasons/premier-league/season-1718.csv"),
        lambda: db.load_shots(shared / "data/shots/wyscout-england.csv"),
        lambda: db.load_shots(shared / "data/shots/understat-epl-2017.csv"),
    ]
    for step in order:
        steps[step]()
    joined = "SELECT count(DISTINCT match_id), count_if(is_goal) FROM shot_features JOIN matches USING (match_id)"
    assert rows(joined) == [(380, 988)]
    assert rows("SELECT count(*) FROM unlinked_matches") == [(0,)]
    assert rows("SELECT team FROM team_aliases WHERE alias = 'Manchester City'") == [("Man City",)]


def test_shots_of_another_league_stay_unlinked(db, rows, shared):
    with (shared / "data/shots/wyscout-spain.csv").open(encoding="utf-8") as file:
        header = next(csv.reader(file))
    db.load_seasons(shared.glob("data/seasons/[!l]*/season-1718.csv"))
    db.load_shots(db.sql("FROM read_csv(?)", [file.name]).df()[[name for name in header if name != "competition"]])
    assert rows("SELECT count(*) FROM unlinked_matches") == [(380,)]
    assert rows("FROM team_aliases") == []


def test_features_are_those_of_the_published_model(db, shared):
    path = shared / "data/shots/wyscout-england.csv"
    db.load_shots(path)
    raw = db.sql("SELECT x, y FROM read_csv(?) WHERE sub_event = 'Shot'", [str(path)]).df()
    depth = (100 - raw.x) * 1.05
    distance = np.hypot(depth, (raw.y - 50) * 0.68)
    ours = db.sql("SELECT distance, angle FROM shot_features WHERE NOT is_penalty AND NOT is_free_kick").df()
    assert np.sort(ours.distance) == pytest.approx(np.sort(distance), abs=1e-9)
    assert np.sort(ours.angle) == pytest.approx(np.sort(np.arctan2(7.32 * depth, distance**2 - 3.66**2)), abs=1e-9)
