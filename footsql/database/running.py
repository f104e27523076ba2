"""Runs one statement: ours through `models`, any other through DuckDB."""

import re

import duckdb

from footsql.database.expansion import our_calls, splice_calls
from footsql.database.failures import plain_errors
from footsql.database.result import Result
from footsql.database.writing import check_writes
from footsql.engine import Engine
from footsql.errors import SQLError, suggest
from footsql.models.registry import MODEL_TYPES, TABLE_FUNCTIONS
from footsql.sql.parameters import Parameters, inline
from footsql.sql.statements import ModelStatement, Statement, model_statement

_ACKNOWLEDGEMENTS = (["Count"], ["Success"])


def run(engine: Engine, statement: Statement, params: Parameters) -> Result:
    engine.reset()
    with plain_errors(statement), engine.interruptible():
        if ours := model_statement(statement.text):
            return _run_ours(engine, statement, model_statement(inline(statement.text, params)) or ours)
        text = statement.text
        if calls := our_calls(engine, text):
            if params:
                text, params = inline(text, params), None
                calls = our_calls(engine, text)
            text = splice_calls(engine, text, calls)
        text, params = check_writes(engine, text, params)
        try:
            relation = engine.query(text, params)
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            _explain_binding(engine, text, error)
            raise
        command = engine.connection.extract_statements(text)[0].type.name
        has_rows = command == "SELECT" or relation.columns not in _ACKNOWLEDGEMENTS
        return Result(relation, statement, command, has_rows, engine.notes)


def _run_ours(engine: Engine, statement: Statement, ours: ModelStatement) -> Result:
    from footsql.models.statements import carry_out

    query = carry_out(engine, ours)
    relation = engine.connection.sql(query or 'SELECT true AS "Success" WHERE false')
    command = re.sub("(?<=.)(?=[A-Z])", " ", type(ours).__name__).upper()  # CreateModel is CREATE MODEL
    return Result(relation, statement, command, query is not None, engine.notes)


def _explain_binding(engine: Engine, text: str, error: duckdb.Error) -> None:
    """DuckDB suggests its own names only, and knows neither our functions nor what a model is."""
    if call := re.search(r"\bmodel\.(\w+)\((\w+)\)", text, re.IGNORECASE):
        if lacking := re.search(r'Could not find key "(.+)" in struct', str(error)):
            raise SQLError(f"The rows given to a model lack its column '{lacking[1]}'.", about=call[2]) from error
        if re.search(r"'array_extract\(\w+, STRING_LITERAL\)'", str(error)):
            message = f"{call[0]} needs a whole row, but '{call[2]}' is a column. Give the table an alias of its own."
            raise SQLError(message, about=call[0]) from error
    missing = re.search(r'(Table|Scalar) Function with name "?(.+?)"? does not exist', str(error))
    if not missing:
        return
    kind, name = missing.groups()
    if kind == "Scalar" and re.search(rf'\bmodel"?\s*\.\s*"?{re.escape(name)}', text, re.IGNORECASE):
        from footsql.models.store.model import load_model

        load_model(engine, name).macro()
    elif kind == "Table" and (hint := suggest(name, [*MODEL_TYPES, *TABLE_FUNCTIONS])):
        raise SQLError(f"There is no table function '{name}'.{hint}", about=name) from error
