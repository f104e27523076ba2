"""Every error that footsql raises. A message names the cause and, where there is one, the fix."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import SupportsInt

# How many characters of a line an error quotes: in all, and before the place at fault.
_SHOWN, _SHOWN_BEFORE = 110, 70


class Error(Exception):
    """The base of all footsql errors.

    `about` is the piece of the user's SQL that is at fault, such as a name. The statement runner turns it
    into `offset`, and the message then shows the line and column.
    """

    def __init__(self, message: str, *, about: str | None = None, offset: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.about = about
        self.offset = offset
        self.script: str | None = None

    def __str__(self) -> str:
        if self.script is None or self.offset is None:
            return self.message
        return f"{self.message}\n{_point_at(self.script, self.offset)}"


def _point_at(script: str, offset: int) -> str:
    """Quote the line that holds the offset, with a caret under the place. A long line is cut at both ends."""
    lines_before = script[:offset].split("\n")
    column = len(lines_before[-1])
    indent = min(column, _SHOWN_BEFORE)
    start = offset - indent
    shown, _, _ = script[start : start + _SHOWN].partition("\n")
    shown = shown.replace("\t", " ")
    return f"At line {len(lines_before)}, column {column + 1}:\n  {shown}\n  {' ' * indent}^"


class SQLError(Error):
    """A statement is malformed, or DuckDB refused it. DuckDB's own exception is the `__cause__`."""


class Cancelled(SQLError):
    """The statement was stopped between DuckDB's queries."""

    def __init__(self) -> None:
        super().__init__("The statement was cancelled.")


class OutOfMemory(Error):
    """A fit would need more memory than it may have."""

    PREFIX = "Out of memory: "

    def __init__(self, reason: str) -> None:
        super().__init__(self.PREFIX + reason)


class ModelError(Error):
    """A formula, an option or the data does not allow the fit or the function."""


class Forbidden(Error):
    """SQL that a server account wrote goes beyond an account's rights."""


class LoadError(Error):
    """A file cannot be loaded."""


class DatabaseError(Error):
    """The database file cannot be opened or written."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Return ' Did you mean ...?' for the nearest known name, or nothing if none is near."""
    spellings = {candidate.lower(): candidate for candidate in known}
    near = get_close_matches(name.lower(), spellings, n=1, cutoff=0.6)
    return f" Did you mean '{spellings[near[0]]}'?" if near else ""


def counted(count: SupportsInt, noun: str) -> str:
    """Return '1 row' or '1,200 rows'."""
    if int(count) == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith(("ch", "s")) else "s"
    return f"{int(count):,} {noun}{ending}"
