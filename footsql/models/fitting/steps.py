"""The steps of a fit, in order, for a model of any type."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from footsql.engine import Engine, Source
from footsql.formula.variables import Binder
from footsql.models.design.coding import build_design
from footsql.models.design.model_frame import read_frame
from footsql.models.design.spec import bind_spec
from footsql.models.fitting import footprint
from footsql.models.fitting.collecting import collect
from footsql.models.fitting.each_group import fit_each_group
from footsql.models.fitting.estimates import Fitted
from footsql.models.fitting.holding import held
from footsql.models.fitting.recipe import Recipe, checked_options
from footsql.models.fitting.result import Fit
from footsql.models.fitting.training import Training
from footsql.models.registry import ModelType
from footsql.models.signatures import parameters
from footsql.stats.blas import one_blas_thread
from footsql.stats.memory import Claim

_WIDE = 500  # coefficients, from which BLAS gains by its threads
_DATAFRAME_COPIES = 6  # of the rows: in DuckDB, in pandas and in the type that is given them


def fit_model(engine: Engine, recipe: Recipe, source: Source, *, numbered: bool = False) -> Fitted:
    """Bind the formula, read the rows, build the design, solve, and collect the results.

    With `numbered`, the blocks know each row's position in the source.
    """
    kind = recipe.kind
    with engine.interruptible():
        options = checked_options(recipe)
        if kind.add_columns:
            source = kind.add_columns(engine, source, options)
        if kind.takes == "rows":  # it reads the source again, and picks each group's rows by position
            source = held(engine, source, _DATAFRAME_COPIES)
            numbered = True

        binder = Binder(engine, source)
        written = kind.formula(binder) if kind.formula else None
        spec = bind_spec(binder, written or recipe.formula, options, text_response=kind.text_response)
        if written:
            recipe = replace(recipe, formula=written.text if written.terms else None)
            spec = replace(spec, penalty_flag=None)  # it has a term for them
        if kind.takes != "blocks":
            spec.formula.refuse_estimated_penalties(f"{kind.name}()")
        frame = read_frame(engine, source, spec, numbered=numbered)
        coded = build_design(engine, frame)
        training = Training(engine, coded, options)
        claim = footprint.of_fit(training, kind.takes)
        # A plug-in's own library may have use for every thread.
        is_narrow = kind.takes in ("blocks", "arrays") and coded.design.widths.max() < _WIDE
        with one_blas_thread() if is_narrow else nullcontext():
            outcomes = _solve(kind, training, source, claim)
        return collect(recipe, training, outcomes, claim)


def _solve(kind: ModelType, training: Training, source: Source, claim: Claim) -> dict[int, Fit | str]:
    """Run the type's function. Each group gets its Fit, or the reason why it has none."""
    options = _own_options(kind, training.options)
    if kind.takes == "blocks":
        outcomes = kind.function(training, **options)
    else:
        outcomes = fit_each_group(kind, training, source, options, claim)
    return dict(outcomes) | training.failures


def _own_options(kind: ModelType, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that the type's function takes itself. footsql sees to the others."""
    declared = parameters(kind.function)
    return {name: value for name, value in options.items() if name in declared}
