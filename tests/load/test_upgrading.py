"""Files that format 3's readers misread are mended by loading them again, and the user's corrections stay.

`misread.duckdb.xz` is what footsql of format 3 wrote when it ran this file as a script.
"""

import lzma
import tempfile
from pathlib import Path

import pytest

import footsql

DATABASE = Path(__file__).with_name("misread.duckdb.xz")
SEASON = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,Referee,Note\n"
PLAYERS = "Rk,Player,Squad,Age,MP,Min,Gls,Ast\n"
FILES = {
    "season": SEASON + "".join(f"E0,2021-08-1{day},{home},{home}2,1,0,Ames,a\n" for day, home in enumerate("ACEGI")),
    "copy": SEASON + "E0,2021-08-10,A,A2,1,3,Ames,a\n",
    "fixtures": "Div,Date,HomeTeam,AwayTeam,AvgH,AvgD,AvgA\nE1,2025-09-13,A,B,2.2,3.2,4.2\n",
    "odds": "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,PSCH,PSCD,PSCA,AvgCH,AvgCD,AvgCA\n"
    "E1,2025-09-13,A,B,1,0,2,3,4,2.1,3.1,4.1\nE1,2025-09-14,C,D,1,0,2,3,4,2.1,3.1,4.1\n",
    "results": "League,Date,home_team,away_team,home_score,away_score\n"
    "X,2021-08-13,A,B,2,1\nX,2021-08-14,C,D,0,0\nX,2021-08-15,B,C,3,1\n",
    "brazil": "League,Date,Home,Away,HG,AG\nSerie A,2021-08-13,Alba,Boa,2,1\nSerie A,2021-08-14,Cru,Dou,0,0\n",
    "shots": "id,match_id,minute,X,Y,xG,result,player,h_a,shotType\n"
    "1,9001,5,0.9,0.5,0.3,Goal,Kofi N&#039;Dala,h,Head\n2,9001,8,0.8,0.4,0.1,SavedShot,Bo Sand,a,LeftFoot\n",
    "january": PLAYERS + "1,Kofi N&#039;Dala,Alby,25,10,900,1,1\n2,Bo Sand,Alby,25,10,900,1,1\n",
    "defence": "Player,Squad,Age,90s,Tkl,Sh\nBo Sand,Alby,25,10,30,4\n",
}
LOADS = {
    "season": ("seasons", {}),
    "copy": ("seasons", {}),
    "fixtures": ("seasons", {}),
    "odds": ("seasons", {}),
    "results": ("seasons", {}),
    "brazil": ("seasons", {}),
    "shots": ("shots", {}),
    "january": ("players", {"league": "E0", "season": "2021-22"}),
    "defence": ("players", {"league": "E0", "season": "2021-22"}),
}
EDITS = """
    UPDATE matches SET home_goals = 7 WHERE league = 'E0' AND home_team IN ('A', 'C');
    UPDATE matches SET home_team = 'Exley' WHERE home_team = 'E';
    UPDATE matches SET referee = NULL, extra = '{"Note": "mine"}' WHERE home_team = 'G';
    DELETE FROM matches WHERE home_team = 'I';
    UPDATE matches SET home_odds = 9 WHERE league = 'E1' AND home_team = 'C';
    UPDATE matches SET home_goals = 5 WHERE league = 'X' AND home_team = 'B' OR home_team = 'Cru';
    UPDATE shots SET minute = 6, team = 'Mine' WHERE is_goal;
    UPDATE player_seasons SET assists = 2, team = 'Mine' WHERE player LIKE 'Kofi%';
"""


def load(db, folder, name, **other_options):
    kind, options = LOADS[name]
    path = Path(folder, f"{name}.csv")
    path.write_bytes(FILES[name].encode())
    (loaded,) = getattr(db, f"load_{kind}")(path, **options | other_options)
    return loaded


@pytest.fixture
def db(tmp_path):
    path = tmp_path / "club.duckdb"
    path.write_bytes(lzma.decompress(DATABASE.read_bytes()))
    with footsql.connect(path) as old:
        yield old


