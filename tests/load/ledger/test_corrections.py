"""What a user changes in SQL survives every load and unload, and so does a corrected copy of a file."""

import random
from datetime import date

import pandas as pd
import pytest

from footsql.resources import bundled

SEASON = bundled("data") / "seasons/2023-24.csv"


def season(*lines):
    columns = ["Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG", "Referee", "Note"]
    return pd.DataFrame([dict(zip(columns, line.split(","))) for line in lines]).assign(Div="E0")


def file_of(kind, values):
    """One row for each name, with one number that a user might correct."""
    names, numbers = list(values), list(values.values())
    if kind == "seasons":
        return season(*(f"2021-08-13,{name},{name}2,{number},0" for name, number in values.items()))
    if kind == "players":
        return pd.DataFrame({"Player": names, "Squad": "Alby", "Season": "2021-22", "Min": 900, "Gls": numbers})
    ids = {"event_id": list(map(ord, names)), "match_id": 1234, "team": "Alby"}
    return pd.DataFrame({**ids, "player": names, "minute": numbers, "x": 90, "y": 50, "goal": 0})


KINDS = {
    "seasons": ("matches", "home_team", "home_goals"),
    "shots": ("shots", "player", "minute"),
    "players": ("player_seasons", "player", "goals"),
}


def load(db, kind, *files, **options):
    if kind == "shots":
        options = {"provider": "opta"} | options
    return getattr(db, f"load_{kind}")(*files, **options)


@pytest.fixture
def shots():
    return pd.read_csv(bundled("data") / "shots.csv")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("corrected", [7, None])
def test_a_correction_and_an_added_column_stand(db, rows, kind, corrected):
    table, name, number = KINDS[kind]
    query = f'SELECT {number}, "my note" FROM {table} ORDER BY {name}'
    first = file_of(kind, {"A": 1, "B": 1})
    load(db, kind, first)
    db.sql(f'ALTER TABLE {table} ADD COLUMN "my note" VARCHAR')
    db.sql(f"""UPDATE {table} SET {number} = ?, "my note" = 'seen' WHERE {name} = 'A'""", [corrected])
    again, newer = load(db, kind, first, file_of(kind, {"A": 2, "B": 2}))
    assert rows(query) == [(corrected, "seen"), (2, None)]
    assert f"{number} is {corrected or 'NULL'}, not 1" in str(again)
    assert "1 changed, 1 unchanged" in str(newer)
    assert "Kept 1 correction" in str(newer)
    db.unload(newer.load_id)
    assert rows(query) == [(corrected, "seen"), (1, None)]


@pytest.mark.parametrize("kind", KINDS)
def test_an_edited_row_outlives_its_only_load_and_rejoins_its_file(db, rows, kind):
    table, name, _ = KINDS[kind]
    file = file_of(kind, {"A": 1, "B": 1, "C": 1})
    (first,) = load(db, kind, file)
    db.sql(f"ALTER TABLE {table} ADD COLUMN seen BOOLEAN DEFAULT false")
    db.sql(f"UPDATE {table} SET {name} = 'Z' WHERE {name} = 'A'; UPDATE {table} SET seen = true WHERE {name} = 'B'")
    assert "Kept 2 rows" in db.unload(first.load_id)
    assert rows(f"SELECT {name} FROM {table} ORDER BY 1") == [("B",), ("Z",)]
    load(db, kind, file)
    assert rows(f"SELECT {name}, seen FROM {table} ORDER BY 1") == [("B", True), ("C", False), ("Z", False)]


def test_a_correction_outlasts_a_file_that_agrees_and_ends_when_set_back(db, rows):
    db.load_seasons(file_of("seasons", {"A": 1}))
    db.sql("UPDATE matches SET home_goals = 2")
    (agreeing,) = db.load_seasons(file_of("seasons", {"A": 2}))
    assert not agreeing.notes
    db.load_seasons(file_of("seasons", {"A": 3}))
    assert rows("SELECT home_goals FROM matches") == [(2,)]
    db.sql("UPDATE matches SET home_goals = 3")
    db.load_seasons(file_of("seasons", {"A": 4}))
    assert rows("SELECT home_goals FROM matches") == [(4,)]


@pytest.mark.parametrize("later", ["2021-08-13,A,B", "2021-12-01,Alby,B", "2021-08-14,A,B"])
def test_a_match_is_known_by_its_files_name_and_date_and_by_the_corrected_ones(db, rows, later):
    db.load_seasons(season("2021-08-13,A,B,1,0,Ames,old"))
    db.sql("""UPDATE matches SET home_team = 'Alby', match_date = '2021-12-01', extra = '{"Note": "mine"}'""")
    db.load_seasons(season(f"{later},1,0,Bell,new"))
    found = rows("SELECT match_date, home_team, referee, extra->>'Note' FROM matches")
    assert found == [(date(2021, 12, 1), "Alby", "Bell", "mine")]


def test_a_row_inserted_as_a_copy_stays(db, rows):
    (first,) = load(db, "shots", file_of("shots", {"A": 1}))
    db.sql("INSERT INTO shots SELECT * REPLACE ('Z' AS player) FROM shots")
    db.unload(first.load_id)
    assert rows("SELECT player FROM shots") == [("Z",)]


