"""Stores season, shot and player files: gives their rows ids, passes over repeats, and merges the rest."""

import numpy as np
import pyarrow as pa

from footsql.engine import Engine
from footsql.errors import counted
from footsql.load import records, rereading, upgrading
from footsql.load.match_ids import MATCHES, match_ids, respell_teams
from footsql.load.reading import Job, Reading
from footsql.load.repeats import earlier_loads, repeated_load
from footsql.load.report import Load
from footsql.load.row_ids import PLAYERS, SHOTS, player_ids, shot_ids

LEDGERS = {"seasons": MATCHES, "shots": SHOTS, "players": PLAYERS}


def notice_edits(engine: Engine, kind: str) -> None:
    """Find what the user has changed in the tables that this kind of load reads or writes."""
    upgrading.search_once(engine, LEDGERS.values())
    for ledger in [PLAYERS] if kind == "players" else [MATCHES, SHOTS]:
        if engine.execute(f"FROM {ledger.table} LIMIT 1"):
            ledger.notice(engine)
        else:
            ledger.forget_deleted(engine)


def merge_files(engine: Engine, job: Job, readings: list[Reading]) -> list[Load]:
    """Store files that cannot hold the same row."""
    ledger = LEDGERS[job.kind]
    earlier = earlier_loads(engine, job, ledger, [reading.digest for reading in readings])
    files: dict[int, Reading] = {}
    reread: dict[int, dict[int, int]] = {}
    for load_id, reading in zip(records.new_ids(engine, len(readings)), readings):
        for outdated in earlier[reading.digest].outdated:
            load_id = outdated  # it keeps its place, so that it does not outrank a corrected copy loaded since
            reread.setdefault(load_id, {}).update(rereading.positions(engine, ledger, outdated, reading.rows))
            ledger.take_back(engine, outdated)
            records.forget(engine, outdated)
            reading.notes.append(f"It replaces load {outdated}, which was the same file with other options.")
        files[load_id] = reading

    incoming = _identified(engine, job.kind, files)
    for load_id in reread.keys() & files.keys():
        rereading.renumber(engine, ledger, incoming, load_id, reread[load_id])
    repeats = {}
    for load_id, reading in files.items():
        rows = f"(FROM {incoming} WHERE load_id = {load_id})"
        if repeated := repeated_load(engine, ledger, earlier[reading.digest], rows):
            repeats[load_id] = repeated
    identical = {load_id: before for load_id in repeats if (before := earlier[files[load_id].digest].identical)}
    upgrading.search_with_files(engine, ledger, incoming, identical)

    fresh = {load_id: reading for load_id, reading in files.items() if load_id not in repeats}
    loads = _merge(engine, job, incoming, fresh) | _pass_over(engine, job, files, repeats)
    values = {name: name for name in ledger.claimed(engine)} | dict(ledger.derived)
    for load_id, note in ledger.disagreements(engine, incoming, values).items():
        loads[load_id].notes.append(note)
    for load_id in reread.keys() & files.keys():
        if count := rereading.left_over(engine, ledger, load_id):
            loads[load_id].notes.append(f"Kept beside the new rows: {counted(count, 'row')} that you had edited.")
    return [loads[load_id] for load_id in files]


def _merge(engine: Engine, job: Job, incoming: str, files: dict[int, Reading]) -> dict[int, Load]:
    if not files:
        return {}
    counts = LEDGERS[job.kind].merge(engine, f"(FROM {incoming} WHERE list_contains({list(files)}, load_id))")
    loads = {
        load_id: Load(load_id, reading.file, job.table, *counts[load_id], len(reading.problems), reading.notes)
        for load_id, reading in files.items()
    }
    records.record(engine, job, [(load, files[load_id]) for load_id, load in loads.items()])
    return loads


def _pass_over(engine: Engine, job: Job, files: dict[int, Reading], repeats: dict[int, int]) -> dict[int, Load]:
    if not repeats:
        return {}
    held = dict(engine.execute(f"SELECT load_id, count(*) FROM {LEDGERS[job.kind].holdings()} GROUP BY ALL"))
    loads = {}
    for load_id, repeated in repeats.items():
        load = loads[load_id] = records.repeat(job, files[load_id], repeated)
        if (deleted := load.unchanged - held[repeated]) > 0:
            load.unchanged -= deleted
            load.notes.append(f"You have deleted {counted(deleted, 'row')} of it. To undo that, unload it first.")
    return loads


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
