"""What passes from reading to storing."""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass, field

import pyarrow as pa

from footsql.errors import LoadError
from footsql.load.reading.grid import Grid, NoTable
from footsql.load.reading.sheet import Problem, Sheet


@dataclass
class Reading:
    """One file's rows, and what the user should hear about them."""

    rows: pa.Table
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    scope: set[Hashable] | None = None  # the matches or seasons that it covers, if it says
    columns: dict[str, str] = field(default_factory=dict)  # each role, and the heading that was taken for it
    glance: str = ""  # a line to check at a glance, such as "380 results, 2.8 goals a match"
    file: str = ""  # as the user named it
    origin: str = ""  # as it is recorded in `loads`
    digest: str = ""
    recorded: dict[str, object] = field(default_factory=dict)  # what `loads` keeps of it, beside the options


def require_rows(sheet: Sheet, what: str) -> None:
    if len(sheet):
        return
    if not sheet.problems:
        raise NoTable(f"It holds no {what}.")
    first = sheet.problems[0]
    raise LoadError(f"None of its rows can be read. On line {first.line}, {first.reason}: {first.value!r}.")


def digest_of(data: bytes | pa.Buffer) -> str:
    """Return the hash by which a file is recognised when it is loaded again."""
    return hashlib.sha256(data).hexdigest()


def digest_of_cells(grid: Grid) -> str:
    """Recognise a sheet by its cells, as the rest of its workbook may have changed."""
    cells = repr((grid.values.to_pylist(), grid.codes.shape))
    return digest_of(cells.encode() + grid.codes.tobytes())


def digest_with(digest: str, choice: object) -> str:
    """Tell apart two loads that make different rows of one file."""
    return digest_of(repr((digest, choice)).encode()) if choice else digest
