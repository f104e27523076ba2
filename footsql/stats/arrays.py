"""The kinds of NumPy array. Each function's docstring gives the shapes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]  # of any width
Bools = NDArray[np.bool_]
