"""Turns a feed into the rows to store: its events, and its sides, players and shots."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from footsql.errors import LoadError, counted
from footsql.load.events.build_up import build_up
from footsql.load.events.feed import EVENT_TYPES, EVENTS, Feed, Match
from footsql.load.events.minutes import PERIOD_STARTS
from footsql.load.events.play import NONE, Play
from footsql.load.events.positions import positions_of
from footsql.load.reading.columns import floats
from footsql.load.reading.labels import Labels
from footsql.load.reading.result import Reading
from footsql.load.reading.season_names import seasons_of
from footsql.stats.arrays import Bools, Ints

MAX_EVENTS = 2**14  # in a match
_SHOOTOUT = len(PERIOD_STARTS)  # its period
_OF_A_SIDE = {
    **dict.fromkeys(["provider", "provider_match_id", "provider_league", "provider_season"], pa.string()),
    **dict.fromkeys(["provider_team", "provider_opponent"], pa.string()),
    "provider_date": pa.date32(),
    "is_home": pa.bool_(),
}
_SIDES = pa.schema(
    {
        **_OF_A_SIDE,
        **dict.fromkeys(["provider_team_id", "stage"], pa.string()),
        **dict.fromkeys(["goals_for", "goals_against"], pa.int32()),
    }
)
_PLAYERS = pa.schema(
    {
        "side": pa.int64(),
        **dict.fromkeys(["player_id", "player", "position"], pa.string()),
        "is_starter": pa.bool_(),
        "minutes": pa.int32(),
    }
)


@dataclass
class FeedReading(Reading):
    """`rows` are the events. They and `players` name a row of `sides` by its number, `side`."""

    sides: pa.Table = field(default_factory=_SIDES.empty_table)
    players: pa.Table = field(default_factory=_PLAYERS.empty_table)
    shots: pa.Table = field(default_factory=lambda: pa.table({}))


def shape(feed: Feed, labels: Labels) -> FeedReading:
    notes = list(feed.notes)
    events = _in_order(_placed(feed.events, notes))
    match, match_ids = _coded(events["match"])
    team, team_ids = _coded(events["team_id"])
    player, player_ids = _coded(events["player_id"])
    places = positions_of(feed, events)
    play = Play(
        match=match,
        period=events["period"].to_numpy(),
        second=events["second"].to_numpy(),
        team=team,
        player=player,
        event_type=pc.index_in(events["event_type"], pa.array(EVENT_TYPES)).to_numpy(),
        x=places["x"],
        y=places["y"],
        length=np.hypot(places["end_x"] - places["x"], places["end_y"] - places["y"]),
        is_successful=_flags(events["is_successful"]),
        is_through_ball=_flags(events["is_through_ball"]),
    )
    first_of_match = np.searchsorted(match, match)
    number = np.arange(len(match)) - first_of_match
    if number.max() >= MAX_EVENTS:
        raise LoadError(f"Match {match_ids[match[number.argmax()]]} has over {MAX_EVENTS:,} events. Check its ids.")

    pairs, side = np.unique(match * len(team_ids) + team, return_inverse=True)
    keys = [(match_ids[pair // len(team_ids)], team_ids[pair % len(team_ids)]) for pair in pairs.tolist()]
    sides = _sides(feed, keys, labels)
    columns = {
        "side": side,
        "number": number,
        "provider_event_id": events["id"],
        "possession": pa.array(play.possession_start - first_of_match, mask=play.possession_start == NONE),
        "recipient_id": events["player_id"].take(pa.array(play.receiver, mask=play.receiver == NONE)),
        **{name: floats(values) for name, values in places.items()},
    }
    kept = ("period", "second", "player_id", "event_type", "is_successful", "body_part", "situation", "extra")
    rows = pa.table(columns | {name: events[name] for name in kept})
    players = _players(feed, keys, play, side, player_ids)
    shots = _shots(feed, events, play, sides, side)
    unlabelled = sides.drop_columns(["provider_league", "provider_season"])  # other labels make no other file
    return FeedReading(
        rows,
        feed.problems,
        notes,
        scope={(feed.provider, match_id) for match_id in match_ids},
        glance=_glance(len(match_ids), play),
        digest=_digest(play, unlabelled, players, shots.select(["event_id", "body_part", "situation", "provider_xg"])),
        sides=sides,
        players=players,
        shots=shots,
    )


def _placed(events: pa.Table, notes: list[str]) -> pa.Table:
    """Give the events every column, and keep those whose match, period and team are known."""
    given = dict(zip(events.column_names, events.columns))
    columns = {each.name: given.get(each.name, pa.nulls(len(events))).cast(each.type) for each in EVENTS}
    events = pa.table(columns | {"index": given.get("index", columns["second"])})
    is_placed = _flags(events["match"].is_valid()) & _flags(pc.not_equal(events["team_id"], "0"))
    is_placed &= np.isin(events["period"].to_numpy(), range(1, _SHOOTOUT + 1))
    placed = events if is_placed.all() else events.filter(is_placed)
    if not len(placed):
        raise LoadError("It holds no event with a match, a period and a team.")
    if len(placed) < len(events):
        notes.append(f"Left out {counted(len(events) - len(placed), 'event')} without a match, a period or a team.")
    return placed


def _in_order(events: pa.Table) -> pa.Table:
    match, _ = _coded(events["match"])
    period = match * (_SHOOTOUT + 1) + events["period"].to_numpy()
    index = events["index"].to_numpy()
    steps = np.diff(period)
    if ((steps > 0) | ((steps == 0) & (np.diff(index) >= 0))).all():
        return events
    return events.take(np.lexsort((index, period)))


def _coded(column: pa.ChunkedArray) -> tuple[Ints, list[str]]:
    """Each value's number, in order of first appearance, and the values."""
    coded = column.dictionary_encode().combine_chunks()
    return coded.indices.fill_null(NONE).to_numpy().astype(int), coded.dictionary.to_pylist()


