"""A match that comes without its provider's id gets a made-up one, and is known again by its shots."""

from dataclasses import replace

import pyarrow as pa

from footsql.engine import Engine
from footsql.load.events.feed import UNNAMED
from footsql.load.events.shaping import FeedReading
from footsql.load.linking.feeds import SIDES

_MATCH_ID = "provider_match_id"


def made_up_by(reading: FeedReading) -> str | None:
    """The reader that made up the match's id, if one did. Two readers may give one match different ids."""
    match_id: str = reading.sides[_MATCH_ID][0].as_py()
    return match_id.rpartition(" ")[0] if match_id.startswith(UNNAMED) else None


def under_known_ids(engine: Engine, readings: list[FeedReading]) -> list[FeedReading]:
    """Give each match the id that it is already stored under, so that it replaces that copy.

    The readings' ids are all made up, or none is. Two ids of the provider's own are always two matches.
    """
    is_unnamed = f"starts_with(old.{_MATCH_ID}, '{UNNAMED}')"
    candidates = f"(FROM {SIDES} old WHERE is_current AND {'true' if made_up_by(readings[0]) else is_unnamed})"
    if not engine.execute(f"FROM {candidates} LIMIT 1"):
        return readings
    shots = engine.register(pa.concat_tables(reading.shots for reading in readings))
    found = engine.execute(f"""
        SELECT new.provider, new.{_MATCH_ID}, min(old.{_MATCH_ID})
        FROM (SELECT *, event_id AS provider_event_id FROM {shots}) new
        JOIN (FROM events WHERE event_type = 'shot') events USING (provider, provider_event_id, player_id, period)
        JOIN {candidates} old USING (load_id, side_id)
        GROUP BY ALL
    """)
    known = {(provider, new): old for provider, new, old in found}

    def renamed(rows: pa.Table) -> pa.Table:
        matches = zip(rows["provider"].to_pylist(), rows[_MATCH_ID].to_pylist())
        ids = [known.get((provider, match_id), match_id) for provider, match_id in matches]
        return rows.set_column(rows.column_names.index(_MATCH_ID), _MATCH_ID, pa.array(ids, pa.string()))

    return [replace(reading, sides=renamed(reading.sides), shots=renamed(reading.shots)) for reading in readings]
