"""What passes from reading to storing."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from footsql.errors import LoadError
from footsql.load.sheet import Problem, Sheet


@dataclass(frozen=True)
class Job:
    """One command: what it loads, into which table, and with which options."""

    kind: str
    table: str
    options: Mapping[str, Any]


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
