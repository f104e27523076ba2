"""Holds the training rows for the solver's passes: in memory up to a budget, and then in a temporary file."""

import mmap
import tempfile
import weakref
from collections.abc import Callable
from typing import IO, Any

import numpy as np

from footsql.stats.memory import BUDGET

Chunk = dict[str, Any]  # equally long arrays

MEMORY_BUDGET = 768 * 2**20  # bytes


def fits_in_memory(size: float) -> bool:
    """Whether to keep this many bytes that could be read or made again. A server's fits leave room for each other."""
    return size < min(MEMORY_BUDGET, BUDGET.limit / 8)


class Spool:
    def __init__(self) -> None:
        self.chunks: list[tuple[int, Callable[[], Chunk]]] = []  # each one's length, and how to get it
        self.size = 0
        self.size_in_memory = 0
        self._file: IO[bytes] | None = None

    def add(self, chunk: Chunk, length: int, *, in_memory: bool = False) -> None:
        self.size += sum(array.nbytes for array in chunk.values())
        if not length:
            return
        if in_memory or fits_in_memory(self.size):
            self.size_in_memory = self.size
            self.chunks.append((length, lambda: chunk))
        else:
            self.chunks.append((length, self._write(chunk)))

    def _write(self, chunk: Chunk) -> Callable[[], Chunk]:
        if self._file is None:
            self._file = tempfile.TemporaryFile(prefix="footsql-")  # noqa: SIM115 - it lives as long as the spool
            weakref.finalize(self, self._file.close)
        file = self._file
        start = file.seek(-file.tell() % mmap.ALLOCATIONGRANULARITY, 1)
        places = {}
        for name, array in chunk.items():
            places[name] = (array.dtype, len(array), file.seek(-file.tell() % 64, 1) - start)
            file.write(array.data)
        file.flush()
        length = file.tell() - start

        def read() -> Chunk:
            mapped = mmap.mmap(file.fileno(), length, offset=start, access=mmap.ACCESS_READ)
            return {name: np.frombuffer(mapped, *place) for name, place in places.items()}

        return read
