"""Finds where a statement says to write files: COPY ... TO, EXPORT DATABASE, ATTACH and the settings for logs."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from footsql.sql.tokens import CLOSERS, OPENERS, Token, closing

_BEFORE_A_STATEMENT = ("(", ")", "AS", "EXPLAIN", "ANALYZE", "ANALYSE", "VERBOSE")
_LOG_SETTINGS = ("LOG_QUERY_PATH", "PROFILING_OUTPUT", "PROFILE_OUTPUT", "STORAGE_PATH")
_BEFORE_AN_ATTACHED_PATH = ("OR", "REPLACE", "DATABASE", "IF", "NOT", "EXISTS")


class Destination(NamedTuple):
    """The tokens of a path, and the words that follow it, in capitals."""

    path: Sequence[Token]
    options: frozenset[str]


def destinations(tokens: Sequence[Token]) -> Iterator[Destination]:
    for at in _path_positions(tokens):
        if path := _path(tokens[at:]):
            options = (tokens[index].name.upper() for index in range(at + len(path), _end(tokens, at)))
            yield Destination(path, frozenset(options))


def _path_positions(tokens: Sequence[Token]) -> Iterator[int]:
    words = [token.word for token in tokens]
    for at, word in enumerate(words):
        starts_statement = at == 0 or words[at - 1] in _BEFORE_A_STATEMENT
        following = range(at + 1, len(words))
        if starts_statement and word == "COPY":
            yield from _after_to(tokens, at)
        elif starts_statement and words[at : at + 2] == ["EXPORT", "DATABASE"]:
            yield next((index for index in following if tokens[index].kind == "string_const"), len(words))
        elif word == "ATTACH" and (at == 0 or (starts_statement and words[0] == "EXPLAIN")):
            start = next((index for index in following if words[index] not in _BEFORE_AN_ATTACHED_PATH), at)
            if not words[start].startswith(("':MEMORY:", "''")):
                yield start
        elif words[0] in ("SET", "PRAGMA", "CALL") and tokens[at].name.upper() in _LOG_SETTINGS:
            yield at + 2


def _after_to(tokens: Sequence[Token], copy: int) -> Iterator[int]:
    """Yield the position after a COPY's own TO. There is none in COPY ... FROM, or after a column named copy."""
    at = copy + 1
    while at < len(tokens) and tokens[at].word not in ("FROM", "SIMILAR", ",", *CLOSERS):
        if tokens[at].word == "TO":
            yield at + 1
            return
        at = closing(tokens, at) + 1 if tokens[at].text in OPENERS else at + 1


def _path(tokens: Sequence[Token]) -> Sequence[Token]:
    """The path that the tokens start with: strings, a parameter, an expression in brackets, or names and dots."""
    if not tokens:
        return []
    first = tokens[0]
    if first.text == "(":
        return tokens[: closing(tokens, 0) + 1]
    if first.kind == "string_const":
        return list(takewhile(lambda token: token.kind == "string_const", tokens))
    if first.text in ("?", "$"):
        return tokens[:1]
    end = 1
    while end + 1 < len(tokens) and tokens[end].text == ".":
        end += 2
    return tokens[:end]


def _end(tokens: Sequence[Token], at: int) -> int:
    """Where the statement that holds this position ends, which inside WITH is at its closing bracket."""
    while at < len(tokens) and tokens[at].text not in CLOSERS:
        at = closing(tokens, at) + 1 if tokens[at].text in OPENERS else at + 1
    return at
