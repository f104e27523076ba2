import pandas as pd
import pytest

import footsql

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
        "team,player,age,Playing Time,Standard,Standard\n,,,Min,Gls,Sh\nAlby,Ada,25,1900,4,30\n",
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


def test_your_own_headings(db, rows, write):
    file = write("Who,Side,Played,Scored,Goals\nKofi N&#039;Dala,Alby,900,4,1\nBo,Alby,450,1,0\n")
    (load,) = db.load_players(file, columns={"player": "Who", "team": "Side", "minutes": "Played", "goals": "Scored"})
    assert rows("SELECT player, team, minutes, goals FROM player_seasons")[0] == ("Kofi N'Dala", "Alby", 900, 4)
    assert load.glance == "2 players of 1 team, up to 900 minutes each, 5 goals, at most 4 each"


@pytest.mark.parametrize(
    "text",
    [
        "id,player_name,games,time,goals,assists,team_title,xGChain,year\n7,Ada,30,1900,4,2,Alby,3.5,2020\n",
        "Player,Team,Team within selected timeframe,Minutes played,Goals per 90,Goals,Assists,Season\n"
        "Ada,Corby,Alby,1900,0.19,4,2,2020/21\n",
        "Name,Club,Season,Apps,Mins,G,A\nAda,Alby,2020-21,30,1899.7,4,2\nTotal,,,30,1900,4,2\n",
        "Season_End_Year,Squad,Player,Min_Playing,Gls,Ast,Gls_Per\n2021,Alby,Ada,1900,4,2,0.19\n",
        ",,,,Playing Time,Performance,Performance,Per 90 Minutes\n,,,,Min,Gls,Ast,Gls\nleague,season,team,player,,,,\n"
        "ENG-Premier League,2021,Alby,Ada,1900,4,2,0.19\n",
        "Unnamed: 0_level_0_Player,Unnamed: 1_level_0_Squad,Season,Playing Time_Min,Performance_Gls,Performance_Ast\n"
        "Ada,Alby,2020-2021,1900,4,2\n",
        "Unnamed: 0_level_0,Unnamed: 1_level_0,Unnamed: 2_level_0,Playing Time,Performance,Performance\n"
        "Player,Squad,Season,Min,Gls,Ast\nAda,Alby,2020-2021,1900,4,2\n",
    ],
    ids=["understat", "wyscout", "club", "worldfootballR", "soccerdata", "flattened", "pandas"],
)
def test_tables_from_anywhere(db, rows, write, text):
    db.load_players(write(text))
    found = rows("SELECT season, team, player, minutes, goals, assists FROM player_seasons")
    assert found == [("2020-21", "Alby", "Ada", 1900, 4, 2)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Player,Squad,Opponent,Min\nAda,Alby,Corby,90\n", "single matches"),
        ("Player,#,Pos,Min,Gls\nAda,9,FW,90,1\nBo,4,DF,64,0\n", "single matches"),
        ("Player,Squad,Gls\n" + "Ada,Alby,1\n" * 5, "repeat a player"),
        ("Player,Squad,Min,Gls\nAda,Alby,900,0.31\nBo,Alby,900,0\n", "per 90"),
        ("Player,Squad,Min\nAda,Alby,78.3\nBo,Alby,64.1\n", "per match"),
        ("Player,Squad,90s,Tkl,Sh\nAda,Alby,30,1.31,0.2\n", "per 90"),
        ("Position,Name,Won,Drawn,Lost,Goals\n1,Alby,20,10,8,61\n", "teams"),
        ("player,team,x,y\nAda,Alby,90,50\n", "load shots"),
    ],
)
def test_what_is_not_a_seasons_totals_is_refused(db, write, text, cause):
    with pytest.raises(footsql.Error, match=cause):
        db.load_players(write(text))


def test_a_name_in_two_columns(db, rows, write):
    db.load_players(write("first_name,second_name,goals_scored,minutes\nAda,Lund,4,900\n,Bo,0,90\n"))
    assert rows("SELECT player, goals FROM player_seasons ORDER BY 1") == [("Ada Lund", 4), ("Bo", 0)]


def test_a_row_of_units_is_no_header(db, rows, write):
    db.load_players(write("Player,Age,Minutes\n,years,min\nAda,25,900\n"))
    assert rows("SELECT player, age, minutes FROM player_seasons") == [("Ada", 25, 900)]


def test_goals_let_in_are_not_goals_scored(db, rows, write):
    db.load_players(write("Player,Team,Min,Saves,Goals\nAda,Alby,900,31,12\n"))
    assert rows("SELECT goals, extra->>'Goals' FROM player_seasons") == [(None, "12")]
