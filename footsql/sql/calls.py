"""Finds the function calls that stand where a table does, such as `FROM predict('xg', shots)`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from footsql.errors import SQLError
from footsql.sql.brackets import call_arguments, closing, nesting
from footsql.sql.tokens import Token, span, token_at

_BEFORE_A_TABLE = {"FROM", "JOIN", "LATERAL", "USING", "PIVOT", "UNPIVOT"}
_AFTER_THE_TABLES = {
    *("SELECT", "WHERE", "GROUP", "HAVING", "QUALIFY", "WINDOW", "ORDER", "LIMIT", "UNION", "EXCEPT", "INTERSECT"),
    *("SET", "RETURNING", "VALUES", "WITH"),
}
_STARTS_A_CLAUSE = {"FROM", *_AFTER_THE_TABLES}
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


def read_call(text: str, tokens: Sequence[Token], at: int, scopes: tuple[str, ...] = ()) -> tuple[Call, int]:
    """Read the call whose name is `tokens[at]`. Also return the index of the token after it."""
    function = tokens[at]
    closer = closing(tokens, at + 1)
    runs = call_arguments(tokens, at)
    if not runs[-1]:  # no arguments, or a trailing comma
        runs.pop()

    following = token_at(tokens, closer + 1)
    has_alias_after = following.is_name and following.word not in _ENDS_A_TABLE
    has_alias_before = token_at(tokens, at - 1).text == ":"  # as in `FROM p: predict(...)`
    call = Call(
        name=function.name.lower(),
        arguments=[_read_argument(text, function, run) for run in runs],
        start=function.start,
        end=tokens[closer].end,
        has_alias=has_alias_after or has_alias_before,
        scopes=scopes,
    )
    return call, closer + 1


def _read_argument(text: str, function: Token, tokens: Sequence[Token]) -> Argument:
    first = tokens[0] if tokens else function
    name = None
    value = tokens
    if first.is_name and token_at(tokens, 1).text in (":=", "=>", "="):
        name = first.name.lower()
        value = tokens[2:]
    if not value:
        raise SQLError(f"An argument of {function.name}() has no value.", offset=first.start)
    return Argument(name, span(text, value), first.start)


@dataclass
class _Level:
    """What is known at one depth of brackets."""

    in_from: bool = False
    in_with: bool = False
    with_start: int | None = None
    with_end: int | None = None  # the end of the last whole table of the WITH clause
    is_cte_body: bool = False
    is_value: bool = False  # these brackets hold the arguments of one of _TAKE_FROM

    def is_false_keyword(self, token: Token, word: str, before: str) -> bool:
        """Say whether a word only looks like the start of a clause, as in `t.order` or `a IS DISTINCT FROM b`."""
        if before == ".":
            return token.is_name
        return word == "FROM" and (before == "DISTINCT" or self.is_value)

    def start_clause(self, keyword: Token, following: Token) -> None:
        word = keyword.word
        if word != "WITH":
            self.in_from = word == "FROM"
        elif following.word not in ("TIME", "ORDINALITY"):
            self.in_from = False
            self.in_with = True
            self.with_start = keyword.start
            self.with_end = None

    def expects_table_after(self, word: str) -> bool:
        if not self.in_from:
            return word in _BEFORE_A_TABLE
        if word == "USING":  # a join's columns
            return False
        return word in _BEFORE_A_TABLE or word in (",", ":")


def table_calls(text: str, tokens: Sequence[Token]) -> Iterator[tuple[str, int, tuple[str, ...]]]:
    """Yield the name, token index and WITH scopes of each call in table position, ours or not."""
    levels = [_Level()]
    expects_table = False
    word = ""
    for index, _, opener, closes in nesting(tokens[:-1]):
        token = tokens[index]
        following = tokens[index + 1]
        before = word
        word = token.word
        level = levels[-1]
        if opener == index:
            is_cte_body = level.in_with and before in ("AS", "MATERIALIZED")
            levels.append(_Level(in_from=expects_table, is_cte_body=is_cte_body, is_value=before in _TAKE_FROM))
        elif closes:
            levels.pop()
            if level.is_cte_body:
                outer = levels[-1]
                outer.with_end = token.end
                outer.in_with = following.text == ","
            expects_table = False
        else:
            keyword = "" if level.is_false_keyword(token, word, before) else word
            if expects_table and token.is_name and following.text == "(" and keyword not in _NOT_FUNCTIONS:
                yield token.name.lower(), index, _scopes(text, levels)
            if keyword in _STARTS_A_CLAUSE:
                level.start_clause(token, following)
            expects_table = level.expects_table_after(keyword)


def _scopes(text: str, levels: list[_Level]) -> tuple[str, ...]:
    in_scope = [level for level in levels if level.with_end is not None]
    return tuple(text[level.with_start : level.with_end] for level in in_scope)
