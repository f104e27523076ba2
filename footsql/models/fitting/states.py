"""What built-in types keep in `Fit.state`, each with the JSON that stands for it in a file.

The keys are the file's format, so they stay when a field is renamed. A layout that changes gets the next `version`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from footsql.errors import DatabaseError
from footsql.stats.arrays import Floats, Ints
from footsql.stats.curve_tests import CurveTest


def check_version(stored: Mapping[str, Any], newest: int) -> None:
    """Refuse a record in a later layout than this footsql reads. The first layout has no number."""
    if stored.get("version", 1) > newest:
        raise DatabaseError("This model was saved by a newer footsql. Upgrade footsql to read it.")


@dataclass(frozen=True)
class VarianceState:
    """Of `wls` without weights: the regression of the variance on the model's own columns."""

    coefficients: Floats
    is_log: bool  # whether they give the variance's logarithm

    def to_json(self) -> dict[str, Any]:
        return {"variance": self.coefficients.tolist(), "variance_is_log": self.is_log}

    @classmethod
    def from_json(cls, stored: Any) -> Self | None:
        """None for the state of any other model."""
        if not isinstance(stored, dict) or "variance" not in stored:
            return None
        check_version(stored, 1)
        return cls(np.array(stored["variance"], float), stored["variance_is_log"])


@dataclass(frozen=True)
class OrderedState:
    """Of `ordered_logistic`."""

    levels: list[str]  # the outcomes, from lowest to highest

    def to_json(self) -> dict[str, Any]:
        return {"levels": self.levels}

    @classmethod
    def from_json(cls, stored: Any) -> Self | None:
        """None for the state of any other model."""
        if not isinstance(stored, dict) or "levels" not in stored:
            return None
        check_version(stored, 1)
        return cls(list(stored["levels"]))


@dataclass(frozen=True)
class SmoothState:
    """Of a fit with `s()` terms: each curve's test, by its label. It needs the rows, so it is made with the fit."""

    tests: dict[str, CurveTest]

    def to_json(self) -> dict[str, Any]:
        curves = []
        for label, test in self.tests.items():
            numbers = [test.edf, test.statistic, test.p_value]
            curves.append([label, *(number if np.isfinite(number) else None for number in numbers)])
        return {"curves": curves}

    @classmethod
    def from_json(cls, stored: Any) -> Self | None:
        """None for the state of any other model."""
        if not isinstance(stored, dict) or "curves" not in stored:
            return None
        check_version(stored, 1)
        return cls({label: CurveTest(*np.array(numbers, float)) for label, *numbers in stored["curves"]})


@dataclass(frozen=True)
class LevelEffects:
    """One random term's estimates. Its levels are the group's cells of the design, in order."""

    covariance: Floats  # (effects, effects)
    estimates: Floats  # (levels, effects)
    std_errors: Floats
    counts: Ints  # (levels,): of rows

    @property
    def correlation(self) -> Floats:
        """NaN beside a variance of zero."""
        std_devs = np.sqrt(np.diag(self.covariance))
        std_devs[std_devs == 0] = np.nan
        correlation: Floats = self.covariance / np.outer(std_devs, std_devs)
        return correlation


@dataclass(frozen=True)
class MixedState:
    """Of a fit with random effects, in the order of the formula's random terms."""

    effects: list[LevelEffects]

    def to_json(self) -> dict[str, Any]:
        arrays = [(each.covariance, each.estimates, each.std_errors, each.counts) for each in self.effects]
        return {"random": [[array.tolist() for array in of_term] for of_term in arrays]}

    @classmethod
    def from_json(cls, stored: Any) -> Self | None:
        """None for the state of any other model."""
        if not isinstance(stored, dict) or "random" not in stored:
            return None
        check_version(stored, 1)
        return cls([LevelEffects(*map(np.array, of_term)) for of_term in stored["random"]])
