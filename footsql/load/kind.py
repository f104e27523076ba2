"""What a kind of load has to provide, and one command of that kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from footsql.engine import Engine
from footsql.errors import LoadError
from footsql.load.mistaken import other_command
from footsql.load.reading.decoding import decode
from footsql.load.reading.frames import as_csv
from footsql.load.reading.grid import Grid, read_grid
from footsql.load.reading.json_files import is_json, read_json
from footsql.load.reading.parts import Part
from footsql.load.reading.result import Reading, digest_of, digest_of_cells, digest_with
from footsql.load.report import Load, Outcome


@dataclass(frozen=True)
class Job:
    """One command: what it loads, into which table, and with which options."""

    kind: "Kind"
    table: str
    options: Mapping[str, Any]  # kept as JSON in `loads`, to recognise a repeat
    read: Callable[[Grid], Reading]

    def read_or_advise(self, grid: Grid) -> Reading:
        """Read a table. If it fails and is plainly another command's, say that instead."""
        try:
            return self.read(grid)
        except LoadError as error:
            advice = other_command(grid, self.kind.name)
            if advice and "columns" not in self.options:  # a user who names columns means this command
                raise type(error)(advice) from error
            raise


class Kind(ABC):
    """A kind of load, such as seasons or shots. One whose table is footsql's own extends `MergedKind`."""

    name: str  # its value in `loads.kind`

    def read(self, job: Job, part: Part) -> Reading:
        """Read a file, a sheet or a frame. A frame becomes CSV, so that it gives the same result as a file."""
        content = part.content
        if isinstance(content, LoadError):
            raise content
        if isinstance(content, Grid):
            return replace(job.read_or_advise(content), digest=digest_of_cells(content))

        data = content if isinstance(content, bytes) else as_csv(content)
        text = decode(data)
        if is_json(text):
            reading = read_json(text, part.wanted, job.read_or_advise)
            return replace(reading, digest=digest_with(digest_of(data), part.wanted))
        return replace(job.read_or_advise(read_grid(text)), digest=digest_of(data))

    def goes_with(self, reading: Reading, other: Reading) -> bool:
        """Whether two sheets or files, which the user did not name one by one, are meant for the same table."""
        return True

    @abstractmethod
    def store(self, engine: Engine, job: Job, readings: Iterable[Reading], so_far: Outcome) -> list[Load]:
        """Store files within the open transaction, as if one after another. Add any refusal to `so_far`."""

    @abstractmethod
    def take_back(self, engine: Engine, table: str, load_id: int) -> int:
        """Remove a load's rows, and return how many were kept because the user has edited them."""


def given_options(**options: object) -> dict[str, object]:
    """Return the options that the user gave, for `Job.options`."""
    return {name: value for name, value in options.items() if value}
