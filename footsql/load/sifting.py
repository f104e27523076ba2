"""Reads each part of a file, and tells a part that is bad from one that is just about something else."""

from dataclasses import dataclass, field

from footsql.errors import LoadError
from footsql.load.kind import Job
from footsql.load.reading.files import File, Standing
from footsql.load.reading.grid import NoTable
from footsql.load.reading.result import Reading
from footsql.load.report import Outcome


@dataclass
class FileRead:
    """A file's parts: those that were read, and the name and the error of each of the others."""

    file: File
    readings: list[Reading] = field(default_factory=list)
    failures: list[tuple[str, LoadError]] = field(default_factory=list)


def read_file(job: Job, file: File) -> FileRead:
    read = FileRead(file)
    try:
        for part in file.parts():
            try:
                reading = job.kind.read(job, part)
            except LoadError as error:
                read.failures.append((file.name + part.label, error))
                continue
            reading.file = file.name + part.label
            reading.origin = file.origin + part.label
            read.readings.append(reading)
    except LoadError as error:
        return FileRead(file, failures=[(file.name, error)])
    return read


class Sifter:
    """Picks the readings to store, file by file, and records in the outcome what became of the rest."""

    def __init__(self, job: Job, outcome: Outcome) -> None:
        self._kind = job.kind
        self._outcome = outcome
        self._first: Reading | None = None

    def sift(self, read: FileRead) -> list[Reading]:
        standing = read.file.standing
        if standing is Standing.STRAY:
            self._outcome.strays.update(reading.file for reading in read.readings)

        may_hold_other_things = bool(read.readings) or standing is Standing.LIKELY
        for name, error in read.failures:
            if standing is Standing.STRAY or (may_hold_other_things and isinstance(error, NoTable)):
                self._outcome.pass_over(name, error)
            else:
                self._outcome.refuse(name, error)
        return self._of_one_table(read.readings, standing)

    def _of_one_table(self, readings: list[Reading], standing: Standing) -> list[Reading]:
        """Keep the parts that go with the file's main one. A stray file's must go with the folder's tables."""
        if not readings:
            return []
        main = max(readings, key=_fullness)
        self._first = self._first or main
        if standing is Standing.STRAY:
            main = self._first

        kept = []
        for reading in readings:
            if self._kind.goes_with(reading, main):
                kept.append(reading)
            else:
                reason = f"Its columns are not those of {main.file}. To load it, give its name alone."
                self._outcome.pass_over(reading.file, NoTable(reason))
        return kept


def _fullness(reading: Reading) -> tuple[bool, int]:
    """A long page of notes has one column or two."""
    rows, columns = reading.rows.shape
    return columns > 2, rows * columns