def _flags(column: pa.ChunkedArray) -> Bools:
    flags: Bools = column.fill_null(False).to_numpy()
    return flags


def _sides(feed: Feed, keys: list[tuple[str, str]], labels: Labels) -> pa.Table:
    """A row for each match id and team id."""
    teams: dict[str, list[str]] = {}
    for match_id, team_id in keys:
        teams.setdefault(match_id, []).append(team_id)
    rows = []
    for match_id, team_id in keys:
        match = feed.matches.get(match_id, Match())
        others = [other for other in dict.fromkeys([*teams[match_id], *match.goals]) if other != team_id]
        if len(others) > 1:
            raise LoadError(f"Match {match_id} has more than two teams. Check its ids.")
        opponent = others[0] if others else ""
        league = labels.league or match.league
        rows.append(
            {
                "provider": feed.provider,
                "provider_match_id": match_id,
                "provider_league": league and labels.league_code(league),
                "provider_season": labels.season or match.season,
                "provider_date": match.day,
                "provider_team_id": team_id,
                "provider_team": feed.teams.get(team_id, team_id),
                "provider_opponent": feed.teams.get(opponent, opponent) or None,
                "is_home": match.home_id and match.home_id == team_id,
                "stage": match.stage,
                "goals_for": match.goals.get(team_id),
                "goals_against": match.goals.get(opponent),
            }
        )
    _fill_seasons(rows)
    return pa.Table.from_pylist(rows, _SIDES)


def _fill_seasons(sides: list[dict[str, Any]]) -> None:
    undated = [side for side in sides if side["provider_date"] and not side["provider_season"]]
    for league in {side["provider_league"] for side in undated}:
        own = [side for side in undated if side["provider_league"] == league]
        seasons = seasons_of({side["provider_date"] for side in own}, league)
        for side in own:
            side["provider_season"] = seasons[side["provider_date"]]


def _players(feed: Feed, keys: list[tuple[str, str]], play: Play, side: Ints, player_ids: list[str]) -> pa.Table:
    """A row for each side and each of its players who came on or has an event."""
    pairs = np.unique((side * len(player_ids) + play.player)[play.player != NONE])
    seen: list[list[str]] = [[] for _ in keys]
    for pair in pairs.tolist():
        seen[pair // len(player_ids)].append(player_ids[pair % len(player_ids)])
    in_extra_time = np.unique(side[(play.period == 3) | (play.period == 4)])
    with_extra_time = {keys[number][0] for number in in_extra_time}

    rows = []
    for number, (match_id, team_id) in enumerate(keys):
        line_up = feed.matches.get(match_id, Match()).line_ups.get(team_id)
        minutes = line_up.minutes(120 if match_id in with_extra_time else 90) if line_up else {}
        for player in dict.fromkeys([*minutes, *seen[number]]):
            is_starter = player in line_up.starters if line_up else None
            values = (
                number,
                player,
                feed.players.get(player),
                feed.positions.get(player),
                is_starter,
                minutes.get(player),
            )
            rows.append(dict(zip(_PLAYERS.names, values)))
    return pa.Table.from_pylist(rows, _PLAYERS)


def _shots(feed: Feed, events: pa.Table, play: Play, sides: pa.Table, side: Ints) -> pa.Table:
    """Rows as `load shots` reads them from the same provider's file."""
    is_own_goal = _flags(events["is_own_goal"])
    chosen = np.flatnonzero(play.is_a(["shot"]) | is_own_goal)
    shots = events.take(chosen)
    period, second = play.period[chosen], play.second[chosen].round(3)
    minute = np.array(PERIOD_STARTS)[period - 1] + second // 60
    columns = {
        **{name: sides[name].take(side[chosen]) for name in _OF_A_SIDE},
        **{name: shots[name] for name in ("player_id", "period", "body_part", "situation", "provider_xg", "extra")},
        "event_id": shots["id"],
        "player": pa.array([feed.players.get(player) for player in shots["player_id"].to_pylist()], pa.string()),
        "minute": floats(minute).cast(pa.int32()),
        "second": floats(second),
        "x": floats(play.x[chosen]),
        "y": floats(play.y[chosen]),
        "is_goal": (play.is_successful & ~is_own_goal)[chosen],
        "is_own_goal": is_own_goal[chosen],
        "is_shootout": period == _SHOOTOUT,
        "provider_rebound": np.zeros(len(chosen), bool),
    }
    is_direct = _flags(pc.is_in(shots["situation"], pa.array(["penalty", "free_kick"])))
    return pa.table(columns | build_up(play, chosen, is_open=~is_direct & ~is_own_goal[chosen]))


def _digest(play: Play, *tables: pa.Table) -> str:
    """Of what was read, so that a feed is the same however it was packed, and new if its names or results are."""
    digest = hashlib.sha256()
    for values in vars(play).values():
        digest.update(values.tobytes())
    for table in tables:
        digest.update(repr(table.to_pydict()).encode())
    return digest.hexdigest()


def _glance(matches: int, play: Play) -> str:
    passes, shots = (np.count_nonzero(play.is_a(types)) / matches for types in (["pass", "cross"], ["shot"]))
    return f"{counted(matches, 'match')}, with {passes:,.0f} passes and {shots:.0f} shots a match"
