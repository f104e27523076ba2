"""Finds the headings of a table of players."""

import re
from collections.abc import Mapping, Sequence

from footsql.load.reading import synonyms
from footsql.load.reading.grid import Grid
from footsql.load.reading.roles import header_has
from footsql.load.reading.sheet import Sheet, find_header, key

FIRST_NAMES = ("first_name", "forename", "given_name")
SURNAMES = ("last_name", "second_name", "surname", "family_name")
# Two more measures of how much a player has played. Their columns stay in `extra`.
NINETIES = ("90s", "Playing Time_90s", "Mins_Per_90", "Mins_Per_90_Playing", "Mins_Per_90_Playing_Time", "minutes_90s")
APPEARANCES = (
    *("MP", "Playing Time_MP", "MP_Playing", "MP_Playing_Time"),
    *("games", "games_played", "GP", "matches_played", "matches", "apps", "appearances"),
)

_EXPECTED = "a column of players, and one of their minutes, ages, positions or teams. Name yours with --column."
# What pandas puts for a blank level of a heading, also when it joins the levels into one.
_UNNAMED = re.compile(r"[_ ]?Unnamed\W*_?\d+_level_\d+[_ ]?", re.IGNORECASE)
_UNNAMED_KEY = re.compile(r"unnamed\d+level\d")


def player_sheet(grid: Grid, named: Mapping[str, str]) -> Sheet:
    """Find the headings. pandas spreads them over up to three rows, of which the lowest that has a name counts."""

    def has_player(keys: set[str]) -> bool:
        keys = {_UNNAMED_KEY.sub("", heading) for heading in keys}
        if not header_has(keys, "player", synonyms.PLAYERS, named) or len(keys - {""}) < 2:
            return False
        # A title can say "Name" too, and a table of teams has names.
        others = ("team", "position", "age", "minutes")
        return (
            "player" in keys
            or "player" in named
            or any(header_has(keys, role, synonyms.PLAYERS, named) for role in others)
        )

    row = find_header(grid, has_player, _EXPECTED)
    first = max(0, row - 2) if _has_names_above(grid, row) else row
    last = row + 1 if _has_names_below(grid, row) else row
    levels = [grid.row(level) for level in range(first, last + 1)]
    return Sheet(grid, last, [_lowest_name(column) for column in zip(*levels)])


def _has_names_above(grid: Grid, row: int) -> bool:
    """Whether this row names only a frame's index, and the rows above it name the other columns."""
    if row == 0:
        return False
    width = max(column for column, name in enumerate(grid.row(row)) if name) + 1
    names_above = grid.row(row - 1)
    return not any(names_above[:width]) and any(names_above[width:])


def _has_names_below(grid: Grid, row: int) -> bool:
    """Whether this row names groups of columns, and the next, which has no player, the columns."""
    if row + 1 == len(grid.codes):
        return False
    upper = [key(name) for name in grid.row(row)]
    lower = [key(_UNNAMED.sub("", name)) for name in grid.row(row + 1)]
    under_player = [below for above, below in zip(upper, lower) if above == "player"]
    if under_player != [""]:
        return False
    groups = list(filter(None, upper))
    has_repeats = len(set(groups)) < len(groups)
    has_own_minutes = header_has(set(upper), "minutes", synonyms.PLAYERS, {})  # then the next is a row of units
    return not has_own_minutes and (has_repeats or "min" in lower)


def _lowest_name(levels: Sequence[str]) -> str:
    for level in reversed(levels):
        name = _UNNAMED.sub("", level)
        if name and not name.startswith("Unnamed"):
            return name
    return ""
