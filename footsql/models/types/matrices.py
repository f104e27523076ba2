"""What the types outside the solver share: a full-rank, well-scaled matrix, and the way back from it."""

from dataclasses import dataclass

import numpy as np

from footsql.errors import ModelError, counted
from footsql.models.fitting.group import Group
from footsql.models.types.inference import aliased_note
from footsql.stats.arrays import Floats
from footsql.stats.blocks import Data
from footsql.stats.families import Family
from footsql.stats.matrix import multiply
from footsql.stats.solver import solve

# From either of these, one decomposition of the columns may take a second.
_LONG_CELLS = 5e6  # rows times columns
_LONG_PRODUCTS = 5e8  # rows times columns squared


@dataclass(frozen=True)
class Orthonormal:
    """Uncorrelated columns of unit size that span the formula's: `columns = x @ back`. An intercept stays first."""

    columns: Floats  # (rows, rank)
    back: Floats  # (terms, rank): takes coefficients of `columns` to the formula's; zero rows for collinear terms
    names: list[str]  # of the terms

    def coefficients(self, beta: Floats) -> dict[str, float]:
        """The formula's coefficients, from those of `columns`. A collinear term's is NaN."""
        is_kept = self.back.any(axis=1)
        estimates = np.where(is_kept, self.back @ beta, np.nan)
        return dict(zip(self.names, estimates.tolist()))

    @property
    def is_large(self) -> bool:
        """Whether one step of a library's fit may take too long to wait for after a cancel."""
        cells = self.columns.size
        rank = len(self.columns.T)
        return cells > _LONG_CELLS or cells * rank > _LONG_PRODUCTS

    @property
    def notes(self) -> list[str]:
        collinear = [name for name, row in zip(self.names, self.back) if not row.any()]
        return aliased_note(collinear)


def orthonormal(group: Group) -> Orthonormal:
    """Their methods need full rank, and are sensitive to scale.

    Least squares on any response finds the collinear terms, and a root R of the inverse of X'X for the others.
    Then (X R)'(X R) is the identity, so each column of X R sqrt(rows) has a mean square of one.
    """
    rows, terms = group.x.shape
    has_intercept = group.names[0] == "(Intercept)"
    # The solver's arrays have a leading axis of groups, and here there is one group.
    data = Data.from_arrays(group.x[None], np.zeros((1, rows)), intercept=has_intercept)
    solution = solve(data, Family())
    is_kept = solution.kept[0]
    if is_kept.sum() >= rows:
        raise ModelError(
            f"{counted(rows, 'row')} are too few for {counted(terms, 'term')}. Use more rows or fewer terms."
        )
    root = solution.root[:, :, is_kept] * np.sqrt(rows)
    block = data.blocks[0]()
    scaled_x = solution.coordinates.matrix(block).dense.mT
    columns = multiply(scaled_x, root)[0]
    back = solution.restore(root)[0]
    return Orthonormal(columns, back, group.names)
