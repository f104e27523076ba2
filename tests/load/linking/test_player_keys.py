import lzma
import random
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import footsql
from footsql.resources import bundled
from tests.support import new_database

DATA = bundled("data")
KEYS = """
    SELECT provider, player_id, player, team, season, player_key FROM shots
    UNION SELECT NULL, NULL, player, team, season, player_key FROM player_seasons ORDER BY ALL"""


def shots(*shooters, team="Alby", date="2021-09-04", first_minute=1):
    """A match in which these (id, name) pairs shoot in turn, five minutes apart."""
    rows = [
        {"player_id": player_id, "player": name, "minute": first_minute + 5 * turn, "x": 85 + turn % 5, "y": 50}
        for turn, (player_id, name) in enumerate(shooters)
    ]
    return pd.DataFrame(rows).assign(date=date, team=team, opponent="Zelm", side="home", goal=0, competition="E0")


def table(*names, team="Alby", season="2021-22", **columns):
    return pd.DataFrame({"Player": names, "Squad": team, "Comp": "E0", "Season": season, "Min": 900, **columns})


def people(db):
    """Each person's names, one for each source, team and season."""
    found = db.sql(f"SELECT list(player ORDER BY player) FROM ({KEYS}) GROUP BY player_key ORDER BY ALL")
    return [names for (names,) in found]


@pytest.mark.parametrize(
    ("one", "other", "are_one"),
    [
        ("M. Ødegård", "Martin Odegaard", True),
        ("Jan Müller", "Jan Mueller", True),
        ("Ivan Yarmenko", "Иван Ярменко", True),
        ("N&#039;Dala Kone", "N'Dala Koné", True),
        ("Ren\\u00e9 Holt", "René Holt", True),
        ("S. Simić", "Stefan Simi\\u0107", True),
        ("Simy", "Stefan Simi\\u0107", False),
        ("Bae Jun-Ho", "Junho Bae", True),
        ("Holt, Ada", "A. Holt", True),
        ("Danny Holt", "Daniel Holt", True),
        ("Álex Roca", "Alejandro Roca Vidal", True),
        ("Roca", "Pau Roca", True),
        ("J. Holt", "Ada Holt", False),
        ("Josh Holt", "Jacob Holt", False),
        ("Luis Hernández", "Luis Fernández", False),
        ("D. Roca", "Pau da Roca", False),
        ("B. James", "James Brook", False),
    ],
)
def test_names_within_a_team_and_season(db, one, other, are_one):
    db.load_shots(shots((101, one)), provider="opta")
    db.load_players(table(other))
    assert len(people(db)) == (1 if are_one else 2)


def test_an_id_crosses_clubs_and_seasons_and_a_name_does_not(db):
    db.load_shots(
        shots((101, "Danny Holt")),
        shots((101, "Danny Holt"), team="Brill", date="2022-09-03"),
        shots((202, "Danny Holt"), team="Corve", date="2021-09-11"),
        provider="opta",
    )
    db.load_players(table("Danny Holt", team="Brill", season="2022-23"), table("Danny Holt", team="Dunn"))
    assert sorted(map(len, people(db))) == [1, 1, 3]


def test_a_shirt_number_is_no_id(db):
    db.load_shots(shots((9, "Ada Holt")), shots((9, "Pau Roca"), team="Brill", date="2021-09-11"), provider="opta")
    assert people(db) == [["Ada Holt"], ["Pau Roca"]]


def test_a_year_of_birth_follows_a_full_name_only(db):
    db.load_players(
        table("Ada Holt", "Pau Roca", "Tinho", Born=2000),
        table("Ada Holt", "Pau Roca", "Tinho", Born=[2000, 1991, 2000], team="Brill", season="2023-24"),
    )
    assert people(db) == [["Ada Holt", "Ada Holt"], ["Pau Roca"], ["Pau Roca"], ["Tinho"], ["Tinho"]]


def test_two_tables_spellings_are_one_person_unless_one_table_has_both(db):
    db.load_players(table("Jan Müller", "Roca", "Pau Roca", Touches=1, Carries=2))
    db.load_players(table("Jan Mueller", "Pau Roca", Rating=7, Fee=2))
    db.load_shots(shots((101, "J. Müller")), provider="opta")
    assert people(db) == [["J. Müller", "Jan Mueller", "Jan Müller"], ["Pau Roca"], ["Roca"]]


