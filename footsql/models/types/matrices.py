"""What the types that run on statsmodels share: a full-rank, well-scaled matrix, and the way back from it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from footsql.errors import ModelError, counted
from footsql.models.types.inference import aliased_note
from footsql.stats.arrays import Floats
from footsql.stats.blocks import Data
from footsql.stats.families import Family
from footsql.stats.matrix import multiply
from footsql.stats.solver import solve

if TYPE_CHECKING:
    import pandas as pd

_LONG_CELLS, _LONG_PRODUCTS = 5e6, 5e8  # from these, one decomposition of the columns may take a second


@dataclass(frozen=True)
class Orthonormal:
    """Uncorrelated columns of unit size that span the formula's. An intercept stays first."""

    columns: Floats
    back: Floats  # takes coefficients of `columns` to the formula's; zero rows for collinear terms
    names: list[str]

    def coefficients(self, beta: Floats) -> dict[str, float]:
        return dict(zip(self.names, np.where(self.back.any(axis=1), self.back @ beta, np.nan)))

    @property
    def is_large(self) -> bool:
        """Whether one step of a library's fit may take too long to wait for after a cancel."""
        return self.columns.size > _LONG_CELLS or self.columns.size * self.columns.shape[1] > _LONG_PRODUCTS

    @property
    def notes(self) -> list[str]:
        return aliased_note([name for name, row in zip(self.names, self.back) if not row.any()])


def orthonormal(x: "pd.DataFrame") -> Orthonormal:
    """statsmodels would share a collinear effect out among its terms, and its optimisers are sensitive to scale."""
    values = x.to_numpy()
    data = Data.from_arrays(values[None], np.zeros((1, len(x))), intercept=x.columns[0] == "(Intercept)")
    solution = solve(data, Family())
    root = solution.root[:, :, solution.kept[0]] * np.sqrt(len(x))
    if root.shape[2] >= len(x):
        raise ModelError(
            f"{counted(len(x), 'row')} are too few for {counted(x.shape[1], 'term')}. Use more rows or fewer terms."
        )
    columns = multiply(solution.coordinates.matrix(data.blocks[0]()).dense.mT, root)[0]
    return Orthonormal(columns, solution.restore(root)[0], list(x.columns))
