from datetime import date

import pandas as pd
import pytest

import footsql

HEADER = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,Referee,HS,AS,PSCH,PSCD,PSCA,Attendance\n"
CLEAN = HEADER + (
    "E0,13/08/2021,Alby,Bexley,2,0,J Müller,8,22,4.05,3.46,2.05,16479\n"
    "E0,04/09/2021,Corby,Alby,1,1,,,,1.5,4.25,6,1200\n"
)
RESAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title and empty rows": "Results, so far\n\n,,,\n" + CLEAN + ",,,,\n\n",
    "padding": CLEAN.replace(",", " , "),
    "quotes": "\n".join(",".join(f'"{cell}"' for cell in line.split(",")) for line in CLEAN.splitlines()),
    "thousands": CLEAN.replace("16479", '"16,479"'),
    "two-digit years": CLEAN.replace("/2021", "/21"),
    "month first": CLEAN.replace("13/08/", "8/13/").replace("04/09/", "9/4/"),
    "month names": CLEAN.replace("13/08/2021", "13-Aug-21").replace("04/09/2021", '"Sat, September 4, 2021"'),
    "day counts": CLEAN.replace("13/08/2021", "44421").replace("04/09/2021", "44443"),
    "with times": CLEAN.replace("13/08/2021", "2021-08-13 00:00:00").replace("04/09/2021", "2021-09-04T15:00Z"),
    "other code points": CLEAN.replace("J Müller", "J\xa0Mu\u0308ller"),
    "ragged": CLEAN.replace("16479", "16479,,,,"),
    "repeated header": CLEAN + HEADER,
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "NA": CLEAN.replace(",,,,", ",NA,NA,-,"),
    "Windows-1252": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
}


def test_a_clean_file(db, rows, write):
    db.load_seasons(write(CLEAN))
    columns = "league, season, match_date, home_team, away_goals, referee, away_shots, home_odds, odds_source"
    assert rows(f"SELECT {columns}, extra->>'Attendance' FROM matches ORDER BY match_date") == [
        ("E0", "2021-22", date(2021, 8, 13), "Alby", 0, "J Müller", 22, 4.05, "Pinnacle closing", "16479"),
        ("E0", "2021-22", date(2021, 9, 4), "Corby", 1, None, None, 1.5, "Pinnacle closing", "1200"),
    ]


@pytest.mark.parametrize("form", RESAVED)
def test_a_resaved_file_gives_the_same_rows(db, rows, write, form):
    everything = "SELECT * EXCLUDE (load_id) FROM matches ORDER BY match_date"
    (clean,) = db.load_seasons(write(CLEAN))
    wanted = rows(everything)
    db.unload(clean.load_id)
    (load,) = db.load_seasons(write(RESAVED[form]))
    assert rows(everything) == wanted
    assert load.problems == 0


def test_letter_case_makes_no_second_match(db, write):
    db.load_seasons(write(CLEAN))
    (load,) = db.load_seasons(write(CLEAN.lower().replace("j müller", "J Müller")))
    assert load.added == 0


def test_a_dataframe_loads_like_its_file(db, write):
    db.load_seasons(write(CLEAN))
    (load,) = db.load_seasons(pd.read_csv(write(CLEAN), parse_dates=["Date"], dayfirst=True).set_index("Date"))
    assert (load.added, load.changed, load.unchanged) == (0, 0, 2)


def test_odds_are_chosen_row_by_row(db, rows, write):
    db.load_seasons(
        write(
            "Div,Date,HT,AT,B365H,B365D,B365A,AvgCH,AvgCD,AvgCA,PSCH,PSCD,PSCA,B365>2.5,B365<2.5,PC>2.5,PC<2.5\n"
            "E0,13/08/21,A,B,2,3,4,2.1,3.1,4.1,2.2,3.2,4.2,1.8,2,1.9,2.1\n"
            "E0,14/08/21,C,D,2,3,4,2.1,3.1,4.1,2.2,,4.2,1.8,2,,\n"
            "E0,15/08/21,E,F,2,3,4,0,0,0,,,,,,,\n"
        )
    )
    assert rows("SELECT draw_odds, odds_source, over_odds, under_odds FROM matches ORDER BY match_date") == [
        (3.2, "Pinnacle closing", 1.9, 2.1),
        (3.1, "Average closing", 1.8, 2),
        (3, "Bet365 pre-closing", None, None),
    ]


