"""Copies a database as it stood at one moment."""

import os
import secrets
import shutil
import tempfile
from contextlib import ExitStack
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
    if target.exists():
        raise DatabaseError(f"{target} already exists, and was left as it is. Give the backup a new name.")
    check_outputs(database_file(engine), [target])
    if (log := log_of(target)).exists():
        raise DatabaseError(f"{log} already exists: the log of an earlier database there. Give the backup a new name.")
    if not target.parent.is_dir():
        raise DatabaseError(f"The folder of {path} does not exist. Make it, or give another path.")
    with plain_errors(), ExitStack() as stack:
        if engine.in_transaction():
            raise DatabaseError("A backup cannot be made inside a transaction. COMMIT or ROLLBACK first.")

        def scratch_file(folder: str | Path) -> Path:
            return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=".footsql-", dir=folder)), "copy.duckdb")

        whole = scratch_file(target.parent)
        if staging := _staging_folder(engine):
            _copy(engine, staged := scratch_file(staging))
            shutil.move(staged, whole)
            with whole.open("rb+") as file:
                os.fsync(file.fileno())
        else:
            _copy(engine, whole)
        whole.replace(target)


def _staging_folder(engine: Engine) -> str | None:
    """Return the one folder that a server's DuckDB may write to, or None if it may write anywhere."""
    query = "SELECT current_setting('enable_external_access'), current_setting('allowed_directories')"
    is_free, folders = engine.execute(query)[0]
    return None if is_free else next((folder for folder in folders if Path(folder).name == "staging"), None)


def _copy(engine: Engine, file: Path) -> None:
    # Copying the file itself would catch it mid-write, and closing it would drop DuckDB's lock.
    source, copy = engine.execute("SELECT current_database()")[0][0], f"footsql_backup_{secrets.token_hex(4)}"
    engine.execute(f"ATTACH {literal(str(file))} AS {copy} (READ_WRITE, HIDDEN true)")
    try:
        with engine.transaction():
            engine.execute(f"COPY FROM DATABASE {identifier(source)} TO {copy}")
        engine.execute(mark_sql(BACKUP, copy))
        engine.execute(f"CHECKPOINT {copy}")
    finally:
        engine.execute(f"DETACH {copy}")
