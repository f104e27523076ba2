"""Matches brackets over tokens. `nesting` does the matching, and the other functions ask it questions.

Nothing here checks that a bracket is closed by its own kind, since DuckDB's parser reports that better.
"""

from collections.abc import Iterator, Mapping, Sequence

from footsql.errors import SQLError
from footsql.sql.tokens import Token, keyword_at, token_at

OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")
_BRACKETS = OPENERS | CLOSERS

# A bracket after one of these words starts a value. After any other name it holds the arguments of a call.
_BEFORE_A_VALUE = {
    *("SELECT", "DISTINCT", "FROM", "WHERE", "ON", "BY", "HAVING", "AND", "OR", "NOT", "IN", "LIKE", "BETWEEN"),
    *("CASE", "WHEN", "THEN", "ELSE", "LIMIT", "OFFSET", "RETURNING"),
}

# A token's index, the number of pairs around it, the index of the innermost opener, and whether it closes that.
Place = tuple[int, int, int | None, bool]


def nesting(tokens: Sequence[Token], start: int = 0, *, with_case: bool = False) -> Iterator[Place]:
    """Yield the place of each token from `start` on. `with_case` makes CASE ... END a pair too.

    A bracket counts as inside its own pair, so a closer at depth 0 is one that nothing opened.
    """
    opened: list[int] = []
    depth = 0
    opener = None
    for index in range(start, len(tokens)):
        text = tokens[index].text
        opens = text in OPENERS
        closes = text in CLOSERS
        if with_case:
            keyword = keyword_at(tokens, index)
            opens = opens or keyword == "CASE"
            closes = closes or keyword == "END"

        if opens:
            opened.append(index)
            depth += 1
            opener = index
        if closes and opened:
            yield index, depth, opener, True
            opened.pop()
            depth -= 1
            opener = opened[-1] if opened else None
        else:
            yield index, depth, opener, False


def closing(tokens: Sequence[Token], at: int, *, with_case: bool = False) -> int:
    """Return the index of the bracket that closes the one at `at`. Any other token is its own end."""
    for index, depth, _, closes in nesting(tokens, at, with_case=with_case):
        if depth == 0 or (depth == 1 and closes):
            return index
    opener = tokens[at]
    raise SQLError(f"This '{opener.text}' is never closed.", offset=opener.start)


def openers(tokens: Sequence[Token], *, with_case: bool = False) -> dict[int, int]:
    """Return the index of each pair's opener, by the index of its closer."""
    found = {}
    for index, _, opener, closes in nesting(tokens, with_case=with_case):
        if closes and opener is not None:
            found[index] = opener
    return found


def outermost(tokens: Sequence[Token], *, with_case: bool = False) -> Iterator[int]:
    """Yield the indexes of the tokens that stand outside all brackets."""
    for index, depth, _, _ in nesting(tokens, with_case=with_case):
        if depth == 0:
            yield index


def find_outside_brackets(tokens: Sequence[Token], word: str) -> int:
    """Return the index of the first such word, or the number of tokens."""
    for index in outermost(tokens):
        if tokens[index].word == word:
            return index
    return len(tokens)


def split(tokens: Sequence[Token], separator: str) -> Iterator[list[Token]]:
    """Yield the runs of tokens between separators that stand outside all brackets."""
    start = 0
    for index, depth, _, _ in nesting(tokens):
        if depth == 0 and tokens[index].text == separator:
            yield list(tokens[start:index])
            start = index + 1
    yield list(tokens[start:])


def call_arguments(tokens: Sequence[Token], name: int) -> list[list[Token]]:
    """Return the tokens of each argument of the call whose name is at index `name`."""
    end = closing(tokens, name + 1)
    return list(split(tokens[name + 2 : end], ","))


def is_balanced(tokens: Sequence[Token]) -> bool:
    """Say whether every bracket has its partner."""
    brackets = [token for token in tokens if token.text in _BRACKETS]
    pairs = openers(brackets)
    return len(brackets) == 2 * len(pairs)


def is_parenthesised(tokens: Sequence[Token]) -> bool:
    """Say whether one pair of round brackets holds all the rest."""
    if token_at(tokens, 0).text != "(":
        return False
    return closing(tokens, 0) == len(tokens) - 1


def enclosing_end(tokens: Sequence[Token], at: int) -> int:
    """Return the index of the closer of the brackets around `at`, or the number of tokens if there are none."""
    while at < len(tokens) and tokens[at].text not in CLOSERS:
        at = closing(tokens, at) + 1
    return at


def operand_start(tokens: Sequence[Token], last: int, opener_of: Mapping[int, int]) -> int:
    """Return the index at which the value that ends at `last` starts, as `s.f(x)[1]` does at `s`.

    `opener_of` comes from `openers`.
    """
    at = last
    while True:
        has_brackets = at in opener_of and tokens[at].text in CLOSERS
        at = opener_of.get(at, at)
        before = token_at(tokens, at - 1)
        is_function = before.is_name and before.word not in _BEFORE_A_VALUE
        if has_brackets and (is_function or before.text in CLOSERS):
            at -= 1
        elif before.text == "." and at > 1:
            at -= 2
        elif before.text == "$" and not has_brackets:
            return at - 1
        else:
            return at
