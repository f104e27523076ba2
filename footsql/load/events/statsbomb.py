"""StatsBomb's events: a file for each match, named by the match's id."""

import re
from collections import defaultdict
from datetime import date
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from footsql.errors import LoadError
from footsql.load.events.feed import UNNAMED, Feed, Match, lines_of
from footsql.load.events.finding import Companions, Content, JsonFile
from footsql.load.events.minutes import LineUp, Substitution, minute_of
from footsql.load.events.parsing import Layout, Parsed, names_in, seconds, translated
from footsql.load.providers import PROVIDERS
from footsql.load.reading.season_names import read_season

_NAME = "STRUCT(name VARCHAR)"
_NAMED = "STRUCT(id VARCHAR, name VARCHAR)"
_KICK = f"end_location DOUBLE[], type {_NAME}, outcome {_NAME}, body_part {_NAME}, technique {_NAME}"
_FIELDS = {
    **dict.fromkeys(["id", "timestamp"], "VARCHAR"),
    **dict.fromkeys(["index", "period"], "INTEGER"),
    **dict.fromkeys(["type", "play_pattern", "position"], _NAME),
    **dict.fromkeys(["team", "player"], _NAMED),
    **dict.fromkeys(["dribble", "interception", "ball_receipt"], f"STRUCT(outcome {_NAME})"),
    **dict.fromkeys(["duel", "goalkeeper"], f"STRUCT(type {_NAME}, outcome {_NAME})"),
    **dict.fromkeys(["foul_committed", "bad_behaviour"], f"STRUCT(card {_NAME})"),
    "location": "DOUBLE[]",
    "duration": "DOUBLE",
    "under_pressure": "BOOLEAN",
    "pass": f'STRUCT({_KICK}, height {_NAME}, "cross" BOOLEAN, through_ball BOOLEAN)',
    "shot": f"STRUCT({_KICK}, statsbomb_xg DOUBLE)",
    "carry": "STRUCT(end_location DOUBLE[])",
    "ball_recovery": "STRUCT(recovery_failure BOOLEAN)",
    "tactics": f"STRUCT(lineup STRUCT(player {_NAMED}, position {_NAME})[])",
    "substitution": f"STRUCT(replacement {_NAMED})",
}
_TYPES = {
    "Pass": "pass", "Carry": "carry", "Dribble": "dribble", "Shot": "shot", "Own Goal Against": "own_goal",
    "Clearance": "clearance", "Interception": "interception", "Ball Recovery": "recovery", "Block": "block",
    "Pressure": "pressure", "Foul Committed": "foul", "Offside": "offside", "Duel": "duel", "50/50": "duel",
    "Dribbled Past": "duel", "Dispossessed": "duel", "Ball Receipt*": "touch", "Miscontrol": "touch",
}  # fmt: skip
_RESTARTS = {"Corner": "corner", "Free Kick": "free_kick", "Throw-in": "throw_in", "Goal Kick": "goal_kick"}
_BODY_PARTS = {"Head": "head", "Left Foot": "left_foot", "Right Foot": "right_foot", "Drop Kick": "foot"}
_KICKS = {"Penalty": "penalty", "Free Kick": "free_kick", "Corner": "corner"}
_PATTERNS = {"From Corner": "corner", "From Free Kick": "set_piece", "From Counter": "counter"}
_PARTS = """
    *, type.name AS kind, coalesce(pass.end_location, carry.end_location) AS finish,
    coalesce(pass.body_part.name, shot.body_part.name) AS part,
    coalesce(pass.technique.name, shot.technique.name) AS technique,
    coalesce(
        pass.outcome.name, shot.outcome.name, dribble.outcome.name, duel.outcome.name, interception.outcome.name,
        ball_receipt.outcome.name, goalkeeper.outcome.name
    ) AS outcome
"""
_COLUMNS = f"""
    id, index, period, {seconds("timestamp")} AS second, team.id AS team_id, player.id AS player_id,
    CASE WHEN kind = 'Pass' THEN {translated("pass.type.name", _RESTARTS, "if(pass.cross, 'cross', 'pass')")}
         WHEN duel.type.name = 'Tackle' THEN 'tackle'
         WHEN duel.type.name = 'Aerial Lost' THEN 'aerial'
         WHEN goalkeeper.type.name ILIKE '%save%' THEN 'save'
         ELSE {translated("kind", _TYPES, "'other'")} END AS event_type,
    location[1] AS x, location[2] AS y, finish[1] AS end_x, finish[2] AS end_y,
    CASE WHEN kind IN ('Pass', 'Carry', 'Ball Receipt*') THEN outcome IS NULL
         WHEN kind IN ('Shot', 'Dribble', 'Duel', 'Interception')
             THEN coalesce(outcome IN ('Goal', 'Complete', 'Won') OR outcome LIKE 'Success%', false)
         WHEN kind = 'Ball Recovery' THEN ball_recovery.recovery_failure IS NOT TRUE
         WHEN kind IN ('Miscontrol', 'Dispossessed', 'Dribbled Past') THEN false END AS is_successful,
    CASE WHEN part IS NOT NULL THEN {translated("part", _BODY_PARTS, "'other'")} END AS body_part,
    CASE WHEN kind = 'Shot'
         THEN {translated("shot.type.name", _KICKS, translated("play_pattern.name", _PATTERNS, "'open_play'"))}
    END AS situation,
    kind = 'Own Goal Against' AS is_own_goal, pass.through_ball OR technique = 'Through Ball' AS is_through_ball,
    shot.statsbomb_xg AS provider_xg,
    json_object(
        'type', kind, 'outcome', outcome, 'play_pattern', play_pattern.name, 'position', position.name,
        'duration', duration, 'under_pressure', under_pressure, 'height', pass.height.name, 'technique', technique
    )::VARCHAR AS extra,
    team.name AS team, player.name AS player, position.name AS position,
    if(kind = 'Starting XI', tactics.lineup, NULL) AS starters, substitution.replacement,
    coalesce(foul_committed.card.name, bad_behaviour.card.name) IN ('Red Card', 'Second Yellow') AS is_sent_off
"""
STATSBOMB = Layout(_FIELDS, _PARTS, _COLUMNS)
# Elsewhere a Premier League or a Serie A is not the one that the name alone stands for.
# The events do not name their match, so the file's name must. A year or a date there is no id.
_MATCH_ID = re.compile(r"(?<!\d)(?!(19|20)\d\d(\d{4})?(?!\d))\d{4,}")
_NAME_IS_ENOUGH = {"England", "Spain", "Italy", "Germany", "France", "International", "Europe"}


