"""The kinds of load whose rows have ids, and are merged into one of footsql's own tables through its ledger."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from footsql.engine import Engine
from footsql.errors import counted
from footsql.load import history, upgrading
from footsql.load.kind import Job, Kind
from footsql.load.ledger.claims import Ledger
from footsql.load.ledger.repeats import earlier_loads
from footsql.load.linking.feeds import withdraw_results
from footsql.load.reading.result import Reading
from footsql.load.replacing import Replacement
from footsql.load.report import Load, Outcome

_GROUP_ROWS = 30_000  # enough to be quick, and few enough that storing keeps pace with reading

Files = dict[int, Reading]  # by load id


class MergedKind(Kind):
    """A subclass names its ledger and gives its rows ids. Repeats, corrections and unloading then work for it."""

    ledger: Ledger
    # The ledgers of all the tables that a load reads or writes, in which the user's edits must be noticed first.
    touches: tuple[Ledger, ...]

    @abstractmethod
    def identify(self, engine: Engine, rows: pa.Table) -> pa.Table:
        """Return the rows with their ids. They come with a `load_id` and a `row_index`."""

    def prepare(self, engine: Engine, readings: list[Reading], so_far: Outcome) -> list[Reading]:
        """Return files as they are to be stored, in the light of what is there. Add any refusal to `so_far`."""
        return readings

    def refresh(self, engine: Engine) -> None:
        """Update whatever is derived from the table, after a load or an unload."""

    def add_notes(self, engine: Engine, loads: list[Load]) -> None:
        """Tell the user what shows only once everything is stored."""

    def store(self, engine: Engine, job: Job, readings: Iterable[Reading], so_far: Outcome) -> list[Load]:
        self._notice_edits(engine)
        loads: list[Load] = []
        for group in disjoint_groups(readings, _GROUP_ROWS):
            engine.progress(f"Storing {group[0].file}")
            if prepared := self.prepare(engine, group, so_far):
                loads += _GroupMerge(engine, self, job, prepared).run()
        self.refresh(engine)
        self.add_notes(engine, loads)
        return loads

    def take_back(self, engine: Engine, table: str, load_id: int) -> int:
        self._notice_edits(engine)
        kept = self.ledger.take_back(engine, load_id)
        self.refresh(engine)
        return kept

    def _notice_edits(self, engine: Engine) -> None:
        upgrading.search_once(engine)
        for ledger in self.touches:
            if engine.execute(f"FROM {ledger.table} LIMIT 1"):
                ledger.notice(engine)
            else:
                ledger.forget_deleted(engine)
        withdraw_results(engine)  # linking puts them back


def disjoint_groups(readings: Iterable[Reading], most_rows: int | None) -> Iterator[list[Reading]]:
    """Group neighbours that cannot hold the same row, as one large merge is far quicker than many small ones."""
    group = _Group()
    for reading in readings:
        if not group.admits(reading):
            yield group.readings
            group = _Group()
        group.add(reading)
        if most_rows and group.rows >= most_rows:
            yield group.readings
            group = _Group()
    if group.readings:
        yield group.readings


@dataclass
class _Group:
    readings: list[Reading] = field(default_factory=list)
    scope: set[Hashable] = field(default_factory=set)
    rows: int = 0

    def admits(self, reading: Reading) -> bool:
        if not self.readings:
            return True
        if reading.scope is None or self.readings[0].scope is None:  # such a file could hold any row
            return False
        return self.scope.isdisjoint(reading.scope)

    def add(self, reading: Reading) -> None:
        self.readings.append(reading)
        self.scope.update(reading.scope or ())
        self.rows += len(reading.rows)


class _GroupMerge:
    """Stores files that cannot hold the same row."""

    def __init__(self, engine: Engine, kind: MergedKind, job: Job, readings: list[Reading]) -> None:
        self.engine = engine
        self.kind = kind
        self.ledger = kind.ledger
        self.job = job
        self.readings = readings
        digests = [reading.digest for reading in readings]
        self.earlier = earlier_loads(engine, job, self.ledger, digests)

    def run(self) -> list[Load]:
        files, replacements = self._number_files()
        incoming = self._register(files)
        upgrading.search_by_ids(self.engine, self.ledger, incoming)
        for replacement in replacements:
            incoming = replacement.make_room(incoming)

        repeats = self._find_repeats(files)
        fresh = {load_id: files[load_id] for load_id in files if load_id not in repeats}
        loads = self._merge(incoming, fresh) | self._skip(files, repeats)

        for replacement in replacements:
            replacement.report(incoming, loads[replacement.load_id])
        history.record(self.engine, self.job, [(loads[load_id], files[load_id]) for load_id in fresh])
        self._note_disagreements(incoming, loads)
        return [loads[load_id] for load_id in files]

    def _number_files(self) -> tuple[Files, list[Replacement]]:
        """Give each file a new load id, or that of the load that it replaces."""
        files: Files = {}
        replacements = []
        new_ids = history.new_ids(self.engine, len(self.readings))
        for load_id, reading in zip(new_ids, self.readings):
            outdated = self.earlier[reading.digest].outdated
            if outdated:
                replacements.append(Replacement(self.engine, self.ledger, outdated, reading))
                load_id = replacements[-1].load_id
            files[load_id] = reading
        return files, replacements

    def _register(self, files: Files) -> str:
        """Return the name of one table of the files' rows, with each row's load and id."""
        tables = [reading.rows for reading in files.values()]
        sizes = [len(table) for table in tables]
        load_ids = np.repeat(np.array(list(files), np.int32), sizes)
        rows = pa.concat_tables(tables).combine_chunks()
        rows = rows.append_column("load_id", pa.array(load_ids))
        rows = rows.append_column("row_index", pa.array(np.arange(len(rows))))
        return self.engine.register(self.kind.identify(self.engine, rows))

    def _find_repeats(self, files: Files) -> dict[int, int]:
        """Return the earlier load of each file that says nothing new."""
        repeats = {}
        for load_id, reading in files.items():
            if repeated := self.earlier[reading.digest].repeated:
                repeats[load_id] = repeated
        return repeats

    def _merge(self, incoming: str, files: Files) -> dict[int, Load]:
        if not files:
            return {}
        rows = incoming
        if len(files) < len(self.readings):
            rows = f"(FROM {incoming} WHERE list_contains({list(files)}, load_id))"
        outcomes = self.ledger.merge(self.engine, rows)
        loads = {}
        for load_id, reading in files.items():
            merged = outcomes[load_id]
            counts = (merged.added, merged.changed, merged.unchanged, len(reading.problems))
            understood = (reading.notes + merged.notes, reading.columns, reading.glance)
            loads[load_id] = Load(load_id, reading.file, self.job.table, *counts, *understood)
        return loads

    def _skip(self, files: Files, repeats: dict[int, int]) -> dict[int, Load]:
        if not repeats:
            return {}
        query = f"SELECT load_id, count(*) FROM {self.ledger.holdings()} GROUP BY ALL"
        rows_held: dict[int, int] = dict(self.engine.execute(query))
        loads = {}
        for load_id, repeated in repeats.items():
            load = history.repeat(self.job, files[load_id], repeated)
            deleted = load.unchanged - rows_held[repeated]
            if deleted > 0:
                load.unchanged -= deleted
                load.notes.append(f"You have deleted {counted(deleted, 'row')} of it. To undo that, unload it first.")
            if options := self.earlier[files[load_id].digest].needed_options:
                load.notes.append(f"An older footsql read it. To read it anew, give {' '.join(options)} again.")
            loads[load_id] = load
        return loads

    def _note_disagreements(self, incoming: str, loads: dict[int, Load]) -> None:
        """Say where the user's edits were kept against a file."""
        values = {name: name for name in self.ledger.claimed(self.engine)}
        values.update(self.ledger.derived)
        for load_id, note in self.ledger.disagreements(self.engine, incoming, values).items():
            loads[load_id].notes.append(note)
