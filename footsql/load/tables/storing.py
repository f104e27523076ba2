"""The tables that `load table` makes. Each is built from its loads' rows, so any load can be taken back."""

from collections import defaultdict
from collections.abc import Iterable

import duckdb
import pyarrow as pa

from footsql.engine import Engine
from footsql.errors import LoadError, counted
from footsql.load import history
from footsql.load.kind import Job
from footsql.load.queries import column_types, count_rows
from footsql.load.reading.result import Reading
from footsql.load.report import Load, Outcome
from footsql.load.tables.design import Design
from footsql.load.tables.draft import Draft, Mismatch, Step
from footsql.load.tables.rows import Rows, described, fold
from footsql.sql.quoting import identifier

_LOADS_OF = "footsql_meta.table_loads JOIN loads USING (load_id) WHERE lower(target) = lower(?)"


def store(engine: Engine, job: Job, readings: Iterable[Reading], so_far: Outcome) -> list[Load]:
    """Add each file that fits to a draft of the table, and then build the table once."""
    _check_table(engine, job.table)
    design = Design(engine, job.table)
    draft = Draft(engine)
    for step in _steps(engine, job.table):
        draft.apply(step)
    loads_before = list(draft.steps)

    loads: list[Load] = []
    for reading in readings:
        engine.progress(f"Storing {reading.file}")
        own_loads = [load.load_id for load in so_far.loads + loads]
        repeated = _repeated(engine, job, reading, draft, own_loads)
        if repeated:
            loads.append(history.repeat(job, reading, repeated))
            continue
        method = _method(job, is_first_file=not own_loads)
        try:
            loads.append(_add(engine, job, reading, method, draft, design))
        except Mismatch as error:
            so_far.refuse(reading.file, error)

    if list(draft.steps) != loads_before:
        _build(engine, design, draft, "Nothing was loaded. To update rows by their key, give --key.")
    draft.close()
    return loads


def _method(job: Job, is_first_file: bool) -> str:
    if "key" in job.options:
        return "key"
    if "append" in job.options:
        return "append"
    if "replace" in job.options and is_first_file:  # the command's other files join the first
        return "replace"
    return "compare"


def take_back(engine: Engine, name: str, load_id: int) -> None:
    """Remove a load, and judge the later ones again without it."""
    if not _exists(engine, name):
        _discard(engine, load_id)
        return
    _check_table(engine, name)
    # What it replaced is now replaced by whatever replaced it, if anything did.
    engine.execute(
        """
        UPDATE footsql_meta.table_loads
        SET replaced_by = (SELECT replaced_by FROM footsql_meta.table_loads WHERE load_id = $1) WHERE replaced_by = $1
        """,
        [load_id],
    )
    _discard(engine, load_id)
    draft = Draft(engine)
    for step in _steps(engine, name):
        if step.load_id > load_id and step.method != "inherited":
            _judge_again(engine, name, step, draft, without=load_id)
        draft.apply(step)
    _build(engine, Design(engine, name), draft, "Nothing was taken back.")
    draft.close()


def _judge_again(engine: Engine, name: str, step: Step, draft: Draft, without: int) -> None:
    step.replaces = []
    try:
        _check_types(engine, name, step, draft)
        draft.judge(step)
    except Mismatch as error:
        raise LoadError(
            f"Without load {without}, load {step.load_id} would not fit the table. "
            f"Unload {step.load_id} first, and load its file again afterwards. {error.message}"
        ) from error
    _record_replaced(engine, step)


def _check_table(engine: Engine, name: str) -> None:
    """Refuse a name that is not free, and a table whose edits a rebuild would lose."""
    if not name.strip() or "\0" in name:
        raise LoadError("Give the table a name, such as passes.")
    loads = engine.execute(f"SELECT load_id, fingerprint FROM {_LOADS_OF}", [name])
    if not _exists(engine, name):
        for load_id, _ in loads:  # the user has dropped it
            _discard(engine, load_id)
            history.forget(engine, load_id)
        return
    known = loads or engine.execute("FROM footsql_meta.emptied_tables WHERE name = lower(?)", [name])
    if not known:
        raise LoadError(f"The name '{name}' belongs to a table or view that `load table` did not make. Choose another.")
    if known[0][1] != _fingerprint(engine, name):
        raise LoadError(
            f"The table '{name}' has been edited since it was loaded, and this would lose the edits. "
            "Load under another name, or drop the table first."
        )


def _steps(engine: Engine, name: str) -> list[Step]:
    """Return the table's loads, in order."""
    loads = engine.execute(
        f"SELECT load_id, method, key_columns, defaulted_columns, replaced_by FROM {_LOADS_OF} ORDER BY load_id", [name]
    )
    replaces = defaultdict(list)
    for load_id, *_, replaced_by in loads:
        replaces[replaced_by].append(load_id)
    steps = []
    for load_id, method, key, defaulted, _ in loads:
        rows = _stored_rows(engine, load_id, defaulted or [])
        steps.append(Step(load_id, method, key or [], rows, replaces[load_id]))
    return steps


def _stored_rows(engine: Engine, load_id: int, defaulted: list[str]) -> Rows:
    return described(engine, f"FROM footsql_meta.rows_{load_id}", defaulted)


def _repeated(engine: Engine, job: Job, reading: Reading, draft: Draft, own_loads: list[int]) -> int | None:
    """Return the earlier load of this file. --replace brings an old file back, as the table is to be that file."""
    found = engine.execute(f"SELECT load_id FROM {_LOADS_OF} AND digest = ?", [job.table, reading.digest])
    earlier = {load_id for (load_id,) in found}
    if "replace" in job.options:
        in_place = set(own_loads)
        if len(draft.steps) == 1:
            in_place.update(draft.steps)
        earlier &= in_place
    return max(earlier, default=None)


