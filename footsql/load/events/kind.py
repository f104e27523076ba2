"""Stores feeds. A match's events are those of the last file that holds it, and its shots are merged as any others."""

import json
from collections.abc import Iterable
from itertools import groupby
from typing import cast

import numpy as np
import pyarrow as pa

from footsql.engine import Engine
from footsql.errors import counted
from footsql.load import history
from footsql.load.events.shaping import MAX_EVENTS, FeedReading
from footsql.load.events.unnamed import made_up_by, under_known_ids
from footsql.load.kind import Job
from footsql.load.ledger.ids import hashed
from footsql.load.ledger.repeats import changed_labels
from footsql.load.ledger.tables import MATCHES
from footsql.load.linking.feeds import PLAYERS, SIDES
from footsql.load.merging import disjoint_groups
from footsql.load.queries import column_types
from footsql.load.reading.result import Reading
from footsql.load.report import Load, Outcome
from footsql.load.shots.ids import MATCH_KEY
from footsql.load.shots.kind import ShotKind

_SHELF = "footsql_meta.replaced_events"  # they come back if the file that replaced them is unloaded
_Files = dict[int, FeedReading]  # by load id
_Loads = dict[str, int]  # load ids, by their files' digests


class EventKind(ShotKind):
    name = "events"

    def store(self, engine: Engine, job: Job, readings: Iterable[Reading], so_far: Outcome) -> list[Load]:
        loads: list[Load] = []
        for _, alike in groupby(cast(Iterable[FeedReading], readings), made_up_by):
            for group in disjoint_groups(alike, most_rows=None):
                loads += self._store_group(engine, job, under_known_ids(engine, cast(list[FeedReading], group)))
        return loads

    def take_back(self, engine: Engine, table: str, load_id: int) -> int:
        self._notice_edits(engine)
        for held in ("events", _SHELF, PLAYERS, SIDES):
            engine.execute(f"DELETE FROM {held} WHERE load_id = ?", [load_id])
        _settle_replacements(engine)
        MATCHES.take_back(engine, load_id)  # any that the user has edited
        kept = self.ledger.take_back(engine, load_id)
        self.refresh(engine)
        return kept

    def _store_group(self, engine: Engine, job: Job, readings: list[FeedReading]) -> list[Load]:
        """The files have no match in common."""
        earlier, relabelled = self._settle_earlier_loads(engine, job, readings)
        fresh = [reading for reading in readings if reading.digest not in earlier]
        files = dict(zip(history.new_ids(engine, len(fresh)), fresh))
        replaced = self._insert(engine, files) if files else {}

        loads = {}
        for load_id, reading in files.items():
            matches, events = replaced.get(load_id, (0, 0))
            changed = min(events, len(reading.rows))
            counts = (len(reading.rows) - changed, changed, 0, len(reading.problems))
            notes = list(reading.notes)
            if reading.digest in relabelled:
                earlier_id = relabelled[reading.digest]
                notes.append(f"It replaces load {earlier_id}, which was the same file with other options.")
            if matches:
                notes.append(f"It replaces the events of {counted(matches, 'match')}. Unload it to get those back.")
            loads[reading.digest] = Load(load_id, reading.file, job.table, *counts, notes, glance=reading.glance)
        history.record(engine, job, [(loads[reading.digest], reading) for reading in fresh])
        return [loads.get(each.digest) or history.repeat(job, each, earlier[each.digest]) for each in readings]

    def _settle_earlier_loads(self, engine: Engine, job: Job, readings: list[FeedReading]) -> tuple[_Loads, _Loads]:
        """Return these files' loads that stand, and those that had another league or season and are now undone."""
        query = "SELECT digest, load_id, options FROM loads WHERE kind = ? AND list_contains(?, digest)"
        standing, relabelled = {}, {}
        for digest, load_id, options in engine.execute(query, [self.name, [each.digest for each in readings]]):
            if changed_labels(json.loads(options), job.options):
                self.take_back(engine, job.table, load_id)
                history.forget(engine, load_id)
                relabelled[digest] = load_id
            else:
                standing[digest] = load_id
        return standing, relabelled

    def _insert(self, engine: Engine, files: _Files) -> dict[int, tuple[int, int]]:
        """Return how many matches and events of earlier loads each load replaces."""
        self._notice_edits(engine)
        sides = _register(engine, {load_id: file.sides for load_id, file in files.items()}, numbered="side")
        identified = f"""(
            SELECT *, {hashed("provider_match_key || '|' || provider_team_id", 52)} AS side_id
            FROM (SELECT *, {MATCH_KEY} AS provider_match_key FROM {sides})
        )"""
        side_ids = engine.register(engine.connection.sql(f"FROM {identified}").to_arrow_table())
        replaced = engine.execute(f"""
            SELECT new.load_id, count(DISTINCT provider_match_key), count(*)
            FROM events JOIN {side_ids} new USING (side_id) GROUP BY ALL
        """)
        players = _register(engine, {load_id: file.players for load_id, file in files.items()})
        engine.execute(f"""
            INSERT INTO {SIDES} BY NAME SELECT * EXCLUDE (side, provider_team_id), true AS is_current FROM {side_ids};
            INSERT INTO {PLAYERS} BY NAME
            SELECT players.* EXCLUDE (side), side_id FROM {players} players JOIN {side_ids} USING (load_id, side)
        """)
        _settle_replacements(engine)

        shots = _stacked({load_id: file.shots for load_id, file in files.items()}).combine_chunks()
        if len(shots):
            shots = shots.append_column("row_index", pa.array(np.arange(len(shots))))
            self.ledger.merge(engine, engine.register(self.identify(engine, shots)))
        # The events go in last, already linked, as updating them would take far longer.
        self.refresh(engine)
        _insert_events(engine, _register(engine, {load_id: file.rows for load_id, file in files.items()}), side_ids)
        return {load_id: (matches, events) for load_id, matches, events in replaced}


