"""`anova`: one Wald test for each whole term, as R's `car::Anova` of type II.

A term is tested after all the others, except the interactions that contain it. So neither the order of the terms nor a
factor's reference level changes a test. See Fox, Applied Regression Analysis and Generalized Linear Models, 8.2.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from footsql.engine import Engine
from footsql.formula.terms import Term
from footsql.models.fitting.states import SmoothState
from footsql.models.functions.term_estimates import GroupEstimates, TermEstimates
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.stats.stopping import checkpoint
from footsql.stats.wald import added_chi_squared, joint_test


class _Row(NamedTuple):
    key: str | None
    term: str
    df: float
    statistic: float = math.nan
    p_value: float = math.nan
    obstacle: str | None = None  # why there is no test


@table_function
def anova(engine: Engine, model: Model) -> str:
    """Whether each term matters as a whole: all of a factor's levels, or all of a spline's columns."""
    all_estimates = TermEstimates(engine, model, "anova")
    formula = model.design.spec.formula
    terms = [term for term in formula.terms if term.variables and not formula.is_smooth(term)]
    rows = []
    for estimates in all_estimates.groups:
        for term in terms:
            checkpoint()
            containing = [other for other in terms if set(term.variables) < set(other.variables)]
            rows.append(_test(all_estimates, estimates, term, containing))
        if formula.has_smooths:
            rows += _curve_rows(estimates)
    _explain_gaps(engine, rows)
    texts = {
        "group_key": [row.key for row in rows],
        "term": [row.term for row in rows],
    }
    numbers = {
        "df": [float(row.df) for row in rows],
        "statistic": [row.statistic for row in rows],
        "p_value": [row.p_value for row in rows],
    }
    return rows_query(engine, texts, numbers)


def _test(all_estimates: TermEstimates, estimates: GroupEstimates, term: Term, containing: Sequence[Term]) -> _Row:
    df = len(estimates.estimated([term]))
    row = _Row(estimates.key, term.label, df)
    involved = [*containing, term]
    positions = estimates.estimated(involved)
    clusters = estimates.fit.metrics.get("n_clusters", math.inf)

    if any(each.shrunk for each in involved):
        return row._replace(obstacle="ridge shrinks it, or an interaction of it, towards zero")
    if all_estimates.are_clusters(involved) or len(positions) >= clusters:
        return row._replace(obstacle="there are too few clusters for its coefficients. Cluster by a smaller unit")
    if df == 0 or all_estimates.are_confounded(estimates, involved):
        return row._replace(obstacle="it is constant, or collinear with other terms. Drop one of them")

    chi_squared = added_chi_squared(estimates.values[positions], estimates.root[positions], last=df)
    if np.isnan(chi_squared):
        return row._replace(obstacle="the rows are too few, or fitted too exactly, to give it a covariance")
    statistic, p_value = joint_test(chi_squared, df, estimates.fit.df)
    return row._replace(statistic=statistic, p_value=p_value)


def _curve_rows(estimates: GroupEstimates) -> Iterator[_Row]:
    state = SmoothState.from_json(estimates.fit.state)
    assert state is not None
    for label, test in state.tests.items():
        yield _Row(estimates.key, label, test.edf, test.statistic, test.p_value)


def _explain_gaps(engine: Engine, rows: Sequence[_Row]) -> None:
    terms_by_obstacle = defaultdict(list)
    for row in rows:
        if row.obstacle:
            terms_by_obstacle[row.obstacle].append(row.term)
    for obstacle, terms in terms_by_obstacle.items():
        engine.note(f"No test of {', '.join(dict.fromkeys(terms))}: {obstacle}.")
