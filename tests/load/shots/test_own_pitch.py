"""A club's own coordinates, what a file does not flag, and readings that are not football."""

import numpy as np
import pandas as pd
import pytest

import footsql


@pytest.fixture
def shots():
    """Four matches on our own pitch, with a penalty in every twenty shots."""
    random = np.random.default_rng(1)
    number = np.arange(120)
    is_penalty = number % 20 == 7
    return pd.DataFrame(
        {
            "match_id": 5000 + number // 30,
            "team": np.where(number % 2, "Alby", "Bexley"),
            "player": [f"Player {n % 14}" for n in number],
            "period": 1 + number % 30 // 15,
            "minute": 3 * (number % 30),
            "x": np.where(is_penalty, 94, random.uniform(80, 102, 120).round(1)),
            "y": np.where(is_penalty, 34, random.normal(34, 8, 120).round(1)),
            "situation": np.where(is_penalty, "penalty", "open play"),
            "is_goal": number % 9 == 0,
        }
    )


def turned(shots, which):
    return shots.assign(x=shots.x.mask(which, 105 - shots.x), y=shots.y.mask(which, 68 - shots.y))


def changing_ends(shots):
    return turned(shots, (shots.team == "Alby") == (shots.period == 1))


def with_rows(shots, *others):
    return pd.concat([shots, *(pd.DataFrame([shots.iloc[0].to_dict() | row]) for row in others)])


@pytest.mark.parametrize(
    ("pitch", "measure"),
    [
        ("105x68", lambda shots: shots),
        ("120 X 80", lambda shots: shots.assign(x=shots.x * 120 / 105, y=shots.y * 80 / 68)),
        ("105x68", lambda shots: shots.assign(x=shots.x - 52.5, y=shots.y - 34)),
        ("105x68", lambda shots: shots.assign(x=105 - shots.x, y=34 - shots.y)),
        (
            "105x68",
            lambda shots: turned(shots, (shots.match_id == 5000) & (shots.team == "Alby") & (shots.period == 1)),
        ),
        ("105x68", changing_ends),
        ("105x68", lambda shots: changing_ends(shots).drop(columns="period")),
        ("105x68", lambda shots: changing_ends(shots).eval("x = x - 52.5").eval("y = y - 34")),
    ],
)
def test_the_origin_and_the_ends_are_settled_from_the_shots(db, rows, shots, pitch, measure):
    db.load_shots(measure(shots), pitch=pitch)
    loaded = rows("SELECT x, y FROM shot_features ORDER BY provider_match_id, minute")
    np.testing.assert_allclose(loaded, shots[["x", "y"]], atol=1e-6)


@pytest.mark.parametrize(
    ("options", "spoil", "cause"),
    [
        ({"provider": "opta"}, lambda shots: shots, "penalties are 12 m from the spot.*--pitch 105x68"),
        ({"provider": "opta"}, lambda shots: shots.drop(columns="situation"), "to one side.*--pitch 105x68"),
        ({"provider": "opta"}, lambda shots: shots[:30].drop(columns="situation"), "to one side.*--pitch 105x68"),
        ({"pitch": "105x68"}, lambda shots: shots.assign(x=shots.x / 1.05, y=shots.y / 0.68), "--provider opta"),
        ({"pitch": "105x68"}, lambda shots: shots.assign(x=shots.y, y=shots.x), "--column x=y --column y=x"),
        ({"pitch": "105x68"}, lambda shots: shots.assign(x=shots.x - 35), "from a corner or from the centre"),
        ({"provider": "fotmob"}, changing_ends, "other end, or both: give --pitch 105x68"),
        ({"pitch": "105x68"}, lambda shots: shots.assign(is_goal=~shots.is_goal), "were scored.*--column is_goal"),
        ({"pitch": "68x105"}, lambda shots: shots, "the length and then the width"),
        ({"pitch": "big"}, lambda shots: shots, "as in 105x68"),
    ],
)
def test_what_is_not_football_is_refused_with_its_likely_cause(db, shots, options, spoil, cause):
    with pytest.raises(footsql.Error, match=cause):
        db.load_shots(spoil(shots), **options)


