"""The variables of a formula: numbers, factors, and numbers that `poly()` or `ns()` spread over several columns."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from footsql.engine import Engine, Source
from footsql.errors import ModelError, suggest
from footsql.formula.expressions import read_expression
from footsql.formula.parser import formula_tokens
from footsql.sql.brackets import closing
from footsql.sql.calls import Call, read_call
from footsql.sql.quoting import identifier, literal

MAX_DEGREE = 12
MAX_SPLINE_DF = 30

INTEGERS = {"tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger", "ubigint"}
NUMBERS = {*INTEGERS, "hugeint", "uhugeint", "float", "double", "decimal"}
_TEXT = {"varchar", "enum", "uuid"}
# The arguments of each special function, in order.
_SPECIALS = {
    "factor": ("x", "ref"),
    "offset": ("x",),
    "poly": ("x", "degree", "raw"),
    "ns": ("x", "df", "knots", "boundary_knots"),
}


@dataclass(frozen=True)
class Variable:
    label: str
    sql: str
    row_sql: str
    columns: tuple[str, ...]
    kind: str  # number, factor, offset, poly or ns
    type: str  # DuckDB's, such as DECIMAL(4,1)
    type_id: str  # such as decimal
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def is_factor(self) -> bool:
        return self.kind == "factor"

    @property
    def may_be_nan(self) -> bool:
        return not self.is_factor and self.type_id in NUMBERS

    def value(self, *, of_row: bool = False) -> str:
        """SQL for the variable: a DOUBLE, or for a factor the value that is compared with its levels."""
        sql = self.row_sql if of_row else self.sql
        if self.is_factor:
            return f"CAST({sql} AS VARCHAR)" if self.type_id in _TEXT else sql
        if self.type_id == "date":  # as in R: days since 1970
            return f"(epoch({sql}) / 86400)"
        return f"epoch({sql})" if self.type_id.startswith(("time", "interval")) else f"CAST({sql} AS DOUBLE)"

    def level(self, label_sql: str) -> str:
        """SQL that turns a level's label back into the factor's value."""
        return label_sql if self.type_id in _TEXT else f"CAST({label_sql} AS {self.type})"


class Binder:
    """Reads variables against the columns of one query."""

    def __init__(self, engine: Engine, source: Source) -> None:
        self.engine, self.source = engine, source
        self.types = engine.column_types(source)
        self.columns = {name.lower(): name for name in self.types}

    def quoted(self, text: str) -> str:
        """An option may name a column without quoting it, spaces and all."""
        return identifier(text) if text.lower() in self.columns else text

    def term(self, text: str) -> Variable:
        """Read a variable on the right of the ~."""
        call = _special_call(text)
        if call is None:
            return self.variable(text)
        arguments = _arguments(call, text)
        inner = self.variable(arguments.pop("x"), "factor" if call.name == "factor" else "number")
        options = {name: self._constant(sql, text) for name, sql in arguments.items()}
        return replace(inner, label=text, kind=call.name, options=_check_options(call.name, options, text))

    def variable(self, text: str, kind: str | None = None) -> Variable:
        """Read an expression. Without a `kind`, text is a factor and the rest are numbers."""
        if not formula_tokens(text):
            raise ModelError("An option is empty. Give it a column or a SQL expression.")
        expression = read_expression(self.engine, text, self.columns, self._type_id)
        is_column = expression.sql.startswith('"')
        type_ = self.types[expression.columns[0]] if is_column else self._type(expression.sql)
        label = expression.columns[0] if is_column else text
        kind = kind or ("factor" if type_.id in _TEXT else "number")
        if kind == "number" and type_.id in _TEXT:
            raise ModelError(
                f"'{label}' is text, but a number is needed. Compare it, as in ({label} = 'yes'), or cast it, "
                f"as in {label}::DOUBLE.",
                about=text,
            )
        if type_.id in ("list", "array", "struct", "map", "union", "blob", "bit", "variant", "tuple"):
            raise ModelError(f"'{label}' is a {type_}, which a model cannot use. Pick a part of it.", about=text)
        return Variable(label, expression.sql, expression.row_sql, expression.columns, kind, str(type_), type_.id)

    def _type(self, sql: str) -> Any:
        return self.engine.query(f"SELECT {sql} FROM {self.source} LIMIT 0").types[0]

    def _type_id(self, sql: str) -> str:
        column = self.columns.get(sql.lower()) if sql.isidentifier() else None
        return str((self.types[column] if column else self._type(sql)).id)

    def _constant(self, sql: str, text: str) -> Any:
        sql = re.sub(r"(?s)^c\s*\((.*)\)$", r"[\1]", sql)  # R's way to write a list
        if sql in ("T", "F"):
            return sql == "T"
        if read_expression(self.engine, sql, self.columns, self._type_id).columns:
            raise ModelError(f"'{sql}' must be a constant in {text}.", about=text)
        return self.engine.query(f"SELECT {sql}\n").fetchall()[0][0]


def _special_call(text: str) -> Call | None:
    text = re.sub(r"(?i)\bBoundary\.knots(?=\s*:?=)", "boundary_knots", text).removeprefix("as.")
    tokens = formula_tokens(text)
    if len(tokens) < 3 or tokens[0].text.lower() not in _SPECIALS or tokens[1].text != "(":
        return None
    if closing(tokens, 1) != len(tokens) - 1:
        raise ModelError(f"{tokens[0].text}() must be a whole term, but is part of '{text}'.", about=text)
    call = read_call(text, tokens, 0)[0]
    if call.arguments and call.arguments[0].name not in (None, "x"):  # factor(side = 'home') is a comparison
        first = call.arguments[0]
        whole = text[first.start : text.index(first.sql, first.start + len(first.name or "")) + len(first.sql)]
        call = replace(call, arguments=[replace(first, name=None, sql=whole), *call.arguments[1:]])
    return call


def _arguments(call: Call, text: str) -> dict[str, str]:
    names = _SPECIALS[call.name]
    if not 0 < len(call.arguments) <= len(names):
        raise ModelError(f"{call.name}() takes {', '.join(names)}, but the formula has {text}.", about=text)
    arguments = {argument.name or name: argument.sql for name, argument in zip(names, call.arguments)}
    for name in arguments.keys() - names:
        raise ModelError(f"{call.name}() has no argument '{name}'.{suggest(name, names)}", about=text)
    return arguments


def _check_options(kind: str, options: dict[str, Any], text: str) -> dict[str, Any]:
    def size(name: str, value: Any, most: int) -> int:
        if value not in range(1, most + 1):
            raise ModelError(f"The {name} in {text} must be a whole number from 1 to {most}.", about=text)
        return int(value)

    def numbers(name: str) -> list[float] | None:
        value = options.get(name)
        try:
            return None if value is None else [float(item) for item in (value if isinstance(value, list) else [value])]
        except (TypeError, ValueError):
            raise ModelError(f"The {name} in {text} must be a list of numbers.", about=text) from None

    if kind == "poly":
        return {"size": size("degree", options.get("degree", 1), MAX_DEGREE), "raw": bool(options.get("raw"))}
    if kind == "ns":
        knots, boundary = numbers("knots"), numbers("boundary_knots")
        if boundary is not None and len(boundary) != 2:
            raise ModelError(f"The boundary_knots in {text} must be two numbers.", about=text)
        df = len(knots) + 1 if knots else options.get("df", 1)
        return {"size": size("df", df, MAX_SPLINE_DF), "knots": knots, "boundary": boundary and sorted(boundary)}
    return {name: literal(value) if isinstance(value, bool) else str(value) for name, value in options.items()}
