"""The tables `loads` and `load_problems`."""

import json

import pyarrow as pa

from footsql.engine import Engine
from footsql.load.kind import Job
from footsql.load.reading.result import Reading
from footsql.load.report import Load


def new_ids(engine: Engine, count: int) -> list[int]:
    rows = engine.execute(f"SELECT nextval('footsql_meta.load_ids') FROM range({count}) ORDER BY 1")
    return [load_id for (load_id,) in rows]


def repeat(job: Job, reading: Reading, load_id: int) -> Load:
    """Return the outcome for a file that an earlier load already holds. Nothing is recorded."""
    return Load(
        load_id,
        reading.file,
        job.table,
        added=0,
        changed=0,
        unchanged=len(reading.rows),
        problems=len(reading.problems),
        notes=["It has been loaded before, so it changes nothing."],
        columns=reading.columns,
        glance=reading.glance,
    )


def record(engine: Engine, job: Job, stored: list[tuple[Load, Reading]]) -> None:
    """Add files that have been stored to `loads`, and what could not be read in them to `load_problems`."""
    loads = []
    problems = []
    for load, reading in stored:
        identity = {"load_id": load.load_id, "file": reading.origin}
        counts = {name: getattr(load, name) for name in ("added", "changed", "unchanged", "problems")}
        options = json.dumps({**job.options, **reading.recorded})
        loads.append({**identity, "digest": reading.digest, "options": options, **counts})
        for problem in sorted(reading.problems, key=lambda problem: problem.line):
            problems.append(identity | problem._asdict())

    if loads:
        rows = engine.register(pa.Table.from_pylist(loads))
        engine.execute(
            f"""
            INSERT INTO loads BY NAME
            SELECT *, ? AS kind, ? AS target, make_timestamp(epoch_us(now())) AS loaded_at FROM {rows}
            """,
            [job.kind.name, job.table],
        )
    if problems:
        rows = engine.register(pa.Table.from_pylist(problems))
        engine.execute(f"INSERT INTO load_problems BY NAME FROM {rows}")


def forget(engine: Engine, load_id: int) -> None:
    for table in ("loads", "load_problems", "footsql_meta.outdated_loads"):
        engine.execute(f"DELETE FROM {table} WHERE load_id = ?", [load_id])
