"""Fits a mixed model by the method that suits its family."""

from collections.abc import Sequence

import numpy as np

from footsql.stats.blas import one_blas_thread
from footsql.stats.families import Family, NegativeBinomial
from footsql.stats.mixed.covariance import Covariances
from footsql.stats.mixed.laplace import Laplace
from footsql.stats.mixed.linear import Linear
from footsql.stats.mixed.problem import FixedPart, MixedFit, Rows
from footsql.stats.mixed.search import NoEstimate
from footsql.stats.mixed.system import Grouping, Layout
from footsql.stats.variance import largest_theta

_FIRST_THETA = 5.0


def fit_mixed(
    rows: Rows,
    family: Family,
    fixed: FixedPart,
    groupings: Sequence[Grouping],
    *,
    reml: bool,
    has_theta: bool,
) -> MixedFit:
    """The first grouping must be the widest. `has_theta` widens the Poisson family to the negative binomial, if
    the counts spread more than Poisson's.
    """
    import scipy.linalg  # noqa: F401, as its BLAS must be loaded before it can be limited

    layout = Layout(groupings)
    try:
        # NumPy and SciPy each have a BLAS, and taking turns their idle threads would spin in each other's way.
        with np.errstate(all="ignore"), one_blas_thread():
            if family.link == "identity":
                covariances = Covariances(groupings, rows.weights, information=1, std_dev=0.5)
                return Linear(rows, fixed, layout, covariances, reml).fit()
            information = float(np.mean(rows.weights * family.slope(family.mean(rows.x @ fixed.beta + rows.offset))))
            covariances = Covariances(groupings, np.ones(len(rows.y)), information, std_dev=0.3)
            if has_theta:
                fit = Laplace(rows, fixed, layout, covariances, NegativeBinomial(np.array([_FIRST_THETA]))).fit()
                if fit.theta < largest_theta(rows.y.mean()):
                    return fit
            return Laplace(rows, fixed, layout, covariances, family).fit()
    except np.linalg.LinAlgError as error:
        raise NoEstimate from error
