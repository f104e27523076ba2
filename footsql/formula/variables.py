"""The variables of a formula: numbers, factors, and numbers that a basis spreads over several columns."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from duckdb.sqltypes import DuckDBPyType

from footsql.engine import Engine, Source
from footsql.errors import ModelError
from footsql.formula.expressions import read_expression
from footsql.formula.parser import formula_tokens
from footsql.formula.specials import checked_options, named_arguments, special_call
from footsql.sql.quoting import identifier

INTEGERS = {"tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger", "ubigint"}
NUMBERS = {*INTEGERS, "hugeint", "uhugeint", "float", "double", "decimal"}
TEXT_TYPES = {"varchar", "enum", "uuid"}
_UNUSABLE = {"list", "array", "struct", "map", "union", "blob", "bit", "variant", "tuple"}


@dataclass(frozen=True)
class Variable:
    label: str
    sql: str  # on the columns of the query
    row_sql: str  # on the fields of a stored macro's row
    columns: tuple[str, ...]  # those that it reads
    kind: str  # number, factor, offset, poly, ns, s or te
    type: str  # DuckDB's, such as DECIMAL(4,1)
    type_id: str  # such as decimal
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def is_factor(self) -> bool:
        return self.kind == "factor"

    @property
    def is_smooth(self) -> bool:
        return self.kind in ("s", "te")

    @property
    def bare_column(self) -> str | None:
        """The column that it is, or None if it is an expression."""
        return next((column for column in self.columns if self.sql == identifier(column)), None)

    @property
    def may_be_nan(self) -> bool:
        return not self.is_factor and self.type_id in NUMBERS

    def value(self, *, of_row: bool = False) -> str:
        """Return SQL for the variable: a DOUBLE, or for a factor the value that is compared with its levels."""
        sql = self.row_sql if of_row else self.sql
        if self.is_factor:
            return f"CAST({sql} AS VARCHAR)" if self.type_id in TEXT_TYPES else sql
        if self.type_id == "date":  # as in R: days since 1970
            return f"(epoch({sql}) / 86400)"
        if self.type_id.startswith(("time", "interval")):  # in seconds
            return f"epoch({sql})"
        return f"CAST({sql} AS DOUBLE)"

    def level(self, label_sql: str) -> str:
        """Return SQL that turns a level's label back into the factor's value."""
        if self.type_id in TEXT_TYPES:
            return label_sql
        return f"CAST({label_sql} AS {self.type})"


class Binder:
    """Reads variables against the columns of one query."""

    def __init__(self, engine: Engine, source: Source) -> None:
        self.engine = engine
        self.source = source
        self.types = engine.column_types(source)
        self.columns = {name.lower(): name for name in self.types}

    def quoted(self, text: str) -> str:
        """Quote an option that names a column, which it may do without quotes, spaces and all."""
        return identifier(text) if text.lower() in self.columns else text

    def term(self, text: str) -> Variable:
        """Read a variable on the right of the ~."""
        call = special_call(text)
        if call is None:
            return self.variable(text)
        arguments = named_arguments(call, text)
        inner_kind = "factor" if call.name == "factor" else "number"
        inner = self.variable(arguments.pop("x"), inner_kind)
        partners = {name: arguments.pop(name) for name in ("by", "y") if name in arguments}  # they join the term
        values = {name: self._constant(sql, text) for name, sql in arguments.items()}
        options = checked_options(call.name, values, text) | partners
        return replace(inner, label=text, kind=call.name, options=options)

    def variable(self, text: str, kind: str | None = None) -> Variable:
        """Read an expression. Without a `kind`, text is a factor and the rest are numbers."""
        if not formula_tokens(text):
            raise ModelError("An option is empty. Give it a column or a SQL expression.")
        expression = read_expression(self.engine, text, self.columns, self._type_id)
        is_column = expression.sql.startswith('"')  # anything else is in brackets
        if is_column:
            label = expression.columns[0]
            sql_type = self.types[label]
        else:
            label = text
            sql_type = self._type(expression.sql)

        is_text = sql_type.id in TEXT_TYPES
        if not kind:
            kind = "factor" if is_text else "number"
        if kind == "number" and is_text:
            raise ModelError(
                f"'{label}' is text, but a number is needed. Compare it, as in ({label} = 'yes'), or cast it, "
                f"as in {label}::DOUBLE.",
                about=text,
            )
        if sql_type.id in _UNUSABLE:
            raise ModelError(f"'{label}' is a {sql_type}, which a model cannot use. Pick a part of it.", about=text)
        return Variable(
            label=label,
            sql=expression.sql,
            row_sql=expression.row_sql,
            columns=expression.columns,
            kind=kind,
            type=str(sql_type),
            type_id=sql_type.id,
        )

    def _type(self, sql: str) -> DuckDBPyType:
        no_rows = self.engine.query(f"SELECT {sql} FROM {self.source} LIMIT 0")
        return no_rows.types[0]

    def _type_id(self, sql: str) -> str:
        if sql.isidentifier() and sql.lower() in self.columns:  # this saves a query
            column = self.columns[sql.lower()]
            return self.types[column].id
        return self._type(sql).id

    def _constant(self, sql: str, text: str) -> object:
        """Return the value of an argument of the special `text`."""
        sql = re.sub(r"(?s)^c\s*\((.*)\)$", r"[\1]", sql)  # R's way to write a list
        if sql in ("T", "F"):
            return sql == "T"
        expression = read_expression(self.engine, sql, self.columns, self._type_id)
        if expression.columns:
            raise ModelError(f"'{sql}' must be a constant in {text}.", about=text)
        rows = self.engine.query(f"SELECT {sql}\n").fetchall()
        return rows[0][0]
