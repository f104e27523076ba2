"""kloppy's event datasets, through which Opta's, Sportec's and other providers' feeds come."""

import json
from typing import Any

import pyarrow as pa

from footsql.errors import LoadError
from footsql.load.events.feed import EVENTS, UNNAMED, Feed, Match, lines_of
from footsql.load.events.minutes import LineUp, Substitution, minute_of
from footsql.load.providers import PROVIDERS
from footsql.load.reading.result import digest_of

_TYPES = {
    "PASS": "pass", "SHOT": "shot", "CARRY": "carry", "TAKE_ON": "dribble", "CLEARANCE": "clearance", "DUEL": "duel",
    "INTERCEPTION": "interception", "RECOVERY": "recovery", "MISCONTROL": "touch", "FOUL_COMMITTED": "foul",
    "PRESSURE": "pressure",
}  # fmt: skip
# A type that a qualifier makes more exact. The first that fits is taken.
_BY_QUALIFIER = {
    "PASS": {
        "CORNER_KICK": "corner", "FREE_KICK": "free_kick", "THROW_IN": "throw_in", "GOAL_KICK": "goal_kick",
        "CROSS": "cross",
    },
    "DUEL": {"AERIAL": "aerial", "TACKLE": "tackle", "SLIDING_TACKLE": "tackle"},
    "GOALKEEPER": {
        "SAVE": "save", "REFLEX": "save", "SAVE_ATTEMPT": "save", "PUNCH": "clearance", "CLAIM": "recovery",
        "PICK_UP": "recovery",
    },
}  # fmt: skip
_BODY_PARTS = {
    "HEAD": "head", "HEAD_OTHER": "head", "HEAD_PASS": "head", "LEFT_FOOT": "left_foot", "RIGHT_FOOT": "right_foot",
    "OTHER": "other", "CHEST": "other",
}  # fmt: skip
_SITUATIONS = {"PENALTY": "penalty", "FREE_KICK": "free_kick", "CORNER_KICK": "corner"}


def is_dataset(source: object) -> bool:
    return type(source).__module__.startswith("kloppy.")


def read_dataset(dataset: Any) -> Feed:
    if not hasattr(dataset, "events"):
        raise LoadError("It is not an event dataset. Tracking data cannot be loaded.")
    metadata = dataset.metadata
    # Opta's units put the boxes in known places. kloppy's own turning needs a team on every event.
    events = [event for event in dataset.transform(to_coordinate_system="opta").events if event.team]
    rows = [_row(event) for event in events]
    opening = repr([(row["id"], row["team_id"], row["second"]) for row in rows[:20]])
    match_id = metadata.game_id or f"{UNNAMED}dataset {digest_of(opening.encode())[:12]}"
    table = pa.Table.from_pylist([row | {"match": str(match_id)} for row in rows], EVENTS)

    teams = {str(team.team_id): team for team in metadata.teams}
    players = {str(player.player_id): player for team in metadata.teams for player in team.players}
    home, away = sorted(teams, key=lambda team: teams[team].ground.name != "HOME")
    score = metadata.score
    has_score = score is not None and isinstance(score.home, int) and isinstance(score.away, int)
    match = Match(
        day=metadata.date.date() if metadata.date else None,
        home_id=home,
        goals={home: score.home, away: score.away} if has_score else {},
        line_ups={team_id: line_up for team_id, team in teams.items() if (line_up := _line_up(team, events))},
    )
    provider = str(metadata.provider.value)
    return Feed(
        "opta" if provider == "statsperform" else provider,
        PROVIDERS["opta"],
        table.append_column("index", pa.array(range(len(table)))),
        {str(match_id): match},
        teams={team_id: team.name for team_id, team in teams.items()},
        players={player_id: player.full_name for player_id, player in players.items()},
        positions=lines_of({player_id: str(player.starting_position) for player_id, player in players.items()}),
        keeps_end=() if metadata.orientation.name == "ACTION_EXECUTING_TEAM" else ("team_id", "period"),
    )


def _row(event: Any) -> dict[str, Any]:
    kind = event.event_type.name
    marks = {getattr(each.value, "name", None) for each in event.qualifiers or ()}
    result = event.result.name if event.result else None
    start = event.coordinates
    end = getattr(event, "receiver_coordinates", None) or getattr(event, "end_coordinates", None)
    situation = _first(marks, _SITUATIONS) or ("counter" if _is_counter(event) else "open_play")
    xg = [each.value for each in event.statistics or () if each.name == "xG"]
    is_own_goal = result == "OWN_GOAL"
    return {
        "id": str(event.event_id),
        "period": event.period.id,
        "second": event.timestamp.total_seconds(),
        "team_id": str(event.team.team_id),
        "player_id": str(event.player.player_id) if event.player else None,
        "event_type": "own_goal"
        if is_own_goal
        else _first(marks, _BY_QUALIFIER.get(kind, {})) or _TYPES.get(kind, "other"),
        "x": start.x if start else None,
        "y": start.y if start else None,
        "end_x": end.x if end else None,
        "end_y": end.y if end else None,
        "is_successful": event.result.is_success if event.result else None,
        "body_part": _first(marks, _BODY_PARTS),
        "situation": situation if kind == "SHOT" else None,
        "is_own_goal": is_own_goal,
        "is_through_ball": "THROUGH_BALL" in marks,
        "provider_xg": xg[0] if xg else None,
        "extra": json.dumps({"type": event.event_name, "result": result}),
    }


def _first(marks: set[str | None], meanings: dict[str, str]) -> str | None:
    return next((ours for theirs, ours in meanings.items() if theirs in marks), None)


def _is_counter(event: Any) -> bool:
    return any(type(each).__name__ == "CounterAttackQualifier" and each.value for each in event.qualifiers or ())


def _line_up(team: Any, events: list[Any]) -> LineUp | None:
    starters = [str(player.player_id) for player in team.players if player.starting]
    substitutions, sent_off = [], {}
    own = [event for event in events if event.team.team_id == team.team_id and event.player]
    for event in own:
        minute = minute_of(event.period.id, event.timestamp.total_seconds())
        player = str(event.player.player_id)
        if event.event_type.name == "SUBSTITUTION" and event.replacement_player:
            substitutions.append(Substitution(minute, player, str(event.replacement_player.player_id)))
        elif event.event_type.name == "CARD" and event.card_type.name in ("RED", "SECOND_YELLOW"):
            sent_off[player] = minute
    passers = {str(event.player.player_id) for event in own if event.event_type.name == "PASS"}
    lacks_substitutions = not substitutions and not passers.issubset(starters)
    return LineUp(starters, substitutions, sent_off) if len(starters) == 11 and not lacks_substitutions else None
