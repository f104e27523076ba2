"""Arithmetic and comparisons that write SQL rather than compute."""

from collections.abc import Sequence
from dataclasses import dataclass

from footsql.formula.variables import Variable
from footsql.sql.quoting import literal

_LONGEST_FLAT_SUM = 32


@dataclass(frozen=True)
class Sql:
    """A SQL expression with Python's arithmetic, so that code written for arrays can write SQL."""

    text: str

    def __str__(self) -> str:
        return self.text

    def _apply(self, operator: str, other: "Sql | float") -> "Sql":
        operand = other if isinstance(other, Sql) else literal(other)
        return Sql(f"({self} {operator} {operand})")

    def __add__(self, other: "Sql | float") -> "Sql":
        return self._apply("+", other)

    def __sub__(self, other: "Sql | float") -> "Sql":
        return self._apply("-", other)

    def __mul__(self, other: "Sql | float") -> "Sql":
        return self._apply("*", other)

    def __truediv__(self, other: "Sql | float") -> "Sql":
        return self._apply("/", other)

    def __pow__(self, power: int) -> "Sql":
        if power == 1:
            return self
        return self._apply("^", power)

    def clip(self, low: "Sql | float | None", high: "Sql | float | None") -> "Sql":
        if low is None:  # least() would skip a NULL, and a missing value must stay missing
            excess = Sql(f"greatest({self} - {high}, 0)")
            return self - excess
        floored = Sql(f"greatest({self}, {low})")
        if high is None:
            return floored
        return Sql(f"least({floored}, {high})")


def total(parts: Sequence[Sql | str]) -> str:
    """A sum, in balanced brackets when it is long, as DuckDB limits the depth of an expression."""
    if not parts:
        parts = [literal(0.0)]
    elif len(parts) > _LONGEST_FLAT_SUM:
        middle = len(parts) // 2
        parts = [total(parts[:middle]), total(parts[middle:])]
    return "(" + " + ".join(map(str, parts)) + ")"


def equals(variable: Variable, label: str) -> str:
    """SQL for whether the row has this level."""
    level = variable.level(literal(label))
    return f"{variable.value(of_row=True)} = {level}"
