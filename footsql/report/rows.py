"""Reads the rows behind a picture, and tells whether they are simulated."""

from typing import Any

import duckdb
import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import Error, suggest
from footsql.sql.quoting import identifier
from footsql.sql.tokens import span, tokenize
from footsql.stats.arrays import Floats

SAMPLE_LEAGUE = "SIM"


def select(engine: Engine, query: str) -> duckdb.DuckDBPyRelation:
    """A query that may call footsql's functions. Unlike `db.sql`, it keeps what earlier calls registered."""
    return engine.query(engine.source(query).query)


def records(engine: Engine, query: str) -> list[dict[str, Any]]:
    relation = select(engine, query)
    return [dict(zip(relation.columns, row)) for row in relation.fetchall()]


def arrays(engine: Engine, values: list[str], rows: str | Source) -> list[Floats]:
    """An array for each SQL value, with NaN for NULL. `rows` is all that follows FROM."""
    columns = ", ".join(f"coalesce(CAST({sql} AS DOUBLE), 'NaN') AS \"footsql {i}\"" for i, sql in enumerate(values))
    return list(select(engine, f"SELECT {columns} FROM {rows}").fetchnumpy().values())


def finite(*columns: Floats) -> list[Floats]:
    """Keep the rows that have a number in every column."""
    complete = np.logical_and.reduce([np.isfinite(column) for column in columns])
    return list(columns) if complete.all() else [column[complete] for column in columns]


def open_source(engine: Engine, text: str, where: str | None = None) -> Source:
    """The rows of a table, a view or a query, as a user names them."""
    tokens = [token for token in tokenize(text) if token.text != ";"]
    if not tokens:
        raise Error("The source is empty. Give a table, a view or a query.")
    is_query = tokens[0].word in ("SELECT", "FROM", "WITH", "VALUES", "PIVOT", "UNPIVOT")
    rows = f"({span(text, tokens)})" if is_query else span(text, tokens)
    query = f"FROM {rows}" + (f" WHERE ({where}\n)" if where else "")
    # Within brackets DuckDB takes nothing but a query.
    return engine.source(f"FROM {Source(query)}")


def spelled(name: str, known: list[str], among: str) -> str:
    """The known name that a user means, in any letter case."""
    for each in known:
        if each.lower() == name.lower():
            return each
    hint = suggest(name, known) or (f" They are {', '.join(known[:20])}." if known else " There are none.")
    raise Error(f"'{name}' is not one of {among}.{hint}")


def simulation_label(engine: Engine, rows: Source | None) -> str | None:
    """What must be said of rows that are, or may be, from the simulated sample."""

    def has_sample(source: str | Source, column: str) -> bool:
        test = f"CAST({identifier(column)} AS VARCHAR) = '{SAMPLE_LEAGUE}'"
        return bool(engine.query(f"SELECT 1 FROM {source} WHERE {test} LIMIT 1").fetchall())

    if not any(has_sample(f"main.{table}", "league") for table in ("matches", "shots", "player_seasons")):
        return None
    for column in engine.column_types(rows) if rows else ():
        if rows and column.lower() in ("league", "competition"):
            return "Simulated data" if has_sample(rows, column) else None
    return "From a database with simulated data"
