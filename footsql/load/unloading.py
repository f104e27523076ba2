"""Takes a load back, whatever its kind."""

from footsql.engine import Engine
from footsql.errors import LoadError, counted
from footsql.load import history
from footsql.load.events.kind import EventKind
from footsql.load.locking import exclusive_transaction
from footsql.load.players.kind import PlayerKind
from footsql.load.seasons.kind import SeasonKind
from footsql.load.shots.kind import ShotKind
from footsql.load.tables.kind import TableKind

KINDS = {kind.name: kind for kind in (SeasonKind(), ShotKind(), EventKind(), PlayerKind(), TableKind())}


def unload(engine: Engine, load_id: int) -> str:
    """Remove a load's rows and its record, and say what it was."""
    with exclusive_transaction(engine):
        query = "SELECT load_id, kind, target, file FROM loads WHERE load_id::VARCHAR = ?"
        found = engine.execute(query, [str(load_id)])
        if not found:
            raise LoadError(f"There is no load {load_id}. The table loads lists them.")
        load_id, kind, table, file = found[0]
        # First, or linking would still learn from the names that it respelled.
        engine.execute("UPDATE loads SET options = '{}' WHERE load_id = ?", [load_id])
        kept = KINDS[kind].take_back(engine, table, load_id)
        kept_in = "shots" if kind == EventKind.name else table
        history.forget(engine, load_id)

    summary = f"Took back load {load_id}: {file}, from {table}."
    if kept:
        summary += (
            f" Kept {counted(kept, 'row')} with your corrections or your own columns' values."
            f" To drop those too: DELETE FROM {kept_in} WHERE load_id = {load_id}"
        )
    return summary