def _add(engine: Engine, job: Job, reading: Reading, method: str, draft: Draft, design: Design) -> Load:
    """Keep a file's rows, and add it to the draft. One that does not fit leaves nothing behind."""
    (load_id,) = history.new_ids(engine, 1)
    defaulted = _keep_rows(engine, load_id, reading.rows, design)
    rows = _stored_rows(engine, load_id, defaulted)
    engine.execute(
        f"INSERT INTO footsql_meta.table_rows SELECT {load_id}, {rows.row_hash()}, count(*) FROM {rows} GROUP BY 2"
    )
    key = [fold(name) for name in job.options.get("key", [])]
    step = Step(load_id, method, key, rows)
    try:
        notes = reading.notes + _check_types(engine, job.table, step, draft)
        counts = draft.judge(step)
    except Mismatch:
        _discard(engine, load_id)
        raise
    notes += _replacement_notes(engine, step, draft)

    draft.apply(step)
    engine.execute(
        "INSERT INTO footsql_meta.table_loads (load_id, method, key_columns, defaulted_columns) VALUES (?, ?, ?, ?)",
        [load_id, method, key, defaulted],
    )
    _record_replaced(engine, step)
    load = Load(
        load_id, reading.file, job.table, *counts, len(reading.problems), notes, reading.columns, reading.glance
    )
    history.record(engine, job, [(load, reading)])
    return load


def _keep_rows(engine: Engine, load_id: int, rows: pa.Table, design: Design) -> list[str]:
    """Save a file's rows with the table's defaults in the columns that it lacks, and return those columns."""
    present = {fold(name) for name in rows.column_names}
    values = ["*"]
    defaulted = []
    for column in design.columns.values():
        if column.default and fold(column.name) not in present:
            values.append(f"CAST({column.default} AS {column.sql_type}) AS {identifier(column.name)}")
            defaulted.append(fold(column.name))
    query = f"SELECT {', '.join(values)} FROM {engine.register(rows)}"
    engine.execute(f"CREATE TABLE footsql_meta.rows_{load_id} AS {query}")
    return defaulted


def _replacement_notes(engine: Engine, step: Step, draft: Draft) -> list[str]:
    if step.method == "replace" and step.replaces:
        size = count_rows(engine, f"({draft.query()})")
        return [f"It replaces the table's {counted(size, 'row')}. Unloading it brings them back."]
    return [f"It holds all the rows of load {earlier}, and replaces it." for earlier in step.replaces]


def _record_replaced(engine: Engine, step: Step) -> None:
    engine.execute(
        """
        UPDATE footsql_meta.table_loads SET replaced_by = if(list_contains($2::INTEGER[], load_id), $1, NULL)
        WHERE replaced_by = $1 OR list_contains($2::INTEGER[], load_id)
        """,
        [step.load_id, step.replaces],
    )


def _build(engine: Engine, design: Design, draft: Draft, advice: str) -> None:
    """Make the table the draft. With no load left it is dropped, unless the user has put something on it."""
    name = design.name
    engine.execute("DELETE FROM footsql_meta.emptied_tables WHERE name = lower(?)", [name])
    if draft.steps:
        try:
            design.build(engine, draft.query())
        except duckdb.ConstraintException as error:
            raise LoadError(f"The rows would break a constraint of '{name}'. {advice} ({error})") from error
        engine.execute(
            f"UPDATE footsql_meta.table_loads SET fingerprint = ? WHERE load_id IN (SELECT load_id FROM {_LOADS_OF})",
            [_fingerprint(engine, name), name],
        )
    elif design.is_plain:
        engine.execute(f"DROP TABLE {design.table}")
    else:
        engine.execute(f"DELETE FROM {design.table}")
        engine.execute(
            "INSERT INTO footsql_meta.emptied_tables VALUES (lower(?), ?)", [name, _fingerprint(engine, name)]
        )


def _discard(engine: Engine, load_id: int) -> None:
    engine.execute(f"DROP TABLE footsql_meta.rows_{load_id}")
    for table in ("table_loads", "table_rows"):
        engine.execute(f"DELETE FROM footsql_meta.{table} WHERE load_id = ?", [load_id])


def _exists(engine: Engine, name: str) -> bool:
    query = """
        FROM information_schema.tables
        WHERE table_catalog = current_database() AND table_schema = 'main' AND lower(table_name) = lower(?)
    """
    return bool(engine.execute(query, [name]))


def _fingerprint(engine: Engine, name: str) -> str:
    """Return a text that changes when the table is edited. It is stored in the file, so its form must stay."""
    table = f"main.{identifier(name)}"
    columns = list(column_types(engine, table).items())
    content = engine.execute(f"SELECT count(*), sum(hash(*COLUMNS(*))) FROM {table}")
    return repr([columns, content])


def _check_types(engine: Engine, name: str, step: Step, draft: Draft) -> list[str]:
    """Refuse a file whose column cannot stand under another file's, and return notes on those that become text."""
    if step.method == "replace":
        return []
    ours = step.rows.kinds
    filled = step.rows.filled(engine)
    notes = {}
    for earlier in draft.steps.values():
        theirs = earlier.rows.kinds
        differing = {column for column in filled.intersection(theirs) if theirs[column] != ours[column]}
        if differing:
            differing &= earlier.rows.filled(engine)  # an empty column takes any type
        for column in sorted(differing):
            if "VARCHAR" not in (ours[column], theirs[column]):
                raise Mismatch(
                    f"Its column '{column}' holds {ours[column]}, but that of '{name}' holds {theirs[column]}. "
                    "Make them agree, give --replace, or load it under another name."
                )
            notes[column] = f"The column '{column}' is text in some files, so it is text in the table."
    return list(notes.values())
