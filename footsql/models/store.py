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
# A model has up to three macros: its prediction, and two for intervals.
_PARAMETERS = {"": ROW, "bounds": f"{ROW}, noise", "noise": ROW}


def macro_name(model: str, version: int | None = None, part: str = "") -> str:
    """A macro of one version or, with no version, the one that follows a refit."""
    if part:
        return "model_store." + identifier(f"{model}@{version or ''} {part}")
    return f"model.{identifier(f'{model}@{version}' if version else model)}"


def save(engine: Engine, name: str, query: str, fitted: Fitted) -> int:
    """Save a fit as the model's next version, and return its number."""
    with engine.transaction():
        latest = "SELECT any_value(model), max(version) FROM model_store.versions WHERE lower(model) = lower(?)"
        known_as, previous = engine.execute(latest, [name])[0]
        name, version = known_as or name, (previous or 0) + 1
        parts = _save_macros(engine, name, version, fitted)
        recipe = fitted.recipe
        row = [name, version, recipe.kind.name, recipe.formula, _json(recipe.options), query]
        row += [datetime.datetime.now(datetime.UTC).replace(tzinfo=None)]
        row += [int(sum(fit.metrics["n"] for fit in fitted.fits if fit)), readable(fitted)]
        row += [fitted.training.frame.fingerprint, _json(_details(fitted, parts))]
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


def _save_macros(engine: Engine, name: str, version: int, fitted: Fitted) -> list[str]:
    numbers = count(1)

    def place(query: str) -> str:
        table = f"model_store.{identifier(f'{name}@{version} lookup {next(numbers)}')}"
        engine.execute(f"CREATE TABLE {table} AS {query}")
        return table

    equation = Equation(engine, fitted, place)
    stored = f"model_store.coefficients WHERE model = {literal(name)} AND version = {version}"
    confidence = float(fitted.recipe.options.get("confidence", CONFIDENCE))
    bodies = {"": equation.prediction(), "bounds": equation.bounds(confidence, stored), "noise": equation.noise()}
    for part, body in bodies.items():
        current, this = (f"{macro_name(name, number, part)}({_PARAMETERS[part]})" for number in (None, version))
        if body is None:
            engine.execute(f"DROP MACRO IF EXISTS {macro_name(name, None, part)}")
        else:
            # The prediction stands alone, so that it also works in a database that is attached under another name.
            engine.execute(
                f"CREATE MACRO {this} AS {body}\n; CREATE OR REPLACE MACRO {current} AS {this if part else body}"
            )
    return [part for part, body in bodies.items() if body is not None]


def _details(fitted: Fitted, macros: list[str]) -> dict[str, Any]:
    frame = fitted.training.frame
    return {
        "design": fitted.design.to_json(),
        "link": fitted.first.link,
        "is_equation": fitted.first.sql is None,
        "macros": macros,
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
