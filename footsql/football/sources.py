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
    return int(engine.query(f"SELECT count(*) FROM {source}").fetchall()[0][0])


def require_columns(engine: Engine, source: Source, function: str, *names: str) -> None:
    columns = column_names(engine, source)
    for name in (name for name in names if name not in columns):
        hint = suggest(name, columns - set(names))
        raise ModelError(f"{function}() needs the column '{name}', which these rows lack.{hint}", about=function)


def rows_by_group(
    engine: Engine, model: Model, source: Source, wanted: Sequence[str]
) -> Iterator[tuple[str | None, "pd.DataFrame"]]:
    """Yield each group's key and rows: the wanted columns that there are, indexed by their place in the source."""
    design = model.design
    check_columns(engine, model, source, design.spec.groups)
    present = column_names(engine, source)
    columns = [f"r[{literal(name)}] AS {identifier(name)}" for name in wanted if name in present]
    group = "0"
    if design.spec.groups:
        tests = [" AND ".join(map(equals, design.spec.groups, labels)) for labels in design.groups]
        group = f"CASE {' '.join(f'WHEN {test} THEN {number}' for number, test in enumerate(tests))} END"
    rows = engine.query(f"SELECT {', '.join(columns)}, {group} AS footsql_group FROM {as_rows(source)}").df()
    for number, part in rows.groupby("footsql_group"):
        yield design.keys[int(number)], part
