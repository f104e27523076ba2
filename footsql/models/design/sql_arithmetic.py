"""Arithmetic that writes SQL."""

from dataclasses import dataclass
from typing import Any

from footsql.formula.variables import Variable
from footsql.sql.quoting import literal


@dataclass(frozen=True)
class Sql:
    """A SQL expression with Python's arithmetic, so that code written for arrays can write SQL."""

    text: str

    def __str__(self) -> str:
        return self.text

    def _with(self, operator: str, other: Any) -> "Sql":
        return Sql(f"({self} {operator} {other if isinstance(other, Sql) else literal(other)})")

    def __add__(self, other: Any) -> "Sql":
        return self._with("+", other)

    def __sub__(self, other: Any) -> "Sql":
        return self._with("-", other)

    def __mul__(self, other: Any) -> "Sql":
        return self._with("*", other)

    def __truediv__(self, other: Any) -> "Sql":
        return self._with("/", other)

    def __pow__(self, other: int) -> "Sql":
        return self if other == 1 else self._with("^", other)

    def clip(self, low: Any, high: Any) -> "Sql":
        if low is None:  # least() would skip a NULL, and a missing value must stay missing
            return self - Sql(f"greatest({self} - {high}, 0)")
        return Sql(f"greatest({self}, {low})" if high is None else f"least(greatest({self}, {low}), {high})")


def total(parts: list[Any]) -> str:
    """A sum, in balanced brackets when it is long, as DuckDB limits the depth of an expression."""
    if len(parts) > 32:
        parts = [total(parts[: len(parts) // 2]), total(parts[len(parts) // 2 :])]
    return "(" + " + ".join(map(str, parts or [literal(0.0)])) + ")"


def equals(variable: Variable, label: str) -> str:
    """SQL for whether the row has this level."""
    return f"{variable.value(of_row=True)} = {variable.level(literal(label))}"
