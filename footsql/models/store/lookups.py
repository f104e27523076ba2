"""Writes SQL for numbers that depend on a row's cell: literals where they are few, and tables where they are many."""

from collections.abc import Callable

import numpy as np

from footsql.engine import Engine
from footsql.formula.variables import Variable
from footsql.models.design.design import Design, Factors
from footsql.models.design.sql_arithmetic import Sql, equals
from footsql.sql.quoting import literal
from footsql.sql.tokens import Edit, splice, tokenize
from footsql.stats.arrays import Bools, Floats

MOST_INLINE = 30  # cells


class Lookups:
    """The numbers behind one expression. A cell that was never seen gives NULL.

    `place` is given a table's query, and returns SQL that names the table.
    """

    def __init__(self, engine: Engine, design: Design, fitted: Bools, place: Callable[[str], str]) -> None:
        self.engine, self.design, self.fitted, self.place = engine, design, fitted, place
        self._tables: dict[Factors, list[Floats]] = {}

    def value(self, factors: Factors, values: Floats) -> Sql:
        """SQL for `values`, which has an entry for each of the design's cells of these factors."""
        cells = self.design.cells[factors]
        if self.design.spec.groups or len(cells) > MOST_INLINE:
            columns = self._tables.setdefault(factors, [])
            columns.append(values)
            return Sql(self._column(factors, len(columns) - 1))
        numbers = [literal(value) if np.isfinite(value) else "NULL::DOUBLE" for value in values.tolist()]
        if not factors:
            return Sql(numbers[0])
        variables, levels = self.design.spec.formula.variables, self.design.levels
        tests = [
            " AND ".join(equals(variables[i], levels[i][level]) for i, level in zip(factors, cell[1:]))
            for cell in cells
        ]
        return Sql(f"CASE {' '.join(f'WHEN {test} THEN {number}' for test, number in zip(tests, numbers))} END")

    def scalar(self, expression: str) -> str:
        """Finish an expression that uses these values."""
        sources = {factors: self._source(factors) for factors in self._tables}
        if sum(map(len, self._tables.values())) > 2:  # one subquery for all is then much quicker than one each
            return f"({self._select(expression, sources)})"
        subqueries = {
            column: f"({self._select(column, {factors: sources[factors]})})"
            for factors, columns in self._tables.items()
            for column in (self._column(factors, index) for index in range(len(columns)))
        }
        # By token, as a level or a term may hold the same text.
        found = [token for token in tokenize(expression) if token.text in subqueries] if subqueries else []
        return splice(expression, [Edit(token.start, token.end, subqueries[token.text]) for token in found])

    def select(self, columns: str) -> str:
        """Finish a select list that uses these values."""
        return self._select(columns, {factors: self._source(factors) for factors in self._tables})

    def _select(self, columns: str, sources: dict[Factors, str]) -> str:
        if not sources:
            return f"SELECT {columns}"
        tests = [
            f'{self._alias(factors)}."footsql key {position}" = {variable.value(of_row=True)}'
            for factors in sources
            for position, variable in enumerate(self._keys(factors))
        ]
        tables = ", ".join(f"{table} AS {self._alias(factors)}" for factors, table in sources.items())
        return f"SELECT {columns} FROM {tables} WHERE {' AND '.join(tests)}"

    # These names are odd so that they never hide the alias of the user's row.
    def _alias(self, factors: Factors) -> str:
        return f'"footsql table {list(self._tables).index(factors)}"'

    def _column(self, factors: Factors, index: int) -> str:
        return f'"footsql value {list(self._tables).index(factors)}.{index}"'

    def _keys(self, factors: Factors) -> list[Variable]:
        return [*self.design.spec.groups, *(self.design.spec.formula.variables[index] for index in factors)]

    def _source(self, factors: Factors) -> str:
        design = self.design
        keep = self.fitted[design.cells[factors][:, 0]]
        cells = design.cells[factors][keep]
        labels = list(np.array(design.groups, object)[cells[:, 0]].T)
        labels += [np.array(design.levels[index], object)[levels] for index, levels in zip(factors, cells.T[1:])]
        data = {f"k{position}": column for position, column in enumerate(labels)}
        data |= {f"v{index}": values[keep] for index, values in enumerate(self._tables[factors])}
        columns = [
            f'{key.level(f"k{position}")} AS "footsql key {position}"'
            for position, key in enumerate(self._keys(factors))
        ]
        columns += [f"v{index} AS {self._column(factors, index)}" for index in range(len(self._tables[factors]))]
        return self.place(f"SELECT {', '.join(columns)} FROM {self.engine.register(data)}")
