"""The tables that `load table` makes. Each is its loads' rows put together, so any load can be taken back."""

import re

from footsql.engine import Engine
from footsql.errors import LoadError, counted
from footsql.load.reading import Reading
from footsql.sql.quoting import identifier, literal

_LOADS_OF = "footsql_meta.table_loads JOIN loads USING (load_id) WHERE lower(target) = lower(?)"


class Mismatch(LoadError):
    """A file does not fit the table. Nothing of it has been written."""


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
    size, current = len(reading.rows), f"{_LOADS_OF} AND replaced_by IS NULL"
    if engine.execute(f"FROM {current} AND digest = ?", [name, reading.digest]):
        return None
    rows = engine.register(reading.rows)
    types = {column: kind for column, kind, *_ in engine.execute(f"DESCRIBE {rows}")}
    _check_types(engine, name, reading, types)
    engine.execute(f"CREATE TABLE footsql_meta.rows_{load_id} AS FROM {rows}")
    engine.execute(
        f"INSERT INTO footsql_meta.table_rows SELECT {load_id}, {_row_hash(types)}, count(*) FROM {rows} GROUP BY 2"
    )
    overlaps = engine.execute(
        f"""
        SELECT load_id, file = ? AND file <> 'DataFrame' AS same_path, added + changed + unchanged, coalesce(in_both, 0)
        FROM (FROM {current}) LEFT JOIN (
            SELECT old.load_id, sum(least(old.copies, new.copies)) AS in_both
            FROM footsql_meta.table_rows old JOIN footsql_meta.table_rows new USING (row_hash)
            WHERE new.load_id = {load_id} GROUP BY ALL
        ) USING (load_id)
        WHERE same_path OR in_both > 0 ORDER BY load_id
        """,
        [reading.origin, name],
    )
    shared, gone = 0, 0
    for earlier, same_path, its_size, in_both in overlaps:
        if same_path or 2 * in_both > its_size:
            engine.execute("UPDATE footsql_meta.table_loads SET replaced_by = ? WHERE load_id = ?", [load_id, earlier])
            reading.notes.append(f"As a newer copy, it replaces the {counted(its_size, 'row')} of load {earlier}.")
            shared, gone = min(size, shared + in_both), gone + its_size - in_both
        else:
            reading.notes.append(f"Load {earlier} also has {counted(in_both, 'row')} of it. Both copies were kept.")
    engine.execute("INSERT INTO footsql_meta.table_loads (load_id) VALUES (?)", [load_id])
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
    for table in ("table_loads", "table_rows"):
        engine.execute(f"DELETE FROM footsql_meta.{table} WHERE load_id = ?", [load_id])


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


def _kind(sql_type: str) -> str:
    if re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)", sql_type):
        return "numbers"
    return "dates" if re.fullmatch(r"DATE|TIMESTAMP[\w ]*", sql_type) else sql_type


def _row_hash(types: dict[str, str]) -> str:
    """Return SQL that is the same for equal rows, whatever their columns' order, and whether 1 is written 1.0."""
    cells = [
        f"{literal(column.lower() + '=')} || {identifier(column)}{'::DOUBLE' * (_kind(kind) == 'numbers')}::VARCHAR"
        for column, kind in sorted(types.items(), key=lambda item: item[0].lower())
    ]
    return f"md5_number_lower(concat_ws(chr(31), {', '.join(cells)}))"


def _check_types(engine: Engine, name: str, reading: Reading, types: dict[str, str]) -> None:
    """Refuse a file whose column cannot stand under another file's, before anything is written."""
    ours = {
        column.lower(): _kind(kind)
        for column, kind in types.items()
        if reading.rows[column].null_count < len(reading.rows)
    }
    theirs = engine.execute(
        f"""
        SELECT table_name, column_name, data_type FROM duckdb_columns()
        WHERE schema_name = 'footsql_meta' AND table_name IN (
            SELECT 'rows_' || load_id FROM {_LOADS_OF} AND replaced_by IS NULL AND (file <> ? OR file = 'DataFrame')
        )
        """,
        [name, reading.origin],
    )
    for table, column, sql_type in theirs:
        kinds = {_kind(sql_type), ours.get(column.lower(), _kind(sql_type))}
        if len(kinds) > 1 and engine.execute(f"SELECT count({identifier(column)}) FROM footsql_meta.{table}")[0][0]:
            if "VARCHAR" not in kinds:
                raise Mismatch(
                    f"Its column '{column}' holds {ours[column.lower()]}, but that of '{name}' holds "
                    f"{_kind(sql_type)}. Make them agree, or load it under another name."
                )
            if (
                note := f"The column '{column}' is text in some files, so it is text in the table."
            ) not in reading.notes:
                reading.notes.append(note)
