"""SQL for a model matrix's columns."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from footsql.formula.terms import Term
from footsql.models.design.design import Design, basis_of
from footsql.models.design.sql_arithmetic import Sql, equals
from footsql.sql.quoting import literal
from footsql.stats.arrays import Floats


def numeric_columns(design: Design, constant: Callable[[Floats], Sql]) -> dict[int, list[Any]]:
    """SQL for each numeric variable's columns. `constant` writes a number that differs by group."""
    numbers = {}
    for index, variable in enumerate(design.spec.formula.variables):
        numbers[index] = [Sql(variable.value(of_row=True))]
        if basis := basis_of(variable):
            numbers[index] = basis.columns(numbers[index][0], [constant(each) for each in design.constants[index].T])
    return numbers


def column_sql(design: Design, group: int, terms: Sequence[Term]) -> list[str]:
    """SQL for each of these terms' columns in a group's design matrix. A level that the group never saw gives NULL."""
    numbers = numeric_columns(design, lambda values: Sql(literal(values[group])))
    variables, columns = design.spec.formula.variables, []
    for term in terms:
        parts = []
        for index in term.variables:
            if index in design.levels:
                variable, labels = variables[index], design.group_levels(index, group)
                seen = (
                    f"{variable.value(of_row=True)} IN ({', '.join(variable.level(literal(each)) for each in labels)})"
                )
                dummies = (f"CASE WHEN {equals(variable, label)} THEN 1 WHEN {seen} THEN 0 END" for label in labels)
                parts.append(list(dummies)[index not in term.all_levels :])
            else:
                parts.append(numbers[index])
        columns += [f"({' * '.join(map(str, chosen)) or 1})" for chosen in product(*reversed(parts))]
    return columns
