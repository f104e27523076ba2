"""Runs one statement: ours through `models`, any other through DuckDB."""

from footsql.database.expansion import expand, our_calls
from footsql.database.failures import plain_errors
from footsql.database.result import Result
from footsql.engine import Engine
from footsql.sql.parameters import Parameters, inline
from footsql.sql.statements import Statement

_ACKNOWLEDGEMENTS = (["Count"], ["Success"])


def run(engine: Engine, statement: Statement, params: Parameters) -> Result:
    engine.reset()
    with plain_errors(statement):
        text = statement.text
        if our_calls(engine, text):
            text, params = expand(engine, inline(text, params)), None
        relation = engine.query(text, params)
        command = engine.connection.extract_statements(text)[0].type.name
        has_rows = command == "SELECT" or relation.columns not in _ACKNOWLEDGEMENTS
        return Result(relation, statement, command, has_rows, engine.notes)
