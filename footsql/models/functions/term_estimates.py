"""A model's coefficients, gathered by term, for the functions that ask about a whole term."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.formula.terms import Term
from footsql.models.fitting import footprint
from footsql.models.fitting.result import Fit
from footsql.models.functions.matrix_ranks import matrix_ranks
from footsql.models.store.model import Model
from footsql.stats.arrays import Floats, Ints
from footsql.stats.stopping import checkpoint

_OUTSIDE_THE_DESIGN = -1  # the position of the intercept, in a type that has cut-points in its place


@dataclass(frozen=True)
class GroupEstimates:
    group: int
    key: str | None
    fit: Fit
    values: Floats  # (coefficients,), with NaN for an aliased one
    root: Floats  # L, where L L' is their covariance
    positions: dict[Term, Ints]  # where each term's coefficients stand

    @classmethod
    def of(cls, model: Model, group: int, fit: Fit) -> Self | None:
        """None if the fit does not have a coefficient for each column of the formula."""
        design = model.design
        terms = design.spec.formula.terms
        position_of = {name: position for position, name in enumerate(fit.coefficients)}
        position_of.setdefault("(Intercept)", _OUTSIDE_THE_DESIGN)
        names = design.names(group)
        if not set(names) <= position_of.keys():
            return None
        in_design_order = np.array([position_of[name] for name in names], int)
        by_term = np.split(in_design_order, design.starts[1:-1, group])
        values = np.array(list(fit.coefficients.values()))
        root = np.full((len(values), 1), np.nan) if fit.covariance_root is None else fit.covariance_root
        return cls(group, design.keys[group], fit, values, root, dict(zip(terms, by_term)))

    def of_terms(self, terms: Sequence[Term]) -> Ints:
        """Return the positions of these terms' coefficients, one term after another."""
        return np.concatenate([np.empty(0, int), *(self.positions[term] for term in terms)])

    def estimated(self, terms: Sequence[Term]) -> Ints:
        """Return the positions of those that are not aliased."""
        positions = self.of_terms(terms)
        return positions[~np.isnan(self.values[positions])]

    def has_aliased(self, terms: Sequence[Term]) -> bool:
        return bool(np.isnan(self.values[self.of_terms(terms)]).any())


class TermEstimates:
    """Each fitted group's estimates. It refuses a model that has none for its terms."""

    def __init__(self, engine: Engine, model: Model, function: str) -> None:
        self._engine = engine
        self._model = model
        self._spec = model.design.spec
        self._ranks: dict[tuple[Term, ...], Ints] = {}
        engine.keep(footprint.of_saved(model.design))
        found = list(self._by_group())
        self.groups = [estimates for estimates in found if estimates]
        has_covariance = any(estimates.fit.covariance_root is not None for estimates in self.groups)
        if not model.formula or len(self.groups) < len(found) or not has_covariance:
            raise ModelError(
                f"{function}() needs a formula's coefficients and their covariance, "
                f"which '{model.label}', of type {model.model_type}, does not have.",
                about=model.name,
            )

    def _by_group(self) -> Iterator[GroupEstimates | None]:
        for group, key in enumerate(self._model.design.keys):
            checkpoint()
            if fit := self._model.fits.get(key):
                yield GroupEstimates.of(self._model, group, fit)

    def are_clusters(self, terms: Sequence[Term]) -> bool:
        """Whether a term's levels are also the clusters, so that each level's error rests on one cluster."""
        cluster = self._spec.cluster
        formula = self._spec.formula
        factors = [formula.variables[index].sql for term in terms for index in formula.factors(term)]
        return cluster is not None and cluster.sql in factors

    def are_confounded(self, estimates: GroupEstimates, terms: Sequence[Term]) -> bool:
        """Whether another term lost a column to these, as `team` does to `league`.

        Their coefficients then hold that column's effect too. It shows in the rank of the other terms alone.
        """
        formula = self._spec.formula
        others = tuple(term for term in formula.terms if term not in terms and not term.shrunk)
        if not estimates.has_aliased(others):
            return False
        if others not in self._ranks:
            without = replace(self._spec, formula=replace(formula, terms=others))
            self._ranks[others] = matrix_ranks(self._engine, self._model.training_rows(), without)
        return bool(self._ranks[others][estimates.group] > len(estimates.estimated(others)))
