"""Writes a fitted model as SQL on a row `r`: its prediction, and the variances behind its intervals."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from footsql.engine import Engine
from footsql.formula.terms import Term
from footsql.models.design.column_sql import numeric_columns
from footsql.models.design.design import Factors
from footsql.models.design.sql_arithmetic import Sql, equals, total
from footsql.models.fitting.states import VarianceState
from footsql.models.store.lookups import Lookups
from footsql.sql.quoting import literal
from footsql.stats.arrays import Floats, Ints

if TYPE_CHECKING:
    from footsql.models.fitting.estimates import Estimates

INVERSE_LINKS = {"identity": "{}", "logit": "1 / (1 + exp(-{}))", "log": "exp({})"}
_MOST_INLINE_COLUMNS = 16  # the variance has a term for each pair


@dataclass(frozen=True)
class Slot:
    """One product in the equation: a coefficient that depends on the row's cell, times its numeric part."""

    term: Term
    factors: Factors
    positions: Ints  # for each cell, its coefficient's place among all the estimates; -1 for none
    part: Sql | None


class Equation:
    """`place` is given the query of a table of coefficients, and returns SQL that names it."""

    def __init__(self, engine: Engine, estimates: "Estimates", place: Callable[[str], str] = "({})".format) -> None:
        self.estimates, self.design, self.fits = estimates, estimates.design, estimates.fits
        fitted = np.array([fit is not None for fit in self.fits])
        self.lookups = partial(Lookups, engine, self.design, fitted, place)
        self.inverse_link = INVERSE_LINKS.get(estimates.first.link or "", "")

    @property
    def is_linear(self) -> bool:
        """Whether the model is the formula's equation on the scale of its link."""
        return bool(self.inverse_link and self.design.spec.formula.terms) and self.estimates.first.sql is None

    def prediction(self) -> str | None:
        if self.is_linear:
            lookups = self.lookups()
            return lookups.scalar(self.inverse_link.format(self._eta(lookups)))
        groups, first = self.design.spec.groups, self.estimates.first
        if not groups or first.sql is None:
            return first.sql
        cases = [
            f"WHEN {' AND '.join(map(equals, groups, labels))} THEN {fit.sql}\n"
            for labels, fit in zip(self.design.groups, self.fits)
            if fit and fit.sql
        ]
        return f"CASE {' '.join(cases)} END"

    def bounds(self, confidence: float, stored: str) -> str | None:
        """A struct of `low` and `high`, given the row's own variance as `noise`. `stored` has the coefficient rows."""
        from scipy.special import stdtrit

        if not self.is_linear or self.estimates.first.covariance_root is None:
            return None
        lookups = self.lookups()
        df = np.array([fit.df if fit else np.nan for fit in self.fits])
        scale = lookups.value((), stdtrit(df, (1 + confidence) / 2))
        centre = lookups.scalar(f"{{'eta': {self._eta(lookups)}, 'scale': {scale}}}")
        low, high = (self.inverse_link.format(f"(b.centre.eta {sign} b.centre.scale * b.error)") for sign in "-+")
        parts = f"{{'centre': {centre}, 'error': sqrt({self._variance(stored)} + noise)}}"
        return f"list_transform([{parts}], lambda b: {{'low': {low}, 'high': {high}}})[1]"

    def noise(self) -> str | None:
        """The variance of one new response about its prediction, for the normal family."""
        if not self.is_linear or self.estimates.first.link != "identity" or "sigma" not in self.estimates.first.metrics:
            return None
        lookups = self.lookups()
        variance = lookups.value(
            (), np.array([fit.metrics.get("sigma", np.nan) if fit else 0 for fit in self.fits]) ** 2
        )
        if weights := self.design.spec.weights:
            return lookups.scalar(f"{variance} / nullif({weights.value(of_row=True)}, 'NaN')")
        states = [VarianceState.from_json(fit.state) if fit else None for fit in self.fits]
        if not any(states):
            return lookups.scalar(str(variance))
        eta = total(self.products(lookups, np.concatenate([state.coefficients for state in states if state])))
        is_log = lookups.value((), np.array([state is not None and state.is_log for state in states], float))
        return lookups.scalar(f"{variance} * CASE WHEN {is_log} = 1 THEN exp({eta}) WHEN {eta} > 0 THEN {eta} END")

    def summands(self, lookups: Lookups) -> Iterator[Slot]:
        design = self.design
        numbers = numeric_columns(design, lambda values: lookups.value((), values))
        for term, starts in zip(design.spec.formula.terms, design.starts):
            factors = design.spec.formula.factors(term)
            groups, *levels = design.cells[factors].T
            cell = design.cell_offset(term, groups, dict(zip(factors, levels)))
            first = self.estimates.starts[groups] + starts[groups] + cell
            for offset, part in design.slots(term, groups, numbers):
                yield Slot(term, factors, np.where((cell < 0) | ~lookups.fitted[groups], -1, first + offset), part)

    def products(self, lookups: Lookups, values: Floats, slots: list[Slot] | None = None) -> list[Sql]:
        """Each slot's product. A collinear term counts as zero, and a reference level too."""
        padded = np.append(np.nan_to_num(values), 0.0)
        coefficients = [
            (slot, lookups.value(slot.factors, padded[slot.positions])) for slot in slots or self.summands(lookups)
        ]
        return [coefficient if slot.part is None else coefficient * slot.part for slot, coefficient in coefficients]

    def _eta(self, lookups: Lookups) -> str:
        formula = self.design.spec.formula
        offsets = [Sql(offset.value(of_row=True)) for offset in formula.offsets]
        parts = self.products(lookups, self.estimates.values) + offsets
        numbers = [each.value(of_row=True) for each in [*formula.variables, *formula.offsets] if each.may_be_nan]
        if numbers:  # a NaN is missing too, and as a prediction it would sort above every number
            parts.append(Sql(f"CASE WHEN NOT isnan({total(numbers)}) THEN 0 END"))
        return total(parts)

    def _variance(self, stored: str) -> str:
        """The squared length of the row's columns times the root of the covariance."""
        lookups = self.lookups()
        slots = list(self.summands(lookups))
        root = self.estimates.first.covariance_root
        if not self.design.spec.groups and len(root) <= _MOST_INLINE_COLUMNS and not self.design.constants:
            if not np.isfinite(root).all():
                return "NULL::DOUBLE"
            return lookups.scalar(
                total([f"pow({total(self.products(lookups, column, slots))}, 2)" for column in root.T])
            )
        positions = ", ".join(str(lookups.value(slot.factors, slot.positions + 1)) for slot in slots)
        parts = ", ".join(str(slot.part or literal(1.0)) for slot in slots)
        return f"""(
            SELECT sum(z * z) FROM (
                SELECT sum(x * root) AS z
                FROM ({lookups.select(f"unnest([{positions}]) AS position, unnest([{parts}]) AS x")})
                JOIN (
                    SELECT position, unnest(covariance_root) AS root, generate_subscripts(covariance_root, 1) AS j
                    FROM {stored}
                ) USING (position)
                GROUP BY j
            ))"""


def readable(estimates: "Estimates") -> str | None:
    """The equation as a coach would read it, to four digits."""
    fit, formula, most = estimates.first, estimates.design.spec.formula, 40
    if estimates.design.spec.groups:
        return None
    if fit.equation or fit.sql or not fit.link or not formula.response:
        return fit.equation
    left = {"identity": "{}", "logit": "logit(P({}))", "log": "log(mean({}))"}[fit.link].format(formula.response.label)
    terms = [
        f"{'-' if value < 0 else '+'} {abs(value):.4g}" + ("" if name == "(Intercept)" else f" * {name}")
        for name, value in fit.coefficients.items()
        if not np.isnan(value)
    ]
    terms = [*terms[:most], f"+ ... ({len(terms) - most:,} more)"] if len(terms) > most else terms
    right = " ".join(terms + [f"+ {offset.label}" for offset in formula.offsets])
    return f"{left} = {'-' + right[2:] if right.startswith('-') else right[2:]}"
