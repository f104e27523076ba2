"""Better messages for SQL that does not bind. DuckDB knows neither our functions nor what a model is."""

import re

import duckdb

from footsql.engine import Engine
from footsql.errors import SQLError, suggest
from footsql.models.registry import MODEL_TYPES, TABLE_FUNCTIONS

_MODEL_CALL = re.compile(r"\bmodel\.\w+\((?P<row>\w+)\)", re.IGNORECASE)
# These three match DuckDB's messages.
_MISSING_FIELD = re.compile(r'Could not find key "(?P<column>.+)" in struct')
_NOT_A_STRUCT = re.compile(r"'array_extract\(\w+, STRING_LITERAL\)'")
_MISSING_FUNCTION = re.compile(r'(?P<kind>Table|Scalar) Function with name "?(?P<name>.+?)"? does not exist')


def explain_binding(engine: Engine, text: str, error: duckdb.Error) -> None:
    """Raise a clearer error than DuckDB's, if there is one to give."""
    if call := _MODEL_CALL.search(text):
        _explain_model_argument(call[0], call["row"], error)
    missing = _MISSING_FUNCTION.search(str(error))
    if not missing:
        return
    if missing["kind"] == "Scalar":
        _explain_missing_model(engine, text, missing["name"])
    else:
        _suggest_table_function(missing["name"], error)


def _explain_model_argument(call: str, row: str, error: duckdb.Error) -> None:
    if missing := _MISSING_FIELD.search(str(error)):
        raise SQLError(f"The rows given to a model lack its column '{missing['column']}'.", about=row) from error
    if _NOT_A_STRUCT.search(str(error)):
        message = f"{call} needs a whole row, but '{row}' is a column. Give the table an alias of its own."
        raise SQLError(message, about=call) from error


def _explain_missing_model(engine: Engine, text: str, name: str) -> None:
    in_model_schema = rf'\bmodel"?\s*\.\s*"?{re.escape(name)}'
    if re.search(in_model_schema, text, re.IGNORECASE):
        from footsql.models.store.model import load_model

        load_model(engine, name).macro()  # raises if there is no such model, or if it has no macro


def _suggest_table_function(name: str, error: duckdb.Error) -> None:
    if hint := suggest(name, [*MODEL_TYPES, *TABLE_FUNCTIONS]):
        raise SQLError(f"There is no table function '{name}'.{hint}", about=name) from error
