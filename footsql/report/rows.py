"""Reads the rows behind a picture, and tells whether they are simulated."""

from typing import Any

import duckdb
import numpy as np
from duckdb.sqltypes import DuckDBPyType

from footsql.engine import Engine, Source
from footsql.errors import Error, suggest
from footsql.sql.quoting import identifier
from footsql.sql.tokens import span, tokenize
from footsql.stats.arrays import Floats

SAMPLE_LEAGUE = "SIM"
_QUERY_STARTS = ("SELECT", "FROM", "WITH", "VALUES", "PIVOT", "UNPIVOT")

Row = dict[str, Any]  # a row of a result, by column name


def select(engine: Engine, query: str) -> duckdb.DuckDBPyRelation:
    """A query that may call footsql's functions. Unlike `db.sql`, it keeps what earlier calls registered."""
    return engine.query(engine.source(query).query)


def records(engine: Engine, query: str) -> list[Row]:
    relation = select(engine, query)
    return [dict(zip(relation.columns, row)) for row in relation.fetchall()]


def arrays(engine: Engine, values: list[str], rows: str | Source) -> list[Floats]:
    """An array for each SQL value, with NaN for NULL. `rows` is all that follows FROM."""
    columns = []
    for index, sql in enumerate(values):
        columns.append(f"coalesce(CAST({sql} AS DOUBLE), 'NaN') AS \"footsql {index}\"")
    relation = select(engine, f"SELECT {', '.join(columns)} FROM {rows}")
    return [np.asarray(column) for column in relation.fetchnumpy().values()]


def aggregates(engine: Engine, values: list[str], rows: Source) -> list[Any]:
    """The value of each SQL aggregate over the rows."""
    if not values:
        return []
    [row] = engine.query(f"SELECT {', '.join(values)} FROM {rows}").fetchall()
    return list(row)


def finite(*columns: Floats) -> list[Floats]:
    """Keep the rows that have a number in every column."""
    is_complete = np.logical_and.reduce([np.isfinite(column) for column in columns])
    if is_complete.all():
        return list(columns)
    return [column[is_complete] for column in columns]


def lower_case_types(engine: Engine, rows: Source) -> dict[str, DuckDBPyType]:
    """Each column's type, by its name in lower case."""
    return {name.lower(): kind for name, kind in engine.column_types(rows).items()}


def open_source(engine: Engine, text: str, where: str | None = None) -> Source:
    """The rows of a table, a view or a query, as a user names them."""
    tokens = [token for token in tokenize(text) if token.text != ";"]
    if not tokens:
        raise Error("The source is empty. Give a table, a view or a query.")
    rows = span(text, tokens)
    if tokens[0].word in _QUERY_STARTS:
        rows = f"({rows})"
    query = f"FROM {rows}"
    if where:
        query += f" WHERE ({where}\n)"  # the new line ends any comment
    # Within brackets DuckDB takes nothing but a query.
    return engine.source(f"FROM {Source(query)}")


def spelled(name: str, known: list[str], among: str) -> str:
    """The known name that a user means, in any letter case."""
    for each in known:
        if each.lower() == name.lower():
            return each
    listing = f" They are {', '.join(known[:20])}." if known else " There are none."
    hint = suggest(name, known) or listing
    raise Error(f"'{name}' is not one of {among}.{hint}")


def simulation_label(engine: Engine, rows: Source | None) -> str | None:
    """What must be said of rows that are, or may be, from the simulated sample."""
    tables = ("main.matches", "main.shots", "main.player_seasons")
    if not any(_has_sample(engine, table, "league") for table in tables):
        return None
    if rows:
        for column in engine.column_types(rows):
            if column.lower() in ("league", "competition"):
                return "Simulated data" if _has_sample(engine, rows, column) else None
    return "From a database with simulated data"


def _has_sample(engine: Engine, rows: str | Source, column: str) -> bool:
    is_sample = f"CAST({identifier(column)} AS VARCHAR) = '{SAMPLE_LEAGUE}'"
    found = engine.query(f"SELECT 1 FROM {rows} WHERE {is_sample} LIMIT 1").fetchall()
    return bool(found)
