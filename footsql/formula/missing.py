"""Makes a term missing where an input is, unless the term asks about NULL itself.

SQL alone would not: `least` skips a NULL, `CASE` takes its `ELSE`, and NaN is greater than every number.
"""

from collections.abc import Iterator

from footsql.errors import ModelError
from footsql.formula.parser import MAX_LENGTH
from footsql.formula.syntax import Node, Syntax, TypeOf, children, column_nodes, is_column, is_written, name_of, walk
from footsql.sql.tokens import Edit, insert_at, splice

_NULL_TESTS = ("OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL")
_ASKS_NULL = {
    *("OPERATOR_COALESCE", *_NULL_TESTS),
    *("COMPARE_DISTINCT_FROM", "COMPARE_NOT_DISTINCT_FROM"),  # IS TRUE and IS FALSE too
}
_ASKS = {*_ASKS_NULL, "isnan", "isfinite"}
# These give NULL for NULL and NaN for NaN, so a term made of them alone needs no guard.
_PASSES_GAPS_ON = {
    *("COLUMN_REF", "VALUE_CONSTANT", "+", "-", "*", "/", "^", "pow", "power"),
    *("ln", "log2", "log10", "exp", "sqrt", "abs", "sin", "cos", "atan2", "floor", "ceil", "round_even"),
}
# These give a value whenever their operands have one, unlike 0 / 0 or nullif().
_MAKES_NO_GAPS = {"isnan", "isfinite", "+", "-", "*", "abs", "exp", "least", "greatest", "list_value"}
_FLOATS = {"float", "double"}
_NUMBERS = {*_FLOATS, "decimal", "tinyint", "smallint", "integer", "bigint"}  # a whole number may be scored as a DOUBLE


def keep_missing(syntax: Syntax, type_of: TypeOf) -> str:
    """Return the expression with its guards. A guard is a CASE that gives NULL if an input is missing."""
    if all(name_of(node) in _PASSES_GAPS_ON for node in walk(syntax.root)):
        return syntax.sql
    return _Guards(syntax, type_of).sql()


class _Guards:
    """Guards the whole term, and each part that is worked out apart: a branch, or what `coalesce` asks about."""

    def __init__(self, syntax: Syntax, type_of: TypeOf) -> None:
        self.syntax = syntax
        self.type_of = type_of
        self.edits: list[Edit] = []
        self.asked: set[tuple[str, ...]] = set()  # the columns whose gaps the term asks about
        for node in walk(syntax.root):
            if name_of(node) in _ASKS:
                self.asked.update(map(_column_path, column_nodes(node)))

    def sql(self) -> str:
        root = self.syntax.root
        inputs = []
        for node in column_nodes(root):
            if not self._is_asked_about(node):
                inputs.append(self.syntax.sql_of(node))
        for node, sql in self._hidden_inputs(root):
            if not is_column(node):
                inputs.append(sql)
        guard = self._guard(inputs)
        body = splice(self.syntax.sql, self.edits)
        return f"({guard}{body} END)" if guard else body

    def _is_asked_about(self, column: Node) -> bool:
        return _column_path(column) in self.asked

    def _hidden_inputs(self, node: Node, is_hidden: bool = False) -> Iterator[tuple[Node, str]]:
        """Yield the values, innermost first, whose gap something above them would hide. Guard the parts on the way."""
        if node["class"] == "LAMBDA" or not column_nodes(node):
            return
        name = name_of(node)
        first_edit = len(self.edits)
        for position, child in enumerate(children(node)):
            if _is_branch(node, position) or name in _ASKS:
                self._guard_part(child, nan_is_null=name in _ASKS_NULL)
            elif name == "OPERATOR_NOT":  # it stands for its operand, which in `a NOT IN b` has no text of its own
                yield from self._hidden_inputs(child)
            else:
                yield from self._hidden_inputs(child, is_hidden or name not in _PASSES_GAPS_ON)
        if is_hidden and is_written(node) and _may_be_missing(node):
            yield node, self._guarded_sql(node, self.edits[first_edit:])

    def _guarded_sql(self, node: Node, edits: list[Edit]) -> str:
        """Return a node's SQL with the edits that fall inside it."""
        start, end = self.syntax.span(node)
        edited = splice(self.syntax.sql[:end], edits)
        return edited[start:]

    def _guard_part(self, node: Node, nan_is_null: bool) -> None:
        if not is_written(node):
            for child in children(node):
                self._guard_part(child, nan_is_null)
            return
        first_edit = len(self.edits)
        inputs = []
        for each, sql in self._hidden_inputs(node):
            # The whole term's guard has the columns that nothing asks about.
            if not is_column(each) or self._is_asked_about(each):
                inputs.append(sql)

        before = after = ""
        if inputs:
            before = f"({self._guard(inputs)}"
            after = " END)"
        if nan_is_null and self._is_float(node):
            before = f"nullif({before}"
            after = f"{after}, 'NaN')"
        if before:
            start, end = self.syntax.span(node)
            # This guard opens before those inside it, and closes after them.
            self.edits.insert(first_edit, insert_at(start, before))
            self.edits.append(insert_at(end, after))

    def _is_float(self, node: Node) -> bool:
        if not column_nodes(node):
            return False
        return self.type_of(self.syntax.sql_of(node)) in _FLOATS

    def _guard(self, inputs: list[str]) -> str:
        """Return the start of a guard. Each input has its own WHEN, as one may fail on another's gap."""
        if not inputs:
            return ""
        if sum(map(len, inputs)) > MAX_LENGTH:  # a guard repeats its inputs, and they may hold guards
            text = self.syntax.text
            raise ModelError(f"The term '{text}' is too deeply nested. Compute it in the query.", about=text)
        branches = ""
        for sql in dict.fromkeys(inputs):
            branches += f"WHEN {self._is_missing(sql)} THEN NULL "
        return f"CASE {branches}ELSE "

    def _is_missing(self, sql: str) -> str:
        if self.type_of(sql) in _NUMBERS:
            return f"coalesce(isnan({sql}), true)"
        return f"({sql}) IS NULL"


def _is_branch(parent: Node, position: int) -> bool:
    """Say whether a node's child may go unused: a side of AND or OR, or all but the first test of a CASE."""
    if parent["class"] == "CONJUNCTION":
        return True
    return name_of(parent) in ("CASE_EXPR", "if") and position > 0


def _may_be_missing(node: Node) -> bool:
    """Say whether a node may be missing though its operands are not."""
    if node["class"] == "CAST":
        return bool(node["try_cast"])
    if node["class"] in ("COMPARISON", "BETWEEN"):
        return False
    name = name_of(node)
    return name not in _NULL_TESTS and name not in _MAKES_NO_GAPS


def _column_path(node: Node) -> tuple[str, ...]:
    return tuple(name.lower() for name in node["column_names"])
