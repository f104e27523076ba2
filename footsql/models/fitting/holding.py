"""Holds a query's rows."""

from footsql.engine import Engine, Source
from footsql.models.fitting import footprint


def held(engine: Engine, source: Source, copies: int = 1) -> Source:
    """Run a query once and keep its rows, for work that reads them again and must see the same ones."""
    engine.keep(footprint.of_source(engine, source, copies))
    return Source(f"FROM {engine.register(engine.query(f'FROM {source}').materialize())}")
