"""Runs a load of any kind: reads files on threads, stores them in order, and goes on past a bad one."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain

from footsql.engine import Engine
from footsql.errors import LoadError, counted
from footsql.load.kind import Job
from footsql.load.locking import exclusive_transaction
from footsql.load.reading.files import File, find_files
from footsql.load.reading.result import Reading
from footsql.load.report import Load, Outcome
from footsql.load.sifting import Sifter, read_file

_BATCH_BYTES = 64_000_000  # files are held in memory, and committed, about this many bytes at a time
_MAX_READERS = 4


def run_load(engine: Engine, job: Job, sources: Iterable[object]) -> list[Load]:
    """Find the files, then read and store them a batch at a time. Bad files are reported once the rest are in."""
    engine.reset()
    files = list(find_files(sources))
    if not files:
        raise LoadError("There is nothing to load. Give a path, a folder, a pattern, a URL or a DataFrame.")

    outcome = Outcome()
    with _reading_threads() as threads:
        reader = _Reader(engine, job, threads, Sifter(job, outcome), total=len(files))
        for batch in _batches(files):
            readings = reader.read(batch)
            first = next(readings, None)
            if first is None:  # all were refused, so there is no need to wait for other loads
                continue
            with exclusive_transaction(engine):
                outcome.loads += job.kind.store(engine, job, chain([first], readings), outcome)
            engine.reset()  # lets go of the rows

    return outcome.finish()


@dataclass
class _Reader:
    """Reads ahead on threads while earlier files are being stored."""

    engine: Engine
    job: Job
    threads: ThreadPoolExecutor
    sifter: Sifter
    total: int
    position: int = 0

    def read(self, batch: list[File]) -> Iterator[Reading]:
        """Yield the good files in order, and record a refusal for each bad one."""
        futures = deque(self.threads.submit(read_file, self.job, file) for file in batch)
        for file in batch:
            self.position += 1
            self.engine.progress(f"Reading {self.position:,} of {counted(self.total, 'file')}: {file.name}")
            future = futures.popleft()  # once its rows are stored, their memory can serve the next files
            yield from self.sifter.sift(future.result())


@contextmanager
def _reading_threads() -> Iterator[ThreadPoolExecutor]:
    spare_cores = (os.cpu_count() or 1) - 1  # one core stores what the others have read
    threads = ThreadPoolExecutor(max(1, min(_MAX_READERS, spare_cores)))
    try:
        yield threads
    finally:
        threads.shutdown(wait=False, cancel_futures=True)  # a cancelled load must not wait for a download


def _batches(files: list[File]) -> Iterator[list[File]]:
    batch: list[File] = []
    size = 0
    for file in files:
        if batch and size + file.size() > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(file)
        size += file.size()
    yield batch
