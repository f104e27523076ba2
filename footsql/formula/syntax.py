"""DuckDB's syntax tree of one expression, and where each of its nodes stands in the text."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from itertools import product
from typing import Any

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.sql.brackets import CLOSERS, OPENERS
from footsql.sql.tokens import span, tokenize

Node = dict[str, Any]
_SELECT = "SELECT "
_NOWHERE = 2**64 - 1  # the place of a node that the parser made up
_MOST_UNPLACED = 16  # tokens at either end of a node


class Syntax:
    """`sql` is parsed, and `text` is the term as the user typed it."""

    def __init__(self, engine: Engine, sql: str, text: str) -> None:
        self.engine, self.sql, self.text = engine, sql, text
        tree = self._parse(sql)
        if tree["error"]:
            hint = " Quote a name with double quotes." if "`" in text else ""
            raise ModelError(f"'{text}' is not a SQL expression: {tree['error_message']}.{hint}", about=text)
        self.root = _expression(tree)
        self.tokens = tokenize(sql)
        self._starts = [token.start for token in self.tokens]
        self._bytes = (_SELECT + sql).encode()

    def start(self, node: Node) -> int:
        """Where a node's own token stands."""
        return len(self._bytes[len(_SELECT) : node["query_location"]].decode())

    def span(self, node: Node) -> tuple[int, int]:
        """Where a node starts and ends, with all that is under it."""
        places = [self.start(each) for each in walk(node) if is_written(each)]
        first, last = (bisect_right(self._starts, place) - 1 for place in (min(places), max(places)))
        # The tree does not place every token: not a bracket, an END or the NULL of IS NULL. So widen until it parses.
        wanted = _shape(node)
        for before, after in sorted(product(range(_MOST_UNPLACED), repeat=2), key=sum):
            run = self.tokens[max(first - before, 0) : last + after + 1]
            if sum((token.text in OPENERS) - (token.text in CLOSERS) for token in run) == 0:
                tree = self._parse(span(self.sql, run))
                if not tree["error"] and _shape(_expression(tree)) == wanted:
                    return run[0].start, run[-1].end
        raise ModelError(f"The term '{self.text}' cannot be stored. Compute it in the query instead.", about=self.text)

    def sql_of(self, node: Node) -> str:
        start, end = self.span(node)
        return self.sql[start:end]

    def _parse(self, sql: str) -> Node:
        return dict(json.loads(self.engine.execute("SELECT json_serialize_sql(?)", [_SELECT + sql])[0][0]))


def is_written(node: Node) -> bool:
    """False for a node that has no text, such as the `=` in `CASE a WHEN 1`."""
    return bool(node.get("query_location", _NOWHERE) != _NOWHERE)


def name_of(node: Node) -> str:
    """A function's or an arithmetic operator's name, and for any other node its type, such as OPERATOR_IS_NULL."""
    return str(node["function_name"].lower() if node["class"] == "FUNCTION" else node["type"])


def children(node: Node) -> list[Node]:
    return [child for key, value in node.items() if key != "type_expr" for child in _nearest(value)]


def walk(node: Node) -> Iterator[Node]:
    """The node and all that are under it."""
    waiting = [node]
    while waiting:
        yield (each := waiting.pop())
        waiting += [child for value in reversed(each.values()) for child in reversed(_nearest(value))]


def column_nodes(node: Node) -> list[Node]:
    """The references to columns, which a lambda's parameters are not."""
    nodes = list(walk(node))
    parameters = [each for function in nodes if function["class"] == "LAMBDA" for each in walk(function["lhs"])]
    bound = {each["column_names"][0].lower() for each in parameters if each["class"] == "COLUMN_REF"}
    return [each for each in nodes if each["class"] == "COLUMN_REF" and each["column_names"][0].lower() not in bound]


def _expression(tree: Node) -> Node:
    return dict(tree["statements"][0]["node"]["select_list"][0])


def _shape(value: Any) -> Any:
    """A tree without its places."""
    if isinstance(value, dict):
        return {key: _shape(each) for key, each in value.items() if not key.startswith("query_location")}
    return [_shape(each) for each in value] if isinstance(value, list) else value


def _nearest(value: Any) -> list[Node]:
    if isinstance(value, dict):
        return [value] if "class" in value else _nearest(list(value.values()))
    return [node for each in value for node in _nearest(each)] if isinstance(value, list) else []
