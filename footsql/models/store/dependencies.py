"""What uses a model: views, macros, computed columns and other models. DuckDB does not track what uses a macro."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from footsql.engine import Engine
from footsql.sql.calls import read_call, table_calls
from footsql.sql.quoting import identifier
from footsql.sql.tokens import Token, tokenize

_RESULT_TABLES = {"models", "model_versions", "model_coefficients", "model_diagnostics", "model_covariance"}
_DEFINITIONS = """
    FROM (
        SELECT 'view', database_name, schema_name, view_name, sql FROM duckdb_views() WHERE NOT internal
        UNION ALL
        SELECT 'table', database_name, schema_name, table_name, sql FROM duckdb_tables()
        UNION ALL
        SELECT 'macro', database_name, schema_name, function_name, macro_definition FROM duckdb_functions()
        WHERE NOT internal AND macro_definition IS NOT NULL
    )
    WHERE schema_name NOT IN ('model', 'model_store', 'footsql_meta')
"""


class Definition(NamedTuple):
    """A view, a table or a macro, and the SQL that defines it."""

    kind: str
    database: str
    schema: str
    name: str
    sql: str

    @property
    def path(self) -> str:
        return ".".join(map(identifier, (self.database, self.schema, self.name)))

    def __str__(self) -> str:
        return f"the {self.kind} {self.name}"


def definitions(engine: Engine) -> list[Definition]:
    return [Definition(*row) for row in engine.execute(_DEFINITIONS)]


def macros_called(sql: str) -> set[str]:
    """The models' macros in a piece of SQL, in lower case: `xg`, `xg@2` or, for an interval, `xg@bounds`."""
    tokens = tokenize(sql) if "model" in sql.lower() else []
    return {
        macro.name.lower()
        for schema, dot, macro, bracket in zip(tokens, tokens[1:], tokens[2:], tokens[3:])
        if schema.name.lower() in ("model", "model_store") and (dot.text, bracket.text) == (".", "(")
    }


def models_named(sql: str) -> set[str]:
    """The names, such as `xg` or `xg@2`, by which a query may read models. A few may be other text."""
    tokens = tokenize(sql)
    return macros_called(sql) | {text.lower() for text in _texts_that_may_be_models(sql, tokens)}


def _texts_that_may_be_models(sql: str, tokens: list[Token]) -> Iterator[str]:
    if _names(tokens) & _RESULT_TABLES:  # as in WHERE model = 'xg'
        pieces = [token.text for token in tokens]
    else:
        calls = [read_call(sql, tokens, index)[0] for _, index, _ in table_calls(sql, tokens)]
        pieces = [argument.sql for call in calls for argument in call.arguments]
    return (piece[1:-1].replace("''", "'") for piece in pieces if piece.startswith("'"))


def _names(tokens: list[Token]) -> set[str]:
    return {token.name.lower() for token in tokens if token.is_name}


def with_their_users(used: Sequence[Definition], every: Sequence[Definition]) -> list[Definition]:
    """These definitions, and each one that leads to them."""
    found = list(used)
    for each in found:  # it grows as users are found
        name = each.name.lower()
        found += [user for user in every if user not in found and name in _names(tokenize(user.sql))]
    return found


def refit_order(engine: Engine, queries: Mapping[str, str]) -> list[str]:
    """Sort models, given with their queries, so that each comes after those that its query uses."""
    bodies = [each for each in definitions(engine) if each.kind != "table"]  # a table's rows do not follow a refit
    ordered: list[str] = []
    seen: set[str] = set()

    def place(model: str) -> None:
        if model in seen:  # also ends a circle of models
            return
        seen.add(model)
        used = _models_reached(queries[model], bodies)
        for other in queries:
            if other.lower() in used:
                place(other)
        ordered.append(model)

    for model in queries:
        place(model)
    return ordered


def _models_reached(query: str, bodies: Sequence[Definition]) -> set[str]:
    pieces = [query]
    for sql in pieces:  # it grows as views and macros are found
        names = _names(tokenize(sql))
        pieces += [each.sql for each in bodies if each.name.lower() in names and each.sql not in pieces]
    return {name for sql in pieces for name in models_named(sql)}
