"""Holds the training rows for the solver's passes: in memory up to a budget, and then in a temporary file."""

import mmap
import os
import tempfile
import weakref
from collections.abc import Callable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from footsql.stats.memory import BUDGET

Chunk = dict[str, NDArray[Any]]  # equally long columns, some of numbers and some of codes
Loader = Callable[[], Chunk]

MEMORY_BUDGET = 768 * 2**20  # bytes
_CACHE_LINE = 64  # bytes


def fits_in_memory(size: float) -> bool:
    """Whether to keep this many bytes that could be read or made again. A server's fits leave room for each other."""
    return size < min(MEMORY_BUDGET, BUDGET.limit / 8)


class Spool:
    def __init__(self) -> None:
        self.chunks: list[tuple[int, Loader]] = []  # each one's length, and how to get it
        self.size = 0  # bytes
        self.size_in_memory = 0
        self._file: IO[bytes] | None = None

    def add(self, chunk: Chunk, length: int, *, in_memory: bool = False) -> None:
        """With `in_memory`, the chunk stays there whatever the budget."""
        if not length:
            return
        self.size += sum(array.nbytes for array in chunk.values())
        if in_memory or fits_in_memory(self.size):
            self.size_in_memory = self.size
            self.chunks.append((length, lambda: chunk))
        else:
            self.chunks.append((length, self._write(chunk)))

    def _write(self, chunk: Chunk) -> Loader:
        file = self._open()
        start = _align(file, mmap.ALLOCATIONGRANULARITY)  # a mapping may start nowhere else
        layout = {}
        for name, array in chunk.items():
            offset = _align(file, _CACHE_LINE) - start
            layout[name] = (array.dtype, len(array), offset)
            file.write(array.data)
        file.flush()
        size = file.tell() - start

        def load() -> Chunk:
            mapped = mmap.mmap(file.fileno(), size, offset=start, access=mmap.ACCESS_READ)
            return {name: np.frombuffer(mapped, *where) for name, where in layout.items()}

        return load

    def _open(self) -> IO[bytes]:
        if self._file is None:
            self._file = tempfile.TemporaryFile(prefix="footsql-")  # noqa: SIM115 - it lives as long as the spool
            weakref.finalize(self, self._file.close)
        return self._file


def _align(file: IO[bytes], multiple: int) -> int:
    """Skip ahead to a multiple of so many bytes, and return that position."""
    gap = -file.tell() % multiple
    return file.seek(gap, os.SEEK_CUR)
