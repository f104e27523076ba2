"""How a file of `load table` meets the earlier ones."""

import pandas as pd
import pytest

import footsql

ALL = "FROM t ORDER BY ALL"


def frame(*rows, columns="id n"):
    return pd.DataFrame(rows, columns=columns.split())


def counts(load):
    return load.added, load.changed, load.unchanged


def test_one_path_overwritten_each_week_adds_up(db, rows, write):
    loads = [db.load_table("t", write(f"week,n\n{week},5\n"))[0] for week in (1, 2, 3)]
    assert rows(ALL) == [(1, 5), (2, 5), (3, 5)]
    db.unload(loads[1].load_id)
    assert rows(ALL) == [(1, 5), (3, 5)]


@pytest.mark.parametrize(
    "newer",
    [
        frame((1, 1), (2, 2), (4, 4)),
        frame((3, 3)),
        frame((1, 1), (2, 2), (3, 3), (4, 4)),
        frame(1, 2, 3, 3, 4, columns="id"),
        frame((1, 1, "a"), (9, 9, "b"), columns="id n note"),
    ],
    ids=["most rows", "a subset", "one of two twins", "a column fewer", "a column more"],
)
def test_a_partial_overlap_stops_and_names_the_choices(db, rows, newer):
    db.load_table("t", frame((1, 1), (2, 2), (3, 3), (3, 3)))
    before = rows(ALL), rows("FROM loads")
    with pytest.raises(footsql.Error, match=r"--key a,b.*--append.*--replace"):
        db.load_table("t", newer)
    assert (rows(ALL), rows("FROM loads")) == before


def test_a_newer_export_with_another_column_and_other_types_takes_the_place(db, rows):
    db.load_table("t", frame((1, 1.0), (1, 1.0)))
    newer = frame(("a", "1", 1), ("b", "1", 1), ("c", "many", 2), columns="note N id")
    (load,) = db.load_table("t", newer)
    assert rows("SELECT count(*), count(note) FROM t") == [(3, 3)]
    db.unload(load.load_id)
    assert rows(ALL) == [(1, 1), (1, 1)]


@pytest.mark.parametrize(
    ("option", "expected", "outcome"),
    [
        ({"key": "ID"}, [(1, 1), (2, 5), (3, 3), (4, 4)], (1, 1, 1)),
        ({"append": True}, [(1, 1), (1, 1), (2, 2), (2, 5), (3, 3), (4, 4)], (3, 0, 0)),
        ({"replace": True}, [(1, 1), (2, 5), (4, 4)], (2, 0, 1)),
    ],
)
def test_each_choice_and_its_unload(db, rows, option, expected, outcome):
    first, second = frame((1, 1), (2, 2), (3, 3)), frame((1, 1), (2, 5), (4, 4))
    db.load_table("t", first)
    (load,) = db.load_table("t", second, **option)
    assert (rows(ALL), counts(load)) == (expected, outcome)
    db.load_table("t", first)
    db.load_table("t", second, **option)
    assert rows(ALL) == expected
    db.unload(load.load_id)
    assert rows(ALL) == [(1, 1), (2, 2), (3, 3)]


def test_a_key_updates_only_the_files_columns(db, rows):
    db.load_table("t", frame((1, "a", 1, "x"), (1, "b", 2, "y"), columns="id team n note"))
    db.load_table("t", frame((1, "b", None, 7), (2, "a", 3, 8), columns="id team n new"), key=["id", "team"])
    expected = [(1, "a", 1, "x", None), (1, "b", None, "y", 7), (2, "a", 3, None, 8)]
    assert rows(ALL) == expected


