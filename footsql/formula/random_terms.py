"""lme4's random effects, such as `(1 | player)` and `(age | team)`, bound to a query."""

from collections.abc import Sequence
from dataclasses import dataclass

from footsql.errors import ModelError
from footsql.formula.parser import Bar
from footsql.formula.variables import Binder, Variable

INTERCEPT = "(Intercept)"
Slope = int | None  # a position in `Formula.variables`, or None for the intercept


@dataclass(frozen=True)
class RandomTerm:
    """All that varies at random between the levels of one factor, or of one combination of factors."""

    label: str  # such as player, or league:team
    factors: tuple[int, ...]  # positions in `Formula.variables`
    blocks: tuple[tuple[Slope, ...], ...]  # the effects in one block may be correlated

    @property
    def slopes(self) -> list[Slope]:
        return [slope for block in self.blocks for slope in block]

    def names(self, variables: Sequence[Variable]) -> list[str]:
        return [INTERCEPT if slope is None else variables[slope].label for slope in self.slopes]

    def text(self, variables: Sequence[Variable]) -> str:
        """Such as `(1 + age | player)`."""
        return f"({' + '.join(self.names(variables)).replace(INTERCEPT, '1')} | {self.label})"


def bind_random_terms(binder: Binder, bars: Sequence[Bar], variables: list[Variable]) -> list[RandomTerm]:
    """Return one term for each factor. The variables that they need are added to `variables`."""

    def position(variable: Variable) -> int:
        if variable not in variables:
            variables.append(variable)
        return variables.index(variable)

    terms: dict[frozenset[int], RandomTerm] = {}
    for bar in bars:
        slopes: list[Slope] = [None] if bar.intercept else []
        slopes += [position(_slope(binder, text, bar)) for text in bar.slopes]
        blocks = (tuple(slopes),) if bar.is_correlated else tuple((slope,) for slope in slopes)
        for texts in bar.groupings:
            factors = tuple(position(_factor(binder, text)) for text in texts)
            label = ":".join(variables[index].label for index in factors)
            earlier = terms.get(frozenset(factors), RandomTerm(label, factors, ()))
            if not slopes or not set(slopes).isdisjoint(earlier.slopes):
                message = f"{bar.text} has no effect, or repeats one. For a slope alone, write (0 + x | {label})."
                raise ModelError(message, about=bar.text)
            terms[frozenset(factors)] = RandomTerm(earlier.label, earlier.factors, earlier.blocks + blocks)
    return list(terms.values())


def _slope(binder: Binder, text: str, bar: Bar) -> Variable:
    variable = binder.term(text)
    if variable.kind != "number":
        message = f"In {bar.text}, a slope must be one number or a boolean. For a factor f, write (1 | g) + (1 | g:f)."
        raise ModelError(message, about=bar.text)
    return variable


def _factor(binder: Binder, text: str) -> Variable:
    """Whatever follows the bar is a factor, even an id that is a number."""
    variable = binder.term(text)
    return variable if variable.is_factor else binder.variable(text, "factor")
