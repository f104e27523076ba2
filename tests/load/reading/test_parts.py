"""Workbooks, zips, and folders that hold other things too."""

import gzip
import json
import zipfile
from datetime import date, datetime
from io import BytesIO

import openpyxl
import pandas as pd
import pytest
import xlwt

from footsql.errors import LoadError

HEADER = ["Div", "Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG"]
SHEETS = {
    "Notes": [["Results for the season"], ["FTHG is the home side's goals"]],
    "E0": [HEADER, ["E0", date(2021, 8, 9), "Alby", "Bexley", 2, 0]],
    "Blank": [],
    "E1": [[], ["Second tier"], HEADER, ["E1", date(2021, 9, 8), "Corby", "Dale", 1, 3], ["E1", "soon", "Dale", "Eye"]],
}
SEASON = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG\nSP1,13/08/2021,Faro,Gijón,2,0\n"


def workbook(sheets, suffix="xlsx"):
    saved = BytesIO()
    if suffix == "xls":
        return old_workbook(sheets, saved)
    with pd.ExcelWriter(saved, engine="odf" if suffix == "ods" else "openpyxl") as writer:
        for name, cells in sheets.items():
            pd.DataFrame([dict(enumerate(row)) for row in cells]).to_excel(
                writer, sheet_name=name, header=False, index=False
            )
    return saved.getvalue()


def old_workbook(sheets, saved):
    book = xlwt.Workbook()
    for name, cells in sheets.items():
        sheet = book.add_sheet(name)
        for line, row in enumerate(cells):
            for column, cell in enumerate(row):
                style = xlwt.easyxf(num_format_str="M/D/YY" if isinstance(cell, date) else "General")
                sheet.write(line, column, cell, style)
    book.save(saved)
    return saved.getvalue()


def zipped(members):
    saved = BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return saved.getvalue()


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_every_sheet_loads_once(db, rows, write, suffix):
    path = write(workbook(SHEETS, suffix), f"book.{suffix}")
    loads = db.load_seasons(path)
    assert [load.file for load in loads] == [f"{path}#E0", f"{path}#E1"]
    assert rows("SELECT league, match_date::TEXT, away_goals FROM matches ORDER BY 1") == [
        ("E0", "2021-08-09", 0),
        ("E1", "2021-09-08", 3),
    ]
    assert rows("SELECT line FROM load_problems") == [(5,)]
    assert f"Passed over {path}#Notes" in str(loads[-1]) and "#Blank: It is empty" in str(loads[-1])
    assert [(load.load_id, load.added) for load in db.load_seasons(path.parent)] == [(1, 0), (2, 0)]


def test_a_bad_sheet_is_named_and_the_others_load(db, write):
    unnamed = [row[1:] for row in SHEETS["E0"]]
    with pytest.raises(LoadError, match=r"book\.xlsx#Cup: .*--league") as refusal:
        db.load_seasons(write(workbook({"Cup": unnamed, "E0": SHEETS["E0"]}), "book.xlsx"))
    assert [load.added for load in refusal.value.loads] == [1]


def test_a_workbook_of_notes_alone_is_refused(db, write):
    with pytest.raises(LoadError, match="#Notes: It has no header"):
        db.load_seasons(write(workbook({"Notes": SHEETS["Notes"]}), "book.xlsx"))


def test_a_far_off_cell_is_refused_unless_it_is_only_formatted(db, tmp_path):
    book = openpyxl.load_workbook(BytesIO(workbook({"E0": SHEETS["E0"]})))
    corner = book.active["XFD1048576"]
    corner.number_format = "0.00"
    book.save(tmp_path / "formatted.xlsx")
    corner.value = 1
    book.save(tmp_path / "filled.xlsx")
    assert db.load_seasons(tmp_path / "formatted.xlsx")[0].added == 1
    with pytest.raises(LoadError, match="as far as XFD1048576"):
        db.load_seasons(tmp_path / "filled.xlsx")


