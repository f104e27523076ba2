"""Opens a database file, or says why it cannot."""

import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb

from footsql.errors import DatabaseError

MEMORY = ":memory:"
LOCK_WAIT_SECONDS = 5.0
_SCHEMAS = ("model", "model_store", "footsql_meta")
_SETTINGS: dict[str, Any] = {
    "storage_compatibility_version": "v1.5.0",  # so that the 1.x drivers in BI tools can open the file
    "checkpoint_threshold": "64MB",  # a large model alone passes the default, and would rewrite its tables each time
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,  # or a table name could resolve to one of our variables
}


def open_file(path: str, read_only: bool, settings: Mapping[str, Any]) -> duckdb.DuckDBPyConnection:
    """Connect, waiting briefly for another process that holds the file."""
    stem = Path(path).name.split(".")[0]
    if stem.lower() in _SCHEMAS:
        raise DatabaseError(f"A database cannot be called '{stem}', as footsql has a schema of that name. Rename it.")
    # Without the prefix DuckDB opens a CSV or Parquet file as a database in memory, and later work is lost.
    file = Path(path).expanduser().absolute()
    target = path if path == MEMORY else f"duckdb:{file}"
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            return duckdb.connect(target, read_only=read_only, config={**_SETTINGS, **settings})
        except (duckdb.Error, UnicodeError) as error:
            may_retry = _is_locked(error) or (not read_only and _clear_if_empty(file, error))
            if not may_retry or time.monotonic() > deadline:
                raise DatabaseError(_explain(path, error)) from error
        time.sleep(0.05)


def _is_locked(error: Exception) -> bool:
    return any(words in str(error) for words in ("Could not set lock", "used by another process"))


def _clear_if_empty(file: Path, error: Exception) -> bool:
    """DuckDB refuses a file of no bytes, which `mktemp` leaves, and so does a kill at the moment of creation."""
    if "not a valid DuckDB" not in str(error) or not file.is_file() or file.stat().st_size:
        return False
    if time.time() - file.stat().st_mtime > 1:  # a newer one may be another command's, about to be written
        file.unlink(missing_ok=True)
    return True


def _explain(path: str, error: Exception) -> str:
    reason = str(error)
    if _is_locked(error):
        holder = re.search(r"(?:held|open) in\s+(.+?\(PID \d+\))", reason)
        return (
            f"{path} is in use by {holder[1] if holder else 'another process'}. Try again when it has finished, "
            "or share the file through `footsql serve` and a PostgreSQL client."
        )
    if "not a valid DuckDB" in reason or "Is a directory" in reason:
        return f"{path} is not a footsql database. It was left as it is: give --db another path."
    if "Permission denied" in reason or "Read-only file system" in reason:
        return f"{path} cannot be written. Change its permissions, or work on a copy."
    if not Path(path).expanduser().absolute().parent.is_dir():
        return f"The folder of {path} does not exist. Make it, or give --db another path."
    return f"{path} cannot be opened, and was left as it is. If it is damaged, restore a backup. ({reason})"
