"""Runs one statement: ours through `models`, any other through DuckDB."""

import re

import duckdb

from footsql.database.expansion import our_calls, splice_calls
from footsql.database.failures import plain_errors
from footsql.database.hints import explain_binding
from footsql.database.result import Result
from footsql.database.write_targets import check_writes
from footsql.engine import Engine
from footsql.sql.parameters import Parameters, inline
from footsql.sql.statements import ModelStatement, Statement, model_statement

# The columns that DuckDB gives for a statement that has no rows of its own.
_ACKNOWLEDGEMENTS = (["Count"], ["Success"])
_NO_ROWS = 'SELECT true AS "Success" WHERE false'


def run(engine: Engine, statement: Statement, params: Parameters) -> Result:
    """Every statement takes this path, from the command line, Python or the server."""
    engine.reset()
    with plain_errors(statement), engine.interruptible():
        if ours := _read_model_statement(statement.text, params):
            return _run_model_statement(engine, statement, ours)
        text, params = _expand_calls(engine, statement.text, params)
        text, params = check_writes(engine, text, params)
        return _run_in_duckdb(engine, statement, text, params)


def _read_model_statement(text: str, params: Parameters) -> ModelStatement | None:
    """Read CREATE MODEL and its kin, with any parameters written in. DuckDB's own statements give None."""
    as_written = model_statement(text)
    if as_written is None:
        return None
    return model_statement(inline(text, params)) or as_written


def _run_model_statement(engine: Engine, statement: Statement, ours: ModelStatement) -> Result:
    from footsql.models.statements import carry_out

    query = carry_out(engine, ours)
    relation = engine.connection.sql(query or _NO_ROWS)
    words = re.findall("[A-Z][a-z]*", type(ours).__name__)
    command = " ".join(words).upper()  # CreateModel is CREATE MODEL
    return Result(relation, statement, command, has_rows=query is not None, notes=engine.notes)


def _expand_calls(engine: Engine, text: str, params: Parameters) -> tuple[str, Parameters]:
    """Run the calls of footsql's functions. Their arguments are read here, so parameters are written in first."""
    calls = our_calls(engine, text)
    if calls and params:
        text, params = inline(text, params), None
        calls = our_calls(engine, text)
    return splice_calls(engine, text, calls), params


def _run_in_duckdb(engine: Engine, statement: Statement, text: str, params: Parameters) -> Result:
    try:
        relation = engine.query(text, params)
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        explain_binding(engine, text, error)
        raise
    parsed = engine.connection.extract_statements(text)[0]
    command = parsed.type.name
    has_rows = command == "SELECT" or relation.columns not in _ACKNOWLEDGEMENTS
    return Result(relation, statement, command, has_rows, engine.notes)
