"""Providers' files as their feeds and the usual scrapers write them."""

import json

import pandas as pd
import pytest


def sofascore_shot(number, name, is_home, x, y, **others):
    shot = {"player": {"name": name, "id": len(name)}, "isHome": is_home, "shotType": "miss", "situation": "assisted"}
    place = {"playerCoordinates": {"x": x, "y": y, "z": 0}, "bodyPart": "left-foot", "id": number}
    return shot | place | {"incidentType": "shot"} | others


SOFASCORE = [
    sofascore_shot(1, "Kofi N'Dala", True, 17, 21.1, time=45, addedTime=2, timeSeconds=2790, shotType="block"),
    sofascore_shot(2, "Bo", False, 11.5, 50, time=47, timeSeconds=2770, shotType="goal", situation="penalty"),
    sofascore_shot(3, "Cyd", True, 5.8, 50, time=60, timeSeconds=3590, shotType="goal", goalType="own"),
    sofascore_shot(4, "Bo", False, 11.5, 50, time=121, shotType="save", situation="shootout"),
]


def as_lanusstats(shots):
    frame = pd.DataFrame(shots)
    opened = [frame.pop(name).apply(pd.Series) for name in ("player", "playerCoordinates")]
    return pd.concat([frame, *opened], axis=1).to_csv()


@pytest.mark.parametrize(
    "save", [lambda shots: json.dumps({"shotmap": shots}), lambda shots: pd.DataFrame(shots).to_csv(), as_lanusstats]
)
def test_sofascore_is_seen_from_the_goal_and_credits_own_goals_to_the_other_side(db, rows, write, save):
    (load,) = db.load_shots(write(save(SOFASCORE)))
    columns = "player, player_id, is_home, period, minute, second, x, y, is_goal, is_own_goal, is_shootout"
    assert rows(f"SELECT {columns} FROM shots ORDER BY period, second") == [
        ("Kofi N'Dala", "11", True, 1, 47, 2790, 88.5, 54.16, False, False, False),
        ("Bo", "2", False, 2, 47, 70, 94, 34, True, False, False),
        ("Cyd", "3", False, 2, 60, 890, 5.5, 34, False, True, False),
        ("Bo", "2", False, 5, 121, None, 94, 34, False, False, True),
    ]
    assert load.problems == 0


@pytest.mark.parametrize("save", [json.dumps, lambda events: pd.DataFrame(events).to_csv()])
def test_wyscout_v3_has_shots_under_several_types(db, rows, write, save):
    types = [
        ("pass", ["shot_assist"], None),
        ("shot", ["shot_after_corner"], {"bodyPart": "head_or_other", "isGoal": True}),
        ("shot_against", ["conceded_goal"], None),
        ("free_kick", [], None),
        ("free_kick", ["free_kick_shot", "shot"], {"bodyPart": "left_foot", "isGoal": False}),
        ("own_goal", [], None),
        ("postmatch_penalty", [], {"bodyPart": "left_foot", "isGoal": True}),
    ]
    events = [
        {"minute": minute, "type": {"primary": primary, "secondary": secondary}, "shot": shot}
        | {"location": {"x": 90, "y": 25}, "team": {"id": 1, "name": "Alby"}}
        for minute, (primary, secondary, shot) in enumerate(types)
    ]
    db.load_shots(write(save(events)))
    assert rows(
        "SELECT team, y, situation, body_part, is_goal, is_own_goal, is_shootout FROM shots ORDER BY minute"
    ) == [
        ("Alby", 51, "corner", "head", True, False, False),
        ("Alby", 51, "free_kick", "left_foot", False, False, False),
        ("Alby", 51, None, None, False, True, False),
        ("Alby", 51, "penalty", "left_foot", True, False, True),
    ]


def test_wyscout_v2_tags_an_own_goal_on_whatever_the_defender_did(db, rows, write):
    events = [
        {"subEventName": name, "tags": [{"id": tag}], "positions": [{"x": x, "y": "50"}]}
        | {"matchId": 5000, "teamId": 1, "matchPeriod": "1H", "eventSec": tag}
        for name, tag, x in [("Shot", 101, "90"), ("Reflexes", 101, 0), ("Touch", 102, 4)]
    ]
    db.load_shots(write(json.dumps(events)))
    assert rows("SELECT x, is_goal, is_own_goal FROM shots ORDER BY x") == [(4.2, False, True), (94.5, True, False)]