@pytest.fixture
def brothers(db):
    db.load_shots(shots((101, "J. Holt"), (202, "J. Holt")), provider="wyscout")
    db.load_players(table("Jacob Holt", "Josh Holt"))
    return db


def test_brothers_stay_apart_until_their_shots_tell(brothers, rows):
    assert len(people(brothers)) == 4
    assert rows("SELECT player_id, missing_from FROM unlinked_players ORDER BY 1") == [
        ("101", "player_seasons"),
        ("202", "player_seasons"),
    ]
    before = rows(KEYS)
    (load,) = brothers.load_shots(shots((7001, "Josh Holt"), (7002, "Jacob Holt")), provider="opta")
    joined = "SELECT player_id, p.player FROM shots JOIN player_seasons p USING (player_key) WHERE provider = 'wyscout'"
    assert sorted(rows(joined)) == [("101", "Josh Holt"), ("202", "Jacob Holt")]
    assert rows("FROM unlinked_players") == []
    brothers.unload(load.load_id)
    assert rows(KEYS) == before
    assert rows("FROM player_aliases") == []


def test_an_alias_by_id_settles_brothers_and_one_by_name_does_not(brothers):
    brothers.sql("INSERT INTO player_aliases (alias, player) VALUES ('J. Holt', 'Josh Holt')")
    brothers.load_players(table("Jacob Holt", "Josh Holt"))
    assert len(people(brothers)) == 4
    brothers.sql("UPDATE player_aliases SET alias = '202'")
    brothers.load_players(table("Jacob Holt", "Josh Holt"))
    assert people(brothers) == [["J. Holt", "Jacob Holt"], ["J. Holt", "Josh Holt"]]


@pytest.mark.parametrize(("count", "persons"), [(1, 2), (3, 1)])
def test_unlike_names_need_several_shared_shots(db, count, persons):
    db.load_shots(shots(*[(101, "J. Roca")] * count), provider="wyscout")
    db.load_shots(shots(*[(7001, "Chispa")] * count, first_minute=2), provider="opta")
    assert len(people(db)) == persons


def test_a_users_alias_outranks_what_was_learned(db, rows):
    db.load_shots(shots((101, "A. Holt")), provider="opta")
    players = table("Ada Holt", "Tinho")
    db.load_players(players)
    assert rows("SELECT alias, player, provider FROM player_aliases") == [("Ada Holt", "A. Holt", "player_seasons")]
    db.sql("UPDATE player_aliases SET is_same = false")
    db.load_players(players)
    assert len(people(db)) == 3
    db.sql("DELETE FROM player_aliases; INSERT INTO player_aliases (alias, player) VALUES ('Tinho', 'A. Holt')")
    db.load_players(players)
    assert people(db) == [["A. Holt", "Tinho"], ["Ada Holt"]]


def test_a_corrected_key_survives_and_still_joins(db):
    db.load_shots(shots((101, "J. Roca")), provider="wyscout")
    db.load_players(table("Chispa"))
    db.sql("UPDATE player_seasons SET player_key = (SELECT player_key FROM shots)")
    db.load_shots(shots((7001, "Javier Roca")), provider="opta")
    assert people(db) == [["Chispa", "J. Roca", "Javier Roca"]]


def test_a_shot_given_to_a_team_mate_takes_their_key(db, rows):
    match = shots((101, "Ada Holt"), (101, "Ada Holt"), (202, "Pau Roca"))
    db.load_shots(match, provider="opta")
    db.sql("UPDATE shots SET player = 'Pau Roca' WHERE minute = 1")
    db.load_shots(match, provider="opta")
    assert rows("SELECT list(minute ORDER BY minute) FROM shots GROUP BY player_key ORDER BY 1") == [([1, 11],), ([6],)]


def test_keys_do_not_depend_on_the_order_of_loading():
    sample = pd.read_csv(DATA / "shots.csv").head(600)
    abridged = sample.player.str.replace(r"^(\w)\w+", r"\1.", regex=True)
    other = sample.drop(columns=["event_id", "match_id"]).assign(player=abridged, player_id=sample.player_id + 10**6)
    other["y"] = 100 - other.y  # Opta counts from the other touchline
    players = pd.read_csv(DATA / "players.csv")
    steps = [
        lambda db: db.load_seasons(DATA / "seasons/2023-24.csv"),
        lambda db: db.load_shots(sample),
        lambda db: db.load_shots(other, provider="opta"),
        lambda db: db.load_players(players.assign(Squad=players.Squad.str[::-1]), league="SIM", season="2023-24"),
    ]
    results = []
    for seed in range(3):
        with new_database() as db:
            for step in random.Random(seed).sample(steps, len(steps)):
                step(db)
            results.append(db.sql(KEYS).fetchall())
            assert db.sql("SELECT count(*) FROM player_seasons ANTI JOIN league_table USING (team)").fetchone() == (0,)
            assert db.sql("SELECT count(DISTINCT player_key) FROM shots").fetchone() == (sample.player_id.nunique(),)
    assert results[0] == results[1] == results[2]


