"""Copies a database as it stood at one moment."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from footsql.database.failures import plain_errors
from footsql.database.own_files import check_outputs, database_file
from footsql.database.wal import BACKUP, log_of, mark_sql
from footsql.engine import Engine
from footsql.errors import DatabaseError
from footsql.sql.quoting import identifier, literal


def backup(engine: Engine, path: str | os.PathLike[str]) -> None:
    """Write a copy to a new file, which appears only once it is whole. Others may go on writing meanwhile."""
    target = Path(path).expanduser().absolute()
    _check_target(engine, target, as_given=path)
    with plain_errors():
        if engine.in_transaction():
            raise DatabaseError("A backup cannot be made inside a transaction. COMMIT or ROLLBACK first.")
        with _scratch_file(target.parent) as whole:
            if staging := _staging_folder(engine):
                _copy_by_way_of(staging, engine, whole)
            else:
                _copy(engine, whole)
            whole.replace(target)


def _check_target(engine: Engine, target: Path, as_given: str | os.PathLike[str]) -> None:
    if target.exists():
        raise DatabaseError(f"{target} already exists, and was left as it is. Give the backup a new name.")
    check_outputs(database_file(engine), [target])
    log = log_of(target)
    if log.exists():
        raise DatabaseError(f"{log} already exists: the log of an earlier database there. Give the backup a new name.")
    if not target.parent.is_dir():
        raise DatabaseError(f"The folder of {as_given} does not exist. Make it, or give another path.")


@contextmanager
def _scratch_file(parent: str | Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=".footsql-", dir=parent) as folder:
        yield Path(folder, "copy.duckdb")


def _staging_folder(engine: Engine) -> str | None:
    """Return the one folder that a server's DuckDB may write to, or None if it may write anywhere."""
    query = "SELECT current_setting('enable_external_access'), current_setting('allowed_directories')"
    is_free, folders = engine.execute(query)[0]
    if is_free:
        return None
    return next((folder for folder in folders if Path(folder).name == "staging"), None)


def _copy_by_way_of(staging: str, engine: Engine, file: Path) -> None:
    with _scratch_file(staging) as staged:
        _copy(engine, staged)
        shutil.move(staged, file)
    with file.open("rb+") as moved:  # a move to another disk is a copy, which may not have reached it yet
        os.fsync(moved.fileno())


def _copy(engine: Engine, file: Path) -> None:
    # Copying the file itself would catch it mid-write, and closing it would drop DuckDB's lock.
    source = engine.execute("SELECT current_database()")[0][0]
    copy = f"footsql_backup_{secrets.token_hex(4)}"
    engine.execute(f"ATTACH {literal(str(file))} AS {copy} (READ_WRITE, HIDDEN true)")
    try:
        with engine.transaction():
            engine.execute(f"COPY FROM DATABASE {identifier(source)} TO {copy}")
        engine.execute(mark_sql(BACKUP, copy))
        engine.execute(f"CHECKPOINT {copy}")
    finally:
        engine.execute(f"DETACH {copy}")
