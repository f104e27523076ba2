"""Makes a term missing where an input is, unless the term asks about NULL itself.

SQL alone would not: `least` skips a NULL, `CASE` takes its `ELSE`, and NaN is greater than every number.
"""

from collections.abc import Callable, Iterator

from footsql.errors import ModelError
from footsql.formula.parser import MAX_LENGTH
from footsql.formula.syntax import Node, Syntax, children, column_nodes, is_written, name_of, walk
from footsql.sql.tokens import Edit, splice

_ASKS_NULL = {
    *("OPERATOR_COALESCE", "OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL"),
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


def keep_missing(syntax: Syntax, type_of: Callable[[str], str]) -> str:
    """The expression with its guards. `type_of` gives the id of the type of a part of it."""
    return _Guards(syntax, type_of).sql()


class _Guards:
    """Guards the whole term, and each part that is worked out apart: a branch, or what `coalesce` asks about."""

    def __init__(self, syntax: Syntax, type_of: Callable[[str], str]) -> None:
        self.syntax, self.type_of = syntax, type_of
        self.edits: list[Edit] = []
        questions = [node for node in walk(syntax.root) if name_of(node) in _ASKS]
        self.asked = {_column(each) for question in questions for each in column_nodes(question)}

    def sql(self) -> str:
        root = self.syntax.root
        if all(name_of(node) in _PASSES_GAPS_ON for node in walk(root)):
            return self.syntax.sql
        columns = [self.syntax.sql_of(node) for node in column_nodes(root) if _column(node) not in self.asked]
        computed = [sql for node, sql in self._inputs(root) if node["class"] != "COLUMN_REF"]
        guard = self._guard([*columns, *computed])
        sql = splice(self.syntax.sql, self.edits)
        return f"({guard}{sql} END)" if guard else sql

    def _inputs(self, node: Node, is_hidden: bool = False) -> Iterator[tuple[Node, str]]:
        """The values, innermost first, whose gap something above them would hide. Guards the parts on the way."""
        name, first_edit = name_of(node), len(self.edits)
        if node["class"] == "LAMBDA" or not column_nodes(node):
            return
        for position, child in enumerate(children(node)):
            is_branch = node["class"] == "CONJUNCTION" or (name in ("CASE_EXPR", "if") and position > 0)
            if is_branch or name in _ASKS:
                self._guard_part(child, nan_is_null=name in _ASKS_NULL)
            elif name == "OPERATOR_NOT":  # it stands for its operand, which in `a NOT IN b` has no text of its own
                yield from self._inputs(child)
            else:
                yield from self._inputs(child, is_hidden or name not in _PASSES_GAPS_ON)
        if is_hidden and is_written(node) and _may_be_missing(node):
            start, end = self.syntax.span(node)
            inner = [Edit(edit.start - start, edit.end - start, edit.text) for edit in self.edits[first_edit:]]
            yield node, splice(self.syntax.sql[start:end], inner)

    def _guard_part(self, node: Node, nan_is_null: bool) -> None:
        if not is_written(node):
            for child in children(node):
                self._guard_part(child, nan_is_null)
            return
        first_edit = len(self.edits)
        # The whole term's guard has the columns that nothing asks about.
        inputs = [
            sql for each, sql in self._inputs(node) if each["class"] != "COLUMN_REF" or _column(each) in self.asked
        ]
        guard = self._guard(inputs)
        before, after = (f"({guard}", " END)") if guard else ("", "")
        if nan_is_null and column_nodes(node) and self.type_of(self.syntax.sql_of(node)) in _FLOATS:
            before, after = f"nullif({before}", f"{after}, 'NaN')"
        if before:
            start, end = self.syntax.span(node)
            self.edits.insert(first_edit, Edit(start, start, before))
            self.edits.append(Edit(end, end, after))

    def _guard(self, inputs: list[str]) -> str:
        """The start of a CASE that is NULL if any input is missing. A branch each, as one may fail on another's gap."""
        if sum(map(len, inputs)) > MAX_LENGTH:  # a guard repeats its inputs, and they may hold guards
            text = self.syntax.text
            raise ModelError(f"The term '{text}' is too deeply nested. Compute it in the query.", about=text)
        tests = [
            f"coalesce(isnan({sql}), true)" if self.type_of(sql) in _NUMBERS else f"({sql}) IS NULL"
            for sql in dict.fromkeys(inputs)
        ]
        branches = "".join(f"WHEN {test} THEN NULL " for test in tests)
        return f"CASE {branches}ELSE " if tests else ""


def _may_be_missing(node: Node) -> bool:
    if node["class"] == "CAST":
        return bool(node["try_cast"])
    is_test = node["class"] in ("COMPARISON", "BETWEEN") or name_of(node) in (
        "OPERATOR_IS_NULL",
        "OPERATOR_IS_NOT_NULL",
    )
    return not is_test and name_of(node) not in _MAKES_NO_GAPS


def _column(node: Node) -> tuple[str, ...]:
    return tuple(name.lower() for name in node["column_names"])
