"""DuckDB's syntax tree of one expression, and where each of its nodes stands in the text."""

import json
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.sql.brackets import is_balanced
from footsql.sql.tokens import Token, span, tokenize

Node = dict[str, Any]  # as json_serialize_sql() writes it
TypeOf = Callable[[str], str]  # gives the id of the type of some SQL, such as `decimal`

_SELECT = "SELECT "
_NOWHERE = 2**64 - 1  # the place of a node that the parser made up
_MOST_UNPLACED = 16  # tokens at either end of a node
# The ways to widen a run by some tokens before it and some after it, smallest first.
_WIDENINGS = sorted(product(range(_MOST_UNPLACED), repeat=2), key=sum)


class Syntax:
    """The tree of `sql`. Messages quote `text`, which is the term as the user typed it."""

    def __init__(self, engine: Engine, sql: str, text: str) -> None:
        self.engine = engine
        self.sql = sql
        self.text = text
        tree = self._parse(sql)
        if tree["error"]:
            hint = " Quote a name with double quotes." if "`" in text else ""
            raise ModelError(f"'{text}' is not a SQL expression: {tree['error_message']}.{hint}", about=text)
        self.root = _expression(tree)
        self.tokens = tokenize(sql)
        self._starts = [token.start for token in self.tokens]
        self._bytes = (_SELECT + sql).encode()

    def start(self, node: Node) -> int:
        """Return where a node's own token stands. The tree counts bytes, and this counts characters."""
        before = self._bytes[len(_SELECT) : node["query_location"]]
        return len(before.decode())

    def span(self, node: Node) -> tuple[int, int]:
        """Return where a node starts and ends, with all that is under it."""
        places = [self.start(each) for each in walk(node) if is_written(each)]
        first = self._token_index(min(places))
        last = self._token_index(max(places))
        # The tree does not place every token: not a bracket, an END or the NULL of IS NULL. So widen until it parses.
        wanted = _shape(node)
        for before, after in _WIDENINGS:
            start = max(first - before, 0)
            run = self.tokens[start : last + after + 1]
            if is_balanced(run) and self._shape_of(run) == wanted:
                return run[0].start, run[-1].end
        raise self.cannot_be_stored()

    def sql_of(self, node: Node) -> str:
        start, end = self.span(node)
        return self.sql[start:end]

    def cannot_be_stored(self) -> ModelError:
        message = f"The term '{self.text}' cannot be stored. Compute it in the query instead."
        return ModelError(message, about=self.text)

    def _token_index(self, place: int) -> int:
        return bisect_right(self._starts, place) - 1

    def _shape_of(self, run: list[Token]) -> object:
        """Return the shape of these tokens' tree, or None if they do not parse."""
        tree = self._parse(span(self.sql, run))
        if tree["error"]:
            return None
        return _shape(_expression(tree))

    def _parse(self, sql: str) -> Node:
        rows = self.engine.execute("SELECT json_serialize_sql(?)", [_SELECT + sql])
        tree: Node = json.loads(rows[0][0])
        return tree


def is_written(node: Node) -> bool:
    """Say whether a node has text of its own, which the `=` in `CASE a WHEN 1` has not."""
    place: int = node.get("query_location", _NOWHERE)
    return place != _NOWHERE


def is_column(node: Node) -> bool:
    return bool(node["class"] == "COLUMN_REF")


def column_name(node: Node) -> str:
    """Return the name in a reference to a column, less any fields that follow it."""
    return str(node["column_names"][0])


def name_of(node: Node) -> str:
    """Return a function's or an arithmetic operator's name, or any other node's type, such as OPERATOR_IS_NULL."""
    if node["class"] == "FUNCTION":
        return str(node["function_name"]).lower()
    return str(node["type"])


def children(node: Node) -> list[Node]:
    """Return a node's operands, which the type of a cast is not."""
    values = [value for key, value in node.items() if key != "type_expr"]
    return _nearest_nodes(values)


def walk(node: Node) -> Iterator[Node]:
    """Yield the node and all that are under it, each before its own children."""
    waiting = [node]
    while waiting:
        current = waiting.pop()
        yield current
        below = _nearest_nodes(list(current.values()))
        waiting.extend(reversed(below))


def column_nodes(node: Node) -> list[Node]:
    """Return the references to columns, which a lambda's parameters are not."""
    references = []
    parameters = set()
    for each in walk(node):
        if is_column(each):
            references.append(each)
        elif each["class"] == "LAMBDA":
            for parameter in filter(is_column, walk(each["lhs"])):
                parameters.add(column_name(parameter).lower())
    return [each for each in references if column_name(each).lower() not in parameters]


def _expression(tree: Node) -> Node:
    select = tree["statements"][0]["node"]
    expression: Node = select["select_list"][0]
    return expression


def _shape(value: object) -> object:
    """Return a tree without its places."""
    if isinstance(value, list):
        return [_shape(each) for each in value]
    if isinstance(value, dict):
        keys = [key for key in value if not key.startswith("query_location")]
        return {key: _shape(value[key]) for key in keys}
    return value


def _nearest_nodes(value: object) -> list[Node]:
    """Return the nodes in a piece of JSON, but not those under them."""
    if isinstance(value, dict):
        if "class" in value:
            return [value]
        value = list(value.values())
    nodes = []
    if isinstance(value, list):
        for each in value:
            nodes += _nearest_nodes(each)
    return nodes
