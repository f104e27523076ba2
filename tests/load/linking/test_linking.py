import pandas as pd
import pytest

from footsql.resources import bundled

LINKED = "SELECT count(*), count(DISTINCT match_id) FROM shot_features JOIN matches USING (match_id)"
SEASON = bundled("data") / "seasons/2023-24.csv"


@pytest.fixture
def shots():
    return pd.read_csv(bundled("data") / "shots.csv")


def renamed(shots, rename):
    return shots.assign(team=shots.team.map(rename), opponent=shots.opponent.map(rename))


@pytest.mark.parametrize("shots_first", [False, True])
def test_fixtures_link_teams_whose_names_share_nothing(db, rows, shots, shots_first):
    steps = [lambda: db.load_seasons(SEASON), lambda: db.load_shots(renamed(shots, lambda name: name[::-1]))]
    for step in steps[::-1] if shots_first else steps:
        step()
    assert rows(LINKED) == [(len(shots), 132)]
    assert rows("SELECT count(*), bool_and(alias = reverse(team)) FROM team_aliases") == [(12, True)]


def test_unloading_the_season_unlinks(db, rows, shots):
    db.load_shots(renamed(shots, lambda name: f"{name} FC"))
    before = rows("FROM shots ORDER BY shot_id")
    db.unload(db.load_seasons(SEASON)[0].load_id)
    assert rows("FROM shots ORDER BY shot_id") == before
    assert rows("FROM team_aliases") == []


def test_similar_spelling_alone_links_nothing_until_the_user_says(db, rows, shots):
    match = shots[shots.match_id == shots.match_id[0]]
    db.load_seasons(SEASON)
    (load,) = db.load_shots(renamed(match, lambda name: f"{name} FC"))
    assert "Not linked" in str(load)
    assert rows("SELECT shots FROM unlinked_matches") == [(len(match),)]
    db.sql("INSERT INTO team_aliases (alias, team) VALUES ($1 || ' FC', $1)", [match.team[0]])
    db.load_seasons(SEASON)
    assert rows(LINKED) == [(len(match), 1)]


def test_a_namesakes_match_on_the_same_day_is_not_linked(db, rows, shots):
    match = shots[shots.match_id == shots.match_id[0]].assign(goal=1)
    db.load_seasons(SEASON)
    db.load_shots(renamed(match, lambda name: name if name == match.team[0] else "Lionesses"))
    assert rows(LINKED) == [(0, 0)]


def test_a_day_off_and_a_missing_date_still_link(db, rows, shots):
    db.load_seasons(SEASON)
    for changed in (shots.assign(date=pd.to_datetime(shots.date) + pd.Timedelta(days=1)), shots.drop(columns="date")):
        (load,) = db.load_shots(changed)
        assert rows(LINKED) == [(len(shots), 132)]
        db.unload(load.load_id)


@pytest.mark.parametrize("with_matches", [False, True])
def test_two_providers_count_once_and_a_part_never_hides_the_whole(db, rows, shots, with_matches):
    if with_matches:
        db.load_seasons(SEASON)
    db.load_shots(shots)
    other = shots[["date", "team", "opponent", "side", "player", "x", "y", "goal"]]
    (part,) = db.load_shots(other[other.player == other.player[0]], provider="opta")
    assert rows("SELECT provider, count(*) FROM shot_features GROUP BY ALL") == [("wyscout", len(shots))]
    db.unload(part.load_id)
    db.load_shots(renamed(other, str.upper), provider="opta")
    assert rows("SELECT provider, count(*) FROM shot_features GROUP BY ALL") == [("opta", len(shots))]


def test_shots_said_to_be_of_different_leagues_stay_apart(db, rows, shots):
    db.load_shots(shots.assign(competition="Men"), shots.assign(competition="Women", match_id=shots.match_id + 10**6))
    assert rows("SELECT count(*) FROM shot_features") == [(2 * len(shots),)]


def test_one_providers_files_with_and_without_ids_count_once(db, rows, shots):
    db.load_shots(shots, shots.drop(columns=["event_id", "match_id"]))
    assert rows("SELECT count(*) FROM shot_features") == [(len(shots),)]