def _stacked(tables: dict[int, pa.Table], numbered: str | None = None) -> pa.Table:
    """One table, with each row's load and, in the column `numbered`, its place in that load."""
    parts = []
    for load_id, table in tables.items():
        part = table.append_column("load_id", pa.repeat(pa.scalar(load_id, pa.int32()), len(table)))
        parts.append(part.append_column(numbered, pa.array(np.arange(len(table)))) if numbered else part)
    return pa.concat_tables(parts)


def _register(engine: Engine, tables: dict[int, pa.Table], numbered: str | None = None) -> str:
    return engine.register(_stacked(tables, numbered))


def _insert_events(engine: Engine, events: str, side_ids: str) -> None:
    """An event's id is its match's, and then its place in the order of play."""
    engine.execute(f"""
        INSERT INTO events BY NAME
        WITH sides AS (
            SELECT load_id, side, side_id, linked.provider, match_id, team,
                   linked.provider_match_key // 8 * {MAX_EVENTS} AS first_id
            FROM {side_ids} JOIN {SIDES} linked USING (load_id, side_id)
        )
        SELECT events.* EXCLUDE (side, number, possession), side_id, provider, match_id, team, player, player_key,
               first_id + number AS event_id, first_id + possession AS possession_id
        FROM {events} events
        JOIN sides USING (load_id, side)
        LEFT JOIN (FROM {PLAYERS} SEMI JOIN sides USING (load_id, side_id)) USING (load_id, side_id, player_id)
    """)


def _settle_replacements(engine: Engine) -> None:
    """Leave in `events` only the last load of each match."""
    changed = engine.execute(f"""
        UPDATE {SIDES} sides SET is_current = NOT is_current, match_id = NULL  -- so that linking writes its events
        FROM (SELECT provider_match_key, max(load_id) AS last FROM {SIDES} GROUP BY ALL) matches
        WHERE sides.provider_match_key = matches.provider_match_key AND is_current <> (load_id = last)
    """)
    if changed == [(0,)]:
        return
    columns = ", ".join(column_types(engine, _SHELF))
    for source, target, is_current in (("events", _SHELF, "false"), (_SHELF, "events", "true")):
        moves = f"(load_id, side_id) IN (SELECT load_id, side_id FROM {SIDES} WHERE is_current = {is_current})"
        engine.execute(f"""
            INSERT INTO {target} BY NAME SELECT {columns} FROM {source} WHERE {moves} ORDER BY event_id;
            DELETE FROM {source} WHERE {moves}
        """)
    engine.execute(f"""
        UPDATE {PLAYERS} SET player_key = NULL
        WHERE (load_id, side_id) IN (SELECT load_id, side_id FROM {SIDES} WHERE match_id IS NULL)
    """)
