"""Saves and drops models. Each is one transaction."""

import datetime
import json
import math
from collections.abc import Iterator
from itertools import count
from typing import Any

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.formula.expressions import ROW
from footsql.models import results
from footsql.models.equation import Equation, readable
from footsql.models.fitting import CONFIDENCE, Fitted
from footsql.models.frame import key
from footsql.sql.quoting import identifier, literal
from footsql.sql.tokens import tokenize

_TABLES = ("versions", "coefficients", "diagnostics", "notes")
_INTERVAL_PARAMETERS = {"bounds": f"{ROW}, noise", "noise": ROW}


def macro_name(model: str, version: int | None = None) -> str:
    """The prediction of one version or, with no version, the one that follows a refit."""
    return f"model.{identifier(f'{model}@{version}' if version else model)}"


def interval_macro(model: str, part: str) -> str:
    """Only the current version has these as macros. They are long, and DuckDB reads every macro on opening."""
    return f"model_store.{identifier(f'{model}@{part}')}"


def save(engine: Engine, name: str, query: str, fitted: Fitted) -> int:
    """Save a fit as the model's next version, and return its number."""
    with engine.transaction():
        latest = "SELECT any_value(model), max(version) FROM model_store.versions WHERE lower(model) = lower(?)"
        known_as, previous = engine.execute(latest, [name])[0]
        name, version = known_as or name, (previous or 0) + 1
        macros = _save_macros(engine, name, version, fitted)
        recipe = fitted.recipe
        row = [name, version, recipe.kind.name, recipe.formula, _json(recipe.options), query]
        row += [datetime.datetime.now(datetime.UTC).replace(tzinfo=None)]
        row += [int(sum(fit.metrics["n"] for fit in fitted.fits if fit)), readable(fitted)]
        row += [fitted.training.frame.fingerprint, _json(_details(fitted, macros))]
        engine.execute(f"INSERT INTO model_store.versions VALUES ({', '.join('?' * len(row))})", row)
        coefficients = (
            f"({results.coefficient_rows(engine, fitted)}) POSITIONAL JOIN ({results.root_rows(engine, fitted)})"
        )
        sources = {"coefficients": coefficients, "diagnostics": f"({results.diagnostic_rows(engine, fitted)})"}
        if fitted.notes:
            sources["notes"] = f"({results.note_rows(engine, fitted)})"
        for table, source in sources.items():
            insert = f"INSERT INTO model_store.{table} BY NAME SELECT ? AS model, ? AS version, * FROM {source}"
            engine.execute(insert, [name, version])
    return version


def _save_macros(engine: Engine, name: str, version: int, fitted: Fitted) -> dict[str, Any]:
    numbers = count(1)

    def place(query: str) -> str:
        table = f"model_store.{identifier(f'{name}@{version} lookup {next(numbers)}')}"
        engine.execute(f"CREATE TABLE {table} AS {query}")
        return table

    equation = Equation(engine, fitted, place)
    stored = f"model_store.coefficients WHERE model = {literal(name)} AND version = {version}"
    confidence = float(fitted.recipe.options.get("confidence", CONFIDENCE))
    prediction = equation.prediction()
    intervals = {"bounds": equation.bounds(confidence, stored), "noise": equation.noise()}
    macros = [(macro_name(name, version), ROW, prediction), (macro_name(name), ROW, prediction)]
    macros += [(interval_macro(name, part), _INTERVAL_PARAMETERS[part], body) for part, body in intervals.items()]
    for macro, parameters, body in macros:
        create = f"CREATE OR REPLACE MACRO {macro}({parameters}) AS {body}"
        engine.execute(create if body else f"DROP MACRO IF EXISTS {macro}")
    return {"predicts": prediction is not None, **intervals}


def _details(fitted: Fitted, macros: dict[str, Any]) -> dict[str, Any]:
    frame = fitted.training.frame
    return {
        "design": fitted.design.to_json(),
        "link": fitted.first.link,
        "is_equation": fitted.first.sql is None,
        **macros,
        "ranges": {
            each.label: span for each in frame.spec.ranged if all(map(math.isfinite, span := frame.ranges[key(each)]))
        },
        "df": [fit.df if fit and math.isfinite(fit.df) else None for fit in fitted.fits],
        "states": [fit.state if fit else None for fit in fitted.fits],
        "fitted": [fit is not None for fit in fitted.fits],
    }


def _json(value: Any) -> str:
    def plain(other: Any) -> Any:
        return other.tolist() if hasattr(other, "tolist") else str(other)

    return json.dumps(value, default=plain, ensure_ascii=False, separators=(",", ":"))


def drop(engine: Engine, name: str) -> None:
    """Drop every version of a model, unless something uses it. DuckDB does not track what uses a macro."""
    with engine.transaction():
        own = "database_name = current_database() AND schema_name IN ('model', 'model_store')"
        objects = engine.execute(f"""
            SELECT 'view', schema_name, view_name, sql, false FROM duckdb_views() WHERE NOT internal
            UNION ALL SELECT 'table', schema_name, table_name, '', true FROM duckdb_tables() WHERE {own}
            UNION ALL SELECT 'macro', schema_name, function_name, if({own}, '', macro_definition), {own}
            FROM duckdb_functions() WHERE NOT internal AND macro_definition IS NOT NULL""")
        users = [f"the {kind} {user}" for kind, _, user, sql, _ in objects if name.lower() in _models_used(sql)]
        if users:
            raise ModelError(f"Model '{name}' is used by {', '.join(users)}. Drop or change that first.", about=name)
        for kind, schema, member, _, is_own in objects:
            if is_own and member.partition("@")[0].lower() == name.lower() and (schema == "model" or "@" in member):
                engine.execute(f"DROP {kind} {schema}.{identifier(member)}")
        for table in _TABLES:
            engine.execute(f"DELETE FROM model_store.{table} WHERE model = ?", [name])


def _models_used(sql: str) -> Iterator[str]:
    tokens = tokenize(sql) if "model" in sql.lower() else []
    for schema, dot, macro, bracket in zip(tokens, tokens[1:], tokens[2:], tokens[3:]):
        if schema.name.lower() in ("model", "model_store") and (dot.text, bracket.text) == (".", "("):
            yield macro.name.partition("@")[0].lower()
