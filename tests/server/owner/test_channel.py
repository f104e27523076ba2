"""The calls by which a command reaches a served database."""

import json

import pytest
from click.testing import CliRunner

import footsql
from footsql.cli import cli
from footsql.resources import bundled
from footsql.server.owner.caller import Caller
from footsql.server.owner.calls import CALLS
from footsql.server.owner.channel import CONNECTION, Handle
from footsql.server.owner.notice import notice_path, read_notice
from footsql.server.owner.remote import RemoteConnection, RemoteReader, RemoteRelation, connect_through_server
from tests.server.support import Served

DATA = bundled("data")
COMMANDS = [
    ["load", "seasons", DATA / "seasons"],
    ["load", "seasons", DATA / "seasons" / "2023-24.csv"],
    ["load", "shots", DATA / "shots.csv"],
    ["load", "players", DATA / "players.csv", "--league", "SIM", "--season", "2023-24"],
    ["load", "table", "passes", DATA / "passes.csv"],
    ["sql", "CREATE MODEL xg USING logistic('is_goal ~ distance + angle') AS FROM shot_features"],
    ["sql", "CREATE MODEL teams USING team_ratings() AS FROM matches"],
    ["sql", "SELECT team FROM ratings('teams') ORDER BY team", "--format", "json"],
    ["sql", "SELECT metric, round(value, 6) FROM cross_validate('xg') ORDER BY ALL", "--format", "csv"],
    ["sql", "BEGIN; SELECT model FROM (SHOW MODELS) ORDER BY model; COMMIT"],
    ["models", "refresh", "xg"],
    ["models", "prune", "--keep", "1"],
    ["plot", "pitch", "xg"],
    ["models", "drop", "teams"],
    ["report"],
    ["unload", "1"],
    ["backup", "copy.duckdb"],
    ["migrate"],
]


def run_commands(folder, monkeypatch):
    monkeypatch.chdir(folder)
    printed = []
    for command in COMMANDS:
        done = CliRunner().invoke(cli, ["--db", "club.duckdb", *map(str, command)], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        printed.append(done.output.replace(str(folder), ""))
    return printed


def test_commands_print_the_same_with_a_server_as_without(tmp_path, monkeypatch):
    (alone := tmp_path / "alone").mkdir()
    (shared := tmp_path / "shared").mkdir()
    with Served(shared / "club.duckdb"):
        assert run_commands(shared, monkeypatch) == run_commands(alone, monkeypatch)


def test_a_call_that_is_not_listed_is_refused(served):
    caller = Caller(read_notice(str(served.path)))
    connection = Handle("connection", CONNECTION)
    with pytest.raises(footsql.Error, match="no call 'begin' on a connection"):
        caller.call(connection, "begin")
    relation = caller.call(connection, "sql", "SELECT 7", None)
    assert caller.call(relation, "fetchall") == [(7,)]
    caller.close()


def test_each_listed_call_has_its_method():
    stand_ins = {"connection": RemoteConnection, "relation": RemoteRelation, "reader": RemoteReader}
    for kind, calls in CALLS.items():
        assert set(calls) <= set(vars(stand_ins[kind]))


def test_a_server_of_another_version_is_named_as_the_cause(served, tmp_path):
    notice = json.loads(notice_path(str(served.path)).read_text())
    del notice["version"]
    path = str(tmp_path / "club.duckdb")
    notice_path(path).write_text(json.dumps(notice))
    with pytest.raises(footsql.Error, match="Restart the server"):
        connect_through_server(path)
