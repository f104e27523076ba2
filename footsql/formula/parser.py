"""R's formula algebra: `+ - : * / ^`, the intercept and the dot. What stands between the operators is SQL."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product

from footsql.errors import ModelError
from footsql.formula.spellings import SHRINK_INSTEAD, check_comments, check_operators
from footsql.sql.brackets import CLOSERS, OPENERS, closing
from footsql.sql.quoting import identifier
from footsql.sql.tokens import Token, span, tokenize

MAX_LENGTH = 100_000
MAX_TERMS = 1_000
MAX_NESTING = 40

Term = frozenset[str]  # the variables that are multiplied, each by its key
_OPERATORS = ("+", "-", "*", "/", ":", "^")
_LOOSE = {  # SQL operators that bind less tightly than the formula's own
    *("<", ">", "=", "<=", ">=", "==", "!=", "<>", "||", "%", "//"),
    *("AND", "OR", "NOT", "IS", "IN", "BETWEEN", "LIKE", "ILIKE"),
}


@dataclass
class Parsed:
    response: str
    terms: list[Term] = field(default_factory=list)
    intercept: bool = True
    texts: dict[str, str] = field(default_factory=dict)  # each variable as typed, in order of first appearance
    nesting: list[Term] = field(default_factory=list)  # the variables to the left of each `/`


def formula_tokens(text: str) -> list[Token]:
    """SQL's tokens, but `~-` is two operators here, and `**` is R's other spelling of `^`."""
    if len(text) > MAX_LENGTH:
        raise ModelError(f"A formula may have {MAX_LENGTH:,} characters. Compute the features in the query.")
    tokens, depth = [], 0
    for token in tokenize(text):
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        if depth > MAX_NESTING:
            raise ModelError(f"Brackets may nest {MAX_NESTING} deep in a formula. Compute the feature in the query.")
        if depth < 0 or token.text == ";":
            raise ModelError(f"Unexpected '{token.text}' in '{text}'.")
        if token.kind == "operator" and re.fullmatch(r"[~^][-+!]+", token.text):
            tokens += [Token("operator", sign, token.start + index) for index, sign in enumerate(token.text)]
        else:
            tokens.append(token)
    if depth:
        raise ModelError(f"A bracket is never closed in '{text}'.")
    return tokens


def outermost(tokens: Sequence[Token]) -> list[int]:
    """The indexes of the tokens that are inside no bracket and no CASE."""
    found, depth = [], 0
    for index, token in enumerate(tokens):
        depth += token.text in OPENERS or token.word == "CASE"
        if depth == 0:
            found.append(index)
        depth -= token.text in CLOSERS or (token.word == "END" and depth > 0)
    return found


def parse(text: str, dot: Callable[[str], list[str]]) -> Parsed:
    """Parse a formula. `dot` is given the response, and names the columns that `.` stands for."""
    tokens = formula_tokens(text)
    check_comments(text, tokens)
    tildes = [index for index in outermost(tokens) if tokens[index].text == "~"]
    if len(tildes) != 1 or tildes[0] in (0, len(tokens) - 1):
        raise ModelError(f"'{text}' is not a formula. Write the response, one ~ and the terms: 'goals ~ shots'.")
    parsed = Parsed(span(text, tokens[: tildes[0]]))
    terms = _Algebra(text, parsed, dot).sum(tokens[tildes[0] + 1 :])
    parsed.terms = sorted(terms, key=len)  # as R: main effects, then pairs, and so on
    return parsed


def _check_between_terms(text: str, tokens: list[Token]) -> None:
    """Stop at R's own, above all the bar of (1 | g) or (x || g), which SQL would take for bits or for text."""
    outer = [tokens[index] for index in outermost(tokens)]
    has_bar = any(token.text.startswith("|") and token.text != "|>" for token in outer)
    is_comparison = any(token.word in _LOOSE - {"||"} for token in outer)
    if has_bar and not is_comparison:
        typed = span(text, tokens)
        raise ModelError(
            f"The bar in '{typed}' makes a random effect, and {SHRINK_INSTEAD} "
            "For either of two conditions write OR, and to join text write I(a || b).",
            about=typed,
        )
    check_operators(text, outer)


def key_of(text: str) -> str:
    """One spelling for the ways to write a variable: `X ^ 2`, `"x"^2` and `I(x^2)`."""
    tokens = formula_tokens(text)
    if len(tokens) > 3 and tokens[0].word == "I" and tokens[1].text == "(" and closing(tokens, 1) == len(tokens) - 1:
        tokens = tokens[2:-1]
    return " ".join(identifier(token.name.lower()) if token.is_name else token.text for token in tokens)


def _unique(terms: Iterable[Term]) -> list[Term]:
    distinct: dict[Term, None] = {}
    for term in terms:
        distinct[term] = None
        if len(distinct) > MAX_TERMS:
            raise ModelError(f"A formula may expand to {MAX_TERMS:,} terms. Use fewer variables or interactions.")
    return list(distinct)


