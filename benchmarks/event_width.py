"""What is made of events, through each door, on one season and on a hundred: 63 million events."""

import gzip
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.doors import Times, command, table, through_each_door
from benchmarks.jobs import seasons_folder

SEASON = "'SP1', '2017-18'"
STATEMENTS = {
    "`pass_features`": "SELECT team, avg(length), count_if(is_progressive) FROM pass_features GROUP BY team",
    "`possessions`": "SELECT start_type, avg(duration), avg(shots) FROM possessions GROUP BY start_type",
    "`player_matches`": "SELECT player_key, sum(minutes), sum(tackles) FROM player_matches GROUP BY player_key",
    "`team_matches`, pressing": "SELECT team, avg(ppda), avg(field_tilt) FROM team_matches GROUP BY team",
    "`team_matches`, goals": "SELECT team, avg(goals_for) FROM team_matches GROUP BY team",
    "`expected_goals`": "CREATE OR REPLACE MODEL xg USING expected_goals() AS FROM shot_features",
    "`expected_threat`": "CREATE OR REPLACE MODEL xt USING expected_threat() AS FROM events",
    "threat by player": "SELECT player_key, sum(model.xt(e)) FROM events e GROUP BY player_key",
    "`team_profile`": f"FROM team_profile({SEASON}, xg := 'xg')",
    "`player_profile`": f"FROM player_profile({SEASON}, xg := 'xg', threat := 'xt')",
}
COMMANDS = ["report --match 'Barcelona v Real Madrid' --date 2018-05-06", "report --team Sevilla"]
COMMANDS += ["report --player 'Iago Aspas'", "report --league SP1", "plot network --team Sevilla -o a.png", "unload 1"]


def event_width(folder: Path) -> Iterator[str]:
    seasons = int(os.environ.get("FOOTSQL_EVENT_SEASONS", 100))
    yield from table(_times(folder / "small", seasons=1), _times(folder / "large", seasons))


def _times(folder: Path, seasons: int) -> Times:
    public = seasons_folder().parent / "events" / "wyscout"
    feed = folder / "feed"
    feed.mkdir(parents=True)
    for name in ("teams.json", "players.json"):
        shutil.copy(public / name, feed)
    events = gzip.decompress((public / "events_Spain.json.gz").read_bytes())
    matches = (public / "matches_Spain.json").read_text(encoding="utf-8")

    path = folder / "footsql.duckdb"
    for years_back in reversed(range(seasons)):
        _write_season(feed, events, matches, years_back)
        seconds = command(path, "load", "events", feed)
    return {"`load events`, the last season": [seconds], **through_each_door(path, STATEMENTS, COMMANDS)}


def _write_season(feed: Path, events: bytes, matches: str, years_back: int) -> None:
    """An earlier season, by moving the dates and putting digits before each match's id."""
    digits = str(years_back + 1)
    records = json.loads(matches)
    for match in records:
        match["wyId"] = int(f"{digits}{match['wyId']}")
        match["seasonId"] -= years_back
        match["dateutc"] = str(int(match["dateutc"][:4]) - years_back) + match["dateutc"][4:]
    (feed / "matches_Spain.json").write_text(json.dumps(records), encoding="utf-8")
    (feed / "events_Spain.json").write_bytes(events.replace(b'"matchId":', b'"matchId":' + digits.encode()))
