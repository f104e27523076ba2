"""Saves a fit as a model's next version. The caller holds the transaction."""

import datetime
import json
import math
from itertools import count
from typing import Any

from footsql.engine import Engine
from footsql.formula.expressions import ROW
from footsql.models.design.model_frame import key
from footsql.models.fitting.estimates import Fitted
from footsql.models.fitting.recipe import CONFIDENCE
from footsql.models.store import result_rows as results
from footsql.models.store.equation import Equation, readable
from footsql.models.store.record import Record, write_design
from footsql.sql.quoting import identifier, literal

_INTERVAL_PARAMETERS = {"bounds": f"{ROW}, noise", "noise": ROW}


def macro_name(model: str, version: int | None = None) -> str:
    """The prediction of one version or, with no version, the one that follows a refit."""
    return f"model.{identifier(f'{model}@{version}' if version else model)}"


def interval_macro(model: str, part: str) -> str:
    """Only the current version has these as macros. They are long, and DuckDB reads every macro on opening."""
    return f"model_store.{identifier(f'{model}@{part}')}"


def save(engine: Engine, name: str, query: str, author: str | None, fitted: Fitted) -> int:
    """Return the version's number. `author` is the account that wrote the query, or None for the database's owner."""
    latest = "SELECT any_value(model), max(version) FROM model_store.versions WHERE lower(model) = lower(?)"
    known_as, previous = engine.execute(latest, [name])[0]
    name, version = known_as or name, (previous or 0) + 1
    macros = _save_macros(engine, name, version, fitted)
    recipe = fitted.recipe
    row = [name, version, recipe.kind.name, recipe.formula, _json(recipe.options), query]
    row += [datetime.datetime.now(datetime.UTC).replace(tzinfo=None)]
    row += [int(sum(fit.metrics["n"] for fit in fitted.fits if fit)), readable(fitted)]
    row += [fitted.training.frame.fingerprint, _json(_record(fitted, macros).to_json()), author]
    engine.execute(f"INSERT INTO model_store.versions VALUES ({', '.join('?' * len(row))})", row)
    coefficients = f"({results.coefficient_rows(engine, fitted)}) POSITIONAL JOIN ({results.root_rows(engine, fitted)})"
    sources = {"coefficients": coefficients, "diagnostics": f"({results.diagnostic_rows(engine, fitted)})"}
    if fitted.notes:
        sources["notes"] = f"({results.note_rows(engine, fitted)})"
    for table, source in sources.items():
        insert = f"INSERT INTO model_store.{table} BY NAME SELECT ? AS model, ? AS version, * FROM {source}"
        engine.execute(insert, [name, version])
    return version


def _save_macros(engine: Engine, name: str, version: int, fitted: Fitted) -> dict[str, str | None]:
    """Return the bodies of the macros. One that the model lacks is None."""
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
    return {"prediction": prediction, **intervals}


def _record(fitted: Fitted, macros: dict[str, str | None]) -> Record:
    frame = fitted.training.frame
    ranges = {each.label: frame.ranges[key(each)] for each in frame.spec.ranged}
    return Record(
        stored_design=write_design(fitted.design),
        link=fitted.first.link,
        is_equation=fitted.first.sql is None,
        has_macro=macros["prediction"] is not None,
        bounds_sql=macros["bounds"],
        noise_sql=macros["noise"],
        ranges={column: ends for column, ends in ranges.items() if all(map(math.isfinite, ends))},
        degrees_of_freedom=[fit.df if fit else math.inf for fit in fitted.fits],
        states=[fit.state if fit else None for fit in fitted.fits],
        is_fitted=[fit is not None for fit in fitted.fits],
    )


def _json(value: Any) -> str:
    def plain(other: Any) -> Any:
        return other.tolist() if hasattr(other, "tolist") else str(other)

    return json.dumps(value, default=plain, ensure_ascii=False, separators=(",", ":"))
