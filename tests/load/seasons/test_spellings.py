"""Two sources of results that spell teams differently."""

import numpy as np
import pandas as pd
import pytest

import footsql
from tests.support import new_database

MATCHES = "SELECT league, season, match_date, home_team, away_team, home_goals, away_goals FROM matches ORDER BY ALL"
TEAMS = "SELECT DISTINCT unnest([home_team, away_team]) FROM matches ORDER BY ALL"
NAMES = ["Alby", "Brill", "Corby", "Dent", "Eyam", "Frome", "Goole", "Hythe", "Ince", "Jarrow", "Keld", "Looe"]
SOME = {"Alby": "Albion", "Brill": "Brill Town", "Corby": "Steelmen"}
ALL = {name: f"Club {number * 5 % 12}" for number, name in enumerate(NAMES)}


def season(year=2021, seed=1, days_a_round=3):
    """A double round robin by the circle method, with six matches a round."""
    random = np.random.default_rng(seed)
    rows = []
    for week in range(22):
        turn = week % 11
        circle = [NAMES[11], *NAMES[turn:11], *NAMES[:turn]]
        for place in range(6):
            home, away = (circle[place], circle[11 - place])[:: 1 if week % 2 else -1]
            day = pd.Timestamp(year, 8, 13) + pd.Timedelta(days=7 * week + int(random.integers(days_a_round)))
            rows.append(("X", day, home, away, *random.poisson(1.4, 2)))
    return pd.DataFrame(rows, columns=["Div", "Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG"])


def spelled(frame, names):
    return frame.replace({"HomeTeam": names, "AwayTeam": names})


def fixtures(frame):
    return frame.drop(columns=["FTHG", "FTAG"])


def a_day_late(frame):
    return frame.assign(Date=frame.Date + pd.Timedelta(days=1))


def loaded(*frames):
    with new_database() as db:
        db.load_seasons(list(frames))
        return db.sql(MATCHES).fetchall()


CUTS = {
    "whole": lambda frame: frame,
    "three rounds": lambda frame: frame[30:48],
    "fixtures": fixtures,
    "a day late": a_day_late,
    "fixtures a day late": lambda frame: a_day_late(fixtures(frame)),
    "one team": lambda frame: frame[(frame.HomeTeam == "Alby") | (frame.AwayTeam == "Alby")],
}


@pytest.mark.parametrize("names", [SOME, ALL], ids=["some", "all"])
@pytest.mark.parametrize("cut", CUTS)
def test_either_order_gives_what_one_spelling_would(cut, names):
    whole, part = season(), CUTS[cut](season())
    assert loaded(whole, spelled(part, names)) == loaded(whole, part)
    assert loaded(part, spelled(whole, names)) == loaded(part, whole)


def test_the_note_and_team_aliases_name_what_was_joined(db, rows):
    db.load_seasons(season())
    (load,) = db.load_seasons(spelled(season()[:6], SOME))
    assert (load.added, load.unchanged) == (0, 6)
    assert "Albion = Alby; Brill Town = Brill; Steelmen = Corby" in str(load)
    assert dict(rows("SELECT team, alias FROM team_aliases")) == SOME


def test_later_matches_and_other_seasons_take_the_name():
    this, following, third = season(), season(2022, seed=2), season(2023, seed=3)
    overlapping = spelled(pd.concat([this[40:], following]), ALL)
    assert loaded(this[:70], overlapping, spelled(third, ALL)) == loaded(this, following, third)


def test_stored_matches_follow_once_a_file_joins_their_names():
    last, this = season(2020, seed=2), season()
    assert loaded(last, spelled(fixtures(this), SOME), this[:30]) == loaded(last, fixtures(this), this[:30])
    assert loaded(this[:60], spelled(fixtures(this[60:]), SOME), this) == loaded(this)


@pytest.mark.parametrize("taken", [0, 1])
def test_reloading_and_unloading(db, rows, taken):
    files = [season()[:90], spelled(season()[50:], SOME)]
    loads = db.load_seasons(files)
    assert [load.load_id for load in db.load_seasons(files)] == [load.load_id for load in loads]
    assert rows(MATCHES) == loaded(season())
    db.unload(loads[taken].load_id)
    assert rows(MATCHES) == loaded(files[1 - taken])
    assert rows("FROM team_aliases") == []
    db.load_seasons(files[taken])
    assert rows(MATCHES) == loaded(spelled(season(), {} if taken else SOME))


def test_a_correction_outlasts_a_change_of_spelling(db, rows):
    first, _ = db.load_seasons([season(), spelled(season(), SOME)])
    db.sql("UPDATE matches SET home_goals = 9 WHERE home_team = 'Alby' AND away_team = 'Dent'")
    db.unload(first.load_id)
    assert rows("SELECT home_team, away_team FROM matches WHERE home_goals = 9") == [("Albion", "Dent")]


@pytest.mark.parametrize("added_after", [0, 1, 2])
def test_the_users_alias_joins_seasons_that_share_no_match(db, rows, added_after):
    files = [spelled(season(), {"Alby": "Albion"}), season(2022, seed=2)]
    for file in files[:added_after]:
        db.load_seasons(file)
    db.sql("INSERT INTO team_aliases (alias, team) VALUES ('Albion', 'Alby')")
    db.load_seasons(files)
    assert rows(MATCHES) == loaded(season(), files[1])


def test_one_round_of_new_names_is_refused_until_aliases_settle_it(db, rows):
    one_round = spelled(fixtures(season()[:6]), ALL)
    with pytest.raises(footsql.Error, match=r"6 matches that X already has.*INSERT INTO team_aliases"):
        db.load_seasons([season(), one_round])
    assert rows(MATCHES) == loaded(season())
    for team, alias in ALL.items():
        db.sql("INSERT INTO team_aliases (alias, team) VALUES (?, ?)", [alias, team])
    db.load_seasons(one_round)
    assert rows(MATCHES) == loaded(season())


@pytest.mark.parametrize("seed", range(2, 8))
@pytest.mark.parametrize("matches", [18, 132])
def test_another_division_on_the_same_days_stays_apart(db, rows, seed, matches):
    db.load_seasons([season(days_a_round=1), spelled(season(seed=seed, days_a_round=1), ALL)[:matches]])
    assert (len(rows(MATCHES)), len(rows(TEAMS))) == (132 + matches, 24)


def test_the_same_schedule_without_scores_proves_nothing(db, rows):
    group = fixtures(season(days_a_round=1))
    with pytest.raises(footsql.Error, match="its own --league"):
        db.load_seasons([group, spelled(group, ALL)])
    db.load_seasons(spelled(group, ALL), league="Women")
    assert len(rows(TEAMS)) == 24


def test_an_alias_of_itself_keeps_a_team_apart(db, rows):
    db.sql("INSERT INTO team_aliases (alias, team) VALUES ('Newcomers', 'Newcomers')")
    db.load_seasons([fixtures(season()), spelled(season(), {"Alby": "Newcomers"})])
    assert len(rows(TEAMS)) == 13


def test_la_liga_in_two_spellings(db, rows, shared):
    path = shared / "data/seasons/la-liga/season-1718.csv"
    names = {"Ath Madrid": "Atlético Madrid", "Sociedad": "Real Sociedad", "Ath Bilbao": "Athletic Club"}
    db.load_seasons([path, spelled(pd.read_csv(path).iloc[:, :6], names)])
    assert rows("SELECT count(*) FROM matches") == [(380,)]
    assert rows("SELECT team, points FROM league_table WHERE position <= 2 ORDER BY position") == [
        ("Barcelona", 93),
        ("Ath Madrid", 79),
    ]
