"""Reads the calls of set_config(). The session makes the changes; in SQL the function only gives its value back."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from footsql.server.catalogue.casts import casts
from footsql.server.failures import unsupported
from footsql.server.words import value_of
from footsql.sql.brackets import closing, split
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
    is_certain = tokens[0].word == "SELECT" and _CONDITIONS.isdisjoint(token.word for token in tokens)
    for at, token in enumerate(tokens[:-1]):
        if token.name.lower() == "set_config" and tokens[at + 1].text == "(":
            arguments = list(split(tokens[at + 2 : closing(tokens, at + 1)], ","))
            if len(arguments) != 3:
                raise unsupported("set_config() takes a name, a value and whether the change is local.")
            name, value, is_local = map(_literal, arguments)
            span = arguments[0][0].start, arguments[-1][-1].end
            yield SetConfig(name or "", value, is_local or "off", is_certain, span)


def _literal(tokens: Sequence[Token]) -> str | None:
    """Return the text of a literal that has at most casts and brackets around it, or None for NULL."""
    syntax = {at for cast in casts(tokens) for at in cast.whole if at not in cast.operand}
    rest = [token for at, token in enumerate(tokens) if at not in syntax and token.text not in ("(", ")")]
    if len(rest) != 1 or not (rest[0].kind == "string_const" or rest[0].word in ("TRUE", "FALSE", "NULL")):
        raise unsupported("set_config() needs literals or parameters. Use SET.")
    return None if rest[0].word == "NULL" else value_of(rest[0])