def test_a_shots_team_and_match_survive_linking(db, rows, shots):
    db.load_shots(shots)
    first, second = rows("SELECT shot_id FROM shots ORDER BY shot_id LIMIT 2")
    db.sql("UPDATE shots SET team = 'Mine', goal_lead = 9 WHERE shot_id = ?", first)
    db.sql("UPDATE shots SET match_id = 42, match_date = NULL WHERE shot_id = ?", second)
    mine = "SELECT count(*) FROM shots WHERE (team, goal_lead) = ('Mine', 9) OR (match_id = 42 AND match_date IS NULL)"
    loads = db.load_seasons(SEASON) + db.load_shots(shots.assign(x=shots.x - 1))
    assert rows("SELECT count(*) FROM shots JOIN matches USING (match_id)") == [(len(shots) - 1,)]
    for made in loads:
        assert rows(mine) == [(2,)]
        db.unload(made.load_id)
    assert rows(mine) == [(2,)]


def test_shots_follow_a_corrected_match(db, rows, shots):
    db.load_seasons(SEASON)
    db.load_shots(shots)
    db.sql("""
        UPDATE matches SET home_team = 'Mine', match_date = match_date + 40
        WHERE match_id = (SELECT min(match_id) FROM matches)
    """)
    db.load_seasons(SEASON)
    linked = "SELECT count(*) FROM shots JOIN matches USING (match_id, match_date) WHERE team IN (home_team, away_team)"
    assert rows(linked) == [(len(shots),)]


def test_a_match_linked_by_hand_is_counted_from_one_provider(db, rows, shots):
    match = shots[shots.match_id == shots.match_id[0]]
    db.load_shots(match)
    db.load_shots(match[["match_id", "player", "x", "y", "goal"]], provider="opta")
    db.sql("UPDATE shots SET match_id = (SELECT min(match_id) FROM shots WHERE provider = 'wyscout')")
    db.load_shots(match)
    assert rows("SELECT count(*) FROM shot_features") == [(len(match),)]


@pytest.mark.parametrize("kind", ["players", "shots"])
def test_edits_follow_a_file_that_is_read_again_with_other_options(db, rows, kind):
    table, name, number = KINDS[kind]
    file = file_of(kind, {"A": 1, "B": 1}).drop(columns=["Season", "match_id"], errors="ignore")
    load(db, kind, file)
    db.sql(f"UPDATE {table} SET {number} = 7 WHERE {name} = 'B'")
    load(db, kind, file, season="2021-22")
    assert rows(f"SELECT season, {number} FROM {table} ORDER BY {name}") == [("2021-22", 1), ("2021-22", 7)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("options", [{}, {"season": "2021-22"}])
def test_loading_a_folder_again_keeps_the_corrected_copy(db, rows, tmp_path, kind, options):
    table, _, number = KINDS[kind]
    for name, value in (("1.csv", 1), ("2.csv", 2), ("3.csv", 1)):
        file_of(kind, {"A": value}).to_csv(tmp_path / name, index=False)
    load(db, kind, tmp_path)
    load(db, kind, tmp_path / "1.csv", **options)
    assert rows(f"SELECT {number}, (SELECT count(*) FROM loads) FROM {table}") == [(2, 2)]


def test_a_file_already_loaded_does_not_bring_back_a_deleted_row(db, rows):
    file = file_of("seasons", {"A": 1, "B": 1})
    db.load_seasons(file)
    db.sql("DELETE FROM matches WHERE home_team = 'A'")
    assert "You have deleted 1 row" in str(db.load_seasons(file)[0])
    assert rows("SELECT home_team FROM matches") == [("B",)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(3))
def test_random_loads_edits_and_unloads_agree_with_a_plain_model(db, rows, kind, seed):
    table, name, number = KINDS[kind]
    chance = random.Random(seed)
    files = [{row: chance.randint(1, 4) for row in sorted(chance.sample("ABCD", 3))} for _ in range(4)]
    loads, edits, added = {}, {}, []  # the files by load, each row's edited cells, and the user's columns
    loaded = {}  # each row's number in the last file that held it
    for step in range(16):
        action = chance.choice(["load", "load", "update", "update", "add", "unload"]) if loads else "load"
        if action == "load":
            values = chance.choice(files)
            loads.setdefault(load(db, kind, file_of(kind, values))[0].load_id, values)
        elif action == "unload":
            db.unload(load_id := chance.choice(list(loads)))
            del loads[load_id]
        elif action == "add":
            added.append(f"mine_{step}")
            db.sql(f"ALTER TABLE {table} ADD COLUMN {added[-1]} INTEGER")
        else:
            row, column = chance.choice(sorted(loaded)), chance.choice([name, number, *added])
            value = {name: f"{row} {step}", number: chance.choice([None, 10 + step])}.get(column, step)
            db.sql(f"UPDATE {table} SET {column} = ? WHERE {name}[1] = ?", [value, row])
            edits.setdefault(row, {})[column] = value
        loaded = {row: loaded[row] for row in edits}
        for values in loads.values():
            loaded |= values
        expected = [
            tuple(({name: row, number: loaded[row]} | dict.fromkeys(added) | edits.get(row, {})).values())
            for row in sorted(loaded)
        ]
        assert rows(f"SELECT {', '.join([name, number, *added])} FROM {table} ORDER BY 1") == expected
        assert len({str(values) for values in loads.values()}) == len(loads)