def test_a_table_takes_the_sheets_that_are_alike(db, rows, write):
    header = ["player", "seen", "fit", "load"]
    sheets = {
        "Notes": [[f"Remark {number}"] for number in range(40)],
        "May": [header, ["Ann", datetime(2021, 5, 1, 9, 30), True, 1.418]],
        "June": [header, ["Bea", datetime(2021, 6, 1, 10, 0), False, 2]],
        "Staff": [["name", "job"], ["Cy", "coach"]],
    }
    path = write(workbook(sheets), "book #2.xlsx")
    assert "#Staff: Its columns are not" in str(db.load_table("t", path)[-1])
    assert rows("FROM t ORDER BY 1") == [tuple(sheets[month][1]) for month in ("May", "June")]
    db.load_table("staff", f"{path}#Staff")
    assert rows("FROM staff") == [("Cy", "coach")]


def test_a_zip_with_all_that_zips_hold(db, rows, write):
    members = {
        "README.txt": "Results, by league",
        "__MACOSX/data/._SP1.csv": b"\0\5",
        "data/": "",
        "data/SP1.csv.gz": gzip.compress(SEASON.encode()),
        "data/england.xlsx": workbook(SHEETS),
        "data/more.zip": zipped({"I1.csv": SEASON.replace("SP1", "I1")}),
        "data/teams.csv": "team,ground\nAlby,Park\n",
        "logo.png": b"\x89PNG",
    }
    path = write(zipped(members), "all.zip")
    names = [load.file.removeprefix(f"{path}#data/") for load in db.load_seasons(path)]
    assert names == ["SP1.csv.gz", "england.xlsx#E0", "england.xlsx#E1", "more.zip#I1.csv"]
    assert not any(load.added for load in db.load_seasons(path))
    assert rows("SELECT count(*) FROM loads") == [(4,)]
    assert db.load_table("t", f"{path}#data/england.xlsx#E0")[0].added == 1


@pytest.mark.parametrize(
    "members",
    [
        {"a.csv": SEASON * 100, "b.csv": SEASON * 100},
        {"a.csv.gz": gzip.compress(SEASON.encode() * 100), "b.csv.gz": gzip.compress(SEASON.encode() * 100)},
        {"book.xlsx": workbook(SHEETS)},
    ],
    ids=["members", "gzip", "workbook"],
)
def test_the_limit_counts_what_is_unpacked(db, rows, write, monkeypatch, members):
    monkeypatch.setattr("footsql.load.reading.parts.MAX_BYTES", 10_000)
    assert len(zipped(members)) < 10_000
    with pytest.raises(LoadError, match="larger than the limit"):
        db.load_seasons(write(zipped(members), "all.zip"))
    assert rows("FROM loads") == []


@pytest.mark.parametrize("whole", [zipped({"a.csv": SEASON}), workbook(SHEETS, "xls")], ids=["zip", "xls"])
def test_a_file_that_is_cut_off_is_refused(db, write, whole):
    with pytest.raises(LoadError, match=r"half: .*damaged"):
        db.load_seasons(write(whole[: len(whole) // 2], "half"))


@pytest.mark.parametrize("kind", ["seasons", "table"])
def test_other_things_in_a_folder_are_passed_over(db, write, kind):
    folder = write(SEASON, "SP1.csv").parent
    write('{"name": "scraper", "retries": 3}', "config.json")
    write('{"tabs": 4, // a comment\n}', "editor.json")
    write(workbook({"Costs": [["item", "price"], ["balls", 90]]}), "budget.xlsx")
    write(SEASON, ".cache/copy.json")
    (load,) = db.load_table("t", folder) if kind == "table" else db.load_seasons(folder)
    assert load.added == 1
    assert sum(note.startswith("Passed over") for note in load.notes) == 3


def test_in_a_folder_of_json_a_damaged_file_is_an_error(db, write):
    text = json.dumps([dict(zip(HEADER, ["E0", "2021-08-14", "Alby", "Bexley", 1, 0]))])
    write('{"name": "scraper"}', "config.json")
    write(text[:-5], "half.json")
    with pytest.raises(LoadError, match=r"1 of 2 files.*\n.*half\.json") as refusal:
        db.load_seasons(write(text, "whole.json").parent)
    assert refusal.value.loads[0].added == 1
