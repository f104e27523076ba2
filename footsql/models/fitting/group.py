"""The training rows of one group, whole, for the types that do not run on the solver."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footsql.formula.variables import Variable
from footsql.models.design.coding import factor_levels
from footsql.models.design.column_sql import column_sql
from footsql.models.fitting.training import Training
from footsql.stats.arrays import Floats, Ints
from footsql.stats.blocks import Block


@dataclass(frozen=True)
class Group:
    """What a type that takes 'arrays' is given."""

    training: Training
    number: int
    blocks: Sequence[Block]

    @property
    def rows(self) -> int:
        return int(self.training.counts[self.number])

    @cached_property
    def names(self) -> list[str]:
        """Of the columns of `x`."""
        return self.training.design.names(self.number)

    @property
    def sql(self) -> dict[str, str]:
        """Each column as an expression on a row, by name."""
        design = self.training.design
        return dict(zip(self.names, column_sql(design, self.number, design.spec.formula.terms)))

    @cached_property
    def x(self) -> Floats:
        """The model matrix, (rows, columns)."""
        return np.hstack([block.stacked_columns()[:, 0] for block in self.blocks]).T

    @property
    def response(self) -> Variable:
        response = self.training.frame.spec.formula.response
        assert response is not None
        return response

    @cached_property
    def y(self) -> Floats:
        """A response that is a number."""
        return self.joined("y")

    def text_response(self) -> tuple[list[str], Ints]:
        """A response that is text: its levels in all groups, and each row's place among them."""
        labels, recoding = factor_levels(self.training.engine, self.training.frame, self.response)
        return labels, recoding[self.joined("y")]

    def joined(self, field: str) -> NDArray[Any]:
        """One field of the blocks, as one array of rows."""
        return np.concatenate([getattr(block, field)[0] for block in self.blocks])
