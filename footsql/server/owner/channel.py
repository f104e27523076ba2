"""What both ends share: the file that says where the server is, and the way objects cross."""

import io
import json
import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
from duckdb.sqltypes import DuckDBPyType

INTERRUPT = b"interrupt"


def notice_path(database: str) -> Path:
    return Path(f"{Path(database).expanduser().resolve()}.server")


def write_notice(database: str, address: str, key: bytes) -> None:
    """Leave the channel's address and key where only this user can read them."""
    path = notice_path(database)
    path.unlink(missing_ok=True)
    with os.fdopen(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600), "w", encoding="utf-8") as file:
        json.dump({"address": address, "key": key.hex()}, file)


def read_notice(database: str) -> tuple[str, bytes] | None:
    try:
        with notice_path(database).open(encoding="utf-8") as file:
            # Replies are unpickled, so another user's file must never be followed.
            if hasattr(os, "getuid") and os.fstat(file.fileno()).st_uid != os.getuid():
                return None
            notice = json.load(file)
        return notice["address"], bytes.fromhex(notice["key"])
    except (OSError, ValueError, LookupError):
        return None


def pack(message: Any, refer: Callable[[Any], Any]) -> memoryview:
    """Pickle a message. An object for which `refer` gives a reference stays where it is."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, item: Any) -> Any:
            return ("type", str(item)) if isinstance(item, DuckDBPyType) else refer(item)

    Pickler(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(message)
    return buffer.getbuffer()


def unpack(data: bytes, resolve: Callable[[int], Any]) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, reference: Any) -> Any:
            return duckdb.sqltype(reference[1]) if isinstance(reference, tuple) else resolve(reference)

    return Unpickler(io.BytesIO(data)).load()
