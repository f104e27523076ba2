"""Small pieces of SQL that the steps of a load share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pyarrow as pa

from footsql.engine import Engine


@contextmanager
def scratch(engine: Engine, name: str, query: str) -> Iterator[None]:
    """Hold a temporary table for a block. On a failure, the transaction's rollback drops it."""
    engine.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS {query}")
    yield
    engine.execute(f"DROP TABLE temp.{name}")


def count_rows(engine: Engine, rows: str) -> int:
    """Count the rows of anything that can follow FROM."""
    ((count,),) = engine.execute(f"SELECT count(*) FROM {rows}")
    return int(count)


def column_types(engine: Engine, table_or_query: str) -> dict[str, str]:
    columns = engine.execute(f"DESCRIBE {table_or_query}")
    return {name: sql_type for name, sql_type, *_ in columns}


def register_pairs(engine: Engine, pairs: Mapping[int, int], left: str, right: str) -> str:
    """Return the name of a table with a mapping's keys in one column and its values in another."""
    keys = pa.array(pairs, pa.int64())
    values = pa.array(pairs.values(), pa.int64())
    return engine.register(pa.table({left: keys, right: values}))
