"""Replaces the calls of footsql's table functions in a statement with SQL that DuckDB can run."""

from footsql.engine import Engine
from footsql.sql.calls import Call, read_call, table_calls
from footsql.sql.tokens import tokenize

_built_in: set[str] = set()


def our_calls(engine: Engine, text: str) -> list[Call]:
    """Return the outermost calls that are ours. DuckDB's functions and a user's macros come first."""
    tokens = tokenize(text)
    return []


def expand(engine: Engine, text: str) -> str:
    return text
