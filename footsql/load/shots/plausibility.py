"""Refuses a reading that is not football, with the likely cause, and sums up one that is."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from footsql.errors import LoadError, counted
from footsql.load.providers import CLUB, LENGTH, PROVIDERS, WIDTH
from footsql.load.reading.columns import Objects
from footsql.load.reading.sheet import key
from footsql.load.shots.pitch import Pitch
from footsql.load.shots.positions import OWN_THIRD, Positions, from_spot, landmarks
from footsql.load.shots.sheet import ShotSheet
from footsql.stats.arrays import Bools, Floats

# The scales to try on positions that do not fit, each with the option that reads it.
_SCALES = {
    "--pitch 105x68": CLUB,
    "--provider opta (or wyscout)": PROVIDERS["opta"],
    **{f"--provider {name}": PROVIDERS[name] for name in ("statsbomb", "understat", "sofascore")},
}
_SHOTS_IN_A_HALF = 8  # providers do record the odd team's half the wrong way round


class Shots(NamedTuple):
    counts: Bools  # neither an own goal nor in a shoot-out
    is_goal: Bools
    situations: Objects
    players: int  # how many the file names

    @property
    def is_penalty(self) -> Bools:
        is_penalty: Bools = self.counts & (self.situations == "penalty")
        return is_penalty


def glance(shots: Shots, positions: Positions) -> str:
    parts = [counted(shots.counts.sum(), "shot")]
    if shots.counts.any():
        parts.append(f"{shots.is_goal[shots.counts].mean():.0%} scored")
    distances = np.hypot(LENGTH - positions.x, positions.y - WIDTH / 2)
    penalties = _known(distances[shots.is_penalty])
    others = _known(distances[shots.counts])
    if len(penalties):
        parts.append(f"penalties {np.median(penalties):.0f} m out")
    elif len(others):
        parts.append(f"typically {np.median(others):.0f} m out")
    return ", ".join(parts)


def check_goals(sheet: ShotSheet, shots: Shots) -> None:
    """About one shot in ten is scored, and one in three of those on target."""
    is_goal = shots.is_goal[shots.counts & ~shots.is_penalty]
    if len(is_goal) < 50:
        return
    heading = sheet.taken.get("is_goal") or sheet.taken.get("outcome") or sheet.taken.get("event", "")
    is_list_of_goals = is_goal.all() and (not sheet.has("is_goal") or "goal" in key(heading))
    if is_list_of_goals:
        sheet.notes.append("It holds goals alone. A model of xG needs the misses too.")
    elif is_goal.mean() > 0.7 or (len(is_goal) >= 200 and not is_goal.any()):
        raise LoadError(
            f"By its column '{heading}', {is_goal.mean():.0%} of its shots were scored, where about 10% is usual. "
            "That column probably means something else: name the right one with --column is_goal=THEIRS."
        )


def check_positions(sheet: ShotSheet, shots: Shots, positions: Positions) -> None:
    x, y, raw_x, raw_y = positions
    is_given = ~np.isnan(raw_x + raw_y)
    if not is_given.any():
        raise LoadError("None of its shots has a position that can be read. Give --column x=THEIRS --column y=THEIRS.")
    fault = next(_faults(shots, x, y, is_given), None)
    if fault is None:
        _note_strays(sheet, x[shots.counts])
        return
    fix = next(_fixes(sheet, shots, positions), None)
    # A lone penalty may just be misplaced, so it counts only if another scale puts it on the spot.
    if fix is None and shots.is_penalty.sum() == 1 and not any(_faults(shots, x, y, is_given, fewest_penalties=2)):
        return
    fix = fix or "Give the right --provider, or --pitch with the length and width that the positions are measured on."
    raise LoadError(f"Its positions do not fit {_pitch_in_words(sheet)}: {fault}. {fix}")


def _note_strays(sheet: ShotSheet, x: Floats) -> None:
    strays = np.count_nonzero(x < OWN_THIRD)
    if strays > max(0.02 * len(x), 2):
        sheet.notes.append(f"{strays:,} shots are from the team's own third. They may be recorded the wrong way round.")


def _faults(shots: Shots, x: Floats, y: Floats, is_given: Bools, fewest_penalties: int = 1) -> Iterator[str]:
    """Yield what is unlike football. The fewer the shots, the more is believed."""
    is_placed = ~np.isnan(x + y)
    off_pitch = np.count_nonzero(is_given & ~is_placed)
    if off_pitch > max(0.1 * len(x), 1) or not is_placed.any():
        yield f"{off_pitch:,} of {len(x):,} are off the pitch"

    gaps = from_spot(x, y)[shots.is_penalty & is_placed]
    tolerated = 3 if len(gaps) > 2 else 6
    if len(gaps) >= fewest_penalties and np.quantile(gaps, 0.5, method="lower") > tolerated:
        yield f"penalties are {np.median(gaps):.0f} m from the spot"

    rows = shots.counts & is_placed
    depths = LENGTH - x[rows & (shots.situations != "free_kick")]
    if len(depths) and np.median(depths) > _deepest_median(len(depths), shots.players):
        yield f"the typical shot is {np.median(depths):.0f} m from the goal line"

    count = int(rows.sum())
    strays = np.count_nonzero(x[rows] < OWN_THIRD)
    if strays > max(0.1 * count, _SHOTS_IN_A_HALF):
        yield f"{strays:,} of {count:,} shots are from the team's own third"
    if count > 5 and _is_lopsided(y[rows] - WIDTH / 2, shots.players):
        yield f"the typical shot is {abs(np.median(y[rows]) - WIDTH / 2):.0f} m to one side of the goal"


def _deepest_median(shots: int, players: int) -> float:
    """Return the largest believable median distance from the goal line. It is 13 m, or up to 27 for one player."""
    if shots <= 5:
        return 103
    if _is_a_team(shots, players):
        return max(25, 20 + 35 / math.sqrt(shots))
    return 32 if shots >= 50 else 55


def _is_lopsided(offsets: Floats, players: int) -> bool:
    """Whether the shots miss the goal's middle. A winger keeps to one side, but a team shoots from both."""
    by_chance = 35 / math.sqrt(len(offsets))
    offset = float(abs(np.median(offsets)))
    if not _is_a_team(len(offsets), players):
        return offset > 13 + by_chance
    emptier_side = min(np.mean(offsets <= 0), np.mean(offsets >= 0))
    return offset > 6 + by_chance or bool(len(offsets) >= 20 and offset > 6 and emptier_side < 0.06)


