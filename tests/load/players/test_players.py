import pandas as pd
import pytest

FBREF = (
    "--- When using SR data, please cite us and provide a link and/or a mention.\n\n"
    ",,,,,,Playing Time,Playing Time,Performance,Per 90 Minutes\n"
    "Rk,Player,Pos,Squad,Comp,Age,Min,90s,Gls,Gls\n"
    '1,Ada Lund\\Ada-Lund,"FW,MF",Alby,eng Premier League,25-098,"1,418",15.8,4,0.25\n'
    "Rk,Player,Pos,Squad,Comp,Age,Min,90s,Gls,Gls\n"
    '2,Bo Sand,DFMF,Real Corby,es La Liga,,"1,43",15.9,0,0.00\n'
    "3,Bo Sand,GK,Real Corby,es La Liga,19,2,22.2,0,0.00\n"
    "4,Cy Holm,GK,Real Corby,es La Liga,19,2,0.0,0,0.00\n"
    ",Squad Total,,,,26.5,,,4,\n"
)


def squad(age, minutes=90):
    return pd.DataFrame({"Player": ["Ada", "Bo", "Cy"], "Squad": "Alby", "Age": age, "Min": minutes})


def test_an_fbref_export(db, rows, write):
    (load,) = db.load_players(write(FBREF), season="2024/2025")
    columns = "league, season, player, primary_position, age, minutes, goals, extra->>'Gls_2'"
    assert rows(f"SELECT {columns} FROM player_seasons ORDER BY extra->>'Rk'") == [
        ("E0", "2024-25", "Ada Lund", "FW", 25, 1418, 4, "0.25"),
        ("SP1", "2024-25", "Bo Sand", "DF", None, 1430, 0, "0"),
        ("SP1", "2024-25", "Bo Sand", "GK", 19, 2000, 0, "0"),
        ("SP1", "2024-25", "Cy Holm", "GK", 19, 2, 0, "0"),
    ]
    assert load.problems == 0


@pytest.mark.parametrize(
    "text",
    [
        ",,age,Playing Time\n,,,Min\nteam,player,,\nAlby,Ada,25,1900\n",
        "team,player,age,Playing Time\n,,,Min\nAlby,Ada,25,1900\n",
        "Player,Squad,Age,Gls,Min,Gls\nAda,Alby,25,0.19,1900,4\n",
        '"Rk,Player,Squad,Age,Min"\n"1,Ada,Alby,25,""1,900"""\n',
    ],
)
def test_other_shapes_of_header(db, rows, write, text):
    (load,) = db.load_players(write(text))
    assert rows("SELECT team, player, age, minutes FROM player_seasons") == [("Alby", "Ada", 25, 1900)]
    assert load.problems == 0


def test_a_frame_with_two_header_levels(db, rows):
    frame = pd.DataFrame([[25, 900]], columns=pd.MultiIndex.from_tuples([("age", ""), ("Playing Time", "Min")]))
    db.load_players(frame.set_axis(pd.Index(["Ada"], name="player")))
    assert rows("SELECT player, age, minutes FROM player_seasons") == [("Ada", 25, 900)]


def test_without_a_season_another_year_is_added_and_a_newer_download_is_merged(db):
    loads = db.load_players(squad(20), squad(20, minutes=180), squad(21))
    assert [(load.added, load.changed) for load in loads] == [(3, 0), (0, 3), (3, 0)]


def test_loading_again_with_the_season_labels_the_same_rows(db, rows):
    db.load_players(squad(20))
    db.load_players(squad(20), league="E0", season="2021-22")
    db.load_players(squad(20))
    assert rows("SELECT season, count(*) FROM player_seasons GROUP BY ALL") == [("2021-22", 3)]
