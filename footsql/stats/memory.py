"""The memory that all the fits of a process may hold together. There is no limit unless a server sets one.

Work claims what it expects to need before it allocates any. A claim counts for as long as something refers to it, so
one that is kept beside its arrays ends with them, however the statement ends.
"""

import gc
import threading
from collections.abc import Callable
from typing import Self
from weakref import WeakSet

from footsql.errors import OutOfMemory


class Budget:
    def __init__(self) -> None:
        self.limit = float("inf")  # bytes
        # Is told the total of the claims, and says whether the process's other work could leave that much free.
        self.make_room: Callable[[float], bool] = lambda claimed: True
        self._claims: WeakSet[Claim] = WeakSet()
        self._lock = threading.Lock()

    @property
    def is_limited(self) -> bool:
        return self.limit < float("inf")

    def grant(self, claim: "Claim", size: float, cause: str) -> None:
        if not self.is_limited:
            return
        with self._lock:
            needed = claim.size + size
            if needed > self.limit or not self._has_room(size):
                free = self.limit - self._claimed() + claim.size
                raise OutOfMemory(
                    f"this needs {_megabytes(needed)} or more, and {_megabytes(free)} is left of the "
                    f"{_megabytes(self.limit)} that fits share with running queries. {cause}, or raise --memory."
                )
            claim.size = needed
            self._claims.add(claim)

    def give_back(self) -> None:
        """Let other work have the memory of the claims that have ended."""
        if self._lock.acquire(blocking=False):
            try:
                self.make_room(self._claimed())
            finally:
                self._lock.release()

    def _has_room(self, size: float) -> bool:
        if self._claimed() + size > self.limit:
            gc.collect()  # an error's traceback may be all that still holds a claim
        total = self._claimed() + size
        return total <= self.limit and self.make_room(total)

    def _claimed(self) -> float:
        return sum(claim.size for claim in self._claims)


BUDGET = Budget()


class Claim:
    """Some of the budget. As a context manager, it ends with the block."""

    def __init__(self, size: float = 0, cause: str = "") -> None:
        self.size = 0.0
        self.add(size, cause)

    def add(self, size: float, cause: str) -> None:
        """`cause` says what takes the bytes and how to need fewer, with no full stop."""
        if size:
            BUDGET.grant(self, size, cause)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.size = 0


def _megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"
