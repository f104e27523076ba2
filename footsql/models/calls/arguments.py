"""Matches the arguments of a call in SQL to a Python function's parameters, by their annotations."""

import datetime
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from footsql.engine import Engine, Source
from footsql.errors import ModelError, suggest
from footsql.sql.brackets import closing
from footsql.sql.calls import Argument, Call
from footsql.sql.quoting import literal
from footsql.sql.tokens import tokenize

_WORDS = {str: "text in single quotes", int: "a whole number", float: "a number", bool: "true or false"}
_WORDS |= {datetime.date: "a date", list: "a list", dict: "a struct, such as {'position': 'FW'}"}


@cache
def parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The function's parameters, with annotations in quotes resolved where they can be."""
    found = dict(inspect.signature(function).parameters)
    for name, parameter in found.items():
        if isinstance(parameter.annotation, str):
            with suppress(NameError):  # imported only for type checkers
                found[name] = parameter.replace(annotation=eval(parameter.annotation, function.__globals__))
    return found


def constant(engine: Engine, argument: Argument) -> Any:
    tokens = tokenize(argument.sql)
    is_name = len(tokens) == 1 and tokens[0].is_name and tokens[0].word not in ("TRUE", "FALSE", "NULL", "CURRENT_DATE")
    if is_name or (tokens[0].kind == "identifier" and any(token.text.startswith("~") for token in tokens)):
        text = tokens[0].name if is_name else argument.sql
        raise ModelError(f"Put {argument.sql} in single quotes: {literal(text)}.", about=argument.sql)
    return engine.query(f"SELECT {argument.sql}\n").fetchall()[0][0]


def source(engine: Engine, argument: Argument, call: Call) -> Source:
    """A table, a view, a table function or a bracketed query, under the WITH clauses that the call can see."""
    tokens = tokenize(argument.sql)
    if tokens[0].word in ("SELECT", "FROM", "WITH", "VALUES"):
        raise ModelError(f"Put the query in brackets: {call.name}(..., (SELECT ...)).", about=call.name)
    is_query = tokens[0].text == "(" and closing(tokens, 0) == len(tokens) - 1
    query = f"FROM {argument.sql}\n" if not is_query or len(tokens) > 3 else f"FROM {tokens[1].text}"
    for scope in reversed(call.scopes):
        query = f"{scope}\nFROM ({query})"
    return engine.source(query)


def match(
    call: Call, wanted: Mapping[str, inspect.Parameter], more: str | None = None
) -> tuple[dict[str, Argument], list[Argument]]:
    """Give each argument its parameter. Those past the last go to `more`, if the function has a `*more`."""
    positional = [name for name, each in wanted.items() if each.kind == each.POSITIONAL_OR_KEYWORD]
    matched: dict[str, Argument] = {}
    extra = []
    for index, argument in enumerate(call.arguments):
        name = argument.name or (positional[index] if index < len(positional) else None)
        if name is None and more:
            extra.append(argument)
        elif name is None:
            raise ModelError(f"Too many arguments. Write {usage(call.name, wanted)}.", about=argument.sql)
        elif name not in wanted or name == more:
            message = f"{call.name}() has no option '{name}'.{suggest(name, wanted)} Write {usage(call.name, wanted)}."
            raise ModelError(message, about=name)
        elif name in matched:
            raise ModelError(f"{call.name}() was given '{name}' twice.", about=name)
        else:
            matched[name] = argument
    for name, parameter in wanted.items():
        if name not in matched and name != more and parameter.default is parameter.empty:
            raise ModelError(f"{call.name}() needs its {name}. Write {usage(call.name, wanted)}.", about=call.name)
    return matched, extra


def usage(name: str, wanted: Mapping[str, inspect.Parameter]) -> str:
    def spelled(parameter: inspect.Parameter) -> str:
        if parameter.kind == parameter.VAR_POSITIONAL:
            return f"{parameter.name}..."
        return parameter.name if parameter.kind != parameter.KEYWORD_ONLY else f"{parameter.name} := ..."

    return f"{name}({', '.join(map(spelled, wanted.values()))})"


def kinds(annotation: Any) -> Sequence[Any]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]


def convert(value: Any, annotation: Any, name: str) -> Any:
    """Check a SQL constant against a parameter's annotation."""
    if isinstance(value, Decimal):
        value = float(value)
    for kind in kinds(annotation):
        origin = get_origin(kind) or kind
        if origin is list and value is not None:
            item_kind = next(iter(get_args(kind)), Any)
            return [convert(item, item_kind, name) for item in (value if isinstance(value, list) else [value])]
        if origin is float and type(value) in (int, float) and math.isfinite(value):
            return float(value)
        if origin is datetime.date and isinstance(value, str | datetime.date):
            with suppress(ValueError):
                return datetime.datetime.fromisoformat(str(value)).date()
        if origin not in (*_WORDS, NoneType) or (origin is not float and type(value) is origin):
            return value
    expected = " or ".join(_WORDS[get_origin(kind) or kind] for kind in kinds(annotation) if kind is not NoneType)
    raise ModelError(f"{name} must be {expected}, not {'NULL' if value is None else repr(value)}.", about=name)
