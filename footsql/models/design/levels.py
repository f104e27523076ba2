"""Gives the values of a factor, a cluster or a group whole-number codes, a batch at a time."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.formula.variables import INTEGERS, NUMBERS, Variable
from footsql.stats.arrays import Ints
from footsql.stats.stopping import checkpoint

_BYTES_A_CODE = 120


def to_numpy(array: pa.Array, dtype: Any) -> Any:
    """A view of an Arrow array's values. Arrow's own `to_numpy` would import pandas, which takes 0.3 s."""
    return np.frombuffer(array.buffers()[1] or b"", dtype, len(array), array.offset * np.dtype(dtype).itemsize)


def label_sql(variable: Variable, *, of_row: bool = False) -> str:
    """SQL for a level's label. As in R, the number 2.0 is level 2."""
    sql = variable.row_sql if of_row else variable.sql
    if variable.type_id in ("float", "double", "decimal"):
        return f"regexp_replace(CAST(nullif({sql}::DOUBLE + 0, 'NaN') AS VARCHAR), '[.]0$', '')"
    return (
        f"CAST({sql}::INTEGER AS VARCHAR)"
        if variable.type_id == "boolean" and not variable.is_factor
        else f"CAST({sql} AS VARCHAR)"
    )


class Encoder:
    """Codes follow the order of first appearance, and NULL is -1. Several variables are coded as one."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = variables
        self.codes: dict[Any, int] = {}
        self.size = 0  # bytes
        is_integer = len(variables) == 1 and variables[0].type_id in INTEGERS  # quicker as they are
        self.sql = variables[0].sql if is_integer else " || chr(0) || ".join(map(label_sql, variables))

    def encode(self, array: pa.Array) -> Ints:
        encoded = array.dictionary_encode(null_encoding="encode")
        codes, before = self.codes, len(self.codes)
        known = [
            -1 if value is None else codes.setdefault(value, len(codes)) for value in encoded.dictionary.to_pylist()
        ]
        label_size = encoded.dictionary.nbytes // max(1, len(known))
        self.size += (len(codes) - before) * (_BYTES_A_CODE + 2 * label_size)
        return np.array(known, np.int32)[to_numpy(encoded.indices, np.int32)]

    def sorted_levels(self, engine: Engine, codes: Ints) -> tuple[list[tuple[str, ...]], Ints]:
        """The labels of these codes in sorted order, and for every code its place among them, or -1."""
        values = list(self.codes)
        labels = [tuple(str(values[code]).split("\0")) for code in codes]
        checkpoint()
        if any(len(label) != len(self.variables) for label in labels):
            raise ModelError(f"A value of {self.variables[0].label} holds a NUL character. Remove it in the query.")
        ranks = [_ranks(engine, variable, column) for variable, column in zip(self.variables, zip(*labels))]
        checkpoint()
        order = np.lexsort(ranks[::-1]) if labels else np.empty(0, int)
        places = np.full(len(values) + 1, -1, np.int32)  # the last entry serves code -1
        places[codes[order]] = np.arange(len(order))
        return [labels[index] for index in order], places


def _ranks(engine: Engine, variable: Variable, labels: Sequence[str]) -> list[int]:
    distinct = list(set(labels))
    if variable.type_id == "varchar" or variable.type_id in INTEGERS:
        distinct.sort(key=str if variable.type_id == "varchar" else int)
    else:  # an ENUM sorts as it was declared, like a factor in R
        query = f"SELECT label FROM unnest(?) t(label) ORDER BY CAST(label AS {variable.type})"
        distinct = [label for (label,) in engine.execute(query, [distinct])]
    checkpoint()
    rank = {label: index for index, label in enumerate(distinct)}
    return [rank[label] for label in labels]


def group_keys(variables: Sequence[Variable], groups: Sequence[Sequence[str]]) -> list[str | None]:
    """Each group as a JSON object in one fixed spelling: no spaces, and the columns in the order given."""
    if not variables:
        return [None]
    text = json.JSONEncoder(ensure_ascii=False).encode
    members = [(text(each.label), each.type_id in {*NUMBERS, "boolean"}) for each in variables]

    def key(labels: Sequence[str]) -> str:
        checkpoint()
        values = (label if bare and "inf" not in label else text(label) for (_, bare), label in zip(members, labels))
        return "{" + ",".join(f"{name}:{value}" for (name, _), value in zip(members, values)) + "}"

    return [key(labels) for labels in groups]
