"""Replaces the calls of footsql's table functions in a statement with SQL that DuckDB can run."""

import re

import duckdb

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.models.discovery import find
from footsql.models.registry import ModelType, TableFunction
from footsql.sql.calls import Call, read_call, table_calls
from footsql.sql.quoting import identifier
from footsql.sql.statements import model_statement, nested_listings
from footsql.sql.tokens import Edit, splice, tokenize


def our_calls(engine: Engine, text: str) -> list[tuple[Call, ModelType | TableFunction]]:
    """Return the outermost calls that are ours. DuckDB's functions and a user's macros come first."""
    tokens = tokenize(text)
    calls: list[tuple[Call, ModelType | TableFunction]] = []
    for name, index, scopes in table_calls(text, tokens):
        is_inner = bool(calls) and tokens[index].start < calls[-1][0].end
        if not is_inner and not _is_in_catalogue(engine, name) and (function := find(name)):
            calls.append((read_call(text, tokens, index, scopes)[0], function))
    for listing in nested_listings(text, tokens):
        if not any(call.start < listing.start < call.end for call, _ in calls):
            calls.append((listing, _as_function(listing)))
    return calls


def _as_function(listing: Call) -> TableFunction:
    def rows(engine: Engine) -> str | None:
        from footsql.models.statements import carry_out

        statement = model_statement(listing.name)
        assert statement is not None
        return carry_out(engine, statement)

    return TableFunction(listing.name, rows, in_views=False)


def _is_in_catalogue(engine: Engine, name: str) -> bool:
    """Ask the binder, as listing the catalogue takes 15 ms and more. The query never binds, so nothing runs."""
    try:
        engine.connection.sql(f'SELECT "footsql probe"() FROM {identifier(name)}("footsql probe"())')
    except duckdb.Error as error:
        return not re.search(rf'Table Function with name "?{re.escape(name)}"? does not exist', str(error))
    return True


def expand(engine: Engine, text: str) -> str:
    """Run the statement's calls, and put a query for each one's rows in its place."""
    return splice_calls(engine, text, our_calls(engine, text))


def splice_calls(engine: Engine, text: str, calls: list[tuple[Call, ModelType | TableFunction]]) -> str:
    if not calls:
        return text
    from footsql.models.calls.running import call_function, call_type

    edits = []
    was_stored, engine.is_stored = engine.is_stored, engine.is_stored or _stores_its_query(text)
    try:
        for call, function in calls:
            if engine.is_stored and not (isinstance(function, TableFunction) and function.in_views):
                shown = call.name if " " in call.name else f"{call.name}()"
                raise ModelError(
                    f"{shown} runs in Python, so a view or a macro cannot hold it. Keep its rows with "
                    "CREATE TABLE ... AS, or read a saved model through predict() and the model_ tables.",
                    about=call.name,
                )
            query = (
                call_type(engine, function, call)
                if isinstance(function, ModelType)
                else call_function(engine, function, call)
            )
            edits.append(
                Edit(call.start, call.end, f"({query}\n)" + ("" if call.has_alias else f" AS {identifier(call.name)}"))
            )
    finally:
        engine.is_stored = was_stored
    return splice(text, edits)


def _stores_its_query(text: str) -> bool:
    """Whether the statement keeps its query to run later, as CREATE VIEW does."""
    words = [
        token.word
        for token in tokenize(text)[:7]
        if token.word not in ("OR", "REPLACE", "TEMP", "TEMPORARY", "RECURSIVE")
    ]
    return words[0] == "PREPARE" or (words[0] == "CREATE" and words[1] in ("VIEW", "MACRO", "FUNCTION"))