def read_statsbomb(file: JsonFile, parsed: Parsed, companions: Companions) -> Feed:
    number = _MATCH_ID.search(file.own_name)
    events = parsed.events
    if not len(events):
        raise LoadError("It holds no events.")
    match_id = number[0] if number else f"{UNNAMED}file {events['id'][0].as_py()}"
    events = events.append_column("match", pa.repeat(match_id, len(events)))

    feed = Feed("statsbomb", PROVIDERS["statsbomb"], events, teams=names_in(events, "team"))
    record = companions.records(Content.STATSBOMB_MATCHES, "match_id").get(match_id)
    if record is None:
        feed.notes.append("No file in matches/ has its match, so it has no date, league or result.")
    match = _match(record) if record else Match()
    players = names_in(events, "player")
    match.line_ups = _line_ups(events, players)
    feed.matches, feed.players, feed.positions = {match_id: match}, players, _positions(events)
    return feed


def _match(record: dict[str, Any]) -> Match:
    competition = record["competition"]
    league = competition["competition_name"]
    if competition.get("country_name", "International") not in _NAME_IS_ENOUGH:
        league = f"{competition['country_name']} {league}"
    teams = {side: str(record[f"{side}_team"][f"{side}_team_id"]) for side in ("home", "away")}
    goals = {team: record.get(f"{side}_score") for side, team in teams.items()}
    return Match(
        league=league,
        season=read_season(record["season"]["season_name"]),
        day=date.fromisoformat(record["match_date"][:10]),
        stage=(record.get("competition_stage") or {}).get("name"),
        home_id=teams["home"],
        goals={team: count for team, count in goals.items() if count is not None},
    )


def _line_ups(events: pa.Table, players: dict[str, str]) -> dict[str, LineUp]:
    """Any player who never touched the ball is added to `players`."""
    is_change = pc.or_kleene(
        pc.or_(events["starters"].is_valid(), events["replacement"].is_valid()), events["is_sent_off"]
    )
    starters: dict[str, list[str]] = {}
    substitutions: dict[str, list[Substitution]] = defaultdict(list)
    sent_off: dict[str, dict[str, int]] = defaultdict(dict)
    for event in events.filter(is_change).to_pylist():
        team = event["team_id"]
        minute = minute_of(event["period"], event["second"])
        if event["starters"]:
            eleven = {each["player"]["id"]: each["player"]["name"] for each in event["starters"]}
            starters[team] = list(eleven)
            players.update(eleven)
        elif replacement := event["replacement"]:
            substitutions[team].append(Substitution(minute, event["player_id"], replacement["id"]))
            players[replacement["id"]] = replacement["name"]
        else:
            sent_off[team][event["player_id"]] = minute
    return {team: LineUp(eleven, substitutions[team], sent_off[team]) for team, eleven in starters.items()}


def _positions(events: pa.Table) -> dict[str, str]:
    """Where each player had most of his events."""
    counts = events.group_by(["player_id", "position"]).aggregate([([], "count_all")]).drop_null().sort_by("count_all")
    return lines_of(dict(zip(counts["player_id"].to_pylist(), counts["position"].to_pylist())))
