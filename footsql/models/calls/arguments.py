"""Matches the arguments of a call in SQL to a Python function's parameters, and reads their values."""

from collections.abc import Mapping
from inspect import Parameter
from typing import Any

from footsql.engine import Engine, Source
from footsql.errors import ModelError, suggest
from footsql.sql.brackets import closing
from footsql.sql.calls import Argument, Call
from footsql.sql.quoting import literal
from footsql.sql.tokens import Token, tokenize

_CONSTANT_WORDS = ("TRUE", "FALSE", "NULL", "CURRENT_DATE")
_QUERY_WORDS = ("SELECT", "FROM", "WITH", "VALUES")


def constant(engine: Engine, argument: Argument) -> Any:
    """The value of an argument that is a SQL expression."""
    text = _text_without_quotes(argument)
    if text is not None:
        raise ModelError(f"Put {argument.sql} in single quotes: {literal(text)}.", about=argument.sql)
    rows = engine.query(f"SELECT {argument.sql}\n").fetchall()  # the line break ends any comment
    return rows[0][0]


def _text_without_quotes(argument: Argument) -> str | None:
    """The text that the user meant, if the argument is a bare name or a bare formula."""
    tokens = tokenize(argument.sql)
    first = tokens[0]
    if len(tokens) == 1 and first.is_name and first.word not in _CONSTANT_WORDS:
        return first.name
    has_tilde = any(token.text.startswith("~") for token in tokens)
    if first.kind == "identifier" and has_tilde:
        return argument.sql
    return None


def source(engine: Engine, argument: Argument, call: Call) -> Source:
    """A table, a view, a table function or a bracketed query, under the WITH clauses that the call can see."""
    tokens = tokenize(argument.sql)
    if tokens[0].word in _QUERY_WORDS:
        raise ModelError(f"Put the query in brackets: {call.name}(..., (SELECT ...)).", about=call.name)
    query = f"FROM {argument.sql}\n"
    if _is_name_in_brackets(tokens):  # DuckDB does not take `FROM (shots)`
        query = f"FROM {tokens[1].text}"
    for scope in reversed(call.scopes):
        query = f"{scope}\nFROM ({query})"
    return engine.source(query)


def _is_name_in_brackets(tokens: list[Token]) -> bool:
    if len(tokens) > 3 or tokens[0].text != "(":
        return False
    return closing(tokens, 0) == len(tokens) - 1


def variadic_name(wanted: Mapping[str, Parameter]) -> str | None:
    """The name of the function's `*args`, if it has one."""
    for name, parameter in wanted.items():
        if parameter.kind == Parameter.VAR_POSITIONAL:
            return name
    return None


def match(call: Call, wanted: Mapping[str, Parameter]) -> tuple[dict[str, Argument], list[Argument]]:
    """Return the arguments by their parameters' names, and those left over for the function's `*args`."""
    variadic = variadic_name(wanted)
    positional = [name for name in wanted if wanted[name].kind == Parameter.POSITIONAL_OR_KEYWORD]
    name_at = dict(enumerate(positional))
    fix = f"Write {_usage(call.name, wanted)}."

    matched: dict[str, Argument] = {}
    extra = []
    for position, argument in enumerate(call.arguments):
        name = argument.name or name_at.get(position)
        if name is None:
            if not variadic:
                raise ModelError(f"Too many arguments. {fix}", about=argument.sql)
            extra.append(argument)
            continue
        if name not in wanted or name == variadic:
            hint = suggest(name, wanted)
            raise ModelError(f"{call.name}() has no option '{name}'.{hint} {fix}", about=name)
        if name in matched:
            raise ModelError(f"{call.name}() was given '{name}' twice.", about=name)
        matched[name] = argument

    for name, parameter in wanted.items():
        is_required = parameter.default is Parameter.empty and name != variadic
        if is_required and name not in matched:
            raise ModelError(f"{call.name}() needs its {name}. {fix}", about=call.name)
    return matched, extra


def _usage(function: str, wanted: Mapping[str, Parameter]) -> str:
    listed = ", ".join(map(_spelled, wanted.values()))
    return f"{function}({listed})"


def _spelled(parameter: Parameter) -> str:
    if parameter.kind == Parameter.VAR_POSITIONAL:
        return f"{parameter.name}..."
    if parameter.kind == Parameter.KEYWORD_ONLY:
        return f"{parameter.name} := ..."
    return parameter.name
