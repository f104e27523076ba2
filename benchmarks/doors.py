"""Times statements through Python, the server and the command line."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import psycopg

import footsql
from benchmarks import wire
from benchmarks.race import timed

Times = dict[str, list[float]]  # each job's seconds, by door


def command(path: Path, *arguments: object) -> float:
    line = [sys.executable, "-m", "footsql", "--db", path.name, *map(str, arguments)]
    seconds, _ = timed(partial(subprocess.run, line, cwd=path.parent, check=True, capture_output=True))
    return seconds


def through_each_door(path: Path, statements: Mapping[str, str], commands: Sequence[str]) -> Times:
    """One run of each job, after a warm-up in Python. A command has the command line's time only."""
    times: Times = {}
    with footsql.connect(path) as db:
        for job, sql in statements.items():
            db.sql(sql)
            seconds, _ = timed(partial(db.sql, sql))
            times[job] = [seconds]
    with wire.footsql_server(path) as address, psycopg.connect(address, autocommit=True) as client:
        for job, sql in statements.items():  # an account may not replace the owner's models
            as_account = re.sub("(REPLACE MODEL|MATERIALIZED VIEW) ", r"\1 my_", sql)
            seconds, _ = timed(partial(client.execute, as_account))
            times[job].append(seconds)
    for job, sql in statements.items():
        times[job].append(command(path, "sql", sql))
    for line in commands:
        words = shlex.split(line)
        name = " ".join(words[:2]) if words[0] in ("plot", "models", "report") else words[0]
        times[f"`{name}`"] = [command(path, *words)]
    return times


def table(small: Times, large: Times) -> Iterator[str]:
    yield "| job | one season: Python / server / CLI | large: Python / server / CLI |\n| --- | --- | --- |"
    for job in small:
        yield f"| {job} | {_cell(small[job])} | {_cell(large[job])} |"


def _cell(times: list[float]) -> str:
    return " / ".join(f"{seconds:.2f}" for seconds in times)
