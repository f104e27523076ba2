"""Several tables of one season, and several snapshots of one table."""

import json
import random

import pytest

TABLES = [
    "Player,Squad,MP,Min,Gls,Ast,PKatt,xG,Gls\nAda,Alby,30,2700,19,3,4,17.5,0.63\n",
    "Player,Squad,90s,Gls,Sh,SoT,FK\nAda,Alby,30,18,134,44,6\n",
    "Player,Squad,90s,Cmp,Att,Cmp,Att,KP\nAda,Alby,30,700,900,300,350,40\n",
    "Player,Squad,90s,Tkl,Att,Lost,Sh\nAda,Alby,30,30,25,11,4\n",
    "Player,Squad,90s,Touches,Att,Carries\nAda,Alby,30,1500,80,800\n",
    "Player,Squad,90s,Fls,Fld,Won,Lost\nAda,Alby,30,20,35,50,60\n",
    "Player,Squad,Min,GA,SoTA,PKatt\nAda,Alby,10,1,2,1\n",
    "player_name,team_title,time,goals,xG,xGChain\nAda,Alby,2712,19,18.2,25\n",
]


@pytest.fixture
def load(db, write):
    return lambda text: db.load_players(write(text), league="E0", season="2020-21")[0]


def snapshot(minutes, heading="xG"):
    lines = [f"{player},Alby,10,{played},1,1,2.5\n" for player, played in minutes.items()]
    return f"Player,Squad,MP,Min,Gls,Ast,{heading}\n" + "".join(lines)


@pytest.mark.parametrize("seed", range(3))
def test_no_table_changes_another_in_any_order(load, rows, seed):
    for table in random.Random(seed).sample(TABLES, len(TABLES)):
        load(table)
    ((minutes, goals, extra),) = rows("SELECT minutes, goals, extra FROM player_seasons")
    expected = {
        **{"MP": 30, "Gls_2": 0.63, "Sh": 134, "Sh_defence": 4, "Lost": 60, "Lost_defence": 11},
        **{"Att": 900, "Att_2": 350, "Att_defence": 25, "Att_possession": 80},
        **{"PKatt": 4, "PKatt_keepers": 1, "xG": 17.5, "xG_understat": 18.2},
    }
    assert (minutes, goals) == (2700, 19)
    assert expected.items() <= json.loads(extra).items()


@pytest.mark.parametrize("order", [1, -1])
def test_the_later_snapshot_replaces_the_earlier_whole_and_unload_brings_it_back(db, load, rows, order):
    january = snapshot({"Ada": 900, "Bo": 800, "Cy Misspelt": 90})
    may = snapshot({"Ada": 2700, "Bo": 2000, "Cy": 90}, heading="CrdY")
    loads = {text: load(text) for text in [january, may][::order]}
    query = "SELECT player, minutes, extra->>'xG' FROM player_seasons ORDER BY 1"
    assert rows(query) == [("Ada", 2700, None), ("Bo", 2000, None), ("Cy", 90, None)]
    assert "snapshot" in str(list(loads.values())[1])
    db.unload(loads[may].load_id)
    assert rows(query) == [("Ada", 900, "2.5"), ("Bo", 800, "2.5"), ("Cy Misspelt", 90, "2.5")]


def test_an_edited_row_outlives_its_snapshot(db, load, rows):
    load(snapshot({"Ada": 900, "Bo": 900}))
    db.sql("UPDATE player_seasons SET goals = 7")
    assert "Kept from the earlier snapshot: 1 row" in str(load(snapshot({"Ada": 2700})))
    assert rows("SELECT minutes, goals FROM player_seasons ORDER BY player") == [(2700, 7), (900, 7)]


def test_a_part_of_a_table_replaces_only_its_own_rows(load, rows):
    load(snapshot({"Ada": 900, "Bo": 900, "Cy": 900}))
    load(snapshot({"Di": 900, "Ed": 900}))
    load(snapshot({"Ada": 2700}))
    assert rows("SELECT count(*), sum(minutes) FROM player_seasons") == [(5, 6300)]


def test_a_copy_that_corrects_minutes_down_is_no_earlier_snapshot(load, rows):
    load(snapshot({"Ada": 9000, "Bo": 900, "Cy": 900}))
    load(snapshot({"Ada": 900, "Bo": 900, "Cy": 900}))
    assert rows("SELECT max(minutes) FROM player_seasons") == [(900,)]


def test_a_clubs_sheets_are_told_apart_by_their_headings(load, rows):
    load("Name,Mins,Att,Saves\nAda,900,5,1\n")
    load("Name,Mins,Att,Sprints\nAda,900,7,40\n")
    load("Name,Mins,Att,Saves\nAda,1800,9,\nBo,90,1,1\n")
    ((minutes, extra),) = rows("SELECT minutes, extra FROM player_seasons WHERE player = 'Ada'")
    assert (minutes, json.loads(extra)) == (1800, {"Att": 9, "Att_table2": 7, "Sprints": 40})


@pytest.mark.parametrize("order", [1, -1])
def test_namesakes_keep_their_own_figures(load, rows, order):
    tables = [
        "Player,Squad,Pos,Born,MP,Min,Gls,Ast\nBo,Alby,FW,1995,9,800,5,1\nBo,Alby,GK,1990,20,1800,0,0\n",
        "Player,Squad,Pos,Born,90s,Sh,SoT\nBo,Alby,GK,1990,20,0,0\nBo,Alby,FW,1995,8.9,30,9\n",
        "Player,Squad,Pos,Born,Min,SoTA\nBo,Alby,GK,1990,1800,70\n",
    ]
    for table in tables[::order]:
        load(table)
    found = rows("SELECT position, goals, extra->>'Sh', extra->>'SoTA' FROM player_seasons ORDER BY 1")
    assert found == [("FW", 5, "30", None), ("GK", 0, "0", "70")]
