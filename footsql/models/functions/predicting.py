"""`predict` and `contributions`."""

from itertools import groupby

from footsql.engine import Engine, Source
from footsql.errors import ModelError, counted
from footsql.formula.expressions import ROW
from footsql.models.design.sql_arithmetic import total
from footsql.models.functions.sources import ALIAS, as_rows, check_columns, predictors
from footsql.models.registry import table_function
from footsql.models.store.equation import Equation
from footsql.models.store.macro_names import interval_macro
from footsql.models.store.model import Model
from footsql.sql.quoting import identifier, literal


@table_function(in_views=True)
def predict(
    engine: Engine, model: Model, source: Source, *, interval: str | None = None, name: str = "predicted"
) -> str:
    """The source's rows with the model's prediction and, if asked, its confidence or prediction interval."""
    needed, added = predictors(model), [name]
    if interval is not None:
        _check_interval(model, interval)
        added += [f"{name}_low", f"{name}_high"]
        weights = model.design.spec.weights
        needed += [weights] if weights and interval == "prediction" else []
    macro = model.macro(follows_refit=True)
    check_columns(engine, model, source, needed, added, "Give the prediction another name, as in name := 'xg'.")
    if not engine.is_stored:
        _note_extrapolation(engine, model, source)
    predicted, *ends = map(identifier, added)
    if interval is None:
        return f"SELECT *, {macro}({ALIAS}) AS {predicted} FROM {source} AS {ALIAS}"
    bounds, noise = model.record.bounds_sql, model.record.noise_sql
    if not model.pinned:
        bounds, noise = (
            f"{interval_macro(model.name, 'bounds')}({ROW}, noise)",
            f"{interval_macro(model.name, 'noise')}({ROW})",
        )
    return f"""
        SELECT {ROW}.*, {macro}({ROW}) AS {predicted}, bounds.low AS {ends[0]}, bounds.high AS {ends[1]}
        FROM (
            SELECT {ROW}, {bounds} AS bounds
            FROM (SELECT {ROW}, {noise if interval == "prediction" else 0} AS noise FROM {as_rows(source)})
        )"""


def _check_interval(model: Model, interval: str) -> None:
    if interval not in ("confidence", "prediction"):
        raise ModelError(f"interval must be 'confidence' or 'prediction', not '{interval}'.", about="interval")
    model.require("intervals")
    if interval == "prediction":
        model.require("prediction_intervals")


def _note_extrapolation(engine: Engine, model: Model, source: Source) -> None:
    ranges = model.record.ranges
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
        (term.label, total(equation.products(lookups, equation.estimates.values, list(summands))))
        for term, summands in groupby(list(equation.summands(lookups)), lambda summand: summand.term)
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
