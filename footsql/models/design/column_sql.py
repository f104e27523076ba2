"""Writes the columns of a model matrix as SQL on a row `r`."""

from collections.abc import Callable, Sequence
from itertools import product

from footsql.formula.terms import Term
from footsql.models.design.design import Design, basis_of, first_coded_level
from footsql.models.design.sql_arithmetic import Sql, equals
from footsql.sql.quoting import literal
from footsql.stats.arrays import Floats


def numeric_columns(design: Design, write_constant: Callable[[Floats], Sql]) -> dict[int, list[Sql]]:
    """SQL for each numeric variable's columns. `write_constant` is given a constant's value in each group."""
    columns = {}
    for index, variable in enumerate(design.spec.formula.variables):
        value = Sql(variable.value(of_row=True))
        basis = basis_of(variable)
        if basis is None:
            columns[index] = [value]
            continue
        constants = [write_constant(by_group) for by_group in design.constants[index].T]
        columns[index] = basis.columns(value, constants)
    return columns


def column_sql(design: Design, group: int, terms: Sequence[Term]) -> list[str]:
    """SQL for each of these terms' columns in a group's model matrix. A level that the group never saw gives NULL."""
    numbers = numeric_columns(design, lambda by_group: Sql(literal(by_group[group])))
    columns = []
    for term in terms:
        choices = []
        for index in reversed(term.variables):  # `product` varies its last argument fastest, and R its first variable
            if index in design.levels:
                choices.append(_dummies(design, group, term, index))
            else:
                choices.append(numbers[index])
        for chosen in product(*choices):
            multiplied = " * ".join(map(str, chosen)) or "1"
            columns.append(f"({multiplied})")
    return columns


def _dummies(design: Design, group: int, term: Term, index: int) -> list[Sql]:
    variable = design.spec.formula.variables[index]
    labels = design.group_levels(index, group)
    levels = ", ".join(variable.level(literal(label)) for label in labels)
    was_seen = f"{variable.value(of_row=True)} IN ({levels})"
    dummies = []
    for label in labels[first_coded_level(term, index) :]:
        is_level = equals(variable, label)
        dummies.append(Sql(f"CASE WHEN {is_level} THEN 1 WHEN {was_seen} THEN 0 END"))
    return dummies
