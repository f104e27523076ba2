"""R's formula algebra: `+ - : * / ^`, the intercept and the dot. What stands between the operators is SQL."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from footsql.errors import ModelError
from footsql.formula.spellings import check_comments, check_operators
from footsql.sql.brackets import CLOSERS, is_balanced, is_parenthesised, nesting, outermost
from footsql.sql.quoting import identifier
from footsql.sql.tokens import Token, has_words, span, token_at, tokenize

MAX_LENGTH = 100_000
MAX_TERMS = 1_000
MAX_NESTING = 40

Term = frozenset[str]  # the variables that are multiplied, each by its key
Dot = Callable[[str], list[str]]  # given the response, names the columns that `.` stands for

_OPERATORS = ("+", "-", "*", "/", ":", "^")
_LOOSE = {  # SQL operators that bind less tightly than the formula's own
    *("<", ">", "=", "<=", ">=", "==", "!=", "<>", "||", "%", "//"),
    *("AND", "OR", "NOT", "IS", "IN", "BETWEEN", "LIKE", "ILIKE"),
}
_BEFORE_A_SIGN = {"^", "**", *_LOOSE}


class Bar(NamedTuple):
    """A random effect as it was typed, such as `(x | a/b)`."""

    text: str
    intercept: bool
    slopes: list[str]
    groupings: list[list[str]]  # each is the factors whose combinations are its levels
    is_correlated: bool


@dataclass
class Parsed:
    response: str
    terms: list[Term] = field(default_factory=list)
    intercept: bool = True
    texts: dict[str, str] = field(default_factory=dict)  # each variable as typed, in order of first appearance
    nesting: list[Term] = field(default_factory=list)  # the variables to the left of each `/`
    bars: list[Bar] = field(default_factory=list)


def formula_tokens(text: str) -> list[Token]:
    """Return SQL's tokens, but with `~-` and `^-` as two operators each."""
    if len(text) > MAX_LENGTH:
        raise ModelError(f"A formula may have {MAX_LENGTH:,} characters. Compute the features in the query.")
    sql_tokens = tokenize(text)
    _check_brackets(text, sql_tokens)
    tokens = []
    for token in sql_tokens:
        if token.kind == "operator" and re.fullmatch(r"[~^][-+!]+", token.text):
            for start, sign in enumerate(token.text, token.start):
                tokens.append(Token("operator", sign, start))
        else:
            tokens.append(token)
    return tokens


def _check_brackets(text: str, tokens: list[Token]) -> None:
    for index, depth, _, closes in nesting(tokens):
        token = tokens[index]
        if depth > MAX_NESTING:
            raise ModelError(f"Brackets may nest {MAX_NESTING} deep in a formula. Compute the feature in the query.")
        is_stray = token.text in CLOSERS and not closes
        if is_stray or token.text == ";":
            raise ModelError(f"Unexpected '{token.text}' in '{text}'.")
    if not is_balanced(tokens):
        raise ModelError(f"A bracket is never closed in '{text}'.")


def parse(text: str, dot: Dot) -> Parsed:
    """Parse a formula into its response and its terms."""
    tokens = formula_tokens(text)
    check_comments(text, tokens)
    sides = [part.tokens for part in _split(tokens, ("~",), signs=False)]
    if len(sides) != 2 or not all(sides):
        raise ModelError(f"'{text}' is not a formula. Write the response, one ~ and the terms: 'goals ~ shots'.")
    left, right = sides
    parsed = Parsed(span(text, left))
    terms = _Algebra(text, parsed, dot).sum(right, is_whole=True)
    parsed.terms = sorted(terms, key=len)  # as R: main effects, then pairs, and so on
    return parsed


def key_of(text: str) -> str:
    """Return one spelling for the ways to write a variable, such as `X ^ 2`, `"x"^2` and `I(x^2)`."""
    tokens = formula_tokens(text)
    is_in_i = has_words(tokens, 0, "I") and is_parenthesised(tokens[1:])
    if is_in_i and len(tokens) > 3:
        tokens = tokens[2:-1]
    return " ".join(map(_standard_spelling, tokens))


def _standard_spelling(token: Token) -> str:
    if token.is_name:
        return identifier(token.name.lower())
    return token.text


