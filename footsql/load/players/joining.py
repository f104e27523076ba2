"""Makes one row for each player of a league and season, from the latest snapshot of each table."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations

from footsql.load.players.known_tables import KNOWN_TABLES, is_borrowed
from footsql.load.players.snapshots import Row, Snapshot, in_order_of_time, replaced_rows

_KEEPERS = [table.name for table in KNOWN_TABLES].index("keepers")


@dataclass
class Joined:
    rows: dict[int, Row] = field(default_factory=dict)
    replaced: list[tuple[int, int]] = field(default_factory=list)  # the loads of an earlier and a later snapshot


def join(snapshots: list[Snapshot]) -> Joined:
    joined = Joined()
    ordered = in_order_of_time(snapshots)
    tables = _tables(snapshots)
    outdated: dict[int, set[int]] = defaultdict(set)
    for earlier, later in combinations(ordered, 2):
        if tables[earlier.load_id] == tables[later.load_id] and (rows := replaced_rows(earlier, later)):
            outdated[earlier.load_id] |= rows
            joined.replaced.append((earlier.load_id, later.load_id))

    current = [snapshot for snapshot in ordered if len(outdated[snapshot.load_id]) < len(snapshot.rows)]
    # The snapshot that counts most is written last.
    for snapshot in sorted(current, key=lambda snapshot: -_rank(snapshot)):
        new_keys = _new_keys(snapshot, current, tables)
        for row_id, row in snapshot.rows.items():
            if row_id not in outdated[snapshot.load_id]:
                _overlay(joined.rows.setdefault(row_id, {"extra": {}, "load_id": 0}), row, new_keys)
    return joined


def _tables(snapshots: list[Snapshot]) -> dict[int, str]:
    """Name each load's table. Those that are no provider's are numbered in the order of loading."""
    tables: dict[int, str] = {}
    unknown = 0
    by_load = sorted(snapshots, key=lambda snapshot: snapshot.load_id)
    for place, snapshot in enumerate(by_load):
        same = next((other for other in by_load[:place] if snapshot.is_same_table(other)), None)
        if same:
            tables[snapshot.load_id] = tables[same.load_id]
        elif snapshot.known:
            tables[snapshot.load_id] = snapshot.known.name
        else:
            unknown += 1
            tables[snapshot.load_id] = f"table{unknown}"
    return tables


def _rank(snapshot: Snapshot) -> float:
    """The lowest counts most. Keepers' tables come last, as they count only the minutes in goal."""
    return KNOWN_TABLES.index(snapshot.known) if snapshot.known else _KEEPERS - 0.5


def _new_keys(snapshot: Snapshot, current: list[Snapshot], tables: dict[int, str]) -> dict[str, str]:
    """Add the table's name to each key of `extra` that is another table's."""
    table = tables[snapshot.load_id]
    taken = set()
    if snapshot.known:
        taken = {name for name in snapshot.extra_keys if is_borrowed(snapshot.known, name)}
    for other in current:
        other_table = tables[other.load_id]
        has_first_call = (_rank(other), other_table) < (_rank(snapshot), table)
        is_same_provider = other.known and snapshot.known and other.known.provider == snapshot.known.provider
        if has_first_call and not is_same_provider and not other.rows.keys().isdisjoint(snapshot.rows):
            taken |= other.extra_keys
    return {name: f"{name}_{table}" for name in taken}


def _overlay(joined: Row, row: Row, new_keys: dict[str, str]) -> None:
    """Write a row's values over those so far. A blank erases nothing."""
    for column, value in row.items():
        if column == "extra":
            joined["extra"].update({new_keys.get(name, name): cell for name, cell in value.items()})
        elif column == "load_id":
            joined["load_id"] = max(joined["load_id"], value)
        elif value is not None:
            joined[column] = value
