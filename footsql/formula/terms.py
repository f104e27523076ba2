"""A formula bound to a query: its variables, its terms, and how each factor is coded."""

from collections.abc import Sequence
from dataclasses import dataclass

from footsql.errors import ModelError, suggest
from footsql.formula.parser import Term as Keys
from footsql.formula.parser import key_of, parse
from footsql.formula.variables import Binder, Variable


@dataclass(frozen=True)
class Term:
    label: str
    variables: tuple[int, ...]  # positions in `Formula.variables`
    all_levels: tuple[int, ...]  # the factors that keep their first level here
    shrunk: bool = False


@dataclass(frozen=True)
class Formula:
    response: Variable | None = None
    variables: Sequence[Variable] = ()
    terms: Sequence[Term] = ()  # the intercept is the term with no variables
    offsets: Sequence[Variable] = ()

    @property
    def intercept(self) -> bool:
        return bool(self.terms) and not self.terms[0].variables

    def factors(self, term: Term) -> tuple[int, ...]:
        return tuple(index for index in term.variables if self.variables[index].is_factor)


def bind_formula(
    binder: Binder,
    text: str,
    *,
    text_response: bool = False,
    not_in_dot: Sequence[str] = (),
    shrink: Sequence[str] | bool = False,
) -> Formula:
    """Read a formula. `shrink` names the terms under a ridge penalty, or is True for all but the intercept."""

    def dot(response: str) -> list[str]:
        taken = {*binder.variable(response).columns, *not_in_dot}
        return [name for name in binder.types if name not in taken]

    parsed = parse(text, dot)
    response = binder.variable(parsed.response, None if text_response else "number")
    # A variable that is only taken away must still exist, or a slip in `. - fouls` would go unseen.
    used = frozenset().union(*parsed.terms)
    bound = {
        key: binder.term(typed) for key, typed in parsed.texts.items() if key in used or not _is_column(binder, key)
    }
    if key_of(parsed.response) in used:
        raise ModelError(f"The response '{response.label}' is also a term. Take it out of the right side.")
    for left in parsed.nesting:
        if not any(bound[key].is_factor for key in left & used):
            raise ModelError(f"In a formula, / nests terms within a factor. To divide, write I(a / b) in '{text}'.")

    offsets = {key for key in used if bound[key].kind == "offset"}
    if any(len(term) > 1 and term & offsets for term in parsed.terms):
        raise ModelError(f"An offset() cannot be part of an interaction in '{text}'. Add it with +.")
    keys = [key for key in bound if key in used - offsets]
    variables = [bound[key] for key in keys]
    chosen = [term for term in parsed.terms if not term & offsets]
    if not chosen and not parsed.intercept:
        raise ModelError(f"'{text}' leaves nothing to estimate. Add a term or the intercept.")
    labels = [":".join(bound[key].label for key in keys if key in term) for term in chosen]
    shrunk = _shrunk_terms(shrink, chosen, labels)

    terms = [Term("(Intercept)", (), ())] if parsed.intercept else []
    owes_intercept = not parsed.intercept
    for position, term in enumerate(chosen):
        members = tuple(index for index, key in enumerate(keys) if key in term)
        all_levels = []
        for index in members:
            if not variables[index].is_factor:
                continue
            # R's rule: a factor drops its first level if the term without it is in the model already, but the first
            # factor stands in for a missing intercept. A shrunk one drops none, so that no level is favoured.
            rest = term - {keys[index]}
            has_margin = not rest or any(rest <= earlier for earlier in chosen[:position])
            if owes_intercept or shrunk[position] or not has_margin:
                all_levels.append(index)
            owes_intercept = False
        terms.append(Term(labels[position], members, tuple(all_levels), shrunk[position]))
    return Formula(response, variables, terms, [bound[key] for key in bound if key in offsets])


def _is_column(binder: Binder, key: str) -> bool:
    return key[1:-1].replace('""', '"') in binder.columns


def _shrunk_terms(shrink: Sequence[str] | bool, terms: list[Keys], labels: list[str]) -> list[bool]:
    if isinstance(shrink, bool):
        return [shrink] * len(terms)
    wanted = []
    for name in shrink:
        named = [terms[labels.index(name)]] if name in labels else parse(f"y ~ {name}", lambda _: []).terms
        if not named or any(term not in terms for term in named):
            raise ModelError(f"ridge_terms names '{name}', which is not a term.{suggest(name, labels)}", about=name)
        wanted += named
    return [term in wanted for term in terms]
