"""Runs a query once and keeps its rows, for work that reads them again and must see the same ones."""

from footsql.engine import Engine, Source
from footsql.errors import counted
from footsql.models.design.levels import to_numpy
from footsql.models.design.sizes import NUMBER_BYTES
from footsql.stats.memory import BUDGET, Claim

_BATCH_ROWS = 2**16
_TYPES_OF_VARYING_SIZE = ("varchar", "blob", "bit", "list", "array", "struct", "map", "union", "variant")


def held(engine: Engine, source: Source, copies: int = 1) -> Source:
    """The same rows, kept until the statement ends. `copies` is how many of them the caller will have in memory."""
    engine.keep(_claim_for_rows(engine, source, copies))
    return engine.hold(source)


def _claim_for_rows(engine: Engine, source: Source, copies: int) -> Claim:
    """Under a limit the rows are measured first, as DuckDB does not count them."""
    claim = Claim()
    if not BUDGET.is_limited:
        return claim
    types = engine.column_types(source).values()
    sizes = ", ".join(_size_sql(number, kind.id) for number, kind in enumerate(types, start=1))
    row_sizes = engine.query(f"SELECT list_sum([{sizes}])::DOUBLE FROM {source}")
    rows = 0
    with row_sizes.to_arrow_reader(_BATCH_ROWS) as batches:
        for batch in batches:
            rows += len(batch)
            size = to_numpy(batch.column(0), float).sum()
            cause = f"It holds every column of {counted(rows, 'row')} or more: select fewer of either"
            claim.add(copies * float(size), cause)
    return claim


def _size_sql(column: int, type_id: str) -> str:
    """SQL for the bytes that a value takes. Nested values are judged by the length of their text."""
    if type_id == "boolean":
        return "1"
    if type_id not in _TYPES_OF_VARYING_SIZE:
        return str(NUMBER_BYTES)
    bytes_a_character = 1 if type_id == "varchar" else 4
    return f"16 + {bytes_a_character} * coalesce(strlen(#{column}::VARCHAR), 0)"