def test_a_match_page_of_fotmob_names_the_match_around_its_shots(db, rows, write):
    general = {"matchId": "4000", "matchTimeUTCDate": "2021-08-13T19:00:00.000Z"}
    general |= {"homeTeam": {"name": "Alby", "id": 1}, "awayTeam": {"name": "Bexley", "id": 2}}
    shot = {"id": 9, "eventType": "Goal", "teamId": 2, "x": 94, "y": 30, "min": 3, "expectedGoals": 0.2}
    momentum = [{"minute": minute, "value": 1} for minute in range(90)]
    page = {"general": general, "content": {"momentum": momentum, "shotmap": {"shots": [shot]}}}
    db.load_shots(write(json.dumps(page)))
    assert rows("SELECT provider_match_id, match_date::TEXT, team, opponent, is_home FROM shots") == [
        ("4000", "2021-08-13", "Bexley", "Alby", False)
    ]


def test_understats_two_lists_are_one_match(db, rows, write):
    shot = {"X": "0.9", "Y": "0.5", "xG": "0.1", "result": "Goal", "h_team": "Alby", "a_team": "Bexley"}
    db.load_shots(write(json.dumps({side: [shot | {"h_a": side}] for side in "ha"})))
    assert rows("SELECT team, is_home FROM shots ORDER BY 1") == [("Alby", True), ("Bexley", False)]


# A header that is no own goal, although 28 is among its values or ids, and an own goal.
QUALIFIERS = [
    [{15: None, 55: "28"}, {28: None}],
    [{"15": True, "28": False}, {"28": True}],
    [[15, 22], [28]],
    [[{"id": 28, "qualifierId": 15}, {"id": 9, "qualifierId": 55, "value": "28"}], [{"id": 1, "qualifierId": 28}]],
    [[{"qualifier_id": "15"}], [{"qualifier_id": "28"}]],
    [[{"type": {"value": 15}, "value": "28"}], [{"type": {"value": 28}}]],
    [["Head"], ["Own goal"]],
]


@pytest.mark.parametrize("qualifiers", QUALIFIERS)
@pytest.mark.parametrize("as_file", [False, True])
def test_optas_qualifiers_in_each_shape(db, rows, write, qualifiers, as_file):
    frame = pd.DataFrame({"typeId": 16, "timeMin": [1, 2], "outcome": 1, "x": 90, "y": 50, "qualifier": qualifiers})
    db.load_shots(write(frame.to_csv()) if as_file else frame)
    assert rows("SELECT body_part, is_goal, is_own_goal FROM shots ORDER BY minute") == [
        ("head", True, False),
        (None, False, True),
    ]


def test_optas_qualifiers_laid_flat(db, rows, write):
    db.load_shots(write("typeId,timeMin,x,y,qualifier/0/id,qualifier/0/qualifierId\n16,1,90,50,28,15\n16,2,90,50,1,28"))
    assert rows("SELECT body_part, is_own_goal FROM shots ORDER BY minute") == [("head", False), (None, True)]


@pytest.mark.parametrize("season_id", ["season_id", "other"])
def test_soccerdata_leaves_headers_and_penalties_blank(db, rows, write, season_id):
    text = (
        f"season,{season_id},date,team,player,xg,location_x,location_y,body_part,situation,result\n"
        "2021,2020,2021-02-13,Alby &amp; Hove,Kofi N&#039;Dala,0.76,0.885,0.5,Left Foot,,Goal\n"
        "2021,2020,2021-02-13,Bexley,Bo,0.1,0.95,0.5,,From Corner,Missed Shot\n"
    )
    db.load_shots(write(text))
    assert rows("SELECT season, team, player, body_part, situation FROM shots ORDER BY x") == [
        ("2020-21", "Alby & Hove", "Kofi N'Dala", "left_foot", "penalty"),
        ("2020-21", "Bexley", "Bo", "head", "corner"),
    ]


def test_spadl_is_turned_by_match_and_team_however_few_need_it(db, rows):
    places = [(1, 5, 90)] * 30 + [(1, 6, 15), (2, 6, 90), (2, 5, 50)]
    frame = pd.DataFrame(places, columns=["game_id", "team_id", "start_x"])
    db.load_shots(frame.assign(start_y=34, type_name="shot", result_name="fail"))
    assert rows("SELECT x, count(*) FROM shots GROUP BY x ORDER BY x") == [(50, 1), (90, 32)]
