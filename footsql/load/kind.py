"""What a kind of load has to provide, and one command of that kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from footsql.engine import Engine
from footsql.load.reading.files import Frame
from footsql.load.reading.grid import Grid, read_grid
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
        return read_text(job, _as_csv(frame))

    @abstractmethod
    def store(self, engine: Engine, job: Job, readings: Iterable[Reading], so_far: Outcome) -> list[Load]:
        """Store files within the open transaction, as if one after another. Add any refusal to `so_far`."""

    @abstractmethod
    def take_back(self, engine: Engine, table: str, load_id: int) -> int:
        """Remove a load's rows, and return how many were kept because the user has edited them."""


def read_text(job: Job, data: bytes) -> Reading:
    reading = job.read(read_grid(data))
    reading.digest = digest_of(data)
    return reading


def given_options(**options: object) -> dict[str, object]:
    """Return the options that the user gave, for `Job.options`."""
    return {name: value for name, value in options.items() if value}


def _as_csv(rows: Frame) -> bytes:
    frame = rows.to_pandas() if isinstance(rows, pa.Table) else rows
    headings = [_lowest_level(heading) for heading in frame.columns]
    text: str = frame.set_axis(headings, axis=1).to_csv(index=False)
    return text.encode(errors="replace")


def _lowest_level(heading: object) -> object:
    """Of a header with two levels, as FBref has, the lower one holds the names."""
    if not isinstance(heading, tuple):
        return heading
    names = [name for name in heading if name]
    return names[-1] if names else ""
