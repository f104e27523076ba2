"""Fits a model of any type on a query. Nothing is saved here."""

from collections.abc import Mapping

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError
from footsql.formula.variables import Binder
from footsql.models.calls.arguments import convert, parameters
from footsql.models.design.model_frame import read_frame
from footsql.models.design.spec import bind_spec
from footsql.models.fitting import footprint
from footsql.models.fitting.estimates import Fitted
from footsql.models.fitting.holding import held
from footsql.models.fitting.recipe import CONFIDENCE, Recipe, options_of
from footsql.models.fitting.result import Fit
from footsql.models.fitting.training import Training, prepare_training
from footsql.stats.memory import Claim
from footsql.stats.stopping import checkpoint

_DATAFRAME_COPIES = 6  # of the rows: in DuckDB, in pandas and in the type that is given them


def fit_model(engine: Engine, recipe: Recipe, source: Source, *, numbered: bool = False) -> Fitted:
    """With `numbered`, the blocks know each row's position in the source."""
    with engine.interruptible():
        return _fit(engine, recipe, source, numbered)


def _fit(engine: Engine, recipe: Recipe, source: Source, numbered: bool) -> Fitted:
    kind, wanted = recipe.kind, options_of(recipe.kind)
    for name in recipe.options.keys() - wanted.keys():
        raise ModelError(
            f"{kind.name}() no longer has the option '{name}'. Make the model anew with CREATE OR REPLACE."
        )
    options = {name: convert(value, wanted[name].annotation, name) for name, value in recipe.options.items()}
    if not 0 < options.get("confidence", CONFIDENCE) < 1:
        raise ModelError("confidence must lie between 0 and 1, such as 0.95.", about="confidence")
    if kind.takes == "rows":
        source = held(engine, source, _DATAFRAME_COPIES)
    spec = bind_spec(Binder(engine, source), kind, recipe.formula, options)
    training = prepare_training(
        engine, read_frame(engine, source, spec, numbered=numbered or kind.takes == "rows"), options=options
    )

    claim = footprint.of_fit(training, kind.takes)
    own = {name: value for name, value in options.items() if name in parameters(kind.function)}
    if kind.takes == "blocks":
        outcomes = dict(kind.function(training, **own))
    else:
        from footsql.models.fitting.dataframe_types import fit_each_group  # it needs pandas, which is slow to import

        outcomes = dict(fit_each_group(kind, training, source, own, claim))
    return _collect(recipe, training, outcomes | training.failures, claim)


def _collect(recipe: Recipe, training: Training, outcomes: Mapping[int, Fit | str], claim: Claim) -> Fitted:
    design = training.design
    failures = {group: reason for group, reason in sorted(outcomes.items()) if isinstance(reason, str)}
    if len(failures) == len(design.groups):
        raise ModelError(
            f"No group could be fitted. {design.keys[0]}: {failures[0]}" if design.spec.groups else failures[0]
        )
    notes: list[tuple[int | None, str]] = [(None, note)] if (note := training.frame.note()) else []
    if failures:
        notes.append(
            (None, f"Of {len(design.groups):,} groups, {len(failures):,} could not be fitted and predict NULL.")
        )
    fits: list[Fit | None] = []
    for group, dropped in enumerate(training.dropped.tolist()):
        checkpoint()
        fit = outcomes[group]
        if isinstance(fit, str):
            notes.append((group, f"Not fitted. {fit}"))
            fits.append(None)
        else:
            fit.metrics = {"n": fit.metrics["n"], "n_dropped": dropped, **fit.metrics}
            notes += [(group, note) for note in fit.notes]
            fits.append(fit)
    for index, counts in design.level_counts.items():
        label = design.spec.formula.variables[index].label
        lone = [group for group in np.flatnonzero(counts == 1).tolist() if fits[group]]
        notes += [(group, f"'{label}' has one level only, so it has no effect to estimate.") for group in lone]
    return Fitted(design, fits, recipe, training, notes, claim)
