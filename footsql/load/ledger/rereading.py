"""Carries a user's edits over when a file is read again with other options, which can give its rows other ids."""

from collections import defaultdict
from typing import Any

import pyarrow as pa

from footsql.engine import Engine
from footsql.load.ledger.claims import Ledger

_LANDMARKS = ("provider_match_id", "provider_team", "team", "player", "minute")


def positions(engine: Engine, ledger: Ledger, load_id: int, rows: pa.Table) -> dict[int, int]:
    """Return where each row of an earlier load stands in the new reading. Rows that look alike pair off in order."""
    stored = engine.connection.sql(f"FROM {ledger.loaded} WHERE load_id = {load_id} ORDER BY rowid").to_arrow_table()
    names = [name for name in _LANDMARKS if _is_filled(rows, name) and _is_filled(stored, name)]
    places: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    for position, landmarks in reversed(list(enumerate(_landmarks(rows, names)))):
        places[landmarks].append(position)
    found = {}
    for row_id, landmarks in zip(stored[ledger.id].to_pylist(), _landmarks(stored, names)):
        if places[landmarks]:
            found[row_id] = places[landmarks].pop()
    return found


def renumber(engine: Engine, ledger: Ledger, incoming: str, load_id: int, places: dict[int, int]) -> None:
    """Give the edited rows, which outlived their load, the ids that the new reading has for them."""
    old = pa.table({"old_id": pa.array(places, pa.int64()), "place": pa.array(places.values(), pa.int64())})
    pairs = engine.connection.sql(f"""
        SELECT old_id, new_id FROM {engine.register(old)} JOIN (
            SELECT {ledger.id} AS new_id, row_number() OVER (ORDER BY row_index) - 1 AS place
            FROM {incoming} WHERE load_id = {load_id}
        ) USING (place)
        WHERE old_id IN (SELECT {ledger.id} FROM {ledger.loaded} WHERE load_id IS NULL)
          AND new_id NOT IN (SELECT {ledger.id} FROM {ledger.table})
    """).to_arrow_table()
    name = engine.register(pairs)
    for table in (ledger.table, ledger.loaded):
        engine.execute(f"UPDATE {table} SET {ledger.id} = new_id FROM {name} WHERE {ledger.id} = old_id")
    engine.execute(f"""
        UPDATE footsql_meta.corrections SET row_id = new_id FROM {name}
        WHERE row_id = old_id AND target = '{ledger.table}'
    """)


def left_over(engine: Engine, ledger: Ledger, load_id: int) -> int:
    """Count the edited rows that found no counterpart in the new reading."""
    outlived = f"(FROM {ledger.loaded} WHERE load_id IS NULL)"
    rows = f"{ledger.table} SEMI JOIN {outlived} USING ({ledger.id}) WHERE load_id = {load_id}"
    return int(engine.execute(f"SELECT count(*) FROM {rows}")[0][0])


def _is_filled(rows: pa.Table, name: str) -> bool:
    return name in rows.column_names and rows[name].null_count < len(rows)


def _landmarks(rows: pa.Table, names: list[str]) -> list[tuple[Any, ...]]:
    return list(zip(*(rows[name].to_pylist() for name in names))) or [()] * len(rows)