def test_team_aliases_rename_players_teams_and_can_be_taken_back(db, rows):
    db.sql("INSERT INTO team_aliases (alias, team) VALUES ('Alby Utd', 'Alby')")
    players = table("Ada Holt", team="Alby Utd")
    db.load_players(players)
    assert rows("SELECT team, provider_team FROM player_seasons") == [("Alby", "Alby Utd")]
    db.sql("DELETE FROM team_aliases")
    db.load_players(players)
    assert rows("SELECT team FROM player_seasons") == [("Alby Utd",)]


@pytest.mark.parametrize(("goals", "team"), [(9, "Alby United"), (1, "Alby Utd")])
def test_without_shots_a_like_name_needs_the_teams_goals(db, rows, goals, team):
    result = {
        "Div": "E0",
        "Date": "04/09/2021",
        "HomeTeam": "Alby United",
        "AwayTeam": "Alby City",
        "FTHG": 9,
        "FTAG": 1,
    }
    db.load_seasons(pd.DataFrame([result]))
    db.load_players(table(*"ABCDEFGHIJK", team="Alby Utd", Min=90, Gls=[goals] + [0] * 10))
    assert rows("SELECT DISTINCT team FROM player_seasons") == [(team,)]


@pytest.fixture
def format_3(tmp_path):
    path = tmp_path / "old.duckdb"
    path.write_bytes(lzma.decompress((Path(__file__).parents[2] / "formats/3.duckdb.xz").read_bytes()))
    return path


def test_an_upgrade_fills_the_keys(format_3):
    with footsql.connect(format_3) as db:
        query = "SELECT count(*) = count(player_key), count(DISTINCT player_key) = count(DISTINCT player_id)"
        assert db.sql(f"{query} FROM shot_features").fetchall() == [(True, True)]
        assert db.sql("SELECT count(player_key) > 0 FROM player_seasons").fetchall() == [(True,)]


def test_an_upgrade_keeps_what_the_user_made_under_the_new_names(format_3):
    with duckdb.connect(format_3) as old:
        old.execute("""
            ALTER TABLE shots ADD COLUMN player_key VARCHAR DEFAULT 'mine';
            ALTER TABLE shots ADD COLUMN text VARCHAR;
            ALTER TABLE player_seasons ADD COLUMN player_key INTEGER DEFAULT 7;
            CREATE TABLE player_aliases AS SELECT 1 AS mine;
            CREATE VIEW unlinked_players AS SELECT 2 AS mine;
            CREATE OR REPLACE VIEW pitch_grid AS SELECT 3 AS mine;
            DROP VIEW goal_line_misses;
        """)
    with footsql.connect(format_3) as db:
        assert db.sql("SELECT DISTINCT player_key FROM shots").fetchall() == [("mine",)]
        assert db.sql("SELECT DISTINCT player_key_own FROM player_seasons").fetchall() == [(7,)]
        assert db.sql("FROM player_aliases_own, unlinked_players_own, pitch_grid").fetchall() == [(1, 2, 3)]


def test_wyscout_and_understat_agree_on_england(shared, db, rows):
    db.load_seasons(shared / "data/seasons/premier-league/season-1718.csv")
    db.load_shots(shared / "data/shots/wyscout-england.csv", shared / "data/shots/understat-epl-2017.csv")
    shares = rows("""
        SELECT avg(EXISTS (FROM shots b WHERE b.player_key = a.player_key AND b.provider <> a.provider)::INT)
        FROM shots a GROUP BY provider""")
    assert len(shares) == 2
    assert min(shares) >= (0.98,)
    assert rows("SELECT player_key FROM shots GROUP BY provider, player_key HAVING count(DISTINCT player_id) > 1") == []
    assert ("J. Hernández", "Chicharito") in rows("SELECT alias, player FROM player_aliases")
