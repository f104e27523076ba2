"""Fits a model of any type on a query. Nothing is saved here."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError, counted
from footsql.formula.variables import Binder
from footsql.models.calls.arguments import convert, parameters
from footsql.models.design.design import Design
from footsql.models.design.model_frame import Frame
from footsql.models.design.spec import bind_spec
from footsql.models.fitting import footprint
from footsql.models.fitting.result import Fit
from footsql.models.fitting.training import Training
from footsql.models.registry import ModelType
from footsql.stats.arrays import Floats, Ints
from footsql.stats.memory import Claim
from footsql.stats.stopping import checkpoint

CONFIDENCE = 0.95
_NOTES_SHOWN = 8
_DATAFRAME_COPIES = 6  # of the rows: in DuckDB, in pandas and in the type that is given them


def _option(name: str, annotation: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


_OF_EVERY_TYPE = [_option("group_by", list[str] | None), _option("confidence", float)]
_OF_THE_SOLVER = [_option(name, str | None) for name in ("weights", "se", "cluster")]
_OF_THE_SOLVER += [_option("ridge", float), _option("ridge_terms", list[str] | None)]


@dataclass(frozen=True)
class Recipe:
    """What to fit, apart from the rows."""

    kind: ModelType
    formula: str | None
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Estimates:
    """The fits of all of a design's groups. One that failed is None."""

    design: Design
    fits: list[Fit | None]

    @cached_property
    def first(self) -> Fit:
        return next(fit for fit in self.fits if fit)

    @cached_property
    def starts(self) -> Ints:
        """Where each group's coefficients start in `values`, and then their number."""
        return np.cumsum([0, *(len(fit.coefficients) if fit else 0 for fit in self.fits)])

    @cached_property
    def values(self) -> Floats:
        return np.fromiter(chain.from_iterable(fit.coefficients.values() for fit in self.fits if fit), float)


@dataclass(frozen=True)
class Fitted(Estimates):
    recipe: Recipe
    training: Training
    notes: list[tuple[int | None, str]]  # each with its group, or None if it is about them all
    claim: Claim  # on the memory that these take

    def tell(self, engine: Engine) -> None:
        """Pass the notes on to the user, as many as one can read."""
        for group, note in self.notes[:_NOTES_SHOWN]:
            key = None if group is None else self.design.keys[group]
            engine.note(f"{key}: {note}" if key else note)
        if len(self.notes) > _NOTES_SHOWN:
            engine.note(
                f"And {counted(len(self.notes) - _NOTES_SHOWN, 'more note')}, which a saved model keeps in model_notes."
            )


def options_of(kind: ModelType) -> dict[str, inspect.Parameter]:
    """A type's options in SQL: its function's keyword-only parameters, and those that it shares with others."""
    own = {name: each for name, each in parameters(kind.function).items() if each.kind == each.KEYWORD_ONLY}
    if "weights" in own:  # a SQL expression, which reaches the function as an array
        own["weights"] = own["weights"].replace(annotation=str | None)
    shared = _OF_THE_SOLVER * (kind.takes == "blocks") + _OF_EVERY_TYPE
    return own | {each.name: each for each in shared if each.name not in own}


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
    training = Training(engine, Frame(engine, source, spec, numbered=numbered or kind.takes == "rows"), options=options)

    claim = footprint.of_fit(training, kind.takes)
    own = {name: value for name, value in options.items() if name in parameters(kind.function)}
    if kind.takes == "blocks":
        outcomes = dict(kind.function(training, **own))
    else:
        from footsql.models.fitting.dataframe_types import fit_each_group  # it needs pandas, which is slow to import

        outcomes = dict(fit_each_group(kind, training, source, own, claim))
    return _collect(recipe, training, outcomes | training.failures, claim)


def held(engine: Engine, source: Source, copies: int = 1) -> Source:
    """Run a query once and keep its rows, for work that reads them again and must see the same ones."""
    engine.keep(footprint.of_source(engine, source, copies))
    return Source(f"FROM {engine.register(engine.query(f'FROM {source}').materialize())}")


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
