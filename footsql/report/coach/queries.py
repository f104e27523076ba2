"""Runs a report's queries."""

import re

from footsql.engine import Engine
from footsql.errors import Error
from footsql.report.coach.unsaved import Scratch
from footsql.report.rows import Row


class Queries:
    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self._results: dict[str, tuple[list[Row], list[str]]] = {}

    @property
    def engine(self) -> Engine:
        return self.scratch.db.engine

    def rows(self, query: str) -> list[Row]:
        """A page and its pictures often ask the same, which is run once."""
        if query not in self._results:
            try:
                result = self.scratch.db.sql(query)
            except Error as error:
                error.offset = None  # it points into SQL that the user did not write
                error.message = self.plain(error.message)
                raise
            rows = [dict(zip(result.columns, row)) for row in result.fetchall()]
            self._results[query] = rows, list(result.notes)
        return self._results[query][0]

    def notes(self, query: str) -> list[str]:
        self.rows(query)
        return list(map(self.plain, self._results[query][1]))

    def plain(self, message: str) -> str:
        """Without the passing name of a model that is not saved."""
        return re.sub(r"'?unsaved_[0-9a-f]{32}'?", "the standard model", message)

    def has(self, view: str, condition: str) -> bool:
        return bool(self.rows(f"SELECT 1 FROM main.{view} WHERE {condition} LIMIT 1"))
