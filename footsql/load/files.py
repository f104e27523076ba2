"""Finds what the user asked to load, and gets its bytes."""

import glob
import gzip
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from footsql.errors import LoadError
from footsql.load.download import download

MAX_BYTES = 1_000_000_000
TIMEOUT_SECONDS = 30
_STANDARD_INPUT = "standard input"
_SUFFIXES = (".csv", ".tsv", ".txt", ".csv.gz", ".parquet")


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

    def content(self) -> bytes | pd.DataFrame | pa.Table:
        """Return a text file's bytes, or the rows of a DataFrame or a Parquet file."""
        if self.frame is not None:
            levels = [name for name in self.frame.index.names if name and name not in self.frame.columns]
            return self.frame.reset_index(levels) if levels else self.frame  # a named index is data
        try:
            data = self._bytes()
            if data.startswith(b"\x1f\x8b"):
                data = gzip.GzipFile(fileobj=pa.BufferReader(data)).read(MAX_BYTES + 1)
            _check_size(len(data))
            if data.startswith(b"PAR1"):
                from pyarrow import parquet

                return parquet.ParquetFile(pa.BufferReader(data)).read()
        except FileNotFoundError:
            raise LoadError("There is no such file, and no file matches it as a pattern.") from None
        except (OSError, EOFError, ValueError, zlib.error, pa.ArrowException) as error:
            raise LoadError(f"It cannot be read: {getattr(error, 'strerror', None) or error}.") from error
        return data

    def _bytes(self) -> bytes:
        if self.piped is not None:
            return self.piped
        return download(self.name, MAX_BYTES, TIMEOUT_SECONDS) if self.is_url else _read(Path(self.name))


def find_files(sources: Iterable[Any]) -> Iterator[File]:
    """Yield a file for each path, URL or DataFrame, and for each file in a folder or matched by a pattern."""
    for source in sources:
        if isinstance(source, pd.DataFrame | pa.Table):
            yield File("DataFrame", source if isinstance(source, pd.DataFrame) else source.to_pandas())
        elif isinstance(source, list | tuple | Iterator):
            yield from find_files(source)
        elif not isinstance(source, str | os.PathLike) or not (name := os.fspath(source)):
            raise LoadError(f"Cannot load {source!r:.60}. Give a path, a folder, a pattern, a URL or a DataFrame.")
        elif name == "-":
            yield File(_STANDARD_INPUT, piped=sys.stdin.buffer.read(MAX_BYTES + 1))
        elif File(name).is_url:
            yield File(name)
        else:
            yield from map(File, _expand(os.path.expanduser(name)))  # noqa: PTH111 (Path's raises for '~nobody')


def _expand(name: str) -> list[str]:
    # Windows shells leave patterns to the program.
    matched = [name] if os.path.exists(name) else sorted(glob.glob(name, recursive=True))  # noqa: PTH110, PTH207
    found: list[str] = []
    for path in map(Path, matched):
        found += [str(file) for file in sorted(path.rglob("*")) if _is_data(file)] if path.is_dir() else [str(path)]
    return list(dict.fromkeys(found)) or [name]


def _is_data(path: Path) -> bool:
    return path.name.lower().endswith(_SUFFIXES) and not path.name.startswith((".", "~$")) and path.is_file()


def _read(path: Path) -> bytes:
    if path.is_dir():
        raise LoadError(f"The folder holds no file that ends in {', '.join(_SUFFIXES)}.")
    _check_size(path.stat().st_size)
    return path.read_bytes()


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LoadError(f"It is larger than the limit of {MAX_BYTES / 1e9:g} GB. Split it into several files.")
