"""Finds casts by token, and rewrites those that mean something else in PostgreSQL, or nothing in DuckDB."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from footsql.server.catalogue.schema import CATALOGUE
from footsql.server.values.decoding import items
from footsql.server.words import value_of
from footsql.sql.brackets import CLOSERS, OPENERS
from footsql.sql.quoting import literal
from footsql.sql.tokens import Edit, Token

_RENAMED = {"float": "DOUBLE", "jsonb": "JSON"}
_IN_CATALOGUE = {"name": "VARCHAR", "oid": "UINTEGER", "int2vector": "SMALLINT[]", "regproc": "VARCHAR"}
_OBJECT_TYPES = ("regclass", "regtype", "regnamespace")
_TYPE_WORDS = {"PRECISION", "VARYING", "WITH", "WITHOUT", "TIME", "ZONE"}
# A bracket after one of these is not a call.
_NOT_FUNCTIONS = {
    *("SELECT", "DISTINCT", "FROM", "WHERE", "ON", "BY", "HAVING", "AND", "OR", "NOT", "IN", "LIKE", "BETWEEN"),
    *("CASE", "WHEN", "THEN", "ELSE", "LIMIT", "OFFSET", "RETURNING"),
}


class Cast(NamedTuple):
    """`operand::type` or `CAST(operand AS type)`. The ranges are of token indexes."""

    whole: range
    operand: range
    type: range
    name: str  # the type in lower case, less any size and brackets
    is_sized: bool
    is_array: bool


def casts(tokens: Sequence[Token]) -> Iterator[Cast]:
    opened: list[int] = []
    opener_of: dict[int, int] = {}
    starts: dict[int, int] = {}  # where the cast that ends at a token began
    for at, token in enumerate(tokens):
        if token.text in OPENERS:
            opened.append(at)
        elif token.text in CLOSERS and opened:
            opener_of[at] = opened.pop()
        is_call = token.word == "AS" and bool(opened) and tokens[opened[-1] - 1].word in ("CAST", "TRY_CAST")
        if (is_call or token.text == "::") and 0 < at < len(tokens) - 1:
            start = opened[-1] + 1 if is_call else starts.get(at - 1, _operand_start(tokens, at - 1, opener_of))
            name, end, is_sized, is_array = _read_type(tokens, at + 1)
            whole = range(start - 2, min(end + 1, len(tokens))) if is_call else range(start, end)
            starts[whole[-1]] = whole.start
            yield Cast(whole, range(start, at), range(at + 1, end), name, is_sized, is_array)


def _operand_start(tokens: Sequence[Token], at: int, opener_of: dict[int, int]) -> int:
    if at in opener_of:
        at = opener_of[at]
        if at and (tokens[at - 1].is_name or at - 1 in opener_of) and tokens[at - 1].word not in _NOT_FUNCTIONS:
            return _operand_start(tokens, at - 1, opener_of)
    elif at and tokens[at - 1].text == "$":
        return at - 1
    elif at > 1 and tokens[at - 1].text == ".":
        return _operand_start(tokens, at - 2, opener_of)
    return at


def _read_type(tokens: Sequence[Token], at: int) -> tuple[str, int, bool, bool]:
    def text(index: int) -> str:
        return tokens[index].word if index < len(tokens) else ""

    at += 2 * (text(at) == "PG_CATALOG" and bool(text(at + 2)))
    words, at = [tokens[at].name.lower()], at + 1
    while text(at) in _TYPE_WORDS:
        words, at = [*words, text(at).lower()], at + 1
    if is_sized := text(at) == "(":
        while text(at - 1) not in (")", ""):
            at += 1
    is_array = text(at) == "[" and text(at + 1) == "]"
    return " ".join(words), min(at + 2 * is_array, len(tokens)), is_sized, is_array


def rewrite_casts(tokens: Sequence[Token], in_catalogue: bool) -> Iterator[Edit]:
    found = list(casts(tokens))
    outer = {cast.operand: cast.name for cast in found}
    for cast in reversed(found):  # where two edits start at one place, the outer must come first
        first, constant = tokens[cast.type.start], _constant(tokens[cast.operand.start : cast.operand.stop])
        string = constant if constant and constant.kind == "string_const" else None
        if cast.name in _OBJECT_TYPES and not cast.is_array:
            # Text names an object and gives its id. An id gives its name, which is how PostgreSQL shows these types.
            operand = tokens[cast.operand.start : cast.operand.stop]
            is_text = any(token.kind == "string_const" or token.word == "QUOTE_IDENT" for token in operand)
            next_type = outer.get(cast.whole)
            calls = [f"{cast.name}_id"] if is_text or next_type == "oid" else []
            calls = [f"{cast.name}_name", *calls] if not calls or next_type in ("text", "varchar") else calls
            yield from _call(tokens, cast, [f"{CATALOGUE}.{name}" for name in calls])
            continue
        if cast.name in ("numeric", "decimal") and not cast.is_sized:
            yield Edit(first.start, first.end, _unlimited_decimal(constant))
        elif (name := (_RENAMED | _IN_CATALOGUE if in_catalogue else _RENAMED).get(cast.name)) and not cast.is_sized:
            yield Edit(first.start, first.end, name)
        if string and cast.is_array:
            yield from array_literal(string)
        elif string and cast.name == "bytea" and re.fullmatch(r"\\x[0-9a-fA-F]*", value_of(string)):
            yield Edit(string.start, string.end, f"unhex('{value_of(string)[2:]}')")
        elif string and cast.name == "regproc":
            yield Edit(string.start, string.end, literal(value_of(string).removeprefix("pg_catalog.")))


def array_literal(token: Token) -> Iterator[Edit]:
    """Turn `'{a,b}'` into a list."""
    with suppress(ValueError):
        yield Edit(token.start, token.end, literal(items(value_of(token))))


def _constant(tokens: Sequence[Token]) -> Token | None:
    """Return the one literal that these tokens come to, if they do."""
    inner = [token for token in tokens if token.text not in ("(", ")", "-")] if len(tokens) < 8 else []
    if len(inner) == 3 and inner[1].text == "::" and inner[2].word in ("TEXT", "VARCHAR"):
        del inner[1:]
    return inner[0] if len(inner) == 1 and (inner[0].kind.endswith("_const") or inner[0].word == "NULL") else None


def _unlimited_decimal(constant: Token | None) -> str:
    """DuckDB's bare NUMERIC rounds to three places. Keep all of a literal's digits, and 15 of anything else."""
    with suppress(ArithmeticError, TypeError):
        if constant:
            _, digits, exponent = Decimal(0 if constant.word == "NULL" else value_of(constant)).as_tuple()
            if max(len(digits), -exponent, len(digits) + exponent) <= 38:  # type: ignore[operator]
                return f"DECIMAL(38, {max(-exponent, 0)})"  # type: ignore[operator]
    return "DOUBLE"


def _call(tokens: Sequence[Token], cast: Cast, functions: list[str]) -> Iterator[Edit]:
    yield Edit(tokens[cast.whole.start].start, tokens[cast.operand.start].start, "".join(f" {f}(" for f in functions))
    yield Edit(tokens[cast.operand[-1]].end, tokens[cast.whole[-1]].end, ")" * len(functions))
