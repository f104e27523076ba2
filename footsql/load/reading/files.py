"""Finds what the user asked to load, and gets its bytes."""

import glob
import gzip
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from footsql.errors import LoadError
from footsql.load.reading.download import download
from footsql.load.reading.frames import Frame

MAX_BYTES = 1_000_000_000
TIMEOUT_SECONDS = 30
_STANDARD_INPUT = "standard input"
_SUFFIXES = (".csv", ".tsv", ".txt", ".csv.gz", ".parquet")
_GZIP_START = b"\x1f\x8b"
_PARQUET_START = b"PAR1"


@dataclass(frozen=True, eq=False)
class File:
    """A path, a URL, a DataFrame or standard input."""

    name: str
    frame: pd.DataFrame | None = None
    piped: bytes | None = None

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

    def content(self) -> bytes | Frame:
        """Return a text file's bytes, or the rows of a DataFrame or a Parquet file."""
        if self.frame is not None:
            return _with_named_index(self.frame)
        try:
            return _unpack(self._bytes())
        except FileNotFoundError:
            raise LoadError("There is no such file, and no file matches it as a pattern.") from None
        except (OSError, EOFError, ValueError, zlib.error, pa.ArrowException) as error:
            reason = getattr(error, "strerror", None) or error
            raise LoadError(f"It cannot be read: {reason}.") from error

    def _bytes(self) -> bytes:
        if self.piped is not None:
            return self.piped
        if self.is_url:
            return download(self.name, MAX_BYTES, TIMEOUT_SECONDS)
        return _read(Path(self.name))


def find_files(sources: Iterable[object]) -> Iterator[File]:
    """Yield a file for each path, URL or DataFrame, and for each file in a folder or matched by a pattern."""
    for source in sources:
        if isinstance(source, pd.DataFrame):
            yield File("DataFrame", source)
        elif isinstance(source, pa.Table):
            yield File("DataFrame", source.to_pandas())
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
        return [File(name)]
    pattern = os.path.expanduser(name)  # noqa: PTH111 (Path's raises for '~nobody')
    return [File(path) for path in _expand(pattern)]


def _expand(name: str) -> list[str]:
    """Return the files in a folder or matched by a pattern, or else the name itself, to be refused when read."""
    # Windows shells leave patterns to the program.
    matched = [name] if os.path.exists(name) else glob.glob(name, recursive=True)  # noqa: PTH110, PTH207
    found: list[Path] = []
    for path in map(Path, sorted(matched)):
        if path.is_dir():
            found += filter(_is_data, sorted(path.rglob("*")))
        else:
            found.append(path)
    distinct = dict.fromkeys(map(str, found))
    return list(distinct) or [name]


def _is_data(path: Path) -> bool:
    if path.name.startswith((".", "~$")):  # hidden files, and Excel's locks
        return False
    return path.name.lower().endswith(_SUFFIXES) and path.is_file()


def _with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """An index that has a name is data, so it becomes a column."""
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def _unpack(data: bytes) -> bytes | pa.Table:
    if data.startswith(_GZIP_START):
        data = gzip.GzipFile(fileobj=pa.BufferReader(data)).read(MAX_BYTES + 1)
    _check_size(len(data))
    if data.startswith(_PARQUET_START):
        from pyarrow import parquet

        return parquet.ParquetFile(pa.BufferReader(data)).read()
    return data


def _read(path: Path) -> bytes:
    if path.is_dir():
        raise LoadError(f"The folder holds no file that ends in {', '.join(_SUFFIXES)}.")
    _check_size(path.stat().st_size)
    return path.read_bytes()


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LoadError(f"It is larger than the limit of {MAX_BYTES / 1e9:g} GB. Split it into several files.")
