"""A term's SQL: given R's meaning for `^`, `log`, `round` and `I()`, and checked to depend on one row only."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.formula import spellings
from footsql.formula.missing import keep_missing
from footsql.formula.parser import formula_tokens
from footsql.formula.syntax import Node, Syntax, column_nodes, walk
from footsql.sql.brackets import CLOSERS, OPENERS, closing, split
from footsql.sql.quoting import identifier, literal
from footsql.sql.tokens import Edit, Token, splice, tokenize

ROW = "r"  # the parameter of every stored macro
_CLOCKS = {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
# Common functions that need no look-up in DuckDB's catalogue, which takes longer than a small fit.
_PLAIN = {"ln", "log2", "log10", "exp", "sqrt", "abs", "pow", "power", "least", "greatest", "sin", "cos", "atan2"}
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


@dataclass(frozen=True)
class Expression:
    sql: str  # on the columns of the query
    row_sql: str  # on the fields of the macro's row
    columns: tuple[str, ...]


def read_expression(engine: Engine, text: str, columns: Mapping[str, str], type_of: Callable[[str], str]) -> Expression:
    """Read one term. `columns` are the query's, by their names in lower case, and `type_of` types SQL on them."""
    tokens = formula_tokens(text)
    if len(tokens) == 1 and tokens[0].is_name and tokens[0].name.lower() in columns:
        name = columns[tokens[0].name.lower()]  # even if it is a keyword, such as `order`
        return Expression(identifier(name), _field(name), (name,))
    spellings.check_term(text, tokens)
    syntax = Syntax(engine, f"({splice(text, _r_meanings(tokens))}\n)", text)
    _check_one_row(engine, list(walk(syntax.root)), text)
    names = [node["column_names"][0].lower() for node in column_nodes(syntax.root)]
    if clocks := _CLOCKS.intersection(names) - columns.keys():
        raise _not_one_row(text, f"{min(clocks)}, which changes from run to run")
    spellings.check_columns(syntax, columns)
    spellings.check_types(syntax, type_of)

    sql = keep_missing(syntax, type_of)
    guarded = syntax if sql == syntax.sql else Syntax(engine, sql, text)
    return Expression(sql, _on_row(guarded, columns), tuple(dict.fromkeys(columns[name] for name in names)))


def _on_row(syntax: Syntax, columns: Mapping[str, str]) -> str:
    """The expression with a field of the macro's row in place of each column."""
    by_start = {token.start: token for token in syntax.tokens}
    edits = set()
    for node in column_nodes(syntax.root):
        name, token = node["column_names"][0], by_start.get(syntax.start(node))
        if token is None or token.name != name:
            message = f"The term '{syntax.text}' cannot be stored. Compute it in the query instead."
            raise ModelError(message, about=syntax.text)
        edits.add(Edit(token.start, token.end, f"({_field(columns[name.lower()])})"))
    return splice(syntax.sql, edits)


def _field(column: str) -> str:
    return f"{ROW}[{literal(column)}]"  # `r.x` would fail inside a subquery


def _r_meanings(tokens: list[Token]) -> Iterator[Edit]:
    for index, token in enumerate(tokens):
        is_call = index + 1 < len(tokens) and tokens[index + 1].text == "("
        if is_call and token.word == "I":
            yield Edit(token.start, token.end, "")
        elif is_call and token.word == "LOG":
            if len(list(split(tokens[index + 2 : closing(tokens, index + 1)], ","))) > 1:
                raise ModelError("R and SQL order the arguments of log(a, b) differently. Write log(x) / log(base).")
            yield Edit(token.start, token.end, "ln")
        elif is_call and token.word == "ROUND":
            yield from _round_as_r(tokens, index)
        elif token.text in ("^", "**"):
            # In R a power binds before a sign, and from the right.
            start, end = _operand_start(tokens, index - 1), _exponent_end(tokens, index + 1)
            yield from (Edit(start, start, "("), Edit(token.start, token.end, " ^ ("), Edit(end, end, "))"))


