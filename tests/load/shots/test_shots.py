import pandas as pd
import pytest

import footsql

UNDERSTAT = (
    "id,minute,result,X,Y,xG,player,h_a,situation,season,shotType,match_id,h_team,a_team,date,lastAction\n"
    "11.0,3,Goal,0.885,0.5,0.76,Ada,h,Penalty,2021,LeftFoot,7119.0,Alby,Bexley,2021-08-13 19:00:00,Standard\n"
    "12.0,9,SavedShot,0.83,0.211,0.05,Bo,a,FromCorner,2021,Head,7119.0,Alby,Bexley,2021-08-13 19:00:00,Rebound\n"
    "13.0,50,OwnGoal,0.02,0.5,0,Bo,a,OpenPlay,2021,RightFoot,7119.0,Alby,Bexley,2021-08-13 19:00:00,NA\n"
)
# A headed goal on the counter, from the corner of the box on the attacker's right, among other events.
LAYOUTS = {
    "statsbomb": 'type,location,shot_outcome,shot_body_part,shot_type,play_pattern\nPass,"[1, 2]",,,,Other\n'
    'Shot,"[102.0, 62.0, 1.5]",Goal,Head,Open Play,From Counter\n',
    "opta": "type,x,y,isShot,isGoal,qualifiers\nPass,1,2,,,[]\n"
    "Goal,83,21.1,TRUE,TRUE,\"[{'type': {'value': 15, 'displayName': 'Head'}}, {'FastBreak': True}]\"\n",
    "fotmob": "event_type,x,y,expected_goals,shot_type,situation\nGoal,88.5,13.84,0.1,Header,FastBreak\n",
    "wyscout": "subEventName,positions,tags\nSimple pass,,\n,,\n"
    "Shot,\"[{'y': 79.647, 'x': 84.286}, {'y': 0, 'x': 0}]\",\"[{'id': 101}, {'id': 403}, {'id': 1901}]\"\n",
    "kloppy": "event_type,period_id,coordinates_x,coordinates_y,result,body_part_type,is_counter_attack\n"
    "SHOT,2,0.15714,0.20353,GOAL,HEAD,True\n",
}


@pytest.mark.parametrize("provider", LAYOUTS)
def test_each_provider_is_recognised_and_mapped(db, rows, write, provider):
    db.load_shots(write(LAYOUTS[provider]))
    assert rows("SELECT provider, round(x, 2), round(y, 2), is_goal, is_header, is_counter FROM shot_features") == [
        (provider, 88.5, 13.84, True, True, True)
    ]


def test_spadl_with_numbers_for_names(db, rows, write):
    db.load_shots(
        write(
            "game_id,team_id,start_x,start_y,type_id,result_id,bodypart_id\n1,5,11,34,12,1,4\n1,6,90,20,11,0,0\n1,6,5,5,0,1,0"
        )
    )
    assert rows("SELECT x, y, situation, is_goal, body_part FROM shots ORDER BY team") == [
        (94, 34, "penalty", True, "left_foot"),
        (90, 20, "open_play", False, "foot"),
    ]