@pytest.mark.parametrize(
    ("newer", "options", "cause"),
    [
        (frame((None, 1), (5, 1)), {"key": "id"}, "blank in 1 row"),
        (frame((5, 1), (5, 2)), {"key": "id"}, "It has 2 rows with the key id = 5"),
        (frame((1, 9)), {"key": "id"}, "The table has 2 rows with the key id = 1"),
        (frame((5, 1)), {"key": "idd"}, "no column 'idd'"),
        (frame((5, 1)), {"key": ""}, "Name the columns"),
        (frame((5, 1)), {"key": "id", "append": True}, "only one"),
    ],
)
def test_a_key_that_tells_no_rows_apart_is_refused(db, rows, newer, options, cause):
    db.load_table("t", frame((1, 1), (1, 2)))
    with pytest.raises(footsql.Error, match=cause):
        db.load_table("t", newer, **options)
    assert rows(ALL) == [(1, 1), (1, 2)]


def test_after_a_key_a_full_export_takes_the_place_and_a_stale_one_stops(db, rows):
    db.load_table("t", frame((1, 1), (2, 2)), frame((2, 5), (3, 3)), key="id")
    with pytest.raises(footsql.Error, match="since been updated"):
        db.load_table("t", frame((1, 1), (2, 2), (4, 4)))
    db.load_table("t", frame((1, 1), (2, 5), (3, 3), (4, 4)))
    assert rows(ALL) == [(1, 1), (2, 5), (3, 3), (4, 4)]


def test_replace_takes_all_its_files_and_can_bring_an_old_one_back(db, rows):
    db.load_table("t", frame((1, 1)))
    db.load_table("t", frame((2, 2)), frame((3, 3)), replace=True)
    assert rows(ALL) == [(2, 2), (3, 3)]
    db.load_table("t", frame((1, 1)), replace=True)
    assert rows(ALL) == [(1, 1)]


def test_an_unload_judges_later_files_again(db, rows):
    db.load_table("t", frame((1, 1), (2, 2)))
    (wipe,) = db.load_table("t", frame((9, 9)), replace=True)
    (part,) = db.load_table("t", frame((2, 2)))
    with pytest.raises(footsql.Error, match=f"Unload {part.load_id} first"):
        db.unload(wipe.load_id)
    db.unload(part.load_id)
    db.load_table("t", frame((1, 1), (2, 2), (3, 3)))
    db.unload(wipe.load_id)
    assert rows(ALL) == [(1, 1), (2, 2), (3, 3)]


def test_keys_indexes_defaults_and_comments_survive(db, rows):
    def design():
        return [
            rows(f"SELECT {columns} FROM duckdb_{catalogue}() WHERE table_name = 't' {more} ORDER BY ALL")
            for columns, catalogue, more in [
                ("comment", "tables", ""),
                ("column_name, column_default, is_nullable, comment", "columns", "AND column_name <> 'new'"),
                ("constraint_text", "constraints", ""),
                ("sql, comment", "indexes", ""),
            ]
        ]

    loads = db.load_table("t", frame((1, 1, "a"), columns="id n note"))
    db.sql("""
        ALTER TABLE t ALTER note SET DEFAULT 'it''s new'; ALTER TABLE t ADD PRIMARY KEY (id);
        COMMENT ON TABLE t IS 'Ours'; COMMENT ON COLUMN t.n IS 'It''s a count';
        CREATE UNIQUE INDEX by_n ON t (n); COMMENT ON INDEX by_n IS 'Quick';
    """)
    before = design()
    loads += db.load_table("t", frame((2.5, 2.5, 0), columns="id n new"))
    loads += db.load_table("t", frame((1, 7), (3, 3)), key="id")
    assert rows("SELECT id, n, note FROM t ORDER BY id") == [(1, 7, "a"), (2.5, 2.5, "it's new"), (3, 3, "it's new")]
    with pytest.raises(footsql.Error, match="constraint"):
        db.load_table("t", frame((1, 8)))
    for load in loads:
        assert design() == before
        db.unload(load.load_id)
    assert (rows(ALL), design()) == ([], before)
    db.load_table("t", frame((4, 4)))
    assert (rows(ALL), design()) == ([(4, 4, "it's new")], before)