def test_corrections_and_a_corrected_copy_stand_when_a_file_is_read_anew(db, rows, tmp_path):
    again = load(db, tmp_path, "season")
    assert (again.load_id, again.added, again.changed, again.unchanged) == (1, 0, 0, 4)
    assert "Kept as your corrections: 3 stored values" in str(again)
    query = (
        "SELECT home_team, home_goals, away_goals, referee, extra->>'Note' FROM matches WHERE league = 'E0' ORDER BY 1"
    )
    assert rows(query) == [
        ("A", 7, 3, "Ames", "a"),
        ("C", 7, 0, "Ames", "a"),
        ("Exley", 1, 0, "Ames", "a"),
        ("G", 1, 0, None, "mine"),
    ]
    assert "changes nothing" in str(load(db, tmp_path, "season"))


def test_a_newer_file_keeps_the_corrections_that_the_database_itself_shows(db, rows, write):
    db.load_seasons(write(SEASON + "E0,2021-08-10,A,A2,2,2\nE0,2021-08-12,E,E2,2,2\n"))
    found = rows("SELECT home_team, home_goals FROM matches WHERE league = 'E0' AND away_goals = 2 ORDER BY 1")
    assert found == [("A", 7), ("Exley", 2)]


def test_results_that_were_loaded_as_fixtures_get_their_goals(db, rows, tmp_path):
    load(db, tmp_path, "results")
    found = rows("SELECT home_goals, away_goals, extra::TEXT FROM matches WHERE league = 'X' ORDER BY match_date")
    assert found == [(2, 1, "{}"), (0, 0, "{}"), (5, 1, "{}")]


def test_odds_are_chosen_anew(db, rows, tmp_path):
    load(db, tmp_path, "odds")
    found = rows("SELECT home_odds, draw_odds, odds_source FROM matches WHERE league = 'E1' ORDER BY match_date")
    assert found == [(2.1, 3.1, "Average closing"), (9, 3.1, "Average closing")]


def test_matches_move_to_another_league_with_their_corrections(db, rows, tmp_path):
    load(db, tmp_path, "brazil", league="BRA")
    found = rows(
        "SELECT league, season, home_goals FROM matches WHERE home_team IN ('Alba', 'Cru') ORDER BY match_date"
    )
    assert found == [("BRA", "2021", 2), ("BRA", "2021", 5)]


def test_names_lose_their_escapes_and_rows_keep_their_corrections(db, rows, tmp_path):
    load(db, tmp_path, "shots")
    load(db, tmp_path, "january")
    assert rows("SELECT player, minute, team FROM shots WHERE is_goal") == [("Kofi N'Dala", 6, "Mine")]
    found = rows("SELECT player, team, assists, extra->>'Sh_defence' FROM player_seasons ORDER BY 1")
    assert found == [("Bo Sand", "Alby", 1, "4"), ("Kofi N'Dala", "Mine", 2, None)]


def test_a_later_snapshot_replaces_one_that_format_3_loaded(db, rows, write):
    may = write(PLAYERS + "1,Bo Sand,Alby,25,30,2700,5,1\n")
    (later,) = db.load_players(may, league="E0", season="2021-22")
    assert rows("SELECT player, minutes FROM player_seasons") == [("Bo Sand", 2700)]
    db.unload(later.load_id)
    assert rows("SELECT minutes, assists FROM player_seasons ORDER BY player") == [(900, 1), (900, 2)]


def test_a_file_that_lacks_its_old_options_is_left_as_it_was(db, rows, write):
    (again,) = db.load_players(write(FILES["january"]))
    assert "give --league E0 --season 2021-22 again" in str(again)
    assert rows("SELECT DISTINCT season FROM player_seasons") == [("2021-22",)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        with footsql.connect(file := Path(temporary, "club.duckdb")) as database:
            for each in FILES:
                load(database, temporary, each)
            database.sql(EDITS)
            database.engine.execute("UPDATE loads SET file = parse_filename(file)")
        DATABASE.write_bytes(lzma.compress(file.read_bytes()))
