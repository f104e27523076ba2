"""The kinds of array. Each function's docstring gives the shapes."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # SciPy is slow to import, and most fits have no sparse columns
    from scipy.sparse import csr_array as Sparse
else:
    Sparse: TypeAlias = Any

__all__ = ["Bools", "Floats", "Ints", "Sparse", "sum_by"]

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]  # of any width
Bools = NDArray[np.bool_]


def sum_by(labels: Ints, values: Floats, size: int = 0) -> Floats:
    """Add up the values of each label, from 0 to at least `size` - 1."""
    return np.bincount(labels, values, size).astype(np.float64, copy=False)
