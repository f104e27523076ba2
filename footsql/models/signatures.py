"""Reads a registered function's parameters, and checks SQL constants against their annotations."""

import datetime
import inspect
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from footsql.errors import ModelError

# The types that are checked, as a message names them. Any other annotation lets every value through.
_DESCRIPTIONS = {
    str: "text in single quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    datetime.date: "a date",
    list: "a list",
    dict: "a struct, such as {'position': 'FW'}",
}


@cache
def parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The function's parameters, with annotations in quotes resolved where they can be."""
    found = dict(inspect.signature(function).parameters)
    for name, parameter in found.items():
        if isinstance(parameter.annotation, str):
            with suppress(NameError):  # imported only for type checkers
                resolved = eval(parameter.annotation, function.__globals__)
                found[name] = parameter.replace(annotation=resolved)
    return found


def alternatives(annotation: Any) -> Sequence[Any]:
    """The members of a union such as `str | None`, or else the annotation alone."""
    if get_origin(annotation) in (Union, UnionType):
        return get_args(annotation)
    return [annotation]


def convert(value: Any, annotation: Any, name: str) -> Any:
    """Return a SQL constant as the first type in the annotation that it fits. `name` is the parameter's."""
    if isinstance(value, Decimal):
        value = float(value)
    for alternative in alternatives(annotation):
        wanted = _plain_type(alternative)
        if wanted is list and value is not None:
            return _convert_list(value, alternative, name)
        if wanted is float:
            if type(value) in (int, float) and math.isfinite(value):
                return float(value)
        elif wanted is datetime.date:
            if date := _as_date(value):
                return date
        elif type(value) is wanted or not _is_checked(wanted):
            return value
    raise _wrong_type(value, annotation, name)


def _plain_type(annotation: Any) -> Any:
    """`list` for `list[str]`."""
    return get_origin(annotation) or annotation


def _is_checked(wanted: Any) -> bool:
    return wanted in (*_DESCRIPTIONS, NoneType)


def _convert_list(value: Any, annotation: Any, name: str) -> list[Any]:
    """A single value stands for a list of one."""
    items = value if isinstance(value, list) else [value]
    item_type, *_ = get_args(annotation) or [Any]
    return [convert(item, item_type, name) for item in items]


def _as_date(value: object) -> datetime.date | None:
    if not isinstance(value, str | datetime.date):
        return None
    try:
        return datetime.datetime.fromisoformat(str(value)).date()
    except ValueError:
        return None


def _wrong_type(value: object, annotation: Any, name: str) -> ModelError:
    types = map(_plain_type, alternatives(annotation))
    expected = " or ".join(_DESCRIPTIONS[each] for each in types if each is not NoneType)
    given = "NULL" if value is None else repr(value)
    return ModelError(f"{name} must be {expected}, not {given}.", about=name)
