"""The part of a model's equation that moves with one column, as a curve over that column's training range."""

from collections.abc import Mapping

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError
from footsql.models.design.column_sql import column_sql
from footsql.models.fitting.result import Fit
from footsql.models.functions.sources import as_rows, columns_under
from footsql.models.store.model import Model
from footsql.sql.quoting import identifier, literal
from footsql.stats.arrays import Floats, Ints
from footsql.stats.turns import Curve

_STEPS = 1000


class PartialEffect:
    """The terms and offsets that read a column. All the others only shift the curve, so they are left out."""

    def __init__(self, model: Model, column: str) -> None:
        self._model = model
        self._column = column
        formula = model.design.spec.formula
        self._offsets = [offset for offset in formula.offsets if column in offset.columns]
        self.terms = []
        involved = list(self._offsets)
        for term in formula.terms:
            variables = [formula.variables[index] for index in term.variables]
            if column in columns_under(variables):
                self.terms.append(term)
                involved += variables
        self._interacting = [name for name in columns_under(involved) if name != column]

    def fixed_by(self, at: Mapping[str, object], subject: str) -> list[str]:
        """Return SQL that gives each interacting column its value in `at`. `subject` is what depends on them."""
        given = {name.lower(): value for name, value in at.items()}
        selected = []
        for name in self._interacting:
            if name.lower() not in given:
                message = f"{subject} depends on {name}. Fix it, as in at := {{{literal(name)}: ...}}."
                raise ModelError(message, about=self._column)
            selected.append(f"{literal(given[name.lower()])} AS {identifier(name)}")
        return selected

    def curves(self, engine: Engine, fits: list[Fit | None], fixed: list[str]) -> dict[int, Curve]:
        """Return each fitted group's curve. `fixed` comes from `fixed_by`."""
        low, high = self._model.record.ranges[self._column]
        x = np.linspace(low, high, _STEPS + 1)
        selected = [f"x AS {identifier(self._column)}", *fixed]
        points = engine.register({"x": x})
        grid = Source(f"SELECT {', '.join(selected)} FROM {points}")
        curves = {}
        for group, fit in enumerate(fits):
            if fit is not None:
                matrix = self.model_matrix(engine, grid, group)
                curves[group] = self._curve(x, matrix, fit, self._positions(group))
        return curves

    def model_matrix(self, engine: Engine, grid: Source, group: int) -> Floats:
        """Return (points, columns + offsets): the terms' columns and then the offsets, at each point of the grid."""
        design = self._model.design
        columns = list(column_sql(design, group, self.terms))
        columns += [offset.value(of_row=True) for offset in self._offsets]
        # A last column of zeros keeps the query valid for a group in which the terms have no columns.
        selected = [f"CAST({sql} AS DOUBLE)" for sql in [*columns, "0"]]
        query = f"SELECT {', '.join(selected)} FROM {as_rows(grid)}"
        rows = engine.query(query).fetchall()
        matrix = np.array(rows, float)[:, :-1]
        has_empty_column = np.isnan(matrix).all(axis=0).any()
        if has_empty_column and not design.spec.groups:  # one group may well lack a level that others have
            raise ModelError("`at` has a level that the fit never saw, or a NULL. Check its values.", about="at")
        return matrix

    def _positions(self, group: int) -> Ints:
        """Return where the terms' coefficients stand among all of a group's."""
        design = self._model.design
        is_chosen = [term in self.terms for term in design.spec.formula.terms]
        widths = np.diff(design.starts[:, group])
        return np.flatnonzero(np.repeat(is_chosen, widths))

    def _curve(self, x: Floats, matrix: Floats, fit: Fit, positions: Ints) -> Curve:
        """The heights are X beta. Where the coefficients' covariance is L L', the heights' has the root X L."""
        coefficients = np.nan_to_num(list(fit.coefficients.values()))  # an aliased term adds nothing
        beta = np.append(coefficients[positions], np.ones(len(self._offsets)))
        root = np.full((len(positions), 1), np.nan)
        if fit.covariance_root is not None:
            root = fit.covariance_root[positions]
        is_known = np.isfinite(matrix).all(axis=1)
        heights = matrix[is_known] @ beta
        heights_root = matrix[is_known, : len(positions)] @ root  # offsets have no error
        return Curve(x[is_known], heights, heights_root, fit.df, self._model.confidence)
