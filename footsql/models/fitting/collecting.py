"""Gathers the groups' outcomes into one result, with the notes that the user should read."""

from collections.abc import Mapping

import numpy as np

from footsql.errors import ModelError
from footsql.models.design.design import Design
from footsql.models.fitting.estimates import Fitted, Note
from footsql.models.fitting.recipe import Recipe
from footsql.models.fitting.result import Fit
from footsql.models.fitting.training import Training
from footsql.stats.memory import Claim
from footsql.stats.stopping import checkpoint


def collect(recipe: Recipe, training: Training, outcomes: Mapping[int, Fit | str], claim: Claim) -> Fitted:
    """An outcome is a group's Fit, or the reason why it has none. It is an error only if no group has one."""
    design = training.design
    failed = sum(isinstance(outcome, str) for outcome in outcomes.values())
    if failed == len(design.groups):
        raise _nothing_fitted(design, str(outcomes[0]))

    notes = _general_notes(training, failed)
    fits: list[Fit | None] = []
    for group, dropped in enumerate(training.dropped.tolist()):
        checkpoint()
        outcome = outcomes[group]
        if isinstance(outcome, str):
            fits.append(None)
            notes.append((group, f"Not fitted. {outcome}"))
            continue
        # The two counts come first in the diagnostics.
        outcome.metrics = {"n": outcome.metrics["n"], "n_dropped": dropped, **outcome.metrics}
        fits.append(outcome)
        notes += [(group, note) for note in outcome.notes]
    notes += _single_level_notes(design, fits)
    return Fitted(design, fits, recipe, training, notes, claim)


def _nothing_fitted(design: Design, first_reason: str) -> ModelError:
    if not design.spec.groups:
        return ModelError(first_reason)
    return ModelError(f"No group could be fitted. {design.keys[0]}: {first_reason}")


def _general_notes(training: Training, failed: int) -> list[Note]:
    notes: list[Note] = []
    if dropped := training.frame.note():
        notes.append((None, dropped))
    if failed:
        groups = len(training.design.groups)
        notes.append((None, f"Of {groups:,} groups, {failed:,} could not be fitted and predict NULL."))
    return notes


def _single_level_notes(design: Design, fits: list[Fit | None]) -> list[Note]:
    notes: list[Note] = []
    for index, counts in design.level_counts.items():
        label = design.spec.formula.variables[index].label
        for group in np.flatnonzero(counts == 1).tolist():
            if fits[group]:
                notes.append((group, f"'{label}' has one level only, so it has no effect to estimate."))
    return notes
