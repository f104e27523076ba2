"""Carries a user's edits over when a file is read again with other options, which can give its rows other ids."""

from collections import defaultdict, deque

import pyarrow as pa

from footsql.engine import Engine
from footsql.load.ledger.claims import Ledger
from footsql.load.queries import count_rows, register_pairs

# What a row keeps however it is read, as far as the table has these columns.
_LANDMARKS = ("provider_match_id", "provider_team", "team", "player", "minute")


def positions(engine: Engine, ledger: Ledger, load_id: int, rows: pa.Table) -> dict[int, int]:
    """Return where each row of an earlier load stands in the new reading. Rows that look alike pair off in order."""
    query = f"FROM {ledger.loaded} WHERE load_id = {load_id} ORDER BY rowid"
    stored = engine.connection.sql(query).to_arrow_table()
    names = [name for name in _LANDMARKS if _is_filled(rows, name) and _is_filled(stored, name)]

    places: dict[tuple[object, ...], deque[int]] = defaultdict(deque)
    for position, landmarks in enumerate(_landmarks(rows, names)):
        places[landmarks].append(position)
    found = {}
    row_ids = stored[ledger.id].to_pylist()
    for row_id, landmarks in zip(row_ids, _landmarks(stored, names)):
        if places[landmarks]:
            found[row_id] = places[landmarks].popleft()
    return found


def renumber(engine: Engine, ledger: Ledger, incoming: str, load_id: int, places: dict[int, int]) -> None:
    """Give the edited rows, which outlived their load, the ids that the new reading has for them."""
    key = ledger.id
    old = register_pairs(engine, places, "old_id", "place")
    pairs = engine.connection.sql(f"""
        SELECT old_id, new_id FROM {old} JOIN (
            SELECT {key} AS new_id, row_number() OVER (ORDER BY row_index) - 1 AS place
            FROM {incoming} WHERE load_id = {load_id}
        ) USING (place)
        WHERE old_id IN (SELECT {key} FROM {ledger.loaded} WHERE load_id IS NULL)
          AND new_id NOT IN (SELECT {key} FROM {ledger.table})
    """)
    new_ids = engine.register(pairs.to_arrow_table())
    for table in (ledger.table, ledger.loaded):
        engine.execute(f"UPDATE {table} SET {key} = new_id FROM {new_ids} WHERE {key} = old_id")
    engine.execute(f"""
        UPDATE footsql_meta.corrections SET row_id = new_id FROM {new_ids}
        WHERE row_id = old_id AND target = '{ledger.table}'
    """)


def left_over(engine: Engine, ledger: Ledger, load_id: int) -> int:
    """Count the edited rows that found no counterpart in the new reading."""
    outlived = f"(FROM {ledger.loaded} WHERE load_id IS NULL)"
    return count_rows(engine, f"{ledger.table} SEMI JOIN {outlived} USING ({ledger.id}) WHERE load_id = {load_id}")


def _is_filled(rows: pa.Table, name: str) -> bool:
    return name in rows.column_names and rows[name].null_count < len(rows)


def _landmarks(rows: pa.Table, names: list[str]) -> list[tuple[object, ...]]:
    if not names:
        return [()] * len(rows)
    columns = [rows[name].to_pylist() for name in names]
    return list(zip(*columns))
