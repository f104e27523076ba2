"""What uses a model: views, macros, computed columns and other models. DuckDB does not track what uses a macro."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from footsql.engine import Engine
from footsql.sql.calls import read_call, table_calls
from footsql.sql.quoting import identifier
from footsql.sql.tokens import Token, tokenize

_MACRO_SCHEMAS = ("model", "model_store")
_MARK = "footsql reads "  # and then a model's name
_RESULT_TABLES = {"models", "model_versions", "model_coefficients", "model_diagnostics", "model_covariance"}
_DEFINITIONS = """
    FROM (
        SELECT 'view', database_name, schema_name, view_name, sql, NULL FROM duckdb_views() WHERE NOT internal
        UNION ALL
        SELECT 'table', database_name, schema_name, table_name, sql, NULL FROM duckdb_tables()
        UNION ALL
        SELECT 'macro', database_name, schema_name, function_name, macro_definition,
               CASE WHEN function_type = 'table_macro' THEN len(parameters) END
        FROM duckdb_functions()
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
    parameter_count: int | None  # only of a macro that gives a table

    @property
    def path(self) -> str:
        parts = (self.database, self.schema, self.name)
        return ".".join(map(identifier, parts))

    def __str__(self) -> str:
        return f"the {self.kind} {self.name}"


def definitions(engine: Engine) -> list[Definition]:
    """Return every view, table and macro outside the models' own schemas."""
    return [Definition(*row) for row in engine.execute(_DEFINITIONS)]


def macros_called(sql: str) -> set[str]:
    """Return the models' macros in a piece of SQL, in lower case: `xg`, `xg@2` or, for an interval, `xg@bounds`."""
    if "model" not in sql.lower():  # most definitions need not be tokenized
        return set()
    tokens = tokenize(sql)
    called = set()
    for start in range(len(tokens) - 3):
        schema, dot, macro, bracket = tokens[start : start + 4]
        is_call = dot.text == "." and bracket.text == "("
        if is_call and schema.name.lower() in _MACRO_SCHEMAS:
            called.add(macro.name.lower())
    return called


def marked(query: str, label: str) -> str:
    """Return a query that is about to be stored, so that it shows its use of the model `xg` or `xg@2`.

    A call of a macro shows that already. Otherwise an alias does, as DuckDB keeps no comments.
    """
    if any(model_of(macro) == model_of(label) for macro in macros_called(query)):
        return query
    return f"FROM ({query}\n) AS {identifier(_MARK + label)}"


def models_marked(sql: str) -> set[str]:
    """Return the models that `marked` has named in a piece of SQL, in lower case."""
    if _MARK not in sql:
        return set()
    return {name.removeprefix(_MARK) for name in _names(tokenize(sql)) if name.startswith(_MARK)}


def models_used(sql: str) -> set[str]:
    """Return the models, versions and macros that a view or a macro cannot do without."""
    return macros_called(sql) | models_marked(sql)


def model_of(member: str) -> str:
    """Return `xg` for `XG`, `xg@2` or `xg@bounds`."""
    return member.partition("@")[0].lower()


def models_named(sql: str) -> set[str]:
    """Return the names, such as `xg` or `xg@2`, by which a query may read models. A few may be other text."""
    names = models_used(sql)
    for piece in _pieces_that_may_name_models(sql):
        if piece.startswith("'"):
            text = piece[1:-1].replace("''", "'")
            names.add(text.lower())
    return names


def _pieces_that_may_name_models(sql: str) -> Iterator[str]:
    """Yield the arguments of table functions or, in a query on the result tables, every token."""
    tokens = tokenize(sql)
    if _names(tokens) & _RESULT_TABLES:  # as in WHERE model = 'xg'
        yield from (token.text for token in tokens)
        return
    for _, index, _ in table_calls(sql, tokens):
        call, _ = read_call(sql, tokens, index)
        yield from (argument.sql for argument in call.arguments)


def _names(tokens: list[Token]) -> set[str]:
    return {token.name.lower() for token in tokens if token.is_name}


def with_their_users(used: Sequence[Definition], every: Sequence[Definition]) -> list[Definition]:
    """Return these definitions, and each one that uses them, directly or through others."""
    found = list(used)
    for definition in found:  # the list grows as users are found
        name = definition.name.lower()
        for user in every:
            if user not in found and name in _names(tokenize(user.sql)):
                found.append(user)
    return found
