"""`load table`."""

from collections.abc import Iterable, Mapping, Sequence

from footsql.engine import Engine
from footsql.errors import LoadError
from footsql.load.kind import Job, Kind, given_options
from footsql.load.loader import run_load
from footsql.load.reading.frames import Frame
from footsql.load.reading.parts import Part
from footsql.load.reading.result import Reading
from footsql.load.report import Load, Outcome
from footsql.load.tables import storing
from footsql.load.tables.frames import read_frame
from footsql.load.tables.headings import glance, rename
from footsql.load.tables.reader import read_table
from footsql.load.tables.rows import fold


def load_table(
    engine: Engine,
    name: str,
    sources: Iterable[object],
    key: str | Sequence[str] | None = None,
    append: bool = False,
    replace: bool = False,
    columns: Mapping[str, str] = {},
) -> list[Load]:
    options = given_options(key=_key_columns(key), append=append, replace=replace)
    if len(options) > 1:
        raise LoadError("Give only one of --key, --append and --replace.")
    if "" in columns:
        raise LoadError("--column needs the new name first, as in --column minutes=Min.")
    options |= given_options(columns=dict(columns))
    return run_load(engine, Job(TableKind(), name, options, read_table), sources)


def _key_columns(key: str | Sequence[str] | None) -> list[str]:
    if key is None:
        return []
    names = key.split(",") if isinstance(key, str) else key or []
    columns = [name.strip() for name in names]
    if not columns or "" in columns:
        raise LoadError("Name the columns of the key, such as --key match_id,team.")
    return columns


class TableKind(Kind):
    name = "table"

    def read(self, job: Job, part: Part) -> Reading:
        reading = read_frame(part.content) if isinstance(part.content, Frame) else super().read(job, part)
        rename(reading, job.options.get("columns", {}))
        reading.glance = glance(reading.rows)
        return reading

    def goes_with(self, reading: Reading, other: Reading) -> bool:
        """They do if they share most of the narrower one's columns, and a third of the wider one's."""
        ours = set(map(fold, reading.rows.column_names))
        theirs = set(map(fold, other.rows.column_names))
        shared = len(ours & theirs)
        narrower, wider = sorted([len(ours), len(theirs)])
        return shared > narrower / 2 and shared >= wider / 3

    def store(self, engine: Engine, job: Job, readings: Iterable[Reading], so_far: Outcome) -> list[Load]:
        return storing.store(engine, job, readings, so_far)

    def take_back(self, engine: Engine, table: str, load_id: int) -> int:
        storing.take_back(engine, table, load_id)
        return 0  # an edited table is refused, so no rows are ever kept
