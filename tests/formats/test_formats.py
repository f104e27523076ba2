"""A database of each released format opens whole in today's footsql."""

import json
import lzma
from pathlib import Path

import pytest

import footsql
from footsql.database.migrations import migration_files
from tests.support import start_python

FOLDER = Path(__file__).parent
SCHEMA = """
    SELECT schema_name, table_name, column_name, data_type FROM duckdb_columns()
    WHERE NOT internal AND table_name NOT SIMILAR TO 'passes|chances|rows_[0-9]+|.*@.*' ORDER BY ALL"""


def test_todays_format_has_a_sample():
    assert (FOLDER / f"{max(migration_files())}.json").exists(), "run tests/formats/make.py"


@pytest.mark.parametrize("answers", sorted(FOLDER.glob("*.json")), ids=lambda path: path.stem)
def test_an_earlier_database_opens_whole(answers, tmp_path, db):
    path = tmp_path / "club.duckdb"
    path.write_bytes(lzma.decompress(answers.with_suffix(".duckdb.xz").read_bytes()))
    with footsql.connect(path) as old:
        # This fails if a released migration is edited.
        assert old.sql(SCHEMA).fetchall() == db.sql(SCHEMA).fetchall()
        for query, rows in json.loads(answers.read_text(encoding="utf-8")).items():
            assert [list(row) for row in old.sql(query)] == [pytest.approx(row) for row in rows], query
        assert old.refresh_models("xg", "goals", "teams").keys() == {"xg", "goals", "teams"}
        assert old.sql("SELECT sum(version) FROM models").fetchone() == (3 + 2 + 2,)
        old.unload(2)
        assert old.sql("SELECT count(*) FROM shots").fetchone() == (0,)


@pytest.mark.parametrize("sample", [None, *sorted(FOLDER.glob("*.xz"))], ids=lambda path: path.name if path else "new")
def test_an_upgrade_survives_a_crash_before_its_log_is_folded_in(sample, tmp_path, db):
    path = tmp_path / "club.duckdb"
    if sample:
        path.write_bytes(lzma.decompress(sample.read_bytes()))
    with start_python("import footsql, os, sys; db = footsql.connect(sys.argv[1]); os._exit(0)", path) as process:
        assert process.wait(60) == 0
    with footsql.connect(path) as recovered:
        assert recovered.migrated == []
        described = SCHEMA.replace("data_type", "data_type, comment")
        assert recovered.sql(described).fetchall() == db.sql(described).fetchall()