@pytest.mark.parametrize(
    "resave",
    [
        str,
        lambda text: text.replace("X,Y,xG", "shot_x,shot_y,x_g").replace("shotType", "Shot Type"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: "".join(f"{n or ''},{line}" for n, line in enumerate(text.splitlines(True))),
        lambda text: "".join(f"{n or 'X'},{line}" for n, line in enumerate(text.splitlines(True))),
        lambda text: text.replace("SavedShot", "Saved Shot").replace("Goal", "GOAL"),
    ],
)
def test_understat_and_its_near_variants(db, rows, write, resave):
    db.load_shots(write(resave(UNDERSTAT)))
    columns = "provider_match_id, season, team, opponent, x, y, situation, is_goal, is_own_goal, provider_xg"
    assert rows(f"SELECT {columns} FROM shots WHERE minute < 50 ORDER BY minute") == [
        ("7119", "2021-22", "Alby", "Bexley", 94, 34, "penalty", True, False, 0.76),
        ("7119", "2021-22", "Bexley", "Alby", 88.5, 13.84, "corner", False, False, 0.05),
    ]
    assert rows("SELECT is_goal, is_own_goal FROM shots WHERE minute = 50") == [(False, True)]
    assert rows("SELECT is_rebound FROM shot_features ORDER BY minute") == [(False,), (True,)]


@pytest.mark.parametrize(
    "text",
    [
        "x,y,result,team,h_team,a_team\n90,50,Goal,a,Alby,Bexley\n",
        "x,y,result,team_id,home_team_id,home_team,away_team\n90,50,Goal,1,2,Alby,Bexley\n",
        "x,y,result,team,type\n90,50,Goal,Bexley,Open Play\n90,50,Miss,Alby,Penalty\n",
    ],
)
def test_teams_come_from_whichever_columns_there_are(db, rows, write, text):
    db.load_shots(write(text), provider="opta")
    assert rows("SELECT team, opponent FROM shots WHERE is_goal") == [("Bexley", "Alby")]


def test_the_scale_is_never_guessed(db, rows, write):
    path = write("Along,Across,Scored,Who\n88.5,50,yes,Ada\n83,50,no,Bo\n")
    columns = {"x": "Along", "y": "Across", "is_goal": "Scored", "player": "Who"}
    for options, cause in [
        ({}, "--column x="),
        ({"columns": columns}, "--provider"),
        ({"columns": columns, "provider": "understat"}, "do not fit understat's pitch"),
        ({"columns": columns, "provider": "opts"}, "Did you mean 'opta'"),
        ({"columns": columns | {"x": "Alng"}, "provider": "opta"}, "Did you mean 'Along'"),
        ({"columns": {"Along": "x"}}, "ours=theirs"),
    ]:
        with pytest.raises(footsql.Error, match=cause):
            db.load_shots(path, **options)
    db.load_shots(path, provider="WhoScored", columns=columns)
    assert rows("SELECT player, distance, is_goal FROM shot_features ORDER BY 1") == [
        ("Ada", 11, True),
        ("Bo", 16.5, False),
    ]


def test_loading_again_with_the_right_provider_replaces_the_wrong_load(db, rows, write):
    path = write("x,y,is_goal\n88.5,50,1\n")
    for provider in ("wyscout", "opta"):
        db.load_shots(path, provider=provider)
    assert rows("SELECT provider, x FROM shots") == [("opta", 94)]


def test_revised_xg_is_a_change_that_can_be_taken_back(db, rows, write):
    db.load_shots(write(UNDERSTAT))
    before = rows("FROM shots ORDER BY minute")
    (load,) = db.load_shots(write(UNDERSTAT.replace("0.76", "0.79")))
    assert (load.added, load.changed, load.unchanged) == (0, 1, 2)
    assert rows("SELECT max(provider_xg) FROM shots") == [(0.79,)]
    db.unload(load.load_id)
    assert rows("FROM shots ORDER BY minute") == before


def test_identical_rows_without_ids_are_different_shots(db):
    def shots(*places):
        return pd.DataFrame({"x": places, "y": 50, "is_goal": True})

    files = [shots(88.5, 88.5, 90), shots(88.5, 88.5, 90), shots(90, 88.5, 88.5, 91), shots(88.5, 80, 81, 82)]
    assert [load.added for load in db.load_shots(files, provider="opta")] == [3, 0, 1, 4]


def test_a_row_with_the_same_id_is_one_shot(db, write):
    (load,) = db.load_shots(write(UNDERSTAT + UNDERSTAT))
    assert (load.added, load.problems) == (3, 3)


def test_unreadable_cells_and_rows(db, rows, write):
    db.load_shots(write(UNDERSTAT.replace("0.83", "8.3").replace("OwnGoal", "?").replace("LeftFoot", "Knee")))
    assert rows("SELECT line, column_name FROM load_problems") == [(2, "shotType"), (3, "X"), (4, None)]
    assert rows("SELECT x, body_part FROM shots ORDER BY minute") == [(94, None), (None, "head")]


def test_rebounds_follow_the_same_team_in_the_same_period(db, rows):
    times = [("A", "1H", 10), ("A", "1H", 13.5), ("B", "1H", 14), ("A", "1H", 100), ("A", "2H", 101)]
    frame = pd.DataFrame(times, columns=["team", "period", "second"]).assign(match_id=5000, x=90, y=50, goal=0)
    db.load_shots(frame.iloc[::-1], provider="wyscout")
    assert rows("SELECT minute, seconds_since_last_shot, is_rebound FROM shot_features ORDER BY second") == [
        (0, None, False), (0, 3.5, True), (0, None, False), (1, 86.5, False), (46, None, False)
    ]  # fmt: skip
