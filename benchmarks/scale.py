"""A logistic fit from Parquet at 1M to 100M rows, each in a process of its own. Needs about 12 GB of scratch disk."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import duckdb

from benchmarks.fits import TERMS, X

# A child starts with its parent's peak, so a small process in between takes the reading.
_WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # in bytes


def scale(folder: Path) -> Iterator[str]:
    yield "| rows | seconds | peak memory, GB |\n| --- | --- | --- |"
    columns = ", ".join(f"(random() * 4 - 2)::FLOAT AS {name}" for name in X)
    for rows in (1_000_000, 10_000_000, 30_000_000, 100_000_000):
        file = folder / "rows.parquet"
        shots = f"SELECT *, random() < 1 / (1 + exp(1 - x0 / 2)) AS scored FROM (SELECT {columns} FROM range({rows}))"
        duckdb.connect().sql(shots).write_parquet(str(file))
        sql = f"CREATE MODEL m USING logistic('scored ~ {TERMS}') AS FROM '{file}'"
        sql += "; SELECT estimate FROM model_coefficients WHERE term = 'x0'"
        start = time.perf_counter()
        command = [sys.executable, "-m", "footsql", "--db", str(folder / f"{rows}.duckdb"), "sql", sql]
        printed = subprocess.check_output([sys.executable, "-c", _WATCHER, *command], text=True).split()
        seconds = time.perf_counter() - start
        slope = float(printed[-2])
        peak = int(printed[-1]) * _RSS_UNIT
        if abs(slope - 0.5) > 0.02:
            sys.exit(f"The slope should be near 0.5, but is {slope}.")
        yield f"| {rows:,} | {seconds:.3g} | {peak / 1e9:.2f} |"
