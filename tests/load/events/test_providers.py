"""Each reader against kloppy, on the real files that ship with it, and against the shared season's counts."""

import gzip
import json
import shutil
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import footsql
from footsql.load.providers import PROVIDERS

kloppy = pytest.importorskip("kloppy")
from kloppy import metrica, opta, sportec, statsbomb, statsperform, wyscout  # noqa: E402

SAMPLES = Path(kloppy.__file__).parent / "tests" / "files"
STATSBOMB = ["statsbomb_{}.json", "statsbomb_15986_{}.json", "statsbomb_3788741_{}.json"]
ALL_PASSES = "event_type IN ('pass', 'cross', 'corner', 'free_kick', 'throw_in', 'goal_kick')"
TEAM_MINUTES = "SELECT sum(minutes) FROM player_matches GROUP BY match_id, team ORDER BY 1"
SENT_OFF = {STATSBOMB[1]: 32}  # Lenglet, at 32:36


def by_kloppy(name):
    if name.startswith("statsbomb"):
        files = [SAMPLES / name.format(part) for part in ("event", "lineup")]
        return statsbomb.load(*files, coordinates="statsbomb")
    return wyscout.load(SAMPLES / name, coordinates="wyscout")


@pytest.mark.parametrize("name", [*STATSBOMB, "wyscout_events_v2.json", "wyscout_events_v3.json"])
def test_passes_and_shots_are_kloppys(db, name):
    db.load_events(SAMPLES / name.format("event"))
    dataset = by_kloppy(name)
    pitch = PROVIDERS[name.partition("_")[0]]
    ours = db.sql(f"SELECT *, {ALL_PASSES} AS is_pass FROM events").df().set_index("provider_event_id")
    for kind, found in [("pass", ours[ours.is_pass]), ("shot", ours[ours.event_type.isin(["shot", "own_goal"])])]:
        expected = [event for event in dataset.events if event.event_type.name.lower() == kind]
        assert sorted(found.index) == sorted(str(event.event_id) for event in expected)
        # Wyscout puts a goal kick in a corner of the pitch.
        expected = [event for event in expected if found.event_type[str(event.event_id)] != "goal_kick"]
        found = found.loc[[str(event.event_id) for event in expected]]
        x, y = pitch.metres(*np.array([(event.coordinates.x, event.coordinates.y) for event in expected]).T)
        # kloppy moves StatsBomb's points to the middle of their cell, which is up to half a yard.
        np.testing.assert_allclose(found[["x", "y"]], np.column_stack([x, y]), atol=0.55)
        np.testing.assert_allclose(found.second, [event.timestamp.total_seconds() for event in expected], atol=4)
        is_known = [event.result is not None for event in expected]
        succeeded = [event.result.name in ("COMPLETE", "GOAL") for event in expected if event.result]
        assert (found.is_successful.fillna(False)[is_known] == succeeded).mean() > 0.98
    if "v2" not in name:  # it has no line-ups
        assert db.sql(TEAM_MINUTES).fetchall() == [(900 + SENT_OFF.get(name, 90),), (990,)]


@pytest.mark.parametrize("name", [STATSBOMB[1], "wyscout_events_v3.json"])
def test_a_dataset_gives_what_its_file_does(db, name):
    query = """SELECT player_id, count(*), sum(is_goal::INT), round(avg(x) / 3), round(sum(provider_xg), 3)
               FROM shots GROUP BY 1 ORDER BY 1"""
    (load,) = db.load_events(SAMPLES / name.format("event"))
    expected = db.sql(query).df()
    db.unload(load.load_id)
    db.load_events(by_kloppy(name))
    columns = slice(None) if "statsbomb" in name else slice(0, 3)
    pd.testing.assert_frame_equal(db.sql(query).df().iloc[:, columns], expected.iloc[:, columns], atol=1)
    # kloppy drops Wyscout's substitutions, without which nobody's minutes are known.
    minutes = [(900 + SENT_OFF[name],), (990,)] if "statsbomb" in name else [(None,), (None,)]
    assert db.sql(TEAM_MINUTES).fetchall() == minutes


@pytest.mark.parametrize(
    "read",
    [
        lambda: statsperform.load_event(
            SAMPLES / "statsperform_event_ma1.json", SAMPLES / "statsperform_event_ma3.json"
        ),
        lambda: sportec.load_event(SAMPLES / "sportec_events.xml", SAMPLES / "sportec_meta.xml"),
        lambda: metrica.load_event(SAMPLES / "metrica_events.json", SAMPLES / "epts_metrica_metadata.xml"),
    ],
)
def test_other_providers_attack_our_goal(db, read):
    with warnings.catch_warnings(action="ignore"):
        dataset = read()
    db.load_events(dataset, league="X")
    x = db.sql("SELECT x FROM shot_features").df().x
    shots = [shot for shot in dataset.find_all("shot") if not (shot.result and shot.result.name == "OWN_GOAL")]
    assert len(x) == len(shots) and x.min() > 60
    assert "loaded before" in str(db.load_events(dataset, league="X")[0])


def test_an_own_goal_is_no_shot(db):
    db.load_events(opta.load(SAMPLES / "opta_f7.xml", SAMPLES / "opta_f24.xml"))
    assert db.sql("SELECT sum(is_goal::INT), sum(is_own_goal::INT) FROM shots").fetchall() == [(3, 1)]


