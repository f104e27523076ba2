"""A dry run through a running server."""

from tests.server.support import one


def test_it_writes_nothing_and_uses_up_no_number(served, ann, tmp_path):
    (tmp_path / "runs.csv").write_text("team,runs\nAshford,400\n")
    command = ["load", "table", "runs", "runs.csv"]
    rehearsed = served.footsql(*command, "--dry-run", cwd=tmp_path).stderr
    assert one(ann, "SELECT count(*) FROM loads WHERE target = 'runs'") == 0
    loaded = served.footsql(*command, cwd=tmp_path).stderr
    assert "1 added" in loaded and rehearsed.startswith(loaded)
