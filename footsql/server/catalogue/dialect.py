"""Splices PostgreSQL's spellings into DuckDB's. A statement that has none of them reaches DuckDB as typed."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from footsql.server.catalogue import formats
from footsql.server.catalogue.casts import array_literal, rewrite_casts
from footsql.server.catalogue.names import CATALOGUE_WORDS, QUALIFYING_WORDS, is_about_the_catalogue, qualify, unqualify
from footsql.server.failures import unsupported
from footsql.sql.brackets import OPENERS, closing
from footsql.sql.calls import table_calls
from footsql.sql.parameters import inline
from footsql.sql.statements import Statement
from footsql.sql.tokens import Edit, Token, splice, tokenize

# The rewriting of these depends on a literal, which may have come as a parameter.
_READ_LITERALS = re.compile(
    r"numeric|decimal|like|to_char|to_date|to_timestamp|reg(class|type)|set_config|format\(", re.IGNORECASE
)
_SCHEMA_COLUMNS = ("NSPNAME", "TABLE_SCHEMA", "SCHEMANAME", "SCHEMA_NAME")
_FUNCTION_COLUMNS = ("TYPRECEIVE", "TYPSEND", "TYPINPUT", "TYPOUTPUT")


class Rewritten(NamedTuple):
    text: str
    in_catalogue: bool


class Adapted(NamedTuple):
    statement: Statement
    values: Sequence[Any]
    in_catalogue: bool


def adapt(statement: Statement, values: Sequence[Any]) -> Adapted:
    if values and _READ_LITERALS.search(statement.text):
        rewritten, values = rewrite(inline(statement.text, values)), ()
    else:
        rewritten = rewrite(statement.text)
    if rewritten.text != statement.text:
        statement = Statement(rewritten.text, rewritten.text, 0)
    return Adapted(statement, values, rewritten.in_catalogue)


def rewrite(text: str) -> Rewritten:
    tokens = tokenize(text)
    words = {token.name.lower() for token in tokens}
    in_catalogue = not words.isdisjoint(CATALOGUE_WORDS) and is_about_the_catalogue(tokens)
    # Each step runs only if the statement has something for it, which keeps small queries quick.
    steps: list[tuple[object, Callable[[Sequence[Token]], Iterator[Edit]]]] = [
        (words & QUALIFYING_WORDS, unqualify),
        (words & {"::", "cast", "try_cast"}, partial(rewrite_casts, in_catalogue=in_catalogue)),
        ("to_" in text.lower(), formats.rewrite_formats),
        ("format" in words, formats.rewrite_templates),
        (words & {"any", "all", "like", "ilike", "similar"}, _patterns_and_arrays),
        (words & {"create", "alter"}, _column_types),
        (in_catalogue, _catalogue_idioms),
        (in_catalogue or "format" in words, qualify),
    ]
    for step in (step for is_needed, step in steps if is_needed):
        if edits := list(step(tokens)):
            text = splice(text, edits)
            tokens = tokenize(text)
    return Rewritten(text, in_catalogue)


def _patterns_and_arrays(tokens: Sequence[Token]) -> Iterator[Edit]:
    """In PostgreSQL a backslash escapes in LIKE, and `ANY('{a,b}')` holds an array."""
    for at, token in enumerate(tokens[:-1]):
        if token.kind == "string_const" and at > 1 and tokens[at - 2].word in ("ANY", "ALL"):
            yield from array_literal(token) if tokens[at - 1].text == "(" else ()
        elif token.word == "SIMILAR" and at + 2 < len(tokens) and "%" in tokens[at + 2].text:
            raise unsupported("DuckDB's SIMILAR TO has no % wildcard. Use LIKE, or regexp_full_match().")
        elif token.word in ("LIKE", "ILIKE"):
            end = _pattern_end(tokens, at + 1)
            has_backslash = any(t.kind == "string_const" and "\\" in t.text for t in tokens[at + 1 : end + 1])
            if has_backslash and (end + 1 == len(tokens) or tokens[end + 1].word != "ESCAPE"):
                yield Edit(tokens[end].end, tokens[end].end, r" ESCAPE '\'")


def _pattern_end(tokens: Sequence[Token], at: int) -> int:
    while True:
        if tokens[at].text in OPENERS:
            at = closing(tokens, at)
        following = tokens[at + 1].text if at + 2 < len(tokens) else ""
        if following not in ("(", "||", "::", "."):
            return at
        at += 1 if following == "(" else 2


def _column_types(tokens: Sequence[Token]) -> Iterator[Edit]:
    """A column of bare NUMERIC or FLOAT would lose digits that PostgreSQL keeps."""
    if tokens[0].word in ("CREATE", "ALTER"):
        for before, name, kind, after in zip(tokens, tokens[1:], tokens[2:], [*tokens[3:], tokens[0]]):
            if before.word in ("SELECT", "FROM"):
                return
            is_column = before.word in ("(", ",", "ADD", "COLUMN") and name.is_name and name.word != "SELECT"
            if is_column and kind.word in ("NUMERIC", "DECIMAL", "FLOAT") and after.text != "(":
                yield Edit(kind.start, kind.end, "DOUBLE")


def _catalogue_idioms(tokens: Sequence[Token]) -> Iterator[Edit]:
    for token, following, third in zip(tokens, tokens[1:], tokens[2:]):
        if token.word in ("INDKEY", "INDOPTION") and following.text == "[":  # these count from 0
            yield Edit(following.end, following.end, "1 + ")
        elif token.word in _FUNCTION_COLUMNS and third.text == "0":
            yield Edit(third.start, third.end, "'-'")
        elif token.word in _SCHEMA_COLUMNS and third.text == "'main'":
            yield Edit(third.start, third.end, "'public'")
    for token, following, column in zip(tokens, tokens[1:], tokens[4:]):
        # pg_type holds the names of its functions, where PostgreSQL has ids that print as names.
        if token.word == "OID" and following.text == "=" and column.word in _FUNCTION_COLUMNS:
            yield Edit(token.start, token.end, "proname")
    in_from = {at for _, at, _ in table_calls("", tokens)}
    for at, token in enumerate(tokens[:-1]):
        if token.word == "GENERATE_SERIES" and tokens[at + 1].text == "(" and at not in in_from:  # rows, not a list
            end = tokens[closing(tokens, at + 1)].end
            yield from (Edit(token.start, token.start, "unnest("), Edit(end, end, ")"))
        elif token.word in ("GENERATE_SERIES", "UNNEST") and at in in_from:  # its alias also names its one column
            after = [token for token in tokens[closing(tokens, at + 1) + 1 :][:3] if token.word != "AS"]
            if after and after[0].kind == "identifier" and [token.text for token in after[1:2]] != ["("]:
                yield Edit(after[0].end, after[0].end, f"({after[0].text})")
