"""Finds what the user asked to load, and gets its bytes."""

import glob
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from footsql.errors import LoadError
from footsql.load.reading.download import download
from footsql.load.reading.frames import Frame, as_frame
from footsql.load.reading.parts import (
    MAX_BYTES,
    MIXED_SUFFIXES,
    PART_MARK,
    TABLE_SUFFIXES,
    Part,
    check_size,
    is_hidden,
    parts_of,
)

TIMEOUT_SECONDS = 30
_STANDARD_INPUT = "standard input"


class Standing(Enum):
    """How sure it is that the user meant a file. A folder's JSON, workbooks and zips may be about anything."""

    MEANT = auto()  # named, or a folder's CSV or Parquet file
    LIKELY = auto()  # in a folder that has nothing surer: it is passed over if it holds something else
    STRAY = auto()  # beside a folder's CSV or Parquet files: it is passed over if it does not load


@dataclass(frozen=True, eq=False)
class File:
    """A path, a URL, a DataFrame or standard input."""

    name: str
    frame: Frame | None = None
    piped: bytes | None = None
    wanted: str = ""  # the one sheet, member or list that the user named
    standing: Standing = Standing.MEANT
    if_missing: str = ""  # what to tell a user who did not type the address, if the server has no such file

    @property
    def is_url(self) -> bool:
        return self.name.lower().startswith(("http://", "https://"))

    @property
    def origin(self) -> str:
        """The name that the load is recorded under, which does not depend on the working folder."""
        is_path = not self.is_url and self.frame is None and self.piped is None
        return str(Path(self.name).absolute()) if is_path else self.name

    def size(self) -> int:
        return os.path.getsize(self.name) if os.path.isfile(self.name) else 0  # noqa: PTH113, PTH202 (never raise)

    def parts(self) -> Iterator[Part]:
        if self.frame is not None:
            return iter([Part("", self.frame)])
        try:
            data = self._bytes()
        except FileNotFoundError:
            raise LoadError("There is no such file, and no file matches it as a pattern.") from None
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise LoadError(f"It cannot be read: {reason}.") from error
        check_size(len(data))
        return parts_of(data, self.wanted)

    def _bytes(self) -> bytes:
        if self.piped is not None:
            return self.piped
        if self.is_url:
            return download(self.name, MAX_BYTES, TIMEOUT_SECONDS, self.if_missing)
        return _read(Path(self.name))


def find_files(sources: Iterable[object]) -> Iterator[File]:
    """Yield a file for each path, URL or DataFrame, and for each file in a folder or matched by a pattern."""
    for source in sources:
        frame = as_frame(source)
        if frame is not None:
            yield File("DataFrame", frame)
        elif isinstance(source, File):
            yield source
        elif isinstance(source, list | tuple | Iterator):
            yield from find_files(source)
        elif isinstance(source, str | os.PathLike) and os.fspath(source):
            yield from _files_named(os.fspath(source))
        else:
            raise LoadError(f"Cannot load {source!r:.60}. Give a path, a folder, a pattern, a URL or a DataFrame.")


def _files_named(name: str) -> list[File]:
    if name == "-":
        return [File(_STANDARD_INPUT, piped=sys.stdin.buffer.read(MAX_BYTES + 1))]
    if File(name).is_url:
        address, _, wanted = name.partition(PART_MARK)
        return [File(address, wanted=wanted)]
    pattern = os.path.expanduser(name)  # noqa: PTH111 (Path's raises for '~nobody')
    return _expand(pattern) or _parts_named(pattern) or [File(pattern)]  # the last is refused when it is read


def _parts_named(name: str) -> list[File]:
    """Read results.xlsx#E0. The file's own name may have the mark in it too."""
    marks = [place for place, letter in enumerate(name) if letter == PART_MARK]
    for place in reversed(marks):
        paths = [path for path in _matches(name[:place]) if path.is_file()]
        if paths:
            return [File(str(path), wanted=name[place + 1 :]) for path in paths]
    return []


def _matches(name: str) -> list[Path]:
    # Windows shells leave patterns to the program.
    matched = [name] if os.path.exists(name) else glob.glob(name, recursive=True)  # noqa: PTH110, PTH207
    return [Path(path) for path in sorted(matched)]


def _expand(name: str) -> list[File]:
    """Return the files in a folder or matched by a pattern."""
    found: dict[str, File] = {}
    for path in _matches(name):
        for file in _in_folder(path) if path.is_dir() else [File(str(path))]:
            found.setdefault(file.name, file)
    return list(found.values())


def _in_folder(folder: Path) -> list[File]:
    """Return a folder's files, with those that are surely tables first."""
    paths = [path for path in sorted(folder.rglob("*")) if not is_hidden(path.name) and path.is_file()]
    tables = [File(str(path)) for path in paths if path.name.lower().endswith(TABLE_SUFFIXES)]
    has_tables = any(not file.name.lower().endswith(".txt") for file in tables)
    standing = Standing.STRAY if has_tables else Standing.LIKELY
    others = []
    for path in paths:
        if path.name.lower().endswith(MIXED_SUFFIXES) and not any(map(is_hidden, path.relative_to(folder).parts)):
            others.append(File(str(path), standing=standing))
    return tables + others


def _read(path: Path) -> bytes:
    if path.is_dir():
        raise LoadError(f"The folder holds no file that ends in {', '.join(TABLE_SUFFIXES + MIXED_SUFFIXES)}.")
    check_size(path.stat().st_size)
    return path.read_bytes()
