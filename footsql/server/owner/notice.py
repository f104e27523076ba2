"""The file beside a database that says where its server is. Every command looks for it, so this imports little."""

import json
import os
from pathlib import Path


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
