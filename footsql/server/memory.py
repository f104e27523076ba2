"""Shares `--memory` between DuckDB and the fits: what they claim is taken off DuckDB's own limit meanwhile."""

import duckdb

from footsql.engine import Engine
from footsql.stats.memory import BUDGET

_FOR_FITS = 0.75  # at most, so that queries always have the rest
_STEPS = 32  # DuckDB's limit moves by whole steps, so small fits never touch it


class SharedMemory:
    """A context manager. `engine` is a connection of its own, to a database whose `memory_limit` is `setting`."""

    def __init__(self, engine: Engine, setting: str) -> None:
        self._engine = engine
        self._setting = setting
        [(total,)] = engine.execute("SELECT TRY(parse_formatted_bytes(current_setting('memory_limit')))")
        self._total: float = total or float("inf")  # DuckDB has several spellings of no limit
        self._steps_lent = 0

    def __enter__(self) -> None:
        self._before = BUDGET.limit, BUDGET.make_room
        BUDGET.limit = _FOR_FITS * self._total
        BUDGET.make_room = self._make_room

    def __exit__(self, *_: object) -> None:
        BUDGET.limit, BUDGET.make_room = self._before

    def _make_room(self, claimed: float) -> bool:
        """Lower or raise DuckDB's limit to match what the fits have claimed. Return whether that could be done."""
        steps = int(_STEPS * claimed / self._total)
        if steps == self._steps_lent:
            return True
        bytes_left = self._total * (1 - steps / _STEPS)
        limit = f"{bytes_left:.0f}B" if steps else self._setting
        try:
            self._engine.connection.execute("SET GLOBAL memory_limit = ?", [limit])
        except duckdb.Error:  # running queries hold more than that
            return False
        self._steps_lent = steps
        return True
