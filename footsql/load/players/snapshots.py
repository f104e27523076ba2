"""Sorts the loads of one league and season into tables, and each table's loads into earlier and later snapshots."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any

from footsql.load.players.headings import APPEARANCES, NINETIES
from footsql.load.players.known_tables import KnownTable, known_table
from footsql.load.reading.sheet import key

Row = dict[str, Any]  # what one load says of a player: the columns of `player_seasons`, with `extra` as a dict

_FBREF_HEADINGS = {"minutes": "Min", "goals": "Gls", "assists": "Ast"}
_LINE_UP = 11


class Moment(Enum):
    EARLIER = -1
    SAME = 0
    LATER = 1


@dataclass
class Snapshot:
    """One load's rows of one league and season, by id."""

    load_id: int
    rows: dict[int, Row] = field(default_factory=dict)

    @cached_property
    def extra_keys(self) -> set[str]:
        return set().union(*(row["extra"] for row in self.rows.values()))

    @cached_property
    def headings(self) -> set[str]:
        """Its columns of statistics."""
        headings = set(self.extra_keys)
        for column, heading in _FBREF_HEADINGS.items():
            if any(row[column] is not None for row in self.rows.values()):
                headings.add(heading)
        return headings

    @cached_property
    def known(self) -> KnownTable | None:
        return known_table(self.headings)

    def is_same_table(self, other: "Snapshot") -> bool:
        """An unknown table is known by its headings, to which a newer copy may add a few, or from which drop them."""
        if self.known or other.known:
            return self.known == other.known
        fewer, more = sorted([self.headings, other.headings], key=len)
        return fewer <= more and len(fewer) >= len(more) / 2

    def compared_with(self, older_load: "Snapshot") -> Moment:
        """Judge by how much the players of both have played, or failing that by the order of loading."""
        shared = self.rows.keys() & older_load.rows.keys()
        for ours, theirs in zip(self._playing_times, older_load._playing_times):
            gains = [ours[row] - theirs[row] for row in shared if row in ours and row in theirs]
            if gains:
                return _moment(gains)
        return Moment.LATER if shared else Moment.SAME

    @cached_property
    def _playing_times(self) -> list[dict[int, float]]:
        """Each player's minutes, full matches and appearances, as far as the table has them."""
        measures = [{row_id: row["minutes"] for row_id, row in self.rows.items()}]
        headings = {key(heading): heading for heading in self.extra_keys}
        for names in (NINETIES, APPEARANCES):
            heading = next((headings[key(name)] for name in names if key(name) in headings), None)
            measures.append({row_id: row["extra"].get(heading) for row_id, row in self.rows.items()})
        return [
            {row_id: value for row_id, value in measure.items() if isinstance(value, int | float)}
            for measure in measures
        ]


def _moment(gains: list[float]) -> Moment:
    """A match changes the minutes of a whole line-up. A copy in which only a few differ has been corrected."""
    more = sum(gain > 0 for gain in gains)
    fewer = sum(gain < 0 for gain in gains)
    is_correction = max(more, fewer) < _LINE_UP and max(more, fewer) <= len(gains) / 4
    if is_correction or more == fewer:
        return Moment.SAME
    if more > fewer:
        return Moment.LATER
    # To pass over the file that was loaded last takes more proof.
    return Moment.EARLIER if fewer >= _LINE_UP or fewer > len(gains) / 2 else Moment.SAME


def in_order_of_time(snapshots: Iterable[Snapshot]) -> list[Snapshot]:
    """Keep the order of loading, but for a snapshot that is shown to be earlier than one before it."""
    ordered: list[Snapshot] = []
    for snapshot in sorted(snapshots, key=lambda snapshot: snapshot.load_id):
        places = (place for place, other in enumerate(ordered) if snapshot.compared_with(other) is Moment.EARLIER)
        ordered.insert(next(places, len(ordered)), snapshot)
    return ordered


def replaced_rows(earlier: Snapshot, later: Snapshot) -> set[int]:
    """Return the rows of a table that a later snapshot puts out of date: all, unless it has only a part of them."""
    first_loaded, last_loaded = sorted([earlier, later], key=lambda snapshot: snapshot.load_id)
    if last_loaded.compared_with(first_loaded) is Moment.SAME:
        return set()
    shared = earlier.rows.keys() & later.rows.keys()
    return set(earlier.rows) if len(shared) >= len(earlier.rows) / 2 else shared