def _is_a_team(shots: int, players: int) -> bool:
    """Whether the shots are many players'. A long file that names nobody is taken to be."""
    return players >= 8 if players else shots >= 50


def _fixes(sheet: ShotSheet, shots: Shots, positions: Positions) -> Iterator[str]:
    """Yield the other readings under which the positions look like football, the simplest first."""
    x, y, raw_x, raw_y = positions
    is_given = ~np.isnan(raw_x + raw_y)

    def fits(along: Floats, across: Floats) -> bool:
        return not any(_faults(shots, along, across, is_given))

    def folded(along: Floats, across: Floats) -> tuple[Floats, Floats]:
        return np.maximum(along, LENGTH - along), across

    for option, scale in _SCALES.items():
        if fits(*scale.metres(raw_x, raw_y)):
            yield f"They look like another scale: give {option}."
    if not sheet.pitch and fits(*folded(x, y)):
        yield f"Teams seem to attack the other end, or both: give --pitch {Pitch.of(sheet.provider)}, which turns them."
    swapped = landmarks(sheet, raw_y, raw_x)
    if sheet.has("x", "y") and fits(*folded(*swapped.metres(raw_y, raw_x))):
        yield f"x and y seem to be swapped: give --column x={sheet.taken['y']} --column y={sheet.taken['x']}."


def _pitch_in_words(sheet: ShotSheet) -> str:
    if sheet.pitch:
        return f"a pitch of {sheet.pitch}, from a corner or from the centre"
    return f"{sheet.provider.name}'s pitch of {Pitch.of(sheet.provider)}"


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]
