"""Writes files that have been read to the database, and takes them back. Nothing here touches a file."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import duckdb

from footsql.engine import Engine
from footsql.errors import LoadError, counted
from footsql.load import own_tables, records
from footsql.load.linking import link
from footsql.load.merging import LEDGERS, merge_files, notice_edits
from footsql.load.reading import Job, Reading
from footsql.load.report import Load
from footsql.load.shot_order import score_shots, time_shots

_WAIT_SECONDS = 600
_WAVE_ROWS = 30_000  # enough to be quick, and few enough that storing keeps pace with reading


def store(engine: Engine, job: Job, readings: Iterable[Reading], refusals: list[str], done: list[Load]) -> list[Load]:
    """Store files in one transaction, with the same outcome as one after another. `done` is the job's earlier loads."""
    loads: list[Load] = []
    with _turn(engine):
        if job.kind == "table":
            return own_tables.store(engine, job, readings, refusals, done)
        notice_edits(engine, job.kind)
        for together in _waves(readings):
            engine.progress(f"Storing {together[0].file}")
            loads += merge_files(engine, job, together)
        _settle(engine, job.kind)
        if job.kind == "shots":
            _note_unlinked(engine, loads)
    return loads


def unload(engine: Engine, load_id: int) -> str:
    with _turn(engine):
        found = engine.execute(
            "SELECT load_id, kind, target, file FROM loads WHERE load_id::VARCHAR = ?", [str(load_id)]
        )
        if not found:
            raise LoadError(f"There is no load {load_id}. The table loads lists them.")
        load_id, kind, table, file = found[0]
        kept = 0
        if kind == "table":
            own_tables.take_back(engine, table, load_id)
        else:
            notice_edits(engine, kind)
            kept = LEDGERS[kind].take_back(engine, load_id)
            _settle(engine, kind)
        records.forget(engine, load_id)
    summary = f"Took back load {load_id}: {file}, from {table}."
    if kept:
        summary += (
            f" Kept {counted(kept, 'row')} with your corrections or your own columns' values."
            f" To drop those too: DELETE FROM {table} WHERE load_id = {load_id}"
        )
    return summary


@contextmanager
def _turn(engine: Engine) -> Iterator[None]:
    """Open a transaction once no other load has one. Two would not see each other's rows, and add a match twice."""
    may_wait, deadline = not engine.in_transaction(), time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            with ExitStack() as attempt:
                attempt.enter_context(engine.transaction())
                engine.execute("UPDATE footsql_meta.load_turn SET turn = turn + 1")
                transaction = attempt.pop_all()
            break
        except duckdb.TransactionException as error:
            if "conflict" not in str(error).lower():
                raise
            if not may_wait or time.monotonic() > deadline:
                raise LoadError("Another load is running. Try again when it has finished.") from error
        engine.progress("Waiting for another load")
        time.sleep(0.05)
    with transaction:
        yield


def _settle(engine: Engine, kind: str) -> None:
    if kind in ("seasons", "shots"):
        link(engine)
    if kind == "shots":
        time_shots(engine)
        score_shots(engine)


def _waves(readings: Iterable[Reading]) -> Iterator[list[Reading]]:
    """Group neighbours that cannot hold the same row, as one large merge is far quicker than many small ones."""
    wave: list[Reading] = []
    covered: set[Any] = set()
    for reading in readings:
        if wave and (reading.scope is None or wave[0].scope is None or not covered.isdisjoint(reading.scope)):
            yield wave
            wave, covered = [], set()
        wave.append(reading)
        covered |= reading.scope or set()
        if sum(len(reading.rows) for reading in wave) >= _WAVE_ROWS:
            yield wave
            wave, covered = [], set()
    if wave:
        yield wave


def _note_unlinked(engine: Engine, loads: list[Load]) -> None:
    unlinked = engine.execute("""
        SELECT load_id, count(*), list_sort(list(DISTINCT team) FILTER (
                   team IS NOT NULL AND team NOT IN (SELECT unnest([home_team, away_team]) FROM matches)
               ))
        FROM shots ANTI JOIN matches USING (match_id) GROUP BY load_id
    """)
    by_id = {load.load_id: load for load in loads}
    for load_id, shots, names in unlinked:
        if load_id in by_id:
            teams = f" Teams not in matches: {', '.join(names[:5])}{', ...' if names[5:] else '.'}" if names else ""
            by_id[load_id].notes.append(
                f"Not linked to a match: {counted(shots, 'shot')}, listed in unlinked_matches.{teams}"
            )
