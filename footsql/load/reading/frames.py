"""DataFrames and Arrow tables, from any library, and the CSV text that stands for one."""

from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from footsql.load.reading.records import cell_text, flatten, headings_of

Frame: TypeAlias = pd.DataFrame | pa.Table

_NESTED = (dict, list, tuple, np.ndarray)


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
    return table.to_pandas(integer_object_nulls=True, maps_as_pydicts="lossy")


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
    return may_nest and any(isinstance(cell, _NESTED) for cell in column)
