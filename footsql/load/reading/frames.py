"""DataFrames and Arrow tables, from any library, and the CSV text that stands for one."""

from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from footsql.errors import LoadError
from footsql.load.reading.records import NESTED, cell_text, flatten, headings_of

Frame: TypeAlias = pd.DataFrame | pa.Table


def as_frame(source: object) -> Frame | None:
    """Return the rows of a pandas frame, or of anything that can give Arrow's. Return None for anything else."""
    if isinstance(source, pd.DataFrame):
        return _with_named_index(source)
    is_lazy = hasattr(source, "collect_schema") and hasattr(source, "collect")  # as polars' LazyFrame is
    if not is_lazy and not hasattr(source, "__arrow_c_stream__") and not hasattr(source, "__arrow_c_array__"):
        return None
    rows: Any = source
    try:
        return pa.table(rows.collect() if is_lazy else rows)
    except (pa.ArrowException, TypeError) as error:
        raise LoadError(f"This {type(source).__name__} is not a table of named columns ({error}).") from error


def as_csv(rows: Frame) -> bytes:
    """Write a frame as CSV, with its nested cells laid flat as those of JSON are."""
    frame = _to_pandas(rows) if isinstance(rows, pa.Table) else rows
    headings = [_lowest_level(heading) for heading in frame.columns]
    frame = frame.set_axis(headings, axis=1).reset_index(drop=True)
    if headings:
        frame = pd.concat([_flat(column) for _, column in frame.items()], axis=1)
    text: str = frame.to_csv(index=False)
    return text.encode(errors="replace")


def _to_pandas(table: pa.Table) -> pd.DataFrame:
    # As floats, the whole numbers of a column with blanks would lose the last digits of a long id.
    frame = table.to_pandas(integer_object_nulls=True, maps_as_pydicts="lossy")
    return _with_named_index(frame)


def _with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """An index that has a name is data, so it becomes a column."""
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def _lowest_level(heading: object) -> object:
    """Of a header with two levels, as FBref has, the lower one holds the names."""
    if not isinstance(heading, tuple):
        return heading
    names = [name for name in heading if name]
    return names[-1] if names else ""


def _flat(column: pd.Series) -> pd.Series | pd.DataFrame:
    if not is_nested(column):
        return column
    cells = column.astype(object).where(column.notna(), None)
    records = [flatten({column.name: cell}) for cell in cells]
    texts = {name: [cell_text(record.get(name)) for record in records] for name in headings_of(records)}
    return pd.DataFrame(texts, index=column.index)


def is_nested(column: pd.Series) -> bool:
    may_nest = column.dtype == object or isinstance(column.dtype, pd.ArrowDtype)
    return may_nest and any(isinstance(cell, NESTED) for cell in column)