@pytest.fixture
def open_data(tmp_path):
    """As StatsBomb's open data is laid out."""
    folder = tmp_path / "open-data" / "data"
    for part in ("events", "lineups", "matches/11"):
        (folder / part).mkdir(parents=True)
    shutil.copy(SAMPLES / "statsbomb_15986_event.json", folder / "events/15986.json")
    shutil.copy(SAMPLES / "statsbomb_15986_lineup.json", folder / "lineups/15986.json")
    match = {
        "match_id": 15986, "match_date": "2018-09-23", "home_score": 2, "away_score": 2,
        "competition": {"competition_id": 11, "country_name": "Spain", "competition_name": "La Liga"},
        "season": {"season_id": 4, "season_name": "2018/2019"},
        "home_team": {"home_team_id": 217, "home_team_name": "Barcelona"},
        "away_team": {"away_team_id": 211, "away_team_name": "Girona"},
    }  # fmt: skip
    (folder / "matches/11/4.json").write_text(json.dumps([match]))
    return folder


@pytest.mark.parametrize("packing", ["folder", "file", "gzip", "zip"])
def test_statsbombs_match_is_found_however_it_is_packed(db, open_data, packing):
    source = events = open_data / "events/15986.json"
    if packing == "folder":
        source = open_data
    elif packing == "gzip":
        source = events.with_suffix(".json.gz")
        source.write_bytes(gzip.compress(events.read_bytes()))
    elif packing == "zip":
        source = shutil.make_archive(open_data.parents[1] / "a [1]", "zip", open_data.parent)
        shutil.rmtree(open_data)
        assert zipfile.is_zipfile(source)
    db.load_events(source)
    query = "SELECT league, season, home_team, away_team, home_goals FROM matches SEMI JOIN events USING (match_id)"
    assert db.sql(query).fetchall() == [("SP1", "2018-19", "Barcelona", "Girona", 2)]


def test_the_shared_seasons_have_their_counts(shared, db):
    folder = shared / "data/events/wyscout"
    db.load_shots(shared / "data/shots/wyscout-england.csv")
    loads = db.load_events(folder)
    expected = pd.read_csv(shared / "data/events-expected.csv")
    for load, row in zip(loads, expected.itertuples(), strict=True):
        ours = f"WHERE match_id IN (SELECT match_id FROM events WHERE load_id = {load.load_id})"
        assert db.sql(f"""
            SELECT count(DISTINCT match_id), count(*), count_if(event_type IN ('pass', 'cross')),
                   count_if(event_type = 'corner') FROM events {ours}
        """).fetchall() == [(row.matches, row.events_in_feed, row.passes_and_crosses, row.corners)]
        assert db.sql(f"""
            SELECT count_if(NOT is_own_goal), count_if(is_goal), count_if(situation = 'penalty'), count_if(is_own_goal),
                   (SELECT sum(home_goals + away_goals) FROM matches {ours}) FROM shots {ours}
        """).fetchall() == [(row.shots, row.goals, row.penalties, row.own_goals, row.result_goals)]

    lost = []
    for path in sorted(folder.glob("matches_*")):
        for side in (side for match in json.loads(path.read_text()) for side in match["teamsData"].values()):
            changes = side["formation"]["substitutions"]
            changes = [] if changes == "null" else changes
            on_at_the_end = {each["playerId"] for each in side["formation"]["lineup"]} | {
                c["playerIn"] for c in changes
            }
            on_at_the_end -= {change["playerOut"] for change in changes}
            players = side["formation"]["lineup"] + side["formation"]["bench"]
            reds = [int(each["redCards"]) for each in players if each["playerId"] in on_at_the_end]
            lost.append(sum(max(90 - minute, 0) for minute in reds if minute))
    assert sorted(990 - minutes for (minutes,) in db.sql(TEAM_MINUTES)) == sorted(lost)
    passes = pd.read_csv(shared / "data/other/team-passes-england.csv").groupby("team").passes.sum()
    assert dict(
        db.sql("SELECT team, sum(passes_for) FROM team_matches WHERE league = 'E0' GROUP BY 1").fetchall()
    ) == dict(passes)


def test_spadl_gives_the_shots_that_load_shots_does(shared, db):
    query = "SELECT shot_id, match_id, x, y, is_goal, body_part, situation, is_shootout FROM shots ORDER BY ALL"
    with footsql.connect(":memory:") as other:
        other.load_shots(shared / "data/shots/spadl-world-cup.csv")
        expected = other.sql(query).df()
    db.load_events(shared / "data/shots/spadl-world-cup.csv")
    pd.testing.assert_frame_equal(db.sql(query).df(), expected)


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("order", [("15986.json", "kloppy"), ("kloppy", "15986.json"), ("final.json", "kloppy")])
def test_a_match_without_an_id_is_not_counted_again(db, tmp_path, order, together):
    file = SAMPLES / STATSBOMB[1].format("event")
    sources = [by_kloppy(STATSBOMB[1]) if name == "kloppy" else shutil.copy(file, tmp_path / name) for name in order]
    shots = sum(event["type"]["name"] == "Shot" for event in json.loads(file.read_bytes()))
    counts = "SELECT count(DISTINCT match_id), count(*), (SELECT count(*) FROM events WHERE event_type = 'shot')"
    loads = db.load_events(sources) if together else [db.load_events(source)[0] for source in sources]
    assert db.sql(f"{counts} FROM shot_features").fetchone() == (1, shots, shots)
    db.unload(loads[1].load_id)
    assert db.sql(f"{counts} FROM shot_features").fetchone() == (1, shots, shots)


@pytest.mark.parametrize("name", ["world-cup-2022-{}.json", "20221218 {}.json"])
def test_a_year_or_a_date_in_the_name_is_no_match_id(db, tmp_path, name):
    for sample, label in zip(STATSBOMB[1:], ["semi", "final"]):
        db.load_events(shutil.copy(SAMPLES / sample.format("event"), tmp_path / name.format(label)))
    assert db.sql("SELECT count(DISTINCT match_id) FROM events").fetchone() == (2,)
