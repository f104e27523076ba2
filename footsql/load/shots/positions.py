"""Reads where each shot was taken, in metres on our pitch, with every team attacking the same end."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from footsql.errors import counted
from footsql.load.providers import CLUB, HALFWAY, LENGTH, SPOT, WIDTH, Provider
from footsql.load.reading.columns import Objects
from footsql.load.shots.pitch import Pitch
from footsql.load.shots.sheet import ShotSheet
from footsql.stats.arrays import Bools, Floats

OWN_THIRD = LENGTH / 3  # hardly anyone shoots from there
_NUMBER = r"-?\d+(?:\.\d*)?(?:e[-+]?\d+)?"


class Positions(NamedTuple):
    x: Floats  # NaN if it is missing or off the pitch
    y: Floats
    raw_x: Floats  # as in the file
    raw_y: Floats


def read_positions(sheet: ShotSheet, outcomes: Objects, context: pd.DataFrame) -> Positions:
    if sheet.has("x", "y"):
        x_column, y_column = sheet["x"], sheet["y"]
        raw_x = sheet.numbers(x_column)
        raw_y = sheet.numbers(y_column)
    else:
        x_column = y_column = sheet["location"]
        pairs = sheet.parse(x_column, _pair, "not a position")
        raw_x, raw_y = np.array([pair or (np.nan, np.nan) for pair in pairs]).T

    pitch = landmarks(sheet, raw_x, raw_y)
    x, y = pitch.metres(raw_x, raw_y)
    sheet.complain(x_column, np.isnan(x) & ~np.isnan(raw_x), "off the pitch")
    sheet.complain(y_column, np.isnan(y) & ~np.isnan(raw_y), "off the pitch")
    centred = [axis for axis, ends in (("x", pitch.along), ("y", pitch.across)) if ends[0] < 0]
    if centred:
        sheet.notes.append(f"The middle of the pitch was taken as 0 for {' and '.join(centred)}.")

    turned = _to_turn(sheet, x, outcomes, context)
    x = np.where(turned, LENGTH - x, x).round(9)
    y = np.where(turned, WIDTH - y, y).round(9)
    return Positions(x, y, raw_x, raw_y)


def landmarks(sheet: ShotSheet, raw_x: Floats, raw_y: Floats) -> Provider:
    """Return the pitch to measure on. A --pitch of the provider's own size keeps its sides and boxes."""
    provider = sheet.provider
    if sheet.pitch is None or (provider is not CLUB and sheet.pitch == Pitch.of(provider)):
        return provider
    return sheet.pitch.fitted_to(raw_x, raw_y)


def from_spot(x: Floats, y: Floats) -> Floats:
    """Return the metres to the nearer penalty spot. Some providers put half of a shoot-out at each end."""
    metres: Floats = np.hypot(np.maximum(x, LENGTH - x) - SPOT, y - WIDTH / 2)
    return metres


def is_on_spot(x: Floats, y: Floats) -> Bools:
    """Positions that are clicked by hand scatter by a metre or two."""
    return from_spot(x, y) <= 2.5


def _to_turn(sheet: ShotSheet, x: Floats, outcomes: Objects, context: pd.DataFrame) -> Bools:
    """Return the shots whose team attacks the end where x is small."""
    is_own_goal = outcomes == "own_goal"
    towards_goal = np.where(is_own_goal, LENGTH - x, x)
    if sheet.pitch:
        return _to_turn_on_own_pitch(sheet, towards_goal, outcomes, context)
    if sheet.provider.credits_own_goals:
        is_credited: Bools = is_own_goal & (x > HALFWAY)
        return is_credited
    if sheet.provider.keeps_end:
        return _by_spell(towards_goal, context, sheet.provider.keeps_end)
    return np.zeros(len(x), bool)


def _to_turn_on_own_pitch(sheet: ShotSheet, x: Floats, outcomes: Objects, context: pd.DataFrame) -> Bools:
    """Teams may all attack one end, keep to an end each, or change ends at half-time."""
    # A goal from the far end may be an own goal, so the misses decide, if there are any.
    is_miss = outcomes == "miss"
    witnesses = pd.Series(x).where(is_miss) if is_miss.any() else pd.Series(x)
    spells = [context["match"], context["team"], context["period"]]
    medians = witnesses.groupby(spells).transform("median")

    share_low = (witnesses.dropna() < HALFWAY).mean()
    uses_both_ends = 0.1 < share_low < 0.9
    if uses_both_ends:
        medians = medians.fillna(pd.Series(x))
    else:  # it takes two shots from near the other goal to go against the whole file
        is_clear = (witnesses.groupby(spells).transform("count") >= 2) & ((medians - HALFWAY).abs() > 15)
        medians = medians.where(is_clear, witnesses.median())
    turned: Bools = (medians < HALFWAY).to_numpy()

    is_stray = np.where(turned, LENGTH - witnesses, witnesses) < OWN_THIRD
    if uses_both_ends and is_stray.mean() > 0.02:
        sheet.notes.append(
            "Teams shoot at both ends, and it does not say when they change, so each shot was taken to be at the "
            "nearer goal. An own goal that it does not flag counts as a goal."
        )
        return x < HALFWAY
    if turned.any():
        sheet.notes.append(
            f"Turned round, as their team attacks the end where x is small: {counted(turned.sum(), 'shot')}."
        )
    return turned


def _by_spell(x: Floats, context: pd.DataFrame, spell: tuple[str, ...]) -> Bools:
    """Judge each spell, such as one team's match, by its median shot."""
    groups = [context[name] for name in spell]
    medians: Floats = pd.Series(x).groupby(groups).transform("median").to_numpy()
    is_low = pd.Series(x < HALFWAY)
    if is_low.mean() > 0.1:
        return medians < HALFWAY

    # The file is mostly turned already, so a lone shot from just inside the own half is what it seems.
    turned: Bools = medians < OWN_THIRD
    if "period" in spell:  # where teams change ends, they both do, and about half of the match's shots show it
        turned &= is_low.groupby(context["match"]).transform("mean").to_numpy() > 0.3
    return turned


def _pair(text: str) -> tuple[float, float] | None:
    """Read [105.1, 22.9], or the first of Wyscout's [{'y': 41, 'x': 88}, ...]."""
    named = [re.search(rf"""{axis}['"]? *[:=] *['"]?({_NUMBER})""", text) for axis in "xy"]
    numbers = [found[1] for found in named if found] or re.findall(_NUMBER, text)
    if len(numbers) not in (2, 3):  # the third is a height
        return None
    return float(numbers[0]), float(numbers[1])
