"""Finds the function calls that stand where a table does, such as `FROM predict('xg', shots)`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from footsql.errors import SQLError
from footsql.sql.tokens import CLOSERS, OPENERS, Token, closing, span, split

_BEFORE_A_TABLE = {"FROM", "JOIN", "LATERAL", "USING", "PIVOT", "UNPIVOT"}
_AFTER_THE_TABLES = {
    *("SELECT", "WHERE", "GROUP", "HAVING", "QUALIFY", "WINDOW", "ORDER", "LIMIT", "UNION", "EXCEPT", "INTERSECT"),
    *("SET", "RETURNING", "VALUES", "WITH"),
}
_ENDS_A_TABLE = {
    *_BEFORE_A_TABLE,
    *_AFTER_THE_TABLES,
    *("ON", "LEFT", "RIGHT", "FULL", "INNER", "CROSS", "NATURAL", "ASOF", "POSITIONAL", "SEMI", "ANTI"),
    *("OFFSET", "FETCH", "TABLESAMPLE", "WHEN"),
}
_TAKE_FROM = {"EXTRACT", "SUBSTRING", "TRIM", "OVERLAY"}  # as in extract(year FROM day)
# Keywords that a bracket may follow, where a table could also start.
_NOT_FUNCTIONS = _BEFORE_A_TABLE | _AFTER_THE_TABLES | {"SAMPLE", "TABLE", "DESCRIBE", "SUMMARIZE", "KEY"}


@dataclass(frozen=True)
class Argument:
    name: str | None  # None if positional
    sql: str
    start: int


@dataclass(frozen=True)
class Call:
    name: str
    arguments: list[Argument]
    start: int
    end: int
    has_alias: bool = False
    # The WITH clauses around the call, outermost first, cut to the tables that it can see.
    scopes: tuple[str, ...] = ()


@dataclass
class _Level:
    """What is known at one depth of brackets."""

    in_from: bool = False
    with_start: int | None = None
    with_end: int | None = None
    in_with: bool = False
    is_cte_body: bool = False
    is_value: bool = False


def read_call(text: str, tokens: Sequence[Token], at: int, scopes: tuple[str, ...] = ()) -> tuple[Call, int]:
    """Read the call whose name is `tokens[at]`. Also return the index of the token after it."""
    end = closing(tokens, at + 1)
    runs = list(split(tokens[at + 2 : end], ","))
    if not runs[-1]:
        runs.pop()
    arguments = []
    for run in runs:
        named = len(run) > 1 and run[0].is_name and run[1].text in (":=", "=>", "=")
        value = run[2:] if named else run
        if not value:
            raise SQLError(f"An argument of {tokens[at].name}() has no value.", offset=(run or tokens[at:])[0].start)
        arguments.append(Argument(run[0].name.lower() if named else None, span(text, value), run[0].start))
    following = tokens[end + 1] if end + 1 < len(tokens) else None
    has_alias = following is not None and following.is_name and following.word not in _ENDS_A_TABLE
    has_alias = has_alias or (at > 0 and tokens[at - 1].text == ":")
    return Call(tokens[at].name.lower(), arguments, tokens[at].start, tokens[end].end, has_alias, scopes), end + 1


def table_calls(text: str, tokens: Sequence[Token]) -> Iterator[tuple[str, int, tuple[str, ...]]]:
    """Yield the name, token index and WITH scopes of each call in table position, ours or not."""
    levels = [_Level()]
    expects_table = False
    for index, token in enumerate(tokens[:-1]):
        level, word = levels[-1], token.word
        before = tokens[index - 1].word if index else ""
        if token.is_name and (before == "." or (word == "FROM" and (before == "DISTINCT" or level.is_value))):
            word = ""  # not the start of a clause, as in `t.order` or `a IS DISTINCT FROM b`
        if expects_table and token.is_name and tokens[index + 1].text == "(" and word not in _NOT_FUNCTIONS:
            yield token.name.lower(), index, _scopes(text, levels)
        if word in OPENERS:
            is_cte_body = level.in_with and before in ("AS", "MATERIALIZED")
            levels.append(_Level(in_from=expects_table, is_cte_body=is_cte_body, is_value=before in _TAKE_FROM))
            continue
        if word in CLOSERS and len(levels) > 1:
            if levels.pop().is_cte_body:
                levels[-1].with_end = token.end
                levels[-1].in_with = tokens[index + 1].text == ","
        elif word == "WITH" and tokens[index + 1].word not in ("TIME", "ORDINALITY"):
            level.with_start, level.with_end, level.in_with, level.in_from = token.start, None, True, False
        elif word == "FROM":
            level.in_from = True
        elif word in _AFTER_THE_TABLES and word != "WITH":
            level.in_from = False
        starts_table = word in _BEFORE_A_TABLE and not (word == "USING" and level.in_from)
        expects_table = starts_table or (level.in_from and word in (",", ":"))


def _scopes(text: str, levels: list[_Level]) -> tuple[str, ...]:
    return tuple(text[level.with_start : level.with_end] for level in levels if level.with_end is not None)
