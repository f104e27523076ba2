"""Carries out CREATE, REFRESH and DROP MODEL, SHOW MODELS and DESCRIBE MODEL."""

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.models import store
from footsql.models.calling import read_recipe
from footsql.models.fitting import Recipe, fit_model
from footsql.models.known import find_type
from footsql.models.results import COEFFICIENT_COLUMNS
from footsql.models.saved import Model, find_model, load_model, model_names
from footsql.sql.quoting import literal
from footsql.sql.statements import CreateModel, DescribeModel, DropModel, ModelStatement, RefreshModel

MAX_NAME_LENGTH = 200


def carry_out(engine: Engine, statement: ModelStatement) -> str | None:
    """Run the statement. One that has rows to show returns their query."""
    match statement:
        case CreateModel():
            _create(engine, statement)
        case RefreshModel(name):
            model = _whole_model(engine, name)
            _fit_and_save(engine, model.name, model.recipe, model.query)
        case DropModel(name, if_exists):
            if not if_exists or find_model(engine, name):
                store.drop(engine, _whole_model(engine, name).name)
        case DescribeModel(name):
            return _describe(engine, load_model(engine, name))
        case _:
            return _show(engine)
    return None


def _create(engine: Engine, statement: CreateModel) -> None:
    name = statement.name
    if not 0 < len(name) <= MAX_NAME_LENGTH or "@" in name:
        raise ModelError(
            f"A model's name has 1 to {MAX_NAME_LENGTH} characters, and no @, which marks a version.", about=name
        )
    recipe, _ = read_recipe(engine, find_type(statement.call.name), statement.call, with_source=False)
    if not statement.replace and find_model(engine, name):
        if statement.if_not_exists:
            return
        raise ModelError(
            f"Model '{name}' exists. Use CREATE OR REPLACE MODEL, or REFRESH MODEL to refit it.", about=name
        )
    _fit_and_save(engine, name, recipe, statement.query)


def _fit_and_save(engine: Engine, name: str, recipe: Recipe, query: str) -> None:
    fitted = fit_model(engine, recipe, engine.source(query))
    store.save(engine, name, query, fitted)
    fitted.tell(engine)


def _whole_model(engine: Engine, name: str) -> Model:
    model = load_model(engine, name)
    if model.pinned:
        raise ModelError(f"This statement acts on a whole model, not one version. Write {model.name}.", about=name)
    return model


def _describe(engine: Engine, model: Model) -> str:
    engine.note(
        f"{model.name}, version {model.version}: {model.model_type}({literal(model.formula) if model.formula else ''})"
    )
    if reason := model.staleness():
        engine.note(f"It is stale: {reason}.")
    return f"SELECT model, {COEFFICIENT_COLUMNS} FROM {model.stored('coefficients')} ORDER BY position"


def _stale_models(engine: Engine) -> list[str]:
    models = [load_model(engine, name) for name in model_names(engine)]
    reasons: dict[tuple[str, ...], str | None] = {}  # models often share their rows
    stale = []
    for model in models:
        rows = (model.query, model.details["design"]["spec"]["row_hash"], model.fingerprint)
        if rows not in reasons:
            reasons[rows] = model.staleness()
        stale += [model.name] * bool(reasons[rows])
    return stale


def _show(engine: Engine) -> str:
    stale = _stale_models(engine)
    engine.notes.clear()  # of any functions in the models' queries
    return f"""
        SELECT model, version, model_type, trim(regexp_replace(formula, '\\s+', ' ', 'g')) AS formula, n,
               date_trunc('second', fitted_at) AS fitted_at,
               if(list_contains({literal(stale)}::VARCHAR[], model), 'stale', 'current') AS status
        FROM main.models ORDER BY model"""
