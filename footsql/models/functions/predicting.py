"""`predict` and `contributions`."""

from itertools import groupby

from footsql.engine import Engine, Source
from footsql.errors import ModelError, counted
from footsql.formula.expressions import ROW
from footsql.models.equation import Equation
from footsql.models.functions.sources import ALIAS, as_rows, check_columns, predictors
from footsql.models.lookups import total
from footsql.models.registry import table_function
from footsql.models.saved import Model
from footsql.sql.quoting import identifier, literal


@table_function(in_views=True)
def predict(
    engine: Engine, model: Model, source: Source, *, interval: str | None = None, name: str = "predicted"
) -> str:
    """The source's rows with the model's prediction and, if asked, its confidence or prediction interval."""
    added = {name: f"{model.macro(follows_refit=True)}({ALIAS})"}
    needed = predictors(model)
    if interval is not None:
        bounds = _bounds(model, interval)
        added |= {f"{name}_low": f"{bounds}['low']", f"{name}_high": f"{bounds}['high']"}
        weights = model.design.spec.weights
        needed += [weights] if weights and interval == "prediction" else []
    check_columns(engine, model, source, needed, added, "Give the prediction another name, as in name := 'xg'.")
    if not engine.is_stored:
        _note_extrapolation(engine, model, source)
    columns = ", ".join(f"{sql} AS {identifier(column)}" for column, sql in added.items())
    return f"SELECT *, {columns} FROM {source} AS {ALIAS}"


def _bounds(model: Model, interval: str) -> str:
    if interval not in ("confidence", "prediction"):
        raise ModelError(f"interval must be 'confidence' or 'prediction', not '{interval}'.", about="interval")
    if "bounds" not in model.details["macros"]:
        raise ModelError(f"A {model.model_type} model gives no intervals. Leave interval out.", about="interval")
    if interval == "prediction" and "noise" not in model.details["macros"]:
        raise ModelError(
            f"A prediction interval needs normal errors, which a {model.model_type} model does not have. "
            "Use interval := 'confidence' for the mean.",
            about="interval",
        )
    noise = f"{model.macro('noise', follows_refit=True)}({ALIAS})" if interval == "prediction" else "0"
    return f"{model.macro('bounds', follows_refit=True)}({ALIAS}, {noise})"


def _note_extrapolation(engine: Engine, model: Model, source: Source) -> None:
    ranges = model.details["ranges"]
    if not ranges:
        return
    values = {name: f"TRY_CAST({identifier(name)} AS DOUBLE)" for name in ranges}
    tests = [
        f"({values[name]} < {literal(low)} OR {values[name]} > {literal(high)})" for name, (low, high) in ranges.items()
    ]
    # Where a table's statistics show that no row is outside, DuckDB answers this without reading it.
    counts = ", ".join(
        f"count(*) FILTER ({test} AND NOT isnan({value}))" for test, value in zip(tests, values.values())
    )
    found = engine.query(f"SELECT {counts} FROM {source} WHERE {' OR '.join(tests)}").fetchall()[0]
    for (name, (low, high)), count in zip(ranges.items(), found):
        if count:
            engine.note(
                f"{name} is outside the training range of '{model.label}' ({low:.4g} to {high:.4g}) in "
                f"{counted(count, 'row')}. Those predictions are extrapolated."
            )


@table_function
def contributions(engine: Engine, model: Model, source: Source) -> str:
    """For each row of the source, one row a term: what it adds to the prediction, on the scale of the link."""
    equation = Equation(engine, model.estimates("contributions"))
    check_columns(engine, model, source, predictors(model), ["term", "contribution", "multiplier", "predicted"])
    lookups = equation.lookups()
    parts = [
        (term.label, total(equation.products(lookups, equation.estimates.values, list(slots))))
        for term, slots in groupby(list(equation.slots(lookups)), lambda slot: slot.term)
    ]
    parts += [(offset.label, offset.value(of_row=True)) for offset in model.design.spec.formula.offsets]
    terms = literal([label for label, _ in parts])
    values = lookups.scalar(f"[{', '.join(value for _, value in parts)}]")
    multiplier = "NULL::DOUBLE" if model.link == "identity" else "exp(contribution)"
    return f"""
        SELECT {ROW}.*, term, contribution, {multiplier} AS multiplier, predicted
        FROM (
            SELECT {ROW}, unnest({terms}) AS term, unnest({values}) AS contribution, {model.macro()}({ROW}) AS predicted
            FROM {as_rows(source)}
        )"""
