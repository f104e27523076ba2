"""Sorts what the user gave into feeds to read, their companions, and the rest."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, cast

from footsql.errors import LoadError
from footsql.load.events.datasets import is_dataset, read_dataset
from footsql.load.events.feed import Feed
from footsql.load.events.finding import Companions, Content, JsonFile, json_files
from footsql.load.events.parsing import Parsed, parse
from footsql.load.events.shaping import FeedReading, shape
from footsql.load.events.statsbomb import STATSBOMB, read_statsbomb
from footsql.load.events.wyscout import VERSION_2, VERSION_3, read_wyscout
from footsql.load.kind import Job
from footsql.load.reading.files import File, Standing, find_files
from footsql.load.reading.labels import Labels
from footsql.load.reading.parts import TABLE_SUFFIXES
from footsql.load.report import Outcome
from footsql.load.sifting import read_file

_READERS = {
    Content.STATSBOMB_EVENTS: (STATSBOMB, read_statsbomb),
    Content.WYSCOUT_EVENTS: (VERSION_2, read_wyscout),
    Content.WYSCOUT_V3_EVENTS: (VERSION_3, read_wyscout),
}
_PARSED_TOGETHER = 40_000_000  # bytes
_NOT_EVENTS = "It holds no events of StatsBomb or Wyscout. For another provider's, use kloppy and db.load_events()."
_DATASET = "kloppy dataset"

Reader = Callable[[], list[FeedReading]]


class Source(NamedTuple):
    """Files that are opened together, which is slow and can be done on a thread. That gives a reader for each."""

    names: list[str]
    open: Callable[[], list[Reader]]


class Sources:
    def __init__(self, job: Job, labels: Labels, outcome: Outcome) -> None:
        self._job = job
        self._labels = labels
        self._outcome = outcome
        self._companions = Companions()

    def among(self, given: Iterable[object]) -> list[Source]:
        sources = []
        for layout, alike in groupby(self._found(given), _layout_of):
            if layout is None:
                sources += cast(list[Source], list(alike))
                continue
            for files in _runs(cast(Iterable[JsonFile], alike)):
                sources.append(Source([file.name for file in files], partial(self._open_json, files)))
        return sources

    def _found(self, given: Iterable[object]) -> Iterator[Source | JsonFile]:
        for each in given:
            if isinstance(each, list | tuple | Iterator):
                yield from self._found(each)
            elif is_dataset(each):
                yield _alone(_DATASET, partial(self._shaped, _DATASET, _DATASET, partial(read_dataset, each)))
            else:
                for file in find_files([each]):
                    yield from self._in_file(file)

    def _in_file(self, file: File) -> Iterator[Source | JsonFile]:
        name = file.name.lower()
        is_json = name.endswith((".json", ".gz", ".zip")) and not name.endswith(TABLE_SUFFIXES)
        members = json_files(Path(file.name), file.wanted) if is_json and Path(file.name).is_file() else []
        if name.endswith(".xml"):
            self._outcome.refuse(file.name, LoadError(_NOT_EVENTS))
        elif not members:
            yield _alone(file.name, partial(self._read_tables, file))
        for member in members:
            try:
                content = member.content
            except LoadError as error:
                self._outcome.refuse(member.name, error)
                continue
            if content is None:
                is_meant = member.is_named_as_events or (file.standing is Standing.MEANT and not member.member)
                (self._outcome.refuse if is_meant else self._outcome.pass_over)(member.name, LoadError(_NOT_EVENTS))
            elif content in _READERS:
                self._companions.look_beside(member.path)
                yield member
            else:
                self._companions.add(member, content)

    def _open_json(self, files: list[JsonFile]) -> list[Reader]:
        assert files[0].content is not None
        layout, read = _READERS[files[0].content]

        def reader(file: JsonFile, parsed: Parsed | None) -> Reader:
            def read_feed() -> Feed:
                return read(file, parsed or parse([file], layout)[0], self._companions)

            return partial(self._shaped, file.name, file.origin, read_feed)

        try:
            return list(map(reader, files, parse(files, layout)))
        except LoadError:  # one by one, the bad file names itself
            return [reader(file, None) for file in files]

    def _shaped(self, name: str, origin: str, read: Callable[[], Feed]) -> list[FeedReading]:
        try:
            reading = shape(read(), self._labels)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise LoadError(f"Its matches or names are not laid out as the provider's are ({error!r}).") from error
        reading.file, reading.origin = name, origin
        return [reading]

    def _read_tables(self, file: File) -> list[FeedReading]:
        read = read_file(self._job, file)
        if read.failures:
            raise read.failures[0][1]
        return cast(list[FeedReading], read.readings)


def _alone(name: str, read: Reader) -> Source:
    return Source([name], lambda: [read])


def _layout_of(found: Source | JsonFile) -> tuple[Content | None, bool] | None:
    return (found.content, found.is_list) if isinstance(found, JsonFile) else None


def _runs(files: Iterable[JsonFile]) -> Iterator[list[JsonFile]]:
    run: list[JsonFile] = []
    for file in files:
        if run and sum(each.size for each in [*run, file]) > _PARSED_TOGETHER:
            yield run
            run = []
        run.append(file)
    yield run
