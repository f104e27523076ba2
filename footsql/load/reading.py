"""What reading a file gives, and what storing it reports."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import pyarrow as pa

from footsql.errors import LoadError
from footsql.load.sheet import Problem, Sheet


@dataclass
class Reading:
    rows: pa.Table
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Files can be stored together if their scopes do not meet. One with no scope is stored alone.
    scope: set[Hashable] | None = None
    file: str = ""
    origin: str = ""
    digest: str = ""


def require_rows(sheet: Sheet, what: str) -> None:
    if len(sheet):
        return
    if not sheet.problems:
        raise LoadError(f"It holds no {what}.")
    first = sheet.problems[0]
    raise LoadError(f"None of its rows can be read. On line {first.line}, {first.reason}: {first.value!r}.")
