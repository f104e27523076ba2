"""Checks and wrappers for the rows that a model is applied to."""

from collections.abc import Iterable

from footsql.engine import Engine, Source
from footsql.errors import ModelError, suggest
from footsql.formula.expressions import ROW
from footsql.formula.variables import Variable
from footsql.models.store.model import Model

ALIAS = "footsql_row"  # a macro fails if its row's alias is also a column's name


def as_rows(source: Source) -> str:
    """The source as one struct column, which is what a macro's body expects."""
    return f"(SELECT {ALIAS} AS {ROW} FROM {source} AS {ALIAS})"


def predictors(model: Model) -> list[Variable]:
    spec = model.design.spec
    return [*spec.formula.variables, *spec.formula.offsets, *spec.groups]


def trials(engine: Engine, model: Model, source: Source) -> Variable | None:
    """The number of trials behind each row: a logistic model's weights, if these rows have them."""
    weights = model.design.spec.weights
    if weights is None or model.link != "logit":
        return None
    present = {name.lower() for name in engine.column_types(source)}
    if present.issuperset(name.lower() for name in weights.columns):
        return weights
    response = model.design.spec.formula.response
    assert response is not None
    check_columns(engine, model, source, [response])
    if engine.query(f"SELECT 1 FROM {source} WHERE {response.value()} NOT IN (0, 1, 'NaN') LIMIT 1").fetchall():
        check_columns(engine, model, source, [weights])  # a share cannot be scored without its trials
    return None


def check_columns(
    engine: Engine, model: Model, source: Source, needed: Iterable[Variable], added: Iterable[str] = (), fix: str = ""
) -> None:
    """Stop if the source lacks a column that the model needs, or has one of the names that the function adds."""
    columns = engine.column_types(source)
    present = {name.lower() for name in columns}
    for name in (name for variable in needed for name in variable.columns if name.lower() not in present):
        message = f"Model '{model.label}' needs the column '{name}', which these rows lack.{suggest(name, columns)}"
        raise ModelError(message, about=model.name)
    for name in (name for name in added if name.lower() in present):
        fix = fix or f"Rename it in the query, as in SELECT * RENAME ({name} AS old_{name})."
        raise ModelError(f"The rows already have a column '{name}'. {fix}", about=model.name)
