"""A pitch of the user's own, from `--pitch 105x68`. The shots show where its origin is."""

import re
from typing import NamedTuple

import numpy as np

from footsql.errors import LoadError
from footsql.load.providers import Provider
from footsql.stats.arrays import Floats


class Pitch(NamedTuple):
    length: float
    width: float

    @classmethod
    def of(cls, provider: Provider) -> "Pitch":
        return cls(max(provider.along), max(provider.across))

    def __str__(self) -> str:
        return f"{self.length:g}x{self.width:g}"

    def fitted_to(self, x: Floats, y: Floats) -> Provider:
        """Put each axis's zero on a line or in the middle: shots gather before a goal, and about its middle."""
        along = _extent(self.length, x, gathering=(0.12, 0.88))
        across = _extent(self.width, y, gathering=(0.5,))
        return Provider(str(self), proofs=(), along=along, across=across)


def read_pitch(text: str) -> Pitch:
    size = r"(\d{1,6}(?:\.\d+)?)"
    found = re.fullmatch(rf"{size} *[x×*] *{size}", str(text).strip().lower())
    if not found or not float(found[1]) >= float(found[2]) > 0:
        raise LoadError(
            f"--pitch takes the length and then the width, in the file's units, as in 105x68, not '{text}'."
        )
    return Pitch(float(found[1]), float(found[2]))


def _extent(size: float, values: Floats, gathering: tuple[float, ...]) -> tuple[float, float]:
    """Return the ends of the axis that bring the typical shot nearest to one of these shares of the way along it."""
    values = values[~np.isnan(values)]

    def misfit(start: float) -> float:
        shares = (values - start) / size
        gaps = np.abs(shares[:, None] - gathering).min(axis=1)
        return float(np.median(gaps))

    start = min((0, -size / 2), key=misfit) if len(values) else 0
    return start, start + size
