"""Fits a formula that has `s()` terms, one group at a time, as each group has a smoothness of its own."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from footsql.errors import ModelError
from footsql.models.fitting.result import Fit
from footsql.models.fitting.states import SmoothState
from footsql.models.fitting.training import Batch, Training
from footsql.models.types.inference import Inference
from footsql.stats.arrays import Ints
from footsql.stats.curve_tests import curve_tests
from footsql.stats.families import Family
from footsql.stats.smoothing import solve_smooths
from footsql.stats.solution import Solution

MAX_CURVES = 50
_NEARLY_FREE = 0.9  # of a curve's columns


class _Curve(NamedTuple):
    label: str
    columns: Ints  # the first is the straight line, and the others are the bends


def fit_smooths(inference: Inference, family: Family) -> Iterator[tuple[int, Fit | str]]:
    training = inference.training
    if inference.se or training.frame.spec.cluster:
        raise ModelError("se and cluster cannot allow for the smoothing in s(). Leave them out, or use ns().")
    for batch in _single_groups(training):
        curves = list(_curves(batch))
        if len(curves) > MAX_CURVES:
            raise ModelError(f"The formula has {len(curves):,} curves, and the limit is {MAX_CURVES}. Merge levels.")
        bends = [curve.columns[1:] for curve in curves]
        solution = solve_smooths(batch.data, family, inference.penalty(batch), bends, quasi=inference.quasi)
        for group, fit in inference.fits(batch, solution):
            if isinstance(fit, Fit):
                _, _, dispersion = training.solutions[-1]
                _describe_curves(fit, solution, float(dispersion[0]), curves)
            yield group, fit


def _single_groups(training: Training) -> Iterator[Batch]:
    for batch in training.batches():
        if len(batch.groups) == 1:
            yield batch
            continue
        for group in batch.groups:
            yield training.batch(np.array([group]), batch.layout)


def _curves(batch: Batch) -> Iterator[_Curve]:
    """Yield one curve for each smooth, or with `by` for each of its levels."""
    design = batch.layout.design
    formula = design.spec.formula
    group = int(batch.groups[0])
    for term, start, end in zip(formula.terms, batch.layout.starts, batch.layout.starts[1:]):
        if not formula.is_smooth(term):
            continue
        labels = [term.label]
        for factor in formula.factors(term):
            labels = [f"{term.label}[{level}]" for level in design.group_levels(factor, group)]
        # The smooth is its term's first variable, so a level's columns lie together.
        yield from map(_Curve, labels, np.split(np.arange(start, end), len(labels)))


def _describe_curves(fit: Fit, solution: Solution, dispersion: float, curves: list[_Curve]) -> None:
    tests = curve_tests(solution, dispersion, fit.df, [curve.columns for curve in curves])
    fit.state = SmoothState({curve.label: test for curve, test in zip(curves, tests)}).to_json()
    names = list(fit.coefficients)
    for curve, test in zip(curves, tests):
        fit.shrunk = {*fit.shrunk, *(names[column] for column in curve.columns)}  # no column means much alone
        fit.metrics = {**fit.metrics, f"edf[{curve.label}]": test.edf}
        if len(curve.columns) > 2 and test.edf > _NEARLY_FREE * len(curve.columns):
            note = f"{curve.label} bends nearly as much as it may. Try a larger k, to see whether it needs more."
            fit.notes = [*fit.notes, note]
