"""`to_char`, `to_date`, `to_timestamp` and `format`, written with DuckDB's functions so that views can hold them."""

import re
from collections.abc import Iterator, Sequence

from footsql.server.catalogue import patterns
from footsql.server.catalogue.casts import is_at_most_text_cast
from footsql.server.failures import unsupported
from footsql.server.words import value_of
from footsql.sql.brackets import call_arguments, closing
from footsql.sql.tokens import Edit, Token, has_words, insert_at, replace_token, token_at

_READS_AS = {"TO_DATE": "DATE", "TO_TIMESTAMP": "TIMESTAMPTZ"}
_FUNCTIONS = ("TO_CHAR", *_READS_AS)
# What goes before and after the value for each of format()'s specifiers.
_SPECIFIERS = {
    "s": ("concat(", ")"),
    "I": ("quote_ident(", ")"),
    "L": ("coalesce(quote_literal(", "), 'NULL')"),
}


def rewrite_formats(tokens: Sequence[Token]) -> Iterator[Edit]:
    """Rewrite the calls of to_char(), to_date() and to_timestamp()."""
    for at, token in enumerate(tokens[:-1]):
        if token.word not in _FUNCTIONS or tokens[at + 1].text != "(":
            continue
        is_qualified = token_at(tokens, at - 1).text == "."
        if not is_qualified:
            yield from _rewrite_format(tokens, at)


def _rewrite_format(tokens: Sequence[Token], at: int) -> Iterator[Edit]:
    function = tokens[at]
    arguments = call_arguments(tokens, at)
    if len(arguments) != 2 or not all(arguments):
        return  # such as DuckDB's to_timestamp(seconds)
    value, (pattern, *after_pattern) = arguments
    if not pattern.is_string or not is_at_most_text_cast(after_pattern):
        raise unsupported(f"{function.name}() needs its format as a literal, such as 'YYYY-MM-DD'.")

    if function.word == "TO_CHAR":
        before, after = patterns.to_char(value_of(pattern))
    else:
        before, after = patterns.from_char(value_of(pattern), _READS_AS[function.word])
    opener = tokens[at + 1]
    closer = tokens[closing(tokens, at + 1)]
    yield Edit(function.start, opener.end, before)
    yield Edit(value[-1].end, closer.end, after)


def rewrite_templates(tokens: Sequence[Token]) -> Iterator[Edit]:
    """DuckDB's format() fills in `{}`, and would return PostgreSQL's `%s` as it stands."""
    for at, template in enumerate(tokens[2:]):
        is_template = template.is_string and has_words(tokens, at, "FORMAT", "(")
        if is_template and "{" not in template.text:
            yield from _rewrite_template(tokens, at)


def _rewrite_template(tokens: Sequence[Token], at: int) -> Iterator[Edit]:
    template = tokens[at + 2]
    after_percents = re.findall(r"%(.?)", value_of(template))
    specifiers = [letter for letter in after_percents if letter != "%"]
    _, *values = call_arguments(tokens, at)
    if not specifiers or not values:
        return
    are_known = set(specifiers).issubset(_SPECIFIERS)
    if len(specifiers) != len(values) or not all(values) or not are_known:
        raise unsupported("format() takes {} as in DuckDB, or one value for each %s, %I and %L.")

    yield replace_token(tokens[at], "printf")
    yield replace_token(template, re.sub(r"%[IL%]", _for_printf, template.text))
    for specifier, value in zip(specifiers, values):
        before, after = _SPECIFIERS[specifier]
        yield insert_at(value[0].start, before)
        yield insert_at(value[-1].end, after)


def _for_printf(specifier: re.Match[str]) -> str:
    return "%%" if specifier[0] == "%%" else "%s"
