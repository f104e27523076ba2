"""Temporary tables for the steps of a load."""

from collections.abc import Iterator
from contextlib import contextmanager

from footsql.engine import Engine


@contextmanager
def scratch(engine: Engine, name: str, query: str) -> Iterator[None]:
    """Hold a temporary table for a block. On a failure, the transaction's rollback drops it."""
    engine.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS {query}")
    yield
    engine.execute(f"DROP TABLE temp.{name}")
