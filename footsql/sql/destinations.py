"""Finds where a statement says to write files: COPY ... TO, EXPORT DATABASE, ATTACH and the settings for logs."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from footsql.sql.brackets import CLOSERS, closing, enclosing_end
from footsql.sql.tokens import Token, has_words, token_at

_BEFORE_A_STATEMENT = ("(", ")", "AS", "EXPLAIN", "ANALYZE", "ANALYSE", "VERBOSE")
_LOG_SETTINGS = ("LOG_QUERY_PATH", "PROFILING_OUTPUT", "PROFILE_OUTPUT", "STORAGE_PATH")
_BEFORE_AN_ATTACHED_PATH = ("OR", "REPLACE", "DATABASE", "IF", "NOT", "EXISTS")
_IN_MEMORY = ("':MEMORY:", "''")


class Destination(NamedTuple):
    """The tokens of a path, and the words that follow it, in capitals."""

    path: Sequence[Token]
    options: frozenset[str]


def destinations(tokens: Sequence[Token]) -> Iterator[Destination]:
    """Yield each path that one statement would write to."""
    for start in _path_starts(tokens):
        path = _path(tokens[start:])
        if not path:
            continue
        end = enclosing_end(tokens, start)  # inside WITH, a statement ends at its closing bracket
        options = tokens[start + len(path) : end]
        yield Destination(path, frozenset(token.name.upper() for token in options))


def _path_starts(tokens: Sequence[Token]) -> Iterator[int]:
    verb = token_at(tokens, 0).word
    may_set_logs = verb in ("SET", "PRAGMA", "CALL")
    starts_statement = True
    for at, token in enumerate(tokens):
        word = token.word
        start = None
        if starts_statement and word == "COPY":
            start = _copied_to(tokens, at)
        elif starts_statement and has_words(tokens, at, "EXPORT", "DATABASE"):
            start = _next_string(tokens, at)
        elif starts_statement and word == "ATTACH" and (at == 0 or verb == "EXPLAIN"):
            start = _attached(tokens, at)
        elif may_set_logs and token.name.upper() in _LOG_SETTINGS:
            start = at + 2  # past the `=` or TO
        if start is not None:
            yield start
        starts_statement = word in _BEFORE_A_STATEMENT


def _copied_to(tokens: Sequence[Token], copy: int) -> int | None:
    """Return the index after a COPY's own TO. There is none in COPY ... FROM, or after a column named copy."""
    at = copy + 1
    while at < len(tokens):
        word = tokens[at].word
        if word == "TO":
            return at + 1
        if word in ("FROM", "SIMILAR", ",") or word in CLOSERS:
            break
        at = closing(tokens, at) + 1
    return None


def _next_string(tokens: Sequence[Token], start: int) -> int | None:
    for at in range(start, len(tokens)):
        if tokens[at].is_string:
            return at
    return None


def _attached(tokens: Sequence[Token], attach: int) -> int | None:
    """Return the index of an ATTACH's path, unless the database is in memory."""
    for at in range(attach + 1, len(tokens)):
        word = tokens[at].word
        if word not in _BEFORE_AN_ATTACHED_PATH:
            return None if word.startswith(_IN_MEMORY) else at
    return attach


def _path(tokens: Sequence[Token]) -> Sequence[Token]:
    """Return the path that the tokens start with: strings, a parameter, a bracketed expression, or names and dots."""
    if not tokens:
        return []
    first = tokens[0]
    if first.text == "(":
        return tokens[: closing(tokens, 0) + 1]
    if first.is_string:
        return list(takewhile(lambda token: token.is_string, tokens))
    if first.text in ("?", "$"):
        return [first]
    end = 1
    while end + 1 < len(tokens) and tokens[end].text == ".":
        end += 2
    return tokens[:end]
