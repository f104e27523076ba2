"""Reads where each shot was taken, in metres on our pitch, with every team attacking the same end."""

import re

import numpy as np
import pandas as pd

from footsql.errors import LoadError
from footsql.load.providers import HALFWAY, LENGTH, WIDTH, Provider
from footsql.load.reading.columns import Objects
from footsql.load.shots.sheet import ShotSheet
from footsql.stats.arrays import Bools, Floats

_NUMBER = r"-?\d+(?:\.\d*)?(?:e[-+]?\d+)?"


def read_positions(sheet: ShotSheet, is_own_goal: Bools, spells: list[Objects | Floats]) -> tuple[Floats, Floats]:
    """Return x and y. `spells` are the columns within which a team keeps to one end, if teams change ends."""
    if sheet.has("x", "y"):
        x_column, y_column = sheet["x"], sheet["y"]
        raw_x = sheet.numbers(x_column)
        raw_y = sheet.numbers(y_column)
    else:
        x_column = y_column = sheet["location"]
        pairs = sheet.parse(x_column, _pair, "not a position")
        raw_x, raw_y = np.array([pair or (np.nan, np.nan) for pair in pairs]).T

    x, y = sheet.provider.metres(raw_x, raw_y)
    x_is_off = np.isnan(x) & ~np.isnan(raw_x)
    y_is_off = np.isnan(y) & ~np.isnan(raw_y)
    sheet.complain(x_column, x_is_off, "off the pitch")
    sheet.complain(y_column, y_is_off, "off the pitch")

    if spells and np.mean(x < HALFWAY) > 0.1:  # otherwise the export has already turned them
        turned = _attack_the_near_end(x, is_own_goal, spells)
        x = np.where(turned, LENGTH - x, x).round(9)
        y = np.where(turned, WIDTH - y, y).round(9)

    is_placed = ~np.isnan(x + y)
    _check_scale(sheet.provider, x[is_placed & ~is_own_goal], is_off=x_is_off | y_is_off)
    if not is_placed.any():
        raise LoadError("None of its shots has a position that can be read. Give --column x=THEIRS --column y=THEIRS.")
    return x, y


def _attack_the_near_end(x: Floats, is_own_goal: Bools, spells: list[Objects | Floats]) -> Bools:
    """Return the shots of the spells in which a team's median shot is in the half where x is small."""
    groups = [pd.factorize(column)[0] for column in spells]
    towards_goal = np.where(is_own_goal, LENGTH - x, x)
    medians: Floats = pd.Series(towards_goal).groupby(groups).transform("median").to_numpy()
    return medians < HALFWAY


def _check_scale(provider: Provider, x: Floats, is_off: Bools) -> None:
    """Refuse positions on another provider's scale: they are far from goal, or many are off the pitch."""
    tolerated = 0.1 * len(is_off)
    is_too_far_out = False
    if len(x):
        tolerated = max(tolerated, 1)
        is_too_far_out = bool(np.median(x) < _lowest_median(len(x)))
    if is_too_far_out or np.count_nonzero(is_off) > tolerated:
        raise LoadError(
            f"Its positions do not fit {provider.name}'s pitch, where x runs to {provider.along[-1]:g} at the goal "
            f"and y to {max(provider.across):g}. Give the right --provider, or rescale them."
        )


def _lowest_median(shots: int) -> float:
    """Return the smallest believable median of x, in metres. A few shots may all be long ones."""
    if shots >= 50:
        return 80
    if shots > 5:
        return 50
    return 2


def _pair(text: str) -> tuple[float, float] | None:
    """Read [105.1, 22.9], or the first of Wyscout's [{'y': 41, 'x': 88}, ...]."""
    named = [re.search(rf"""{axis}['"]? *[:=] *({_NUMBER})""", text) for axis in "xy"]
    numbers = [found[1] for found in named if found] or re.findall(_NUMBER, text)
    if len(numbers) not in (2, 3):  # the third is a height
        return None
    return float(numbers[0]), float(numbers[1])