def _round_as_r(tokens: list[Token], index: int) -> Iterator[Edit]:
    """R takes a half to the even side, where SQL takes it away from zero."""
    name, opener, closer = tokens[index], tokens[index + 1], tokens[closing(tokens, index + 1)]
    value, *digits = split(tokens[index + 2 : closing(tokens, index + 1)], ",")
    if not digits:
        yield from (Edit(name.start, name.end, "round_even"), Edit(closer.start, closer.end, ", 0)"))
        return
    comma = tokens[index + 2 + len(value)]
    yield Edit(name.start, opener.end, "list_transform([[CAST(")
    yield Edit(comma.start, comma.end, " AS DOUBLE), pow(10, ")
    yield Edit(closer.start, closer.end, f")]], {_NEARER_NEIGHBOUR})[1]")


def _depth(token: Token) -> int:
    return (token.text in OPENERS or token.word == "CASE") - (token.text in CLOSERS or token.word == "END")


def _other_end(tokens: list[Token], index: int, direction: int) -> int:
    """Skip a bracket or a CASE, forwards or backwards. Any other token is its own other end."""
    depth = 0
    while 0 <= index < len(tokens) and (depth := depth + _depth(tokens[index]) * direction) > 0:
        index += direction
    if not 0 <= index < len(tokens) or depth < 0:
        raise ModelError("A ^ needs a value on each side.")
    return index


def _operand_start(tokens: list[Token], index: int) -> int:
    while True:
        index = _other_end(tokens, index, -1)
        before = tokens[index - 1] if index else Token("operator", "", 0)
        if before.text in ("::", "."):
            index -= 2
        elif tokens[index].text in ("(", "[") and (before.text in CLOSERS or _takes_brackets(before)):
            index -= 1
        else:
            return tokens[index].start


def _takes_brackets(token: Token) -> bool:
    return token.is_name and token.word not in ("AND", "OR", "NOT", "WHEN", "THEN", "ELSE", "CASE", "BETWEEN", "FROM")


def _exponent_end(tokens: list[Token], index: int) -> int:
    while True:
        while index < len(tokens) and tokens[index].text in ("+", "-"):
            index += 1
        index = _other_end(tokens, index, 1)
        following = tokens[index + 1].text if index + 1 < len(tokens) else ""
        if following not in ("(", "[", "::", ".", "^", "**"):
            return tokens[index].end
        index += 1 if following in OPENERS else 2


def _check_one_row(engine: Engine, nodes: list[Node], text: str) -> None:
    kinds = {"SUBQUERY": "a subquery", "WINDOW": "a window", "STAR": "several columns", "PARAMETER": "a parameter"}
    for node in nodes:
        if node.get("class") in kinds:
            raise _not_one_row(text, kinds[node["class"]])
    calls = [node for node in nodes if node.get("class") == "FUNCTION" and not node.get("is_operator")]
    if "model" in (token.name.lower() for token, dot in pairwise(tokenize(text)) if dot.text == "."):
        raise _not_one_row(text, "a model, which may be refitted")
    names = sorted({node["function_name"].lower() for node in calls} - _PLAIN)
    if not names:
        return
    for name, kind, stability, internal in engine.execute(
        "SELECT function_name, function_type, stability, internal FROM duckdb_functions() "
        "WHERE list_contains(?, lower(function_name)) AND schema_name <> 'model'",
        [names],
    ):
        if kind == "aggregate":
            raise _not_one_row(text, f"the aggregate {name}()")
        if stability not in (None, "CONSISTENT") and name != "error":
            raise _not_one_row(text, f"{name}(), which changes from run to run")
        if kind == "macro" and not internal:  # redefining it would quietly change the saved model
            raise _not_one_row(text, f"the macro {name}(), which may be redefined")


def _not_one_row(text: str, what: str) -> ModelError:
    message = f"A term depends on one row only, but '{text}' uses {what}. Compute it in the query, and name it there."
    return ModelError(message, about=text)
