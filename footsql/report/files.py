"""Saves pictures and reports, so that a failure leaves any earlier file as it was."""

import io
import os
import uuid
from pathlib import Path

from matplotlib.figure import Figure

from footsql.database import Database
from footsql.database.failures import plain_errors
from footsql.database.own_files import check_outputs, database_file
from footsql.errors import Error

_FORMATS = ("png", "svg", "pdf")


def picture_format(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _FORMATS:
        raise Error(f"The picture's name must end in .png, .svg or .pdf, and '{Path(path).name}' does not.")
    return suffix


def save_picture(db: Database, figure: Figure, path: str | os.PathLike[str]) -> Path:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=picture_format(path))
    return write_whole(db, path, buffer.getvalue())


def write_whole(db: Database, path: str | os.PathLike[str], content: bytes) -> Path:
    """Write a draft beside the file, and then put it in the file's place in one step."""
    with plain_errors():
        check_outputs(database_file(db.engine), [path])
    target = Path(path).expanduser()
    draft = target.resolve().with_name(f".{uuid.uuid4().hex}.part")
    try:
        try:
            draft.write_bytes(content)
            draft.replace(target.resolve())
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Error(f"{target} cannot be written: {error.strerror}. Check its folder, or choose another.") from error
    return target
