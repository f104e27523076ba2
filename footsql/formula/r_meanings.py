"""Gives `^`, `log`, `round` and `I()` the meaning that they have in R, by editing a term's SQL."""

from collections.abc import Iterator, Sequence

from footsql.errors import ModelError, SQLError
from footsql.sql.brackets import CLOSERS, OPENERS, call_arguments, closing, openers, operand_start
from footsql.sql.tokens import Edit, Token, insert_at, keyword_at, replace_token, token_at

_POWERS = ("^", "**")
_NO_OPERAND = "A ^ needs a value on each side."
# R rounds `x` to the nearer of its neighbours as doubles, and at a tie to the even one. `scale` is 10 ^ digits.
_NEARER_NEIGHBOUR = """lambda "footsql v": CASE
    WHEN {x} - {down} < {up} - {x} THEN {down}
    WHEN {x} - {down} = {up} - {x} AND floor({x} * {scale}) % 2 = 0 THEN {down}
    ELSE {up} END""".format(
    x='"footsql v"[1]',
    scale='"footsql v"[2]',
    down='floor("footsql v"[1] * "footsql v"[2]) / "footsql v"[2]',
    up='ceil("footsql v"[1] * "footsql v"[2]) / "footsql v"[2]',
)


def r_meanings(tokens: Sequence[Token]) -> Iterator[Edit]:
    for index, token in enumerate(tokens):
        is_call = token_at(tokens, index + 1).text == "("
        if token.text in _POWERS:
            yield from _power(tokens, index)
        elif is_call and token.word == "I":
            yield replace_token(token, "")
        elif is_call and token.word == "LOG":
            yield _natural_log(tokens, index)
        elif is_call and token.word == "ROUND":
            yield from _round_half_even(tokens, index)


def _natural_log(tokens: Sequence[Token], index: int) -> Edit:
    """SQL's log() is to base 10."""
    if len(call_arguments(tokens, index)) > 1:
        raise ModelError("R and SQL order the arguments of log(a, b) differently. Write log(x) / log(base).")
    return replace_token(tokens[index], "ln")


def _round_half_even(tokens: Sequence[Token], index: int) -> Iterator[Edit]:
    """R takes a half to the even side, where SQL takes it away from zero."""
    name = tokens[index]
    opener = tokens[index + 1]
    closer = tokens[closing(tokens, index + 1)]
    value, *digits = call_arguments(tokens, index)
    if not digits:
        yield replace_token(name, "round_even")
        yield replace_token(closer, ", 0)")
        return
    # A lambda lets the value be used many times, though it is written once.
    comma = tokens[index + 2 + len(value)]
    yield Edit(name.start, opener.end, "list_transform([[CAST(")
    yield replace_token(comma, " AS DOUBLE), pow(10, ")
    yield replace_token(closer, f")]], {_NEARER_NEIGHBOUR})[1]")


def _power(tokens: Sequence[Token], index: int) -> Iterator[Edit]:
    """In R a power binds before a sign, and from the right. So `-a^b^c` becomes `-(a ^ (b ^ c))`."""
    first = tokens[_base_start(tokens, index - 1)]
    last = tokens[_exponent_end(tokens, index + 1)]
    yield insert_at(first.start, "(")
    yield replace_token(tokens[index], " ^ (")
    yield insert_at(last.end, "))")


def _base_start(tokens: Sequence[Token], last: int) -> int:
    """Return the index of the first token of the base that ends at `last`, with any casts."""
    opener_of = openers(tokens, with_case=True)
    while True:
        word = keyword_at(tokens, last)
        is_stray_end = word == "END" and last not in opener_of
        if last < 0 or word in OPENERS or word == "CASE" or is_stray_end:
            raise ModelError(_NO_OPERAND)
        start = operand_start(tokens, last, opener_of)
        if token_at(tokens, start - 1).text != "::":
            return start
        last = start - 2


def _exponent_end(tokens: Sequence[Token], at: int) -> int:
    """Return the index of the last token of the exponent that starts at `at`, with any further powers."""
    while True:
        while token_at(tokens, at).text in ("+", "-"):
            at += 1
        word = keyword_at(tokens, at)
        if at >= len(tokens) or word in CLOSERS or word == "END":
            raise ModelError(_NO_OPERAND)
        try:
            at = closing(tokens, at, with_case=True)
        except SQLError:  # a CASE with no END
            raise ModelError(_NO_OPERAND) from None

        following = token_at(tokens, at + 1).text
        if following in ("(", "["):
            at += 1
        elif following in ("::", ".", *_POWERS):
            at += 2
        else:
            return at
