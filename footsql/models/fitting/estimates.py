"""The fits of all of a model's groups, as the store and the table functions read them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from footsql.engine import Engine
from footsql.errors import counted
from footsql.models.design.design import Design
from footsql.models.fitting.recipe import Recipe
from footsql.models.fitting.result import Fit
from footsql.models.fitting.training import Training
from footsql.stats.arrays import Floats, Ints
from footsql.stats.memory import Claim

Note = tuple[int | None, str]  # its group, or None if it is about them all, and its text
_NOTES_SHOWN = 8


@dataclass(frozen=True)
class Estimates:
    """The fits of all of a design's groups, whether just made or read back. One that failed is None."""

    design: Design
    fits: list[Fit | None]

    @cached_property
    def first(self) -> Fit:
        """A fit that stands for them all in what they share, such as the link."""
        return next(fit for fit in self.fits if fit)

    @cached_property
    def values(self) -> Floats:
        """The coefficients of one group after another."""
        by_group = (fit.coefficients.values() for fit in self.fits if fit)
        return np.fromiter(chain.from_iterable(by_group), float)

    @cached_property
    def starts(self) -> Ints:
        """Where each group's coefficients start in `values`, and then their number."""
        sizes = [len(fit.coefficients) if fit else 0 for fit in self.fits]
        return np.cumsum([0, *sizes])


@dataclass(frozen=True)
class Fitted(Estimates):
    """Estimates that were just made, with what they were made from."""

    recipe: Recipe
    training: Training
    notes: list[Note]
    claim: Claim  # on the memory that these take

    def tell(self, engine: Engine) -> None:
        """Pass the notes on to the user, as many as one can read."""
        for group, note in self.notes[:_NOTES_SHOWN]:
            key = None if group is None else self.design.keys[group]
            engine.note(f"{key}: {note}" if key else note)
        unshown = len(self.notes) - _NOTES_SHOWN
        if unshown > 0:
            engine.note(f"And {counted(unshown, 'more note')}, which a saved model keeps in model_notes.")