class _Part(NamedTuple):
    """A run of tokens, and the operator before it. The first has none."""

    operator: str
    tokens: list[Token]


def _split(tokens: list[Token], operators: Sequence[str], *, signs: bool = True) -> list[_Part]:
    """Split at these operators, outside brackets and CASE. With `signs`, the minus of `x^-1` or `x > -1` is none."""
    parts = []
    operator = ""
    start = 0
    for index in outermost(tokens, with_case=True):
        if tokens[index].text not in operators:
            continue
        if signs and token_at(tokens, index - 1).text in _BEFORE_A_SIGN:
            continue
        parts.append(_Part(operator, tokens[start:index]))
        operator = tokens[index].text
        start = index + 1
    parts.append(_Part(operator, tokens[start:]))
    return parts


def _outer_tokens(tokens: list[Token]) -> list[Token]:
    return [tokens[index] for index in outermost(tokens, with_case=True)]


def _has_operators(tokens: list[Token]) -> bool:
    return len(_split(tokens, _OPERATORS)) > 1


def _is_loose(tokens: list[Token]) -> bool:
    """Say whether these tokens are a comparison or the like, which the formula's operators must not split."""
    words = {token.word for token in _outer_tokens(tokens)}
    return len(tokens) > 1 and not words.isdisjoint(_LOOSE)


def _check_between_terms(text: str, tokens: list[Token]) -> None:
    """Stop at R's own operators, above all the bar of (1 | g) or (x || g), which SQL would take for bits or text."""
    outer = _outer_tokens(tokens)
    words = {token.word for token in outer}
    has_bar = any(word.startswith("|") for word in words - {"|>"})
    is_comparison = not _LOOSE.isdisjoint(words - {"||"})
    if has_bar and not is_comparison:
        typed = span(text, tokens)
        raise ModelError(
            f"The bar in '{typed}' makes a random effect, which stands alone in brackets: y ~ x + (1 | g). "
            "For either of two conditions write OR, and to join text write I(a || b).",
            about=typed,
        )
    check_operators(text, outer)


def _unique(terms: Iterable[Term]) -> list[Term]:
    """Drop repeats. The limit is checked on the way, since the products of a long formula could fill memory."""
    distinct: dict[Term, None] = {}
    for term in terms:
        distinct[term] = None
        if len(distinct) > MAX_TERMS:
            raise ModelError(f"A formula may expand to {MAX_TERMS:,} terms. Use fewer variables or interactions.")
    return list(distinct)


def _products(left: list[Term], right: list[Term]) -> list[Term]:
    return _unique(a | b for a, b in product(left, right))


