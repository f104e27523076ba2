"""The tables `loads` and `load_problems`."""

import json

import pyarrow as pa

from footsql.engine import Engine
from footsql.load.reading import Job, Reading
from footsql.load.report import Load


def new_ids(engine: Engine, count: int) -> list[int]:
    rows = engine.execute(f"SELECT nextval('footsql_meta.load_ids') FROM range({count}) ORDER BY 1")
    return [load_id for (load_id,) in rows]


def repeat(job: Job, reading: Reading, load_id: int) -> Load:
    """Return the outcome for a file that an earlier load already holds. Nothing is recorded."""
    note = "It has been loaded before, so it changes nothing."
    return Load(load_id, reading.file, job.table, 0, 0, len(reading.rows), len(reading.problems), [note])


def record(engine: Engine, job: Job, stored: list[tuple[Load, Reading]]) -> None:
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


def forget(engine: Engine, load_id: int) -> None:
    for table in ("loads", "load_problems"):
        engine.execute(f"DELETE FROM {table} WHERE load_id = ?", [load_id])
