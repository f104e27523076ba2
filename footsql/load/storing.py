"""Writes files that have been read to the database, and takes them back. Nothing here touches a file."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from footsql.engine import Engine
from footsql.errors import LoadError, counted
from footsql.load import own_tables
from footsql.load.linking import link
from footsql.load.match_ids import MATCHES, match_ids, respell_teams
from footsql.load.reading import Job, Reading
from footsql.load.repeats import earlier_loads
from footsql.load.report import Load
from footsql.load.row_ids import PLAYERS, SHOTS, player_ids, shot_ids
from footsql.load.shot_order import score_shots, time_shots

LEDGERS = {"seasons": MATCHES, "shots": SHOTS, "players": PLAYERS}
_WAIT_SECONDS = 600
_WAVE_ROWS = 30_000  # enough to be quick, and few enough that storing keeps pace with reading


def store(engine: Engine, job: Job, readings: Iterable[Reading], refusals: list[str]) -> list[Load]:
    """Store files in one transaction, with the same outcome as one after another."""
    loads: list[Load] = []
    with _turn(engine):
        if job.kind == "table":
            own_tables.check_table(engine, job.table)
        for together in _waves(readings):
            try:
                loads += _store_together(engine, job, together)
            except own_tables.Mismatch as error:
                refusals.append(f"{together[0].file}: {error.message}")
        if job.kind == "table":
            own_tables.rebuild(engine, job.table)
        _settle(engine, job.kind)
        if job.kind == "shots":
            _note_unlinked(engine, loads)
    return loads


def unload(engine: Engine, load_id: int) -> str:
    with _turn(engine):
        kind, table, file = _take_back(engine, load_id)
        _settle(engine, kind)
    return f"Took back load {load_id}: {file}, from {table}."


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


def _take_back(engine: Engine, load_id: int) -> tuple[str, str, str]:
    found = engine.execute("SELECT kind, target, file FROM loads WHERE load_id::VARCHAR = ?", [str(load_id)])
    if not found:
        raise LoadError(f"There is no load {load_id}. The table loads lists them.")
    kind, table, file = found[0]
    if kind == "table":
        own_tables.take_back_rows(engine, table, int(load_id))
    else:
        LEDGERS[kind].take_back(engine, int(load_id))
    own_tables.forget_load(engine, int(load_id))
    return kind, table, file


def _settle(engine: Engine, kind: str) -> None:
    if kind == "shots":
        time_shots(engine)
        score_shots(engine)
    if kind in ("seasons", "shots"):
        link(engine)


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


def _store_together(engine: Engine, job: Job, readings: list[Reading]) -> list[Load]:
    engine.progress(f"Storing {readings[0].file}")
    earlier = earlier_loads(engine, job, [reading.digest for reading in readings])
    new_ids = engine.execute(f"SELECT nextval('footsql_meta.load_ids') FROM range({len(readings)}) ORDER BY 1")
    files = {load_id: reading for (load_id,), reading in zip(new_ids, readings)}
    for reading in readings:
        for outdated in earlier[reading.digest].outdated:
            _take_back(engine, outdated)
            reading.notes.append(f"It replaces load {outdated}, which was the same file with other options.")
    wanted = {load_id: reading for load_id, reading in files.items() if not earlier[reading.digest].fuller}
    repeats = [load_id for load_id, reading in wanted.items() if earlier[reading.digest].repeated]
    counts = _merge(engine, job, wanted, repeats) if wanted else {}

    loads, stored = [], []
    for load_id, reading in files.items():
        added, changed, unchanged = counts.get(load_id, (0, 0, len(reading.rows)))
        before = earlier[reading.digest]
        stands = None if load_id in counts else before.fuller or before.repeated
        notes = reading.notes if load_id in wanted else []
        load = Load(stands or load_id, reading.file, job.table, added, changed, unchanged, len(reading.problems), notes)
        loads.append(load)
        stored += [] if stands else [(load, reading)]
    _record(engine, job, stored)
    return loads


def _merge(engine: Engine, job: Job, files: dict[int, Reading], repeats: list[int]) -> dict[int, tuple[int, int, int]]:
    """Return what each load added, changed and left unchanged. A repeat that was not stored is left out."""
    if job.kind != "table":
        return LEDGERS[job.kind].merge(engine, _identified(engine, job.kind, files), repeats)
    ((load_id, reading),) = files.items()
    counts = own_tables.add_rows(engine, job.table, load_id, reading)
    return {load_id: counts} if counts else {}


def _identified(engine: Engine, kind: str, files: dict[int, Reading]) -> str:
    """Register the files' rows as one table, with each row's load and id."""
    rows = pa.concat_tables([reading.rows for reading in files.values()]).combine_chunks()
    load_ids = np.repeat(np.array(list(files), np.int32), [len(reading.rows) for reading in files.values()])
    rows = rows.append_column("load_id", pa.array(load_ids)).append_column("row_index", pa.array(np.arange(len(rows))))
    rows = respell_teams(engine, rows) if kind == "seasons" else rows
    name = engine.register(rows)
    if kind == "shots":
        ids = shot_ids(engine, name)
    else:
        ids = pa.table({LEDGERS[kind].id: (match_ids if kind == "seasons" else player_ids)(engine, name)})
    return engine.register(pa.table(rows.columns + ids.columns, rows.column_names + ids.column_names))


def _record(engine: Engine, job: Job, stored: list[tuple[Load, Reading]]) -> None:
    if not stored:
        return
    loads = [
        {"load_id": load.load_id, "file": reading.origin, "digest": reading.digest}
        | {count: getattr(load, count) for count in ("added", "changed", "unchanged", "problems")}
        for load, reading in stored
    ]
    engine.execute(
        f"""
        INSERT INTO loads BY NAME
        SELECT *, ? AS kind, ? AS target, ? AS options, make_timestamp(epoch_us(now())) AS loaded_at
        FROM {engine.register(pa.Table.from_pylist(loads))}
        """,
        [job.kind, job.table, json.dumps(job.options)],
    )
    problems = [
        {"load_id": load.load_id, "file": reading.origin, **problem._asdict()}
        for load, reading in stored
        for problem in sorted(reading.problems, key=lambda problem: problem.line)
    ]
    if problems:
        engine.execute(f"INSERT INTO load_problems BY NAME FROM {engine.register(pa.Table.from_pylist(problems))}")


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
