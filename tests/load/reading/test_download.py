import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import footsql


class Site(BaseHTTPRequestHandler):
    """Gives each of the server's refusals in turn, and then a file."""

    def do_GET(self):
        self.server.asked.append(self.path)
        status, retry_after = self.server.refusals.pop(0) if self.server.refusals else (200, None)
        self.send_response(status)
        if retry_after:
            self.send_header("retry-after", retry_after)
        self.end_headers()
        self.wfile.write(b"team,wage\nLeeds,3\n")

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.asked, server.refusals, server.waits = [], [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr("time.sleep", server.waits.append)
        monkeypatch.setattr("urllib.request._opener", None)  # it remembers the proxies
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("refusals", "waits"),
    [
        ([(429, "7")], [7]),
        ([(503, "86400")], [30]),
        ([(503, "Fri, 31 Dec 2100 23:59:59 GMT")], [30]),
        ([(503, None), (429, "soon"), (503, None)], [2, 4]),
    ],
)
def test_a_busy_server_is_asked_again_after_the_wait_that_it_names(db, rows, site, refusals, waits):
    site.refusals += refusals
    db.load_table("wages", f"{site.url}/wages.csv")
    assert rows("FROM wages") == [("Leeds", 3)]
    assert site.waits == waits


@pytest.mark.parametrize(("status", "requests", "advice"), [(429, 4, "try again later"), (404, 1, "Check the address")])
def test_a_server_that_keeps_refusing_is_given_up(db, site, status, requests, advice):
    site.refusals += [(status, "1")] * 9
    with pytest.raises(footsql.Error, match=f"{status}.*{advice}"):
        db.load_table("wages", f"{site.url}/wages.csv")
    assert len(site.asked) == requests


def test_every_try_goes_through_the_proxy_of_the_environment(db, site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    monkeypatch.setenv("no_proxy", "")
    site.refusals += [(503, "1")]
    db.load_table("wages", f"{site.url}/wages.csv")
    assert site.asked == [f"{site.url}/wages.csv"] * 2  # only a proxy is sent the whole address


def test_a_season_that_the_site_lacks_is_named(db, site):
    site.refusals += [(404, None)]
    with pytest.raises(footsql.Error, match=r"404.*no file of E0 for 2031-32\. That season may not have begun"):
        db.fetch("E0", "2031-32", base_url=site.url)
