"""Runs a call of a model type or a table function, and returns a query for its rows."""

from inspect import BoundArguments, Parameter, signature
from typing import Any

import duckdb

from footsql.engine import Engine, Source
from footsql.errors import Error, ModelError
from footsql.models.calls import arguments
from footsql.models.fitting.recipe import Recipe, options_of
from footsql.models.fitting.steps import fit_model
from footsql.models.registry import ModelType, TableFunction
from footsql.models.signatures import alternatives, convert, parameters
from footsql.models.store.dependencies import marked
from footsql.models.store.model import Model
from footsql.models.store.provider import model_or_provider
from footsql.models.store.result_rows import COEFFICIENT_COLUMNS, coefficient_rows
from footsql.sql.calls import Argument, Call


def read_recipe(engine: Engine, kind: ModelType, call: Call) -> Recipe:
    """Read the call after USING in CREATE MODEL."""
    wanted = _type_parameters(kind, with_source=False)
    matched, _ = arguments.match(call, wanted)
    return _recipe(engine, kind, matched, wanted)


def call_type(engine: Engine, kind: ModelType, call: Call) -> str:
    """Fit without saving, and give the coefficient rows."""
    wanted = _type_parameters(kind, with_source=True)
    matched, _ = arguments.match(call, wanted)
    source_argument = matched.pop("source")
    recipe = _recipe(engine, kind, matched, wanted)
    source = arguments.source(engine, source_argument, call)
    fitted = fit_model(engine, recipe, source)
    fitted.tell(engine)
    return f"SELECT {COEFFICIENT_COLUMNS} FROM ({coefficient_rows(engine, fitted)})"


def _type_parameters(kind: ModelType, *, with_source: bool) -> dict[str, Parameter]:
    """A model type's parameters in SQL: the formula, the source, and then its options."""
    names = []
    if kind.takes != "rows" and not kind.formula:
        names.append("formula")
    if with_source:
        names.append("source")
    leading = {name: Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, annotation=str) for name in names}
    return leading | options_of(kind)


def _recipe(engine: Engine, kind: ModelType, matched: dict[str, Argument], wanted: dict[str, Parameter]) -> Recipe:
    options = {}
    for name, argument in matched.items():
        value = arguments.constant(engine, argument)
        options[name] = convert(value, wanted[name].annotation, name)
    formula = options.pop("formula", None)
    return Recipe(kind, formula, options)


def call_function(engine: Engine, function: TableFunction, call: Call) -> str:
    bound = _bind(engine, function, call)
    try:
        result = function.function(*bound.args, **bound.kwargs)
        if isinstance(result, str):
            query = engine.source(result).query
            return _showing_models(query, bound) if engine.is_stored else query
        return f"FROM {engine.register(result)}"
    except (Error, duckdb.Error, OSError, MemoryError, RecursionError, RuntimeError):
        raise
    except Exception as error:  # a user's function may fail in any way
        reason = f"{type(error).__name__}: {error}"
        raise ModelError(f"{call.name}() failed: {reason}", about=call.name) from error


def _showing_models(query: str, bound: BoundArguments) -> str:
    """Mark a view's query with the models that it was made from, so that they are not dropped from under it."""
    for argument in [*bound.args, *bound.kwargs.values()]:
        if isinstance(argument, Model):
            query = marked(query, argument.label)
    return query


def _bind(engine: Engine, function: TableFunction, call: Call) -> BoundArguments:
    """Give each of the function's parameters its value: the engine, or what the call says."""
    bound = signature(function.function).bind_partial()
    wanted = {}
    for name, parameter in parameters(function.function).items():
        if parameter.annotation is Engine:
            bound.arguments[name] = engine
        else:
            wanted[name] = parameter

    matched, extra = arguments.match(call, wanted)
    for name, argument in matched.items():
        bound.arguments[name] = _value(engine, call, wanted[name], argument)
    if variadic := arguments.variadic_name(wanted):
        values = [_value(engine, call, wanted[variadic], argument) for argument in extra]
        bound.arguments[variadic] = tuple(values)
    return bound


def _value(engine: Engine, call: Call, parameter: Parameter, argument: Argument) -> Any:
    accepted = alternatives(parameter.annotation)
    if Source in accepted:
        return arguments.source(engine, argument, call)
    constant = arguments.constant(engine, argument)
    if Model in accepted:
        model_name = convert(constant, str, parameter.name)
        return model_or_provider(engine, model_name)
    return convert(constant, parameter.annotation, parameter.name)