def _products(left: list[Term], right: list[Term]) -> list[Term]:
    return _unique(a | b for a, b in product(left, right))


class _Algebra:
    """Each method splits a run of tokens at the operators of one precedence."""

    def __init__(self, text: str, parsed: Parsed, dot: Callable[[str], list[str]]) -> None:
        self.text, self.parsed, self.dot = text, parsed, dot

    def _split(self, tokens: list[Token], operators: tuple[str, ...]) -> list[tuple[str, list[Token]]]:
        # A sign that follows an operator, as in x^-1, belongs to its operand.
        signs = {index + 1 for index, token in enumerate(tokens) if token.text in {"^", "**", *_LOOSE}}
        cuts = [index for index in outermost(tokens) if tokens[index].text in operators and index not in signs]
        starts = [("", -1), *((tokens[cut].text, cut) for cut in cuts)]
        return [(operator, tokens[start + 1 : end]) for (operator, start), end in zip(starts, [*cuts, len(tokens)])]

    def sum(self, tokens: list[Token]) -> list[Term]:
        _check_between_terms(self.text, tokens)
        terms: list[Term] = []
        parts = self._split(tokens, ("+", "-"))
        for index, (operator, part) in enumerate(parts):
            following = parts[index + 1][0] if index + 1 < len(parts) else ""
            if not part and following == "-" and operator != "-":
                continue  # a leading minus, or `+ -`
            if [token.text for token in part] in (["0"], ["1"]):
                self.parsed.intercept = (part[0].text == "1") != (operator == "-")
            elif _is_loose(part):
                self._check_unbracketed(part, operator, following)
                terms.append(self._variable(span(self.text, part)))
            elif operator == "-":
                removed = self.crossing(part)
                terms = [term for term in terms if term not in removed]
            else:
                terms = _unique(terms + self.crossing(part))
        return _unique(terms)

    def _check_unbracketed(self, part: list[Token], before: str, after: str) -> None:
        mixed = len(self._split(part, _OPERATORS)) > 1
        if mixed or "-" in (before, after) or (after and part[-1].kind == "identifier"):
            text = span(self.text, part)
            raise ModelError(f"It is unclear how far '{text}' reaches. Put the comparison in brackets.", about=text)

    def crossing(self, tokens: list[Token]) -> list[Term]:
        terms: list[Term] = []
        for operator, part in self._split(tokens, ("*", "/")):
            right = self.interaction(part)
            if operator == "/":
                self.parsed.nesting.append(frozenset().union(*terms))
                terms = _unique(terms + _products([self.parsed.nesting[-1]], right))
            else:
                terms = _unique(terms + right + _products(terms, right))
        return terms

    def interaction(self, tokens: list[Token]) -> list[Term]:
        terms: list[Term] = [frozenset()]
        for _, part in self._split(tokens, (":",)):
            terms = _products(terms, self.power(part))
        return terms

    def power(self, tokens: list[Token]) -> list[Term]:
        (_, base), *exponents = self._split(tokens, ("^", "**"))
        if not base or not all(exponent for _, exponent in exponents):
            raise ModelError(f"A term is missing beside an operator in '{self.text}'.")
        text = span(self.text, tokens)
        inner = base[1:-1] if base[0].text == "(" and closing(base, 0) == len(base) - 1 else None
        _check_between_terms(self.text, inner or [])
        if base[0].text == "." and len(base) == 1:
            terms = [self._variable(identifier(name)) for name in self.dot(self.parsed.response)]
        elif inner is None or _is_loose(inner) or (exponents and inner and len(self._split(inner, _OPERATORS)) == 1):
            if len(base) == 1 and base[0].kind == "numeric_const" and not exponents:
                raise ModelError(f"A number cannot be a term: {text}. Put arithmetic in I(), as in I(age - 25).")
            return [self._variable(text)]  # so x^2 is the square, where R would quietly drop the power
        else:
            terms = self.sum(inner)
        if not exponents:
            return terms
        order = span(self.text, exponents[0][1])
        if len(exponents) > 1 or not re.fullmatch("[1-9][0-9]?", order) or len(terms) < 2:
            raise ModelError(f"'{text}' would mean interactions in a formula. For arithmetic, write I({text}).")
        crossed = terms
        for _ in range(min(int(order), len(terms)) - 1):
            crossed = _products(terms, crossed)
        return crossed

    def _variable(self, text: str) -> Term:
        key = key_of(text)
        self.parsed.texts.setdefault(key, text)
        return frozenset([key])


def _is_loose(tokens: list[Token]) -> bool:
    return len(tokens) > 1 and any(tokens[index].word in _LOOSE for index in outermost(tokens))