def test_turning_a_providers_file_keeps_its_sides(db, rows, shots):
    both_ends = changing_ends(shots)
    db.load_shots(both_ends.eval("x = x / 1.05").eval("y = 100 - y / 0.68"), provider="wyscout", pitch="100x100")
    loaded = rows("SELECT x, y FROM shot_features ORDER BY provider_match_id, minute")
    np.testing.assert_allclose(loaded, shots[["x", "y"]], atol=1e-6)


def test_a_winger_and_a_list_of_goals_are_football(db, shots):
    winger = shots.assign(player="Ada", y=shots.y.mask(shots.situation != "penalty", shots.y / 2 + 6), is_goal=True)
    (load,) = db.load_shots(winger, pitch="105x68")
    assert load.added == 120
    assert "goals alone" in load.notes[0]


def test_a_load_says_what_it_understood(db, shots):
    (load,) = db.load_shots(shots.rename(columns={"x": "Along"}), pitch="105x68", columns={"x": "Along"})
    assert load.glance == "120 shots, 12% scored, penalties 11 m out"
    assert load.columns["x"] == "Along"


def test_another_pitch_replaces_the_earlier_load(db, rows, shots):
    for pitch in ("106x68", "105x68"):
        db.load_shots(shots, pitch=pitch)
    assert rows("SELECT count(*), max(x) FILTER (situation = 'penalty') FROM shots") == [(120, 94)]


@pytest.mark.parametrize("measure", [lambda shots: shots, changing_ends])
def test_an_own_goal_is_told_from_a_long_shot(db, rows, shots, measure):
    goals = with_rows(shots, {"player": "Own", "x": 4, "y": 30}, {"player": "Long", "x": 45, "y": 30})
    (load,) = db.load_shots(measure(goals.reset_index(drop=True)), pitch="105x68")
    assert rows("SELECT player, x, is_goal FROM shots WHERE is_own_goal") == [("Own", 4, False)]
    assert any("1 own goal" in note and "line 122" in note for note in load.notes)


@pytest.mark.parametrize("says", [{"xg": 0.01}, {"is_own_goal": False}])
def test_a_keepers_goal_stands_where_the_file_says_so(db, rows, shots, says):
    db.load_shots(with_rows(shots, {"x": 12, "y": 30} | says), pitch="105x68")
    assert rows("SELECT is_goal FROM shots WHERE x = 12") == [(True,)]


def penalty(team, player, minute):
    return {"team": team, "player": player, "minute": minute, "period": 2, "x": 94, "y": 34, "situation": "penalty"}


@pytest.mark.parametrize(
    ("real", "minute"),
    [
        (penalty("Alby", "Real", 118), 120),
        (penalty("Alby", "Taker 1", 120), 120),
        (penalty("Alby", "Real", 88), "90+5"),
        (penalty("Alby", "Real", 93), None),
    ],
)
@pytest.mark.parametrize("lacks", [[], ["situation"]])
def test_a_shootout_is_told_from_a_late_penalty(db, rows, shots, real, minute, lacks):
    kicks = [penalty(["Bexley", "Alby"][kick % 2], f"Taker {kick}", minute) for kick in range(8)]
    (load,) = db.load_shots(with_rows(shots, real, *kicks).drop(columns=lacks), pitch="105x68")
    assert rows("SELECT player FROM shots WHERE is_shootout ORDER BY 1") == [(kick["player"],) for kick in kicks]
    assert "8 shoot-out kicks" in load.notes[0]


def test_late_penalties_of_different_matches_are_no_shootout(db, rows, shots):
    late = [penalty(["Bexley", "Alby"][n % 2], f"Taker {n}", 93) | {"match_id": 5000 + n // 2} for n in range(8)]
    db.load_shots(with_rows(shots, *late), pitch="105x68")
    assert rows("SELECT count(*) FROM shots WHERE is_shootout") == [(0,)]
