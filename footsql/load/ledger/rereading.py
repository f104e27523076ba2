"""Pairs a load's rows with a new reading of its file, which can give them other ids, and moves them to those."""

import html
from collections import defaultdict, deque
from itertools import combinations
from typing import Any

from footsql.engine import Engine
from footsql.load.ledger.claims import Ledger
from footsql.load.queries import count_rows, register_pairs

# What a row keeps however it is read, as far as the table has these columns.
_LANDMARKS = ("provider_match_id", "provider_team", "player", "minute", "match_date", "home_team", "away_team")

Row = dict[str, Any]


def pair_rows(engine: Engine, ledger: Ledger, load_id: int, rows: str) -> dict[int, int]:
    """Return the new id of each of a load's rows: its own if the reading has that, else that of a row like it."""
    names = [name for name in _LANDMARKS if name in ledger.claimed(engine)]
    columns = ", ".join([ledger.id, *names])
    held = ledger.holdings(*names, "rowid")
    old = _by_id(
        engine,
        ledger,
        f"SELECT {columns} FROM {held} WHERE load_id = {load_id} ORDER BY rowid",
    )
    new = _by_id(engine, ledger, f"SELECT {columns} FROM {rows} ORDER BY row_index")
    names = [name for name in names if _is_filled(old, name) and _is_filled(new, name)]

    pairs = {row_id: row_id for row_id in old if row_id in new}
    # One landmark may have been corrected, or be read otherwise.
    all_but_one = list(combinations(names, len(names) - 1)) if len(names) > 1 else []
    for landmarks in [tuple(names), *all_but_one]:
        paired = set(pairs.values())
        waiting: dict[tuple[str, ...], deque[int]] = defaultdict(deque)  # rows that look alike pair off in order
        for new_id, row in new.items():
            if new_id not in paired:
                waiting[_look(row, landmarks)].append(new_id)
        for old_id, row in old.items():
            if old_id not in pairs and (alike := waiting[_look(row, landmarks)]):
                pairs[old_id] = alike.popleft()
    return pairs


def renumber(engine: Engine, ledger: Ledger, pairs: dict[int, int]) -> None:
    """Move rows to their new ids, with the user's edits and what other loads say of them."""
    key = ledger.id
    moved = {old_id: new_id for old_id, new_id in pairs.items() if old_id != new_id}
    if not moved:
        return
    wanted = register_pairs(engine, moved, "old_id", "new_id")
    free = engine.execute(f"SELECT old_id, new_id FROM {wanted} WHERE new_id NOT IN (SELECT {key} FROM {ledger.table})")
    new_ids = register_pairs(engine, dict(free), "old_id", "new_id")
    for table in (ledger.table, ledger.loaded, ledger.claims):
        engine.execute(f"UPDATE {table} SET {key} = new_id FROM {new_ids} WHERE {key} = old_id")
    engine.execute(f"""
        UPDATE footsql_meta.corrections SET row_id = new_id FROM {new_ids}
        WHERE row_id = old_id AND target = '{ledger.table}'
    """)


def held_by_others(engine: Engine, ledger: Ledger, load_id: int) -> set[int]:
    """Return the ids of rows that any other load has a claim on."""
    query = f"SELECT {ledger.id} FROM {ledger.claims} WHERE load_id <> {load_id}"
    return {row_id for (row_id,) in engine.execute(query)}


def left_over(engine: Engine, ledger: Ledger, load_id: int) -> int:
    """Count the edited rows that found no counterpart in the new reading."""
    outlived = f"(FROM {ledger.loaded} WHERE load_id IS NULL)"
    return count_rows(engine, f"{ledger.table} SEMI JOIN {outlived} USING ({ledger.id}) WHERE load_id = {load_id}")


def _by_id(engine: Engine, ledger: Ledger, query: str) -> dict[int, Row]:
    rows = engine.connection.sql(query).to_arrow_table().to_pylist()
    return {row[ledger.id]: row for row in rows}


def _is_filled(rows: dict[int, Row], name: str) -> bool:
    return any(row[name] is not None for row in rows.values())


def _look(row: Row, landmarks: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(html.unescape(str(row[name])) for name in landmarks)
