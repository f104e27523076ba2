"""Reads the calls of set_config(). The session makes the changes; in SQL the function only gives its value back."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from footsql.server.catalogue.casts import casts
from footsql.server.failures import unsupported
from footsql.server.words import value_of
from footsql.sql.brackets import call_arguments
from footsql.sql.tokens import Token, tokenize

# With one of these, a query may make a call many times, or never.
_CONDITIONS = {"FROM", "WHERE", "HAVING", "LIMIT", "OFFSET", "CASE", "AND", "OR", "COALESCE", "IF", "IFNULL"}


class SetConfig(NamedTuple):
    name: str
    value: str | None  # None resets it
    is_local: str  # in any spelling of a boolean
    is_certain: bool  # whether running the statement makes the call
    span: tuple[int, int]  # of the arguments


def set_config_calls(text: str) -> Iterator[SetConfig]:
    if "set_config" not in text.lower():
        return
    tokens = tokenize(text)
    words = [token.word for token in tokens]
    is_certain = words[0] == "SELECT" and _CONDITIONS.isdisjoint(words)
    for at, token in enumerate(tokens[:-1]):
        if token.name.lower() == "set_config" and words[at + 1] == "(":
            yield _read_call(call_arguments(tokens, at), is_certain)


def _read_call(arguments: list[list[Token]], is_certain: bool) -> SetConfig:
    if len(arguments) != 3:
        raise unsupported("set_config() takes a name, a value and whether the change is local.")
    name, value, is_local = arguments
    return SetConfig(
        name=_literal(name) or "",
        value=_literal(value),
        is_local=_literal(is_local) or "off",
        is_certain=is_certain,
        span=(name[0].start, is_local[-1].end),
    )


def _literal(tokens: Sequence[Token]) -> str | None:
    """Return the text of a literal that has at most casts and brackets around it, or None for NULL."""
    cast_syntax: set[int] = set()
    for cast in casts(tokens):
        cast_syntax |= set(cast.whole) - set(cast.operand)
    rest = []
    for at, token in enumerate(tokens):
        if at not in cast_syntax and token.text not in ("(", ")"):
            rest.append(token)
    if len(rest) == 1:
        token = rest[0]
        if token.word == "NULL":
            return None
        if token.is_string or token.word in ("TRUE", "FALSE"):
            return value_of(token)
    raise unsupported("set_config() needs literals or parameters. Use SET.")
