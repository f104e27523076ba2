"""Shapiro and Wilk's test, by the approximations of Royston (1995) that R's `shapiro.test` uses.

SciPy has it too, but importing `scipy.stats` takes longer than all the rest of a command.
"""

import numpy as np
from numpy.polynomial.polynomial import polyval

from footsql.stats.arrays import Floats

SHAPIRO_ROWS = range(3, 5001)
# Polynomials in 1 / sqrt(n), that correct the weights of the largest value and of the next.
_CORRECTIONS = (
    (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)


def shapiro_wilk(values: Floats) -> tuple[float, float]:
    """W, the squared correlation of the sorted values with weights like normal scores, and its p-value."""
    statistic = min(float(np.corrcoef(np.sort(values), _weights(len(values)))[0, 1]) ** 2, 1.0)
    return statistic, _p_value(statistic, len(values))


def _weights(n: int) -> Floats:
    from scipy.special import ndtri

    scores: Floats = ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    if n == 3:
        return scores
    scores /= np.linalg.norm(scores)
    ends = 2 if n > 5 else 1
    largest_first = scores[::-1][:ends] + [polyval(n**-0.5, terms) for terms in _CORRECTIONS[:ends]]
    middle = scores[ends:-ends]
    middle *= np.sqrt(1 - 2 * largest_first @ largest_first) / np.linalg.norm(middle)  # all have a length of one
    return np.concatenate([-largest_first, middle, largest_first[::-1]])


def _p_value(statistic: float, n: int) -> float:
    """It is exact for three values. For more, a transformation of W is nearly normal."""
    from scipy.special import ndtr

    if n == 3:
        return max(0.0, float(6 / np.pi * np.arcsin(np.sqrt(statistic)) - 2))
    if statistic == 1:
        return 1.0
    transformed = np.log1p(-statistic)
    if n <= 11:
        transformed = -np.log(0.459 * n - 2.273 - transformed)
        mean = polyval(n, (0.544, -0.39978, 0.025054, -6.714e-4))
        log_deviation = polyval(n, (1.3822, -0.77857, 0.062767, -0.0020322))
    else:
        mean = polyval(np.log(n), (-1.5861, -0.31082, -0.083751, 0.0038915))
        log_deviation = polyval(np.log(n), (-0.4803, -0.082676, 0.0030302))
    return float(ndtr((mean - transformed) / np.exp(log_deviation)))
