"""The command line, and downloads from a server on this machine."""

import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import footsql

SEASON = b"Div,Date,HomeTeam,AwayTeam,FTHG,FTAG\nE0,13/08/2021,Alby,Bexley,2,0\n"


@pytest.fixture
def site():
    finished = threading.Event()

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            if "1819" in self.path:
                finished.wait()
                return
            pages = {"2122": SEASON, "2021": b"<html>Not here</html>", "1920": SEASON}
            pages["1617"] = SEASON.replace(b"E0", b"EC")
            body = pages.get(self.path.removeprefix("/mmz4281/").removesuffix("/E0.csv"), b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body) + 50 * ("1920" in self.path)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        finished.set()
        server.shutdown()


def test_fetch_and_unload(run, site):
    assert "1 added" in run("fetch", "EPL", "2021-22", "--base-url", site, "--dry-run").stderr
    assert "1 added" in run("fetch", "EPL", "2021-22", "--base-url", site).stderr
    assert "Took back load 1" in run("unload", 1).stderr


@pytest.mark.parametrize(
    ("league", "season", "cause"),
    [
        ("E0", "2020-21", "web page"),
        ("E0", "2019-20", "cut short"),
        ("E0", "2018-19", "timed out"),
        ("E0", "2017-18", "404"),
        ("E0", "2016-17", "matches of EC, not of E0"),
        ("E0", "2021", "Write 2021-22"),
        ("SP9", "2021-22", "no league"),
    ],
)
def test_a_failed_download_loads_nothing(db, rows, site, monkeypatch, league, season, cause):
    monkeypatch.setattr("footsql.load.reading.files.TIMEOUT_SECONDS", 0.2 if cause == "timed out" else 30)
    with pytest.raises(footsql.Error, match=cause):
        db.fetch(league, season, base_url=site)
    assert rows("FROM loads") == []


def test_a_bad_file_among_good_ones(run, write):
    done = run("load", "seasons", write("<html>", "bad.csv"), write(SEASON + b"E0,soon,A,B\n"), check=False)
    assert done.returncode == 1
    assert "bad.csv: It is a web page" in done.stderr
    assert "1 added, 0 changed, 0 unchanged. 1 problem" in done.stderr


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_standard_input_adds_up_and_takes_a_key(run, name):
    if name != "-" and sys.platform == "win32":
        pytest.skip("Windows has no /dev/stdin")
    for week in ("id,n\n1,10\n", "id,n\n2,20\n"):
        run("load", "table", "t", name, stdin=week)
    assert "1 changed" in run("load", "table", "t", name, "--key", "id", stdin="id,n\n2,25\n").stderr
    assert run("sql", "--format", "csv", "FROM t ORDER BY id").stdout.split() == ["id,n", "1,10", "2,25"]


def test_a_clubs_own_columns(run, write):
    path = write("px,y,Scored\n90,50,1\n")
    done = run("load", "shots", path, "--provider", "opta", "--column", "x=px", "--column", "is_goal=Scored")
    assert "1 added" in done.stderr
