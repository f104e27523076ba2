"""Carries out CREATE, REFRESH and DROP MODEL, SHOW MODELS and DESCRIBE MODEL."""

from contextlib import ExitStack

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.models.calls.running import read_recipe
from footsql.models.discovery import find_type
from footsql.models.fitting.estimates import Fitted
from footsql.models.fitting.steps import fit_model
from footsql.models.store import removing
from footsql.models.store import saving as store
from footsql.models.store.model import Model, find_model, load_model, model_names
from footsql.models.store.replacing import users_kept_working
from footsql.models.store.result_rows import COEFFICIENT_COLUMNS
from footsql.models.store.staleness import Staleness
from footsql.sql.quoting import literal
from footsql.sql.statements import CreateModel, DescribeModel, DropModel, ModelStatement, RefreshModel

_Rows = tuple[str | None, ...]  # all that settles whether a model's rows have changed


def carry_out(engine: Engine, statement: ModelStatement) -> str | None:
    """Run the statement. One that has rows to show returns their query."""
    match statement:
        case CreateModel():
            _create(engine, statement)
        case RefreshModel(name):
            _refresh(engine, _whole_model(engine, name))
        case DropModel(name, if_exists):
            if not if_exists or find_model(engine, name):
                removing.drop(engine, _whole_model(engine, name).name)
        case DescribeModel(name):
            return _describe(engine, load_model(engine, name))
        case _:
            return _show(engine)
    return None


def _create(engine: Engine, statement: CreateModel) -> None:
    """Read the call, fit the model and save it. `fit_model` lists the steps of the fit."""
    name = statement.name
    store.check_name(name)
    kind = find_type(statement.call.name)
    recipe = read_recipe(engine, kind, statement.call)

    previous = find_model(engine, name)
    if previous and not statement.replace:
        if statement.if_not_exists:
            return
        fix = "Use CREATE OR REPLACE MODEL, or REFRESH MODEL to refit it."
        raise ModelError(f"Model '{name}' exists. {fix}", about=name)

    source = engine.source(statement.query)
    fitted = fit_model(engine, recipe, source)
    _save(engine, name, statement.query, fitted, author=None, previous=previous)


def _refresh(engine: Engine, model: Model) -> None:
    fitted = fit_model(engine, model.recipe, model.source())
    _save(engine, model.name, model.query, fitted, author=model.author, previous=model)


def _save(engine: Engine, name: str, query: str, fitted: Fitted, *, author: str | None, previous: Model | None) -> None:
    """The model's users are the views, macros and models that call it."""
    with engine.transaction(), ExitStack() as checks:
        if previous and not _is_refit(previous, query, fitted):
            checks.enter_context(users_kept_working(engine, name))
        store.save(engine, name, query, author, fitted)
    fitted.tell(engine)


def _is_refit(previous: Model, query: str, fitted: Fitted) -> bool:
    """Whether only the rows can differ, so that whatever uses the model will still work."""
    recipe = fitted.recipe
    was = (previous.query, previous.model_type, previous.formula, store.as_json(previous.options))
    same_statement = was == (query, recipe.kind.name, recipe.formula, store.as_json(recipe.options))
    spec = fitted.design.spec
    same_columns = spec.row_hash == previous.row_hash  # `y ~ .` may find a new column
    same_group_types = [group.type for group in spec.groups] == [group.type for group in previous.record.spec.groups]
    return same_statement and same_columns and same_group_types


def _whole_model(engine: Engine, name: str) -> Model:
    model = load_model(engine, name)
    if model.pinned:
        raise ModelError(f"This statement acts on a whole model, not one version. Write {model.name}.", about=name)
    return model


def _describe(engine: Engine, model: Model) -> str:
    formula = literal(model.formula) if model.formula else ""
    engine.note(f"{model.name}, version {model.version}: {model.model_type}({formula})")
    if staleness := model.staleness():
        engine.note(f"It is {staleness}.")
    return f"SELECT model, {COEFFICIENT_COLUMNS} FROM {model.stored('coefficients')} ORDER BY position"


def _staleness_by_model(engine: Engine) -> dict[str, Staleness | None]:
    by_rows: dict[_Rows, Staleness | None] = {}  # models often share their rows
    found = {}
    for name in model_names(engine):
        model = load_model(engine, name)
        rows = (model.query, model.author, model.row_hash, model.fingerprint)
        if rows not in by_rows:
            by_rows[rows] = model.staleness()
        found[name] = by_rows[rows]
    return found


def _show(engine: Engine) -> str:
    notes = list(engine.notes)
    stale = []
    for name, staleness in _staleness_by_model(engine).items():
        if staleness:
            stale.append((name, staleness.status, staleness.reason))
    engine.notes[:] = notes  # less those of any functions in the models' queries
    return f"""
        SELECT model, version, model_type, trim(regexp_replace(formula, '\\s+', ' ', 'g')) AS formula, n,
               date_trunc('second', fitted_at) AS fitted_at, coalesce(stale[2], 'current') AS status, stale[3] AS reason
        FROM main.models LEFT JOIN unnest({literal(stale)}::VARCHAR[][]) AS _(stale) ON model = stale[1]
        ORDER BY model"""
