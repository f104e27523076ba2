"""Runs a call of a model type or a table function, and returns a query for its rows."""

import inspect
from typing import Any

import duckdb

from footsql.engine import Engine, Source
from footsql.errors import Error, ModelError
from footsql.models.calls import arguments
from footsql.models.fitting.recipe import Recipe, options_of
from footsql.models.fitting.steps import fit_model
from footsql.models.registry import ModelType, TableFunction
from footsql.models.store.model import Model, load_model
from footsql.models.store.result_rows import COEFFICIENT_COLUMNS, coefficient_rows
from footsql.sql.calls import Argument, Call


def read_recipe(engine: Engine, kind: ModelType, call: Call, *, with_source: bool) -> tuple[Recipe, Argument | None]:
    leading = ["formula"] * (kind.takes != "rows") + ["source"] * with_source
    wanted = {
        name: inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=str) for name in leading
    }
    wanted |= options_of(kind)
    matched, _ = arguments.match(call, wanted)
    source = matched.pop("source") if with_source else None
    values = {
        name: arguments.convert(arguments.constant(engine, argument), wanted[name].annotation, name)
        for name, argument in matched.items()
    }
    return Recipe(kind, values.pop("formula", None), values), source


def call_type(engine: Engine, kind: ModelType, call: Call) -> str:
    """Fit without saving, and give the coefficient rows."""
    recipe, source = read_recipe(engine, kind, call, with_source=True)
    assert source is not None
    fitted = fit_model(engine, recipe, arguments.source(engine, source, call))
    fitted.tell(engine)
    return f"SELECT {COEFFICIENT_COLUMNS} FROM ({coefficient_rows(engine, fitted)})"


def call_function(engine: Engine, function: TableFunction, call: Call) -> str:
    declared = arguments.parameters(function.function)
    wanted = {name: parameter for name, parameter in declared.items() if parameter.annotation is not Engine}
    more = next((name for name, each in wanted.items() if each.kind == each.VAR_POSITIONAL), None)
    matched, extra = arguments.match(call, wanted, more)

    def value(name: str, argument: Argument) -> Any:
        kinds = arguments.kinds(wanted[name].annotation)
        if Source in kinds:
            return arguments.source(engine, argument, call)
        constant = arguments.constant(engine, argument)
        if Model in kinds:
            return load_model(engine, arguments.convert(constant, str, name))
        return arguments.convert(constant, wanted[name].annotation, name)

    bound = inspect.signature(function.function).bind_partial()
    bound.arguments |= dict.fromkeys(declared.keys() - wanted.keys(), engine)
    bound.arguments |= {name: value(name, argument) for name, argument in matched.items()}
    if more:
        bound.arguments[more] = tuple(value(more, argument) for argument in extra)
    try:
        result = function.function(*bound.args, **bound.kwargs)
        return engine.source(result).query if isinstance(result, str) else f"FROM {engine.register(result)}"
    except (Error, duckdb.Error, OSError, MemoryError, RecursionError, RuntimeError):
        raise
    except Exception as error:  # a user's function may fail in any way
        raise ModelError(f"{call.name}() failed: {type(error).__name__}: {error}", about=call.name) from error
