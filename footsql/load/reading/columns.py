"""Small operations on a column that has been read, and its conversion to Arrow."""

from collections.abc import Collection, Mapping
from typing import TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from footsql.stats.arrays import Bools, Floats

Objects = NDArray[np.object_]  # one Python value for each row, with None for a blank

_Value = TypeVar("_Value")


def blank(values: Objects) -> Bools:
    """Return which of a parsed column's values are None."""
    is_none: Bools = np.equal(values, np.array(None))
    return is_none


def among(values: Objects, wanted: Collection[object]) -> Bools:
    """Return which values are in a set. `np.isin` would sort them, which None does not allow."""
    return np.fromiter(map(wanted.__contains__, values), bool, len(values))


def translated(values: Objects, meanings: Mapping[_Value, object]) -> Objects:
    """Look each value up, with None for one that is not there."""
    return np.fromiter(map(meanings.get, values), object, len(values))


def integers(values: Floats) -> pa.Int32Array:
    """Return whole numbers for a table, with NULL for NaN."""
    missing = np.isnan(values)
    whole = np.where(missing, 0, values).astype(np.int32)
    return pa.array(whole, mask=missing)


def floats(values: Floats) -> pa.DoubleArray:
    """Return numbers for a table, with NULL for NaN."""
    return pa.array(values, from_pandas=True)


def strings(values: Objects) -> pa.StringArray:
    return pa.array(values, pa.string())
