"""Gives the values of a factor, a cluster or a group whole-number codes, a batch at a time.

A *code* follows the order in which values first appear, as the levels cannot be sorted until every row is read. A
*recoding* is an array that then turns each code into its level's number, or -1 if it is no level.
"""

import json
from collections.abc import Sequence
from typing import TypeVar, overload

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.formula.variables import INTEGERS, NUMBERS, Variable
from footsql.stats.arrays import Floats, Ints
from footsql.stats.stopping import checkpoint

MISSING = -1  # the code of NULL
SEPARATOR = "\0"  # between the labels of several variables that are coded as one
_BYTES_A_CODE = 120
Scalar = TypeVar("Scalar", bound=np.generic)


@overload
def to_numpy(array: pa.Array, dtype: type[Scalar]) -> NDArray[Scalar]: ...
@overload
def to_numpy(array: pa.Array, dtype: type[float]) -> Floats: ...
def to_numpy(array: pa.Array, dtype: DTypeLike) -> NDArray[np.generic]:
    """A view of an Arrow array's values. Arrow's own `to_numpy` would import pandas, which takes 0.3 s."""
    values = array.buffers()[1] or b""
    offset = array.offset * np.dtype(dtype).itemsize
    return np.frombuffer(values, dtype, len(array), offset)


def to_floats(array: pa.Array) -> Floats:
    """The values of an array of doubles, with NaN for NULL."""
    values = to_numpy(array, float)
    if not array.null_count:
        return values
    bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    is_valid = bits[array.offset : array.offset + len(array)]
    return np.where(is_valid, values, np.nan)


def label_sql(variable: Variable, *, of_row: bool = False) -> str:
    """SQL for a level's label. As in R, the number 2.0 is level 2."""
    sql = variable.row_sql if of_row else variable.sql
    if variable.type_id in ("float", "double", "decimal"):
        number = f"nullif({sql}::DOUBLE + 0, 'NaN')"  # adding zero turns -0.0 into 0.0
        return f"regexp_replace(CAST({number} AS VARCHAR), '[.]0$', '')"
    if variable.type_id == "boolean" and not variable.is_factor:
        return f"CAST({sql}::INTEGER AS VARCHAR)"
    return f"CAST({sql} AS VARCHAR)"


class Encoder:
    """Codes the values of the expression `sql`. Several variables are coded as one."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = variables
        self.codes: dict[str | int, int] = {}
        self.size = 0  # bytes
        if len(variables) == 1 and variables[0].type_id in INTEGERS:
            self.sql = variables[0].sql  # integers are quicker as they are
        else:
            self.sql = " || chr(0) || ".join(map(label_sql, variables))

    def encode(self, array: pa.Array) -> Ints:
        # Arrow codes the batch, so that Python need only look up its distinct values.
        encoded = array.dictionary_encode(null_encoding="encode")
        distinct = encoded.dictionary.to_pylist()
        codes = self.codes
        count_before = len(codes)
        distinct_codes = [MISSING if value is None else codes.setdefault(value, len(codes)) for value in distinct]

        new_codes = len(codes) - count_before
        label_size = encoded.dictionary.nbytes // max(1, len(distinct))
        self.size += new_codes * (_BYTES_A_CODE + 2 * label_size)

        indices = to_numpy(encoded.indices, np.int32)
        return np.array(distinct_codes, np.int32)[indices]

    def sorted_levels(self, engine: Engine, codes: Ints) -> tuple[list[tuple[str, ...]], Ints]:
        """The labels of these codes in sorted order, and the recoding to that order."""
        labels = self._labels(codes)
        ranks = []
        for variable, column in zip(self.variables, zip(*labels)):
            ranks.append(_ranks(engine, variable, column))
        checkpoint()
        order = np.empty(0, int)
        if labels:
            order = np.lexsort(ranks[::-1])  # its last key counts most
        recoding = np.full(len(self.codes) + 1, MISSING, np.int32)  # the extra entry is where MISSING points
        recoding[codes[order]] = np.arange(len(order))
        return [labels[index] for index in order], recoding

    def recoding_to(self, labels: Sequence[str]) -> Ints:
        """The recoding to levels that are already settled."""
        level_of = {label: level for level, label in enumerate(labels)}
        levels = [level_of.get(str(value), MISSING) for value in self.codes]
        return np.array([*levels, MISSING])

    def _labels(self, codes: Ints) -> list[tuple[str, ...]]:
        """For each code, a label for each variable."""
        values = list(self.codes)
        joined = (str(values[code]) for code in codes)
        labels = [tuple(text.split(SEPARATOR)) for text in joined]
        checkpoint()
        expected = len(self.variables)
        if any(len(label) != expected for label in labels):
            raise ModelError(f"A value of {self.variables[0].label} holds a NUL character. Remove it in the query.")
        return labels


def _ranks(engine: Engine, variable: Variable, labels: Sequence[str]) -> list[int]:
    """Each label's rank in the order of the variable's own type."""
    distinct = list(set(labels))
    if variable.type_id == "varchar":
        distinct.sort()
    elif variable.type_id in INTEGERS:
        distinct.sort(key=int)
    else:  # an ENUM sorts as it was declared, like a factor in R
        query = f"SELECT label FROM unnest(?) t(label) ORDER BY CAST(label AS {variable.type})"
        distinct = [label for (label,) in engine.execute(query, [distinct])]
    checkpoint()
    rank_of = {label: rank for rank, label in enumerate(distinct)}
    return [rank_of[label] for label in labels]


def group_keys(variables: Sequence[Variable], groups: Sequence[Sequence[str]]) -> list[str | None]:
    """Each group as a JSON object in one fixed spelling: no spaces, and the columns in the order given."""
    if not variables:
        return [None]
    quote = json.JSONEncoder(ensure_ascii=False).encode
    names = [quote(variable.label) for variable in variables]
    unquoted_types = {*NUMBERS, "boolean"}

    keys: list[str | None] = []
    for labels in groups:
        checkpoint()
        members = []
        for variable, name, label in zip(variables, names, labels):
            is_bare = variable.type_id in unquoted_types and "inf" not in label  # JSON has no infinity
            value = label if is_bare else quote(label)
            members.append(f"{name}:{value}")
        keys.append("{" + ",".join(members) + "}")
    return keys
