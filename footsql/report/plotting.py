"""`plot`: finds the models or rows that a kind of picture needs, and checks its options."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.figure import Figure

from footsql.database import Database
from footsql.database.failures import plain_errors
from footsql.engine import Engine
from footsql.errors import Error, suggest
from footsql.formula.parser import key_of, parse
from footsql.models.functions.sources import predictors
from footsql.models.store.model import Model, find_model, load_model, model_names
from footsql.report import words
from footsql.report.pictures import coefficients, curves, pairs, pitch, residuals, scoring
from footsql.report.pictures.canvas import Canvas
from footsql.report.rows import open_source, simulation_label
from footsql.report.subject import Subject, groups_left_out, subjects_of
from footsql.resources import bundled
from footsql.sql.tokens import tokenize

MOST_PANELS = 12
_OTHER_ROWS = ("source", "where")
# Each kind that draws models, and the ways in which its rows may be chosen.
_OF_MODELS: dict[str, tuple[Callable[..., Canvas], tuple[str, ...]]] = {
    "fit": (curves.fit, _OTHER_ROWS),
    "residuals": (residuals.residuals, ()),
    "qq": (residuals.qq, ()),
    "coefficients": (coefficients.coefficients, ()),
    "binned": (curves.binned, _OTHER_ROWS),
    "calibration": (scoring.calibration, _OTHER_ROWS),
    "roc": (scoring.roc, _OTHER_ROWS),
    "pitch": (pitch.pitch, ("source",)),
}
KINDS = ("pairs", *_OF_MODELS, "shots")


def plot(db: Database, kind: str, *names: str, title: str | None = None, **options: Any) -> Figure:
    """Draw a picture of the named models or, for `pairs`, of a table, a view or a query.

    The kinds are pairs, fit, residuals, qq, coefficients, binned, calibration, roc, pitch and shots. The options are
    those of `footsql plot`: `x`, `at` (a dict), `columns` and `levels` (lists), `source`, `where` and `group`.
    """
    if kind not in KINDS:
        raise Error(f"There is no picture '{kind}'.{suggest(kind, KINDS)} The kinds are {', '.join(KINDS)}.")
    options = {name: value for name, value in options.items() if value is not None}
    db.engine.reset()
    try:
        with plain_errors():
            if kind in _OF_MODELS:
                canvas = _of_models(db.engine, kind, names, options)
            else:
                canvas = (_pairs if kind == "pairs" else _shots)(db.engine, names, options)
    finally:
        db.engine.reset()  # frees the rows that the functions held
    if "source" in options:
        canvas.note(f"Rows: {words.shortened(options['source'], 120)}.")
    if "where" in options:
        canvas.note(f"Only where {words.shortened(options['where'], 120)}.")
    canvas.title = title or canvas.title
    return canvas.finish()


def draw(kind: str, subjects: Sequence[Subject], **options: Any) -> Canvas:
    canvas = _OF_MODELS[kind][0](subjects, **options)
    canvas.simulated = next((each.simulated for each in subjects if each.simulated), None)
    return canvas


def _of_models(engine: Engine, kind: str, names: Sequence[str], options: dict[str, Any]) -> Canvas:
    function, choosers = _OF_MODELS[kind]
    own = list(inspect.signature(function).parameters)[1:]
    _check_options(kind, options, [*own, *choosers, "group"])
    names = names or _only_model(engine, kind)
    choice = {name: options.get(name) for name in ("group", *choosers)}
    by_model = [subjects_of(load_model(engine, name), **choice) for name in names]
    subjects = [subject for each in by_model for subject in each]
    if len(subjects) > MOST_PANELS:
        raise Error(f"A picture holds {MOST_PANELS} models or groups at most. Name fewer, or give --group.")
    canvas = draw(kind, subjects, **{name: options[name] for name in own if name in options})
    for each in by_model:
        canvas.note(None if "group" in options else groups_left_out(each))
        canvas.note(f"{each[0].model.label} is {each[0].staleness}." if each[0].staleness else None)
    return canvas


def _only_model(engine: Engine, kind: str) -> list[str]:
    names = model_names(engine)
    if len(names) != 1:
        known = f"The models are {', '.join(names[:20])}." if names else "There is none yet: see CREATE MODEL."
        raise Error(f"Name the model to draw, as in: plot {kind} NAME. {known}")
    return names


def _pairs(engine: Engine, names: Sequence[str], options: dict[str, Any]) -> Canvas:
    _check_options("pairs", options, ["columns", *_OTHER_ROWS])
    source, *listed = [options["source"], *names] if "source" in options else names or ["match_totals"]
    columns, name = options.get("columns") or listed, source if source.isidentifier() else "Query"
    is_table = engine.execute("FROM information_schema.tables WHERE lower(table_name) = lower(?)", [source])
    if name == source and not is_table and (model := find_model(engine, source)):
        subject = Subject(model, 0, model.staleness())
        numeric = [*subject.response.columns * (not subject.response.is_factor), *model.record.ranges]
        source, columns = str(model.source()), columns or numeric[: pairs.MOST_COLUMNS]
    rows = open_source(engine, source, options.get("where"))
    canvas = pairs.pairs(engine, rows, name, columns=columns)
    canvas.simulated = simulation_label(engine, rows)
    return canvas


def _shots(engine: Engine, names: Sequence[str], options: dict[str, Any]) -> Canvas:
    _check_options("shots", options, _OTHER_ROWS)
    if len(names) > 1:
        raise Error("A shot map takes one model. Choose its shots with --where or --source.")
    subject = subjects_of(load_model(engine, names[0]))[0] if names else _xg_model(engine)
    rows = open_source(engine, options.get("source", "main.shot_features"), options.get("where"))
    canvas = pitch.shots(engine, rows, subject)
    canvas.simulated = simulation_label(engine, rows) or (subject.simulated if subject else None)
    return canvas


def _xg_model(engine: Engine) -> Subject | None:
    """The model called xg, else the standard one by any name, else the latest. It must fit shot_features."""
    columns = {name.lower() for name in engine.query("FROM main.shot_features").columns}
    candidates = []
    for (name,) in engine.execute("SELECT model FROM main.models ORDER BY fitted_at DESC"):
        model = load_model(engine, name)
        response = model.design.spec.formula.response
        reads = {column.lower() for variable in predictors(model) for column in variable.columns}
        is_of_goals = response is not None and [column.lower() for column in response.columns] == ["is_goal"]
        if is_of_goals and reads <= columns and pitch.is_about_shots(Subject(model, 0, None)):
            candidates.append(model)
    if not candidates:
        return None
    standard = _standard_terms()
    best = min(candidates, key=lambda model: (model.name.lower() != "xg", _terms(model) != standard))
    return subjects_of(best)[0]


def _standard_terms() -> set[frozenset[str]]:
    script = (bundled("data") / "xg.sql").read_text(encoding="utf-8")
    formula = next(token.text for token in tokenize(script) if token.kind == "string_const")
    return set(parse(formula[1:-1], lambda _: []).terms)


def _terms(model: Model) -> set[frozenset[str]]:
    """A model's terms, whatever their order, spacing and letter case."""
    formula = model.design.spec.formula
    keys = [key_of(variable.label) for variable in formula.variables]
    return {frozenset(keys[index] for index in term.variables) for term in formula.terms if term.variables}


def _check_options(kind: str, options: dict[str, Any], allowed: Sequence[str]) -> None:
    for name in options.keys() - allowed:
        raise Error(f"A {kind} picture has no option '{name}'. It takes {words.listed([*allowed, 'title'])}.")
