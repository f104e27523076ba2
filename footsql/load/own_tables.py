"""The tables that `load table` makes. Each is its loads' rows put together, so any load can be taken back."""

from footsql.engine import Engine
from footsql.errors import LoadError, counted
from footsql.load.reading import Reading
from footsql.sql.quoting import identifier

_LOADS_OF = "footsql_meta.table_loads JOIN loads USING (load_id) WHERE lower(target) = lower(?)"


def check_table(engine: Engine, name: str) -> None:
    """Refuse a name that is not free, and a table whose edits a rebuild would lose."""
    if not name.strip() or "\0" in name:
        raise LoadError("Give the table a name, such as passes.")
    loads = engine.execute(f"SELECT load_id, fingerprint FROM {_LOADS_OF}", [name])
    if not _exists(engine, name):
        for load_id, _ in loads:  # the user has dropped it
            _discard(engine, load_id)
            forget_load(engine, load_id)
    elif not loads:
        raise LoadError(f"The name '{name}' belongs to a table or view that `load table` did not make. Choose another.")
    elif loads[0][1] != _fingerprint(engine, name):
        raise LoadError(
            f"The table '{name}' has been edited since it was loaded, and this would lose the edits. "
            "Load under another name, or drop the table first."
        )


def add_rows(engine: Engine, name: str, load_id: int, reading: Reading) -> tuple[int, int, int] | None:
    """Return how many rows were added, changed and unchanged, or None if the table already holds this file."""
    stored = f"footsql_meta.rows_{load_id}"
    size = len(reading.rows)
    current = engine.execute(
        f"SELECT load_id, file, digest FROM {_LOADS_OF} AND replaced_by IS NULL ORDER BY load_id", [name]
    )
    if any(digest == reading.digest for _, _, digest in current):
        return None
    engine.execute(f"CREATE TABLE {stored} AS FROM {engine.register(reading.rows)}")
    shared, gone = 0, 0
    for earlier, file, _ in current:
        its_size, in_both = _overlap(engine, f"footsql_meta.rows_{earlier}", stored)
        if (file == reading.origin and file != "DataFrame") or 2 * in_both > its_size:
            engine.execute("UPDATE footsql_meta.table_loads SET replaced_by = ? WHERE load_id = ?", [load_id, earlier])
            reading.notes.append(f"As a newer copy, it replaces the {counted(its_size, 'row')} of load {earlier}.")
            shared, gone = shared + in_both, gone + its_size - in_both
        elif in_both:
            reading.notes.append(f"Load {earlier} also has {counted(in_both, 'row')} of it. Both copies were kept.")
    engine.execute("INSERT INTO footsql_meta.table_loads (load_id) VALUES (?)", [load_id])
    shared = min(shared, size)
    changed = min(gone, size - shared)
    return size - shared - changed, changed, shared


def take_back_rows(engine: Engine, name: str, load_id: int) -> None:
    if _exists(engine, name):
        check_table(engine, name)
    engine.execute(
        """
        UPDATE footsql_meta.table_loads
        SET replaced_by = (SELECT replaced_by FROM footsql_meta.table_loads WHERE load_id = $1) WHERE replaced_by = $1
        """,
        [load_id],
    )
    _discard(engine, load_id)
    if _exists(engine, name):
        rebuild(engine, name)


def rebuild(engine: Engine, name: str) -> None:
    loads = engine.execute(f"SELECT load_id FROM {_LOADS_OF} AND replaced_by IS NULL ORDER BY load_id", [name])
    if not loads:
        engine.execute(f"DROP TABLE main.{identifier(name)}")
        return
    parts = " UNION ALL BY NAME ".join(f"FROM footsql_meta.rows_{load_id}" for (load_id,) in loads)
    engine.execute(f"CREATE OR REPLACE TABLE main.{identifier(name)} AS {parts}")
    engine.execute(
        f"UPDATE footsql_meta.table_loads SET fingerprint = ? WHERE load_id IN (SELECT load_id FROM {_LOADS_OF})",
        [_fingerprint(engine, name), name],
    )


def forget_load(engine: Engine, load_id: int) -> None:
    for table in ("loads", "load_problems"):
        engine.execute(f"DELETE FROM {table} WHERE load_id = ?", [load_id])


def _discard(engine: Engine, load_id: int) -> None:
    engine.execute(f"DROP TABLE footsql_meta.rows_{load_id}")
    engine.execute("DELETE FROM footsql_meta.table_loads WHERE load_id = ?", [load_id])


def _exists(engine: Engine, name: str) -> bool:
    return bool(
        engine.execute(
            """
            FROM information_schema.tables
            WHERE table_catalog = current_database() AND table_schema = 'main' AND lower(table_name) = lower(?)
            """,
            [name],
        )
    )


def _fingerprint(engine: Engine, name: str) -> str:
    table = f"main.{identifier(name)}"
    columns = [row[:2] for row in engine.execute(f"DESCRIBE {table}")]
    return repr([columns, engine.execute(f"SELECT count(*), sum(hash(*COLUMNS(*))) FROM {table}")])


def _overlap(engine: Engine, earlier: str, later: str) -> tuple[int, int]:
    """Return the earlier table's size, and how many of its rows the later one repeats."""
    size, missing = engine.execute(f"""
        SELECT (SELECT count(*) FROM {earlier}), count(*)
        FROM (
            (FROM {earlier} UNION ALL BY NAME (FROM {later} LIMIT 0))
            EXCEPT ALL
            ((FROM {earlier} LIMIT 0) UNION ALL BY NAME FROM {later})
        )
    """)[0]
    return size, size - missing