class _Algebra:
    """Expands the right side by the rules of R's `terms.formula`.

    Each method splits a run of tokens at the operators of one precedence, and hands the parts to the next:
    `sum`, `crossing`, `interaction`, `power`.
    """

    def __init__(self, text: str, parsed: Parsed, dot: Dot) -> None:
        self.text = text
        self.parsed = parsed
        self.dot = dot

    def sum(self, tokens: list[Token], is_whole: bool = False) -> list[Term]:
        """`+` adds terms and `-` takes them away. 1 stands for the intercept, and 0 for its absence."""
        _check_between_terms(self.text, tokens)
        terms: list[Term] = []
        parts = _split(tokens, ("+", "-"))
        next_operators = [part.operator for part in parts[1:]]
        for (operator, part), following in zip(parts, [*next_operators, ""]):
            is_removed = operator == "-"
            if not part and following == "-" and not is_removed:
                continue  # a leading minus, or `+ -`
            only_word = part[0].text if len(part) == 1 else None
            if only_word == "1":
                self.parsed.intercept = not is_removed
            elif only_word == "0":
                self.parsed.intercept = is_removed
            elif is_whole and not is_removed and (bar := self._bar(part)):
                self.parsed.bars.append(bar)
            elif _is_loose(part):
                self._check_unbracketed(part, operator, following)
                terms.append(self._variable(span(self.text, part)))
            elif is_removed:
                removed = self.crossing(part)
                terms = [term for term in terms if term not in removed]
            else:
                terms = _unique(terms + self.crossing(part))
        return _unique(terms)

    def _bar(self, tokens: list[Token]) -> Bar | None:
        """Read `(effects | factors)`, or `||` for effects without correlations. Return None for any other term."""
        if not is_parenthesised(tokens):
            return None
        sides = _split(tokens[1:-1], ("|", "||"), signs=False)
        if len(sides) != 2 or not all(side.tokens and not _is_loose(side.tokens) for side in sides):
            return None
        text = span(self.text, tokens)
        effects, factors = Parsed(self.parsed.response), Parsed(self.parsed.response)
        slopes = _Algebra(self.text, effects, self.dot).sum(sides[0].tokens)
        groupings = _Algebra(self.text, factors, self.dot).crossing(sides[1].tokens)
        if any(len(slope) > 1 for slope in slopes) or len(_split(sides[1].tokens, ("+", "-"))) > 1:
            raise ModelError(f"In {text}, write a product as I(a * b), and give each factor its own bar.", about=text)
        return Bar(
            text,
            effects.intercept,
            [effects.texts[key] for (key,) in slopes],
            [[typed for key, typed in factors.texts.items() if key in grouping] for grouping in groupings],
            is_correlated=sides[1].operator == "|",
        )

    def _check_unbracketed(self, part: list[Token], before: str, after: str) -> None:
        """Refuse a comparison that could be read as taking in its neighbours, as in `a > b + c`."""
        is_beside_minus = "-" in (before, after)
        may_go_on = after != "" and part[-1].kind == "identifier"
        if _has_operators(part) or is_beside_minus or may_go_on:
            text = span(self.text, part)
            raise ModelError(f"It is unclear how far '{text}' reaches. Put the comparison in brackets.", about=text)

    def crossing(self, tokens: list[Token]) -> list[Term]:
        """`a * b` is `a + b + a:b`, and `(a + b) / c` is `a + b + a:b:c`."""
        terms: list[Term] = []
        for operator, part in _split(tokens, ("*", "/")):
            right = self.interaction(part)
            if operator == "/":
                outer: Term = frozenset().union(*terms)
                self.parsed.nesting.append(outer)
                added = _products([outer], right)
            else:
                added = right + _products(terms, right)
            terms = _unique(terms + added)
        return terms

    def interaction(self, tokens: list[Token]) -> list[Term]:
        """`(a + b):c` is `a:c + b:c`."""
        terms: list[Term] = [frozenset()]
        for part in _split(tokens, (":",)):
            terms = _products(terms, self.power(part.tokens))
        return terms

    def power(self, tokens: list[Token]) -> list[Term]:
        """`(a + b + c)^2` is the three and their pairs. `x^2` is the square, where R would quietly drop the power."""
        runs = [part.tokens for part in _split(tokens, ("^", "**"))]
        if not all(runs):
            raise ModelError(f"A term is missing beside an operator in '{self.text}'.")
        base, *exponents = runs
        text = span(self.text, tokens)

        if len(base) == 1 and base[0].text == ".":
            names = self.dot(self.parsed.response)
            terms = [self._variable(identifier(name)) for name in names]
        elif self._is_group(base, has_power=bool(exponents)):
            terms = self.sum(base[1:-1])
        elif len(tokens) == 1 and tokens[0].kind == "numeric_const":
            raise ModelError(f"A number cannot be a term: {text}. Put arithmetic in I(), as in I(age - 25).")
        else:
            return [self._variable(text)]
        if not exponents:
            return terms

        order = span(self.text, exponents[0])
        is_whole_number = re.fullmatch("[1-9][0-9]?", order)
        if len(exponents) > 1 or not is_whole_number or len(terms) < 2:
            raise ModelError(f"'{text}' would mean interactions in a formula. For arithmetic, write I({text}).")
        highest_order = min(int(order), len(terms))
        crossed = terms
        for _ in range(highest_order - 1):
            crossed = _products(terms, crossed)
        return crossed

    def _is_group(self, base: list[Token], has_power: bool) -> bool:
        """Say whether these tokens are terms in brackets, rather than one variable such as `(x > 1)` or `(x)^2`."""
        if not is_parenthesised(base):
            return False
        inner = base[1:-1]
        _check_between_terms(self.text, inner)
        if _is_loose(inner):
            return False
        if has_power and inner:
            return _has_operators(inner)
        return True

    def _variable(self, text: str) -> Term:
        key = key_of(text)
        self.parsed.texts.setdefault(key, text)
        return frozenset([key])
