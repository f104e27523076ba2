"""Takes a DataFrame or a Parquet file with the types that it has, which a trip through CSV would lose."""

import pandas as pd
import pyarrow as pa

from footsql.errors import LoadError
from footsql.load.reading.extra import unique_names
from footsql.load.reading.frames import Frame, is_nested
from footsql.load.reading.records import cell_text
from footsql.load.reading.result import Reading, digest_of

_MIXED_TYPES = (pa.ArrowException, OverflowError)


def read_frame(frame: Frame) -> Reading:
    rows = _to_arrow(frame) if isinstance(frame, pd.DataFrame) else frame
    unnamed_index = [name for name in rows.column_names if name.startswith("__index_level_")]
    rows = rows.drop_columns(unnamed_index)
    if not rows.num_columns:
        raise LoadError("It has no columns.")
    rows = rows.rename_columns(unique_names(rows.column_names))

    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as writer:
        writer.write(rows)
    return Reading(rows, digest=digest_of(sink.getvalue()))


def _to_arrow(frame: pd.DataFrame) -> pa.Table:
    names = unique_names(map(_heading, frame.columns))
    frame = frame.set_axis(names, axis=1)
    ragged = {name: _as_json(column) for name, column in frame.items() if is_nested(column) and not _has_type(column)}
    try:
        return pa.Table.from_pandas(frame.assign(**ragged), preserve_index=False)
    except _MIXED_TYPES as error:
        raise LoadError(f"A column mixes types. Convert it with astype. ({error})") from error


def _heading(name: object) -> str:
    """The levels of a header are joined as those of a nested record are."""
    levels = name if isinstance(name, tuple) else [name]
    return ".".join(filter(None, map(str, levels)))


def _has_type(column: pd.Series) -> bool:
    """Whether nested cells are alike enough for a STRUCT or a LIST."""
    try:
        kind = pa.array(column, from_pandas=True).type
    except _MIXED_TYPES:
        return False
    return "struct<>" not in str(kind)  # DuckDB has no STRUCT without fields


def _as_json(column: pd.Series) -> pd.Series:
    return column.map(cell_text, na_action="ignore")
