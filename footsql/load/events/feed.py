"""What every provider's reader gives: events in one vocabulary, and what is known of their matches."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

import pyarrow as pa

from footsql.load.events.minutes import LineUp
from footsql.load.providers import Provider
from footsql.load.reading.sheet import Problem

PASSES = ("pass", "cross")
RESTARTS = ("corner", "free_kick", "throw_in", "goal_kick")
MOVES = (*PASSES, *RESTARTS, "carry", "clearance")  # these have an end
EVENT_TYPES = (
    *MOVES,
    *("dribble", "shot", "own_goal", "touch", "duel", "aerial", "tackle", "interception", "recovery", "block"),
    *("save", "pressure", "foul", "offside", "other"),
)

# A reader's events have the provider's own ids and positions. With a column `index`, that orders a period, not time.
EVENTS = pa.schema(
    {
        "match": pa.string(),
        "id": pa.string(),
        "period": pa.int32(),
        "second": pa.float64(),
        "team_id": pa.string(),
        "player_id": pa.string(),
        "event_type": pa.string(),
        **dict.fromkeys(["x", "y", "end_x", "end_y"], pa.float64()),
        "is_successful": pa.bool_(),  # of a shot, whether it is a goal
        "body_part": pa.string(),
        "situation": pa.string(),  # of a shot
        "is_own_goal": pa.bool_(),
        "is_through_ball": pa.bool_(),
        "provider_xg": pa.float64(),
        "extra": pa.string(),
    }
)

UNNAMED = "unnamed "  # starts a match id that we made up
_LINES = {"GK": "Goalkeeper", "DF": "Back|Defender", "MF": "Midfield", "FW": "Forward|Wing|Striker|Attacker"}


def lines_of(positions: Mapping[str, str]) -> dict[str, str]:
    """Turn each player's position, such as Left Wing Back, into his line of the team."""
    lines = {}
    for player, position in positions.items():
        if line := next((line for line, words in _LINES.items() if re.search(words, position)), None):
            lines[player] = line
    return lines


@dataclass
class Match:
    """Anything may be unknown."""

    league: str | None = None  # as the provider calls it
    season: str | None = None
    day: date | None = None
    stage: str | None = None
    home_id: str | None = None
    goals: Mapping[str, int] = field(default_factory=dict)  # by team id, of a match that is over
    line_ups: Mapping[str, LineUp] = field(default_factory=dict)


@dataclass
class Feed:
    provider: str
    pitch: Provider  # whose units the positions have
    events: pa.Table
    matches: Mapping[str, Match] = field(default_factory=dict)
    teams: Mapping[str, str] = field(default_factory=dict)  # names, by id
    players: Mapping[str, str] = field(default_factory=dict)
    positions: Mapping[str, str] = field(default_factory=dict)  # GK, DF, MF or FW, by player id
    keeps_end: tuple[str, ...] = ()  # where teams attack either end: the columns within which a team keeps to one
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
