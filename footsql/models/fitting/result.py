"""What every model type gives back."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Fit:
    """One fitted model, or one group of a grouped model. Only `coefficients` is required.

    `coefficients` maps each term to its estimate; a pandas Series will do. Give `std_errors` or, for intervals on
    predictions too, `covariance` (or a matrix L with L L' the covariance, as `covariance_root`), in the same order.
    With a finite `df` the tests are t tests. Terms in `shrunk` get an interval but no test.

    `link` ('identity', 'logit' or 'log') says that the model is the formula's equation on that scale, and footsql
    writes the macro. Any other model gives its macro as `sql`, an expression on the row `r`, such as `r['x'] * 2`.
    `state` is anything that JSON can hold, kept for the type's own table functions.
    """

    coefficients: Mapping[str, float] | Any
    metrics: Mapping[str, float] = field(default_factory=dict)
    std_errors: Any = None
    covariance: Any = None
    covariance_root: Any = None
    df: float = math.inf
    shrunk: Collection[str] = ()
    link: str | None = None
    sql: str | None = None
    equation: str | None = None  # for people to read; footsql writes one for a `link`
    notes: Sequence[str] = ()
    state: Any = None
