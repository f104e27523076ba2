"""Tells what format 3's readers wrote from what a user wrote, where a stored value differs from today's reading.

Each rule knows one way in which the readers have changed. A difference that none explains is the user's.
"""

import html
import json
import math
from collections.abc import Collection
from typing import Any, NamedTuple

from footsql.load.reading.season_names import is_lone_year
from footsql.load.reading.sheet import key

Row = dict[str, Any]

# The columns that a row's id is a hash of.
NAMING = {
    "matches": ("league", "match_date", "home_team", "away_team"),
    "player_seasons": ("league", "season", "provider_team", "player"),
}
_ADDED_COLUMNS = ("is_neutral", "stage", "home_provider_xg", "away_provider_xg")
_PRICES = ("home_odds", "draw_odds", "away_odds")
_GOAL_PRICES = ("over_odds", "under_odds")
_PITCH = {"x": 105, "y": 68}
_SHARE_CORRECTED = 0.05  # of a column, at most, where other options may account for the rest


class Pair(NamedTuple):
    """One row, as it is stored and as it is read today."""

    old: Row
    new: Row
    has_own_names: bool  # its id proves that the columns in `NAMING` are as they were read

    def differs(self, column: str) -> bool:
        return bool(self.old[column] != self.new[column])


class OldReading:
    """One load's stored rows beside a new reading of its file."""

    def __init__(self, table: str, pairs: list[Pair], headings: Collection[str], changed_options: set[str]) -> None:
        """`headings` are those of the columns that the new reading has taken for a role."""
        self._pairs = pairs
        self._naming = NAMING.get(table, ())
        self._headings = set(map(key, headings))
        self._has_other_options = bool(changed_options - {"league", "season"})
        self._changed_options = changed_options
        stored_keys = {name for pair in pairs for name in _extra(pair.old)}
        self._has_new_roles = not self._headings.isdisjoint(map(key, stored_keys))
        # What the ids prove of some rows also holds for a row in which the user has corrected another name.
        self._renamed = {
            (column, pair.old[column], pair.new[column])
            for pair in pairs
            for column in self._naming
            if pair.has_own_names and not _differs_in_case(pair.old[column], pair.new[column])
        }

    def corrected(self, column: str) -> list[Pair]:
        """Return the rows in which no change of the readers explains this column's stored value."""
        differing = [pair for pair in self._pairs if pair.differs(column)]
        if not differing or self._is_read_otherwise(column, len(differing)):
            return []
        was_unread = self._was_unread(column)
        stored = {pair.old[column] for pair in self._pairs}
        corrected = []
        for pair in differing:
            old, new = pair.old[column], pair.new[column]
            is_newly_read = old is None and was_unread
            is_new_class = column in ("body_part", "situation") and old in (None, "other") and new not in stored
            if not (is_newly_read or is_new_class or self._is_explained(column, pair)):
                corrected.append(pair)
        return corrected

    def _is_read_otherwise(self, column: str, differing: int) -> bool:
        is_bookkeeping = column.startswith("provider_") and column not in ("provider_xg", *self._naming)
        is_widespread = differing > max(1, _SHARE_CORRECTED * len(self._pairs))
        return is_bookkeeping or column in self._changed_options or (self._has_other_options and is_widespread)

    def _was_unread(self, column: str) -> bool:
        """Whether the old reader found no such column, and left the heading in `extra`."""
        blanks = sum(pair.old[column] is None for pair in self._pairs)
        is_mostly_blank = blanks > len(self._pairs) / 2
        return column in _ADDED_COLUMNS or (is_mostly_blank and (self._has_new_roles or self._has_other_options))

    def _is_explained(self, column: str, pair: Pair) -> bool:
        old, new = pair.old[column], pair.new[column]
        if column == "extra":
            return self._is_files_extra(pair)
        if (column, old, new) in self._renamed or _unescaped(old) == new:
            return True
        if column == "season":
            follows_league = pair.differs("league") and self._is_explained("league", pair)
            return follows_league or _is_year_of(old, new)
        if column in ("odds_source", *_PRICES, *_GOAL_PRICES):
            return _are_other_odds(column, pair)
        return "is_own_goal" in pair.old and _is_shot_read_otherwise(column, pair)

    def _is_files_extra(self, pair: Pair) -> bool:
        """Whether each stored key still has its value, or has since been given a column."""
        if pair.old["extra"] is None:
            return False
        new = _extra(pair.new)
        for name, value in _extra(pair.old).items():
            is_files = _unescaped(value) == _unescaped(new[name]) if name in new else key(name) in self._headings
            if not is_files:
                return False
        return True


def _are_other_odds(column: str, pair: Pair) -> bool:
    """Whether the old reader chose another of the row's prices."""
    old_source, new_source = pair.old["odds_source"], pair.new["odds_source"]
    if column == "odds_source":
        return old_source is None or old_source.endswith("closing")
    if pair.old[column] is None:
        return old_source is None and new_source is not None
    is_in_file = pair.old[column] in _extra(pair.new).values()
    return is_in_file and (column in _GOAL_PRICES or old_source != new_source)


def _is_shot_read_otherwise(column: str, pair: Pair) -> bool:
    """Whether an own goal or a shoot-out has come to light, or the shot is now turned to the other end."""
    found = [flag for flag in ("is_own_goal", "is_shootout") if pair.new[flag] and not pair.old[flag]]
    if column in found or (column == "is_goal" and "is_own_goal" in found):
        return True
    if column in ("period", "situation") and "is_shootout" in found:
        return True
    return column in _PITCH and all(_is_mirrored(pair, axis) for axis in _PITCH)


def _is_mirrored(pair: Pair, axis: str) -> bool:
    old, new = pair.old[axis], pair.new[axis]
    return old is not None and new is not None and math.isclose(old + new, _PITCH[axis])


def _is_year_of(old: str | None, new: str | None) -> bool:
    """Whether a season that was stored as a lone year is now one that starts or ends in it."""
    if old is None or new is None or not is_lone_year(old) or is_lone_year(new):
        return False
    return old == new[:4] or old[2:] == new[-2:]


def _differs_in_case(old: object, new: object) -> bool:
    """An id is the same in any case, so it proves nothing about that."""
    return str(old).lower() == str(new).lower()


def _unescaped(value: object) -> object:
    return html.unescape(value) if isinstance(value, str) else value


def _extra(row: Row) -> Row:
    extra = json.loads(row["extra"] or "{}")
    return extra if isinstance(extra, dict) else {"": extra}