@pytest.mark.parametrize(
    ("country", "name", "season", "wanted"),
    [
        ("Brazil", "Serie A", "2020", ("BRA", "2020")),
        ("Denmark", "Superliga", "2020/2021", ("DNK", "2020-21")),
        ("England", "Championship", "2021", ("E1", "2020-21")),
        ("Ecuador", "Serie A", "2021", ("Ecuador Serie A", "2021")),
    ],
)
def test_the_other_layout(db, rows, write, country, name, season, wanted):
    db.load_seasons(write(f"Country,League,Season,Date,Home,Away,HG,AG\n{country},{name},{season},25/02/2021,A,B,1,0"))
    assert rows("SELECT league, season FROM matches") == [wanted]


def test_a_file_without_a_league_asks_for_one(db, rows, write):
    path = write("Date,HomeTeam,AwayTeam,FTHG,FTAG\n2021-08-13,A,B,1,0\n")
    with pytest.raises(footsql.Error, match="--league"):
        db.load_seasons(path)
    db.load_seasons(path, league="epl")
    assert rows("SELECT league FROM matches") == [("E0",)]


def test_an_option_sets_any_league(db, rows, write):
    (load,) = db.load_seasons(write(CLEAN), league="E1")
    assert rows("SELECT DISTINCT league FROM matches") == [("E1",)]
    assert "The file's league is E0" in str(load)


def test_unreadable_rows_and_cells_are_recorded_with_their_lines(db, rows, write):
    (load,) = db.load_seasons(
        write(
            CLEAN + "\n"
            "E0,31/02/2022,Alby,Corby,1,0\n"
            "E0,20/03/2022,Bexley,Corby,1,0,,many,3\n"
            "E0,21/03/2022,Bexley,Alby,1,0,Dunn, Steve,9,3,2,3,4,500\n"
            "E0,22/03/2022,Corby,Bexley,1"
        )
    )
    assert (load.added, load.problems) == (4, 4)
    assert rows("SELECT line, column_name FROM load_problems") == [(5, None), (6, "HS"), (7, None), (8, "FTHG")]
    assert rows("SELECT home_goals, home_shots, away_shots FROM matches WHERE month(match_date) = 3 ORDER BY 1") == [
        (1, None, 3),
        (None, None, None),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (HEADER, "no matches"),
        ("\n<!DOCTYPE html><title>404</title>", "web page"),
        (b"PK\x03\x04", "workbook"),
        (b"\x89PNG\x00\x00\x81\x8d", "not text"),
        (b"\x1f\x8b\x08", "cannot be read"),
        ("a,b\n1,2\n", "no header with Date"),
        (CLEAN.replace("Alby,Bexley", '"Alby,Bexley'), "line 2 is never closed"),
        ("Div,Date,Home,Away,FTR\nE0,2021-08-13,A,B,H\n", "--column home_goals"),
        (HEADER + "".join(f"E0,8/{9 + n % 2}/2021,A{n},B{n}\n" for n in range(6)), "day first or month first"),
        ("x" * 1_000_001, "longer than the limit"),
        ("," * 2_000, "2,000 columns"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_file_is_named_and_the_others_load(db, rows, write, content, cause):
    with pytest.raises(footsql.Error, match=f"bad.csv: .*{cause}"):
        db.load_seasons(write(content, "bad.csv"), write(CLEAN))
    assert rows("SELECT count(*), count(DISTINCT load_id) FROM matches") == [(2, 1)]


def test_folders_and_patterns(db, write, tmp_path):
    write(CLEAN, "in/a [1].csv")
    write(CLEAN.replace("2021", "2022"), "in/b.CSV")
    write("not data", "in/notes.md")
    assert len(db.load_seasons(tmp_path / "in")) == 2
    assert len(db.load_seasons(tmp_path / "in/a [1].csv", f"{tmp_path}/*/b.*")) == 2
    with pytest.raises(footsql.Error, match="no such file"):
        db.load_seasons(tmp_path / "*.xyz")
