"""`load table`."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from footsql.engine import Engine
from footsql.errors import LoadError
from footsql.load.kind import Job, Kind, given_options
from footsql.load.loader import run_load
from footsql.load.reading.frames import Frame
from footsql.load.reading.result import Reading, digest_of
from footsql.load.report import Load, Outcome
from footsql.load.tables import storing
from footsql.load.tables.reader import read_table, typed_rows


def load_table(
    engine: Engine,
    name: str,
    sources: Iterable[object],
    key: str | Sequence[str] | None = None,
    append: bool = False,
    replace: bool = False,
) -> list[Load]:
    options = given_options(key=_key_columns(key), append=append, replace=replace)
    if len(options) > 1:
        raise LoadError("Give only one of --key, --append and --replace.")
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

    def read_frame(self, job: Job, frame: Frame) -> Reading:
        """Keep the frame's own types, which a trip through CSV would lose."""
        reading = typed_rows(frame)
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, reading.rows.schema) as writer:
            writer.write(reading.rows)
        reading.digest = digest_of(sink.getvalue())
        return reading

    def store(self, engine: Engine, job: Job, readings: Iterable[Reading], so_far: Outcome) -> list[Load]:
        return storing.store(engine, job, readings, so_far)

    def take_back(self, engine: Engine, table: str, load_id: int) -> int:
        storing.take_back(engine, table, load_id)
        return 0  # an edited table is refused, so no rows are ever kept
