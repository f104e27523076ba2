"""What a kind of load has to provide, and one command of that kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from footsql.engine import Engine
from footsql.load.reading.decoding import decode
from footsql.load.reading.frames import Frame, as_csv
from footsql.load.reading.grid import Grid, NoTable, read_grid
from footsql.load.reading.json_tables import is_json, json_tables
from footsql.load.reading.result import Reading, digest_of
from footsql.load.report import Load, Outcome


@dataclass(frozen=True)
class Job:
    """One command: what it loads, into which table, and with which options."""

    kind: "Kind"
    table: str
    options: Mapping[str, Any]  # kept as JSON in `loads`, to recognise a repeat
    read: Callable[[Grid], Reading]


class Kind(ABC):
    """A kind of load, such as seasons or shots. One whose table is footsql's own extends `MergedKind`."""

    name: str  # its value in `loads.kind`

    def read_frame(self, job: Job, frame: Frame) -> Reading:
        """Read a DataFrame or a Parquet file. By default it becomes CSV, so that it gives the same result as a file."""
        return read_text(job, as_csv(frame))

    @abstractmethod
    def store(self, engine: Engine, job: Job, readings: Iterable[Reading], so_far: Outcome) -> list[Load]:
        """Store files within the open transaction, as if one after another. Add any refusal to `so_far`."""

    @abstractmethod
    def take_back(self, engine: Engine, table: str, load_id: int) -> int:
        """Remove a load's rows, and return how many were kept because the user has edited them."""


def read_text(job: Job, data: bytes) -> Reading:
    text = decode(data)
    reading = _read_json(job, text) if is_json(text) else job.read(read_grid(text))
    reading.digest = digest_of(data)
    return reading


def _read_json(job: Job, text: str) -> Reading:
    """Read the first of a document's tables that is of the job's kind."""
    misses = []
    for table in json_tables(text):
        try:
            return job.read(table.grid())
        except NoTable as miss:
            misses.append(miss)
    raise misses[0] if misses else NoTable("Its JSON holds no records.")


def given_options(**options: object) -> dict[str, object]:
    """Return the options that the user gave, for `Job.options`."""
    return {name: value for name, value in options.items() if value}
