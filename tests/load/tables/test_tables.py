from datetime import date, datetime

import pandas as pd
import pytest

import footsql


def test_columns_get_their_types(db, rows, write):
    db.load_table(
        "my table",
        write(
            "Passes;;\n\n;Team Name;n;share;day;at;home;shirt;n\n"
            "0;O'Hara;1.200;0,5;13.08.2021;2021-08-13T20:00+02:00;TRUE;007;-\n"
            "1;=1+1;7;1,25;01.09.2021;2021-09-01 15:00;false;10;3\n"
            ";;;;;;;;\nSource: the club\n"
        ),
    )
    result = db.sql('FROM "my table"')
    assert list(result.df().columns) == ["Team Name", "n", "share", "day", "at", "home", "shirt", "n_2"]
    assert result.fetchall() == [
        ("O'Hara", 1200, 0.5, date(2021, 8, 13), datetime(2021, 8, 13, 18), True, "007", None),
        ("=1+1", 7, 1.25, date(2021, 9, 1), datetime(2021, 9, 1, 15), False, "10", 3),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n01/02/2024,1\n", "day first or month first"),
        ("a;b\n1,234;x\n", "thousands separator"),
        ("a,b,c,d\n1,2,3,4,5\n2,3,4,5,6\n", "more cells"),
    ],
)
def test_what_could_be_read_two_ways_is_refused(db, write, text, cause):
    with pytest.raises(footsql.Error, match=cause):
        db.load_table("t", write(text))


def test_a_stray_cell_and_a_total_are_set_aside(db, rows, write):
    (load,) = db.load_table("t", write("team,n\n" + "A,1\n" * 20 + "B,#DIV/0!\nTotal,20\n"))
    assert rows("SELECT count(*), sum(n) FROM t") == [(21, 20)]
    assert load.problems == 2


def test_what_a_spreadsheet_formats(db, rows, write):
    db.load_table("t", write("match_date,fee,share\n,$,%\n" + '44421,"$1,200",55.5%\n' * 5))
    assert rows("SELECT DISTINCT * FROM t") == [(date(2021, 8, 13), 1200, 55.5)]


def test_parquet_and_frames_keep_their_types(db, rows, tmp_path):
    frame = pd.DataFrame({"code": ["1", "2"], "xs": [[1], [2, 3]]})
    frame.to_parquet(tmp_path / "t.parquet")
    db.load_table("a", tmp_path / "t.parquet")
    db.load_table("b", frame)
    assert rows("FROM a") == rows("FROM b") == [("1", [1]), ("2", [2, 3])]


def test_files_add_up_and_a_newer_copy_replaces(db, rows, write):
    first, second = db.load_table("t", write("a,b\n1,x\n2,y\n", "1.csv"), write("a,c\n3.5,z\n", "2.csv"))
    assert db.load_table("T", first.file)[0].load_id == first.load_id
    (newer,) = db.load_table("t", write("a,b\n1,x\n2,y\n4,v\n", "1.csv"))
    assert (newer.added, newer.changed, newer.unchanged) == (1, 0, 2)
    assert rows("SELECT sum(a), count(c) FROM t") == [(10.5, 1)]
    db.unload(newer.load_id)
    db.unload(second.load_id)
    assert rows("FROM t") == [(1, "x"), (2, "y")]
    db.unload(first.load_id)
    assert rows("FROM duckdb_tables() WHERE table_name = 't' OR table_name LIKE 'rows%'") == []


def test_a_file_that_does_not_fit_is_named_and_the_others_load(db, rows, write):
    files = [write(f"n,day\n{n},{day}\n", f"{n}.csv") for n, day in enumerate(["2021-08-13", "5", "", "2021-08-14"])]
    with pytest.raises(footsql.Error, match=r"1\.csv: Its column 'day' holds numbers"):
        db.load_table("t", files)
    assert rows("SELECT n, day(day) FROM t") == [(0, 13), (2, None), (3, 14)]


def test_other_tables_and_edits_are_never_overwritten(db, rows, write):
    path = write("a\n1\n")
    with pytest.raises(footsql.Error, match="did not make"):
        db.load_table("Matches", path)
    (load,) = db.load_table("t", path)
    db.sql("INSERT INTO t VALUES (2)")
    for action in (lambda: db.load_table("t", write("a\n3\n", "more.csv")), lambda: db.unload(load.load_id)):
        with pytest.raises(footsql.Error, match="edited"):
            action()
    assert rows("FROM t") == [(1,), (2,)]
    db.sql("DROP TABLE t")
    db.load_table("t", path)
    assert rows("FROM t") == [(1,)]
