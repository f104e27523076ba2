"""Reads the rows that a football function is given."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from footsql.engine import Engine, Source
from footsql.errors import ModelError, suggest
from footsql.models.design.sql_arithmetic import equals
from footsql.models.functions.sources import as_rows, check_columns
from footsql.models.store.model import Model
from footsql.sql.quoting import identifier, literal

if TYPE_CHECKING:
    import pandas as pd


def column_names(engine: Engine, source: Source) -> set[str]:
    return {name.lower() for name in engine.column_types(source)}


def count_rows(engine: Engine, source: Source) -> int:
    [(count,)] = engine.query(f"SELECT count(*) FROM {source}").fetchall()
    return int(count)


def require_columns(engine: Engine, source: Source, function: str, *names: str) -> None:
    columns = column_names(engine, source)
    for name in names:
        if name not in columns:
            hint = suggest(name, columns - set(names))
            raise ModelError(f"{function}() needs the column '{name}', which these rows lack.{hint}", about=function)


def rows_by_group(
    engine: Engine, model: Model, source: Source, wanted: Sequence[str]
) -> Iterator[tuple[str | None, "pd.DataFrame"]]:
    """Yield each group's key and rows: the wanted columns that there are, indexed by their place in the source."""
    check_columns(engine, model, source, model.design.spec.groups)
    present = column_names(engine, source)
    names = [name for name in wanted if name in present]
    columns = ", ".join(f"r[{literal(name)}] AS {identifier(name)}" for name in names)
    query = f"SELECT {columns}, {_group_number(model)} AS footsql_group FROM {as_rows(source)}"
    rows = engine.query(query).df()
    for number, group_rows in rows.groupby("footsql_group"):
        yield model.design.keys[int(number)], group_rows


def _group_number(model: Model) -> str:
    """SQL for the place of the row's group among the model's. It is NULL for a group that the model never saw."""
    group_by = model.design.spec.groups
    if not group_by:
        return "0"
    cases = []
    for number, labels in enumerate(model.design.groups):
        is_in_group = " AND ".join(map(equals, group_by, labels))
        cases.append(f"WHEN {is_in_group} THEN {number}")
    return f"CASE {' '.join(cases)} END"
