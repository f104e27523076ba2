"""The one reader: a header, the rows under it, and typed columns. What it cannot read, it records."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from footsql.errors import LoadError
from footsql.load.reading.dates import from_number, read_dates
from footsql.load.reading.grid import Grid
from footsql.load.reading.numbers import Numbers, read_numbers

TITLE_ROWS = 50  # how far down the header may be
NO_VALUE = {"-", "–", "—", "--", "none", "na", "n/a", "nan", "null"}  # blank in a column that does not hold text
_TRUTH = dict.fromkeys(["true", "t", "yes", "y", "wahr", "vrai", "verdadero", "vero", "waar"], True)
_TRUTH |= dict.fromkeys(["false", "f", "no", "n", "falsch", "faux", "falso", "onwaar"], False)


class Problem(NamedTuple):
    line: int
    column_name: str | None
    value: str | None
    reason: str


@lru_cache(maxsize=10_000)
def key(name: str) -> str:
    """Reduce a heading or a label to what matters: shot_type, shotType and 'Shot Type' are one."""
    return re.sub(r"[^\w<>%+]|_", "", unicodedata.normalize("NFKD", name).casefold())


def truth(text: str) -> bool | None:
    return text[0] == "1" if re.fullmatch(r"[01]([.,]0+)?", text) else _TRUTH.get(text.lower())


def find_header(grid: Grid, is_header: Callable[[set[str]], bool], expected: str) -> int:
    """Return the first row whose headings are those of a source."""
    for index in range(min(TITLE_ROWS, len(grid.codes))):
        if is_header({key(name) for name in grid.row(index)}):
            return index
    found = ", ".join(filter(None, grid.row(int(np.count_nonzero(grid.codes[:TITLE_ROWS], axis=1).argmax()))))
    raise LoadError(f"It has no header with {expected} Its fullest row is: {found[:150]!r}.")


class Sheet:
    """A column is a position, or None for one that the file lacks, which reads as all blank."""

    def __init__(self, grid: Grid, header: int, names: list[str] | None = None) -> None:
        self.grid = grid
        self.header = names or grid.row(header)
        self.codes, self.lines = grid.codes[header + 1 :], grid.lines[header + 1 :]
        self.problems: list[Problem] = []
        self.notes: list[str] = []
        self.used: set[int] = set()
        self.positions = {key(name): index for index, name in reversed(list(enumerate(self.header))) if name}
        named = np.flatnonzero(grid.codes[header])
        self.width = max(index for index, name in enumerate(self.header) if name) + 1
        self.keep((self.codes[:, named[:6]] != grid.codes[header, named[:6]]).any(axis=1))  # repeated headers

    def __len__(self) -> int:
        return len(self.codes)

    def find(self, *names: str) -> int | None:
        """Return the column with the first of these headings."""
        return next((self.positions[key(name)] for name in names if key(name) in self.positions), None)

    def take(self, *names: str) -> int | None:
        """Find a column that has a place of its own, and so stays out of `extra`."""
        column = self.find(*names)
        if column is not None:
            self.used.add(column)
        return column

    def keep(self, rows: np.ndarray) -> None:
        if not rows.all():
            self.codes, self.lines = self.codes[rows], self.lines[rows]

    def set_aside(self, rows: np.ndarray, reason: str) -> None:
        """Leave out whole rows."""
        for line, codes in zip(self.lines[rows].tolist(), self.codes[rows]):
            cells = self.grid.values.take(codes[:20]).fill_null("").to_pylist()
            self.problems.append(Problem(line, None, self.grid.separator.join(cells)[:200], reason))
        self.keep(~rows)

    def overlong(self) -> np.ndarray:
        return np.count_nonzero(self.codes[:, self.width :], axis=1) > 0

    def set_aside_overlong(self) -> None:
        self.set_aside(self.overlong(), "the row has more cells than the header")

    def complain(self, column: int | None, rows: np.ndarray, reason: str) -> None:
        """Record the cells of these rows as unreadable, other than the blank ones."""
        if column is None or not rows.any():
            return
        for line, text in zip(self.lines[rows].tolist(), self.texts(column).filter(rows).to_pylist()):
            if text and text.lower() not in NO_VALUE:
                self.problems.append(Problem(line, self.header[column], text[:200], reason))

    def cells(self, column: int | None) -> np.ndarray:
        return np.zeros(len(self), np.int32) if column is None else self.codes[:, column]

    def filled(self, column: int | None) -> np.ndarray:
        return self.cells(column) > 0

    def texts(self, column: int | None) -> pa.StringArray:
        return self.grid.values.take(self.cells(column))

    def distinct(self, column: int | None) -> tuple[list[str], Callable[[Sequence[Any]], np.ndarray]]:
        """Return a column's distinct texts, and a function that spreads one result for each over the rows."""
        cells = self.cells(column)
        codes = np.flatnonzero(np.bincount(cells)[1:]) + 1

        def spread(results: Sequence[Any]) -> np.ndarray:
            lookup = np.full(len(self.grid.values), None, object)
            lookup[codes] = np.fromiter(results, object, len(codes))
            return lookup[cells]

        return self.grid.values.take(codes).to_pylist(), spread

    def parse(self, column: int | None, read: Callable[[str], Any], complaint: str | None = None) -> np.ndarray:
        """Apply `read` to a column. It gives None for what it cannot read, and a blank gives None."""
        texts, spread = self.distinct(column)
        results = [read(text) for text in texts]
        if complaint and any(result is None for result in results):
            self.complain(column, spread([result is None for result in results]).astype(bool), complaint)
        return spread(results)

    def flags(self, column: int | None) -> np.ndarray:
        return self.parse(column, truth, "not true or false").astype(bool)

    @cached_property
    def as_numbers(self) -> Numbers:
        return read_numbers(self.grid.values, self.grid.separator)

    def numbers(self, column: int | None) -> np.ndarray:
        cells, read = self.cells(column), self.as_numbers
        values = read.values[cells]
        if not read.is_settled and (unclear := np.abs(values - read.otherwise[cells]) > 0).any():
            raise LoadError(
                f"On line {self.lines[unclear][0]}, {self.texts(column).filter(unclear)[0]} could have a decimal mark "
                "or a thousands separator. Save the file with commas between cells and decimal points."
            )
        self.complain(column, np.isnan(values) & (cells > 0), "not a number")
        return values

    def counts(self, column: int | None, skip: np.ndarray | np.bool_ = np.False_) -> np.ndarray:
        """Read whole numbers from zero up, as floats with NaN. Here 1,418 and 1.418 can only mean one thing."""
        cells = self.cells(column)
        values = self._as_counts[cells]
        self.complain(column, np.isnan(values) & (cells > 0) & ~skip, "not a whole number from 0 up")
        return values

    @cached_property
    def _as_counts(self) -> np.ndarray:
        read = self.as_numbers
        values = np.where(read.values == np.floor(read.values), read.values, read.otherwise)
        return np.where((values == np.floor(values)) & (values >= 0) & (values < 1e8), values, np.nan)

    def dates(self, column: int | None, usually_day_first: bool = False) -> np.ndarray:
        """Read dates. Where day and month could be either way round, only a source's habit may decide."""
        texts, spread = self.distinct(column)
        dates, ambiguous = read_dates(texts)
        if ambiguous and not usually_day_first:
            raise LoadError(f"Dates such as {ambiguous} could be day first or month first. Save them as 2021-08-13.")
        if ambiguous:
            self.notes.append(f"Dates such as {ambiguous} were read day first.")
        result = spread(dates)
        if None in dates:
            unread = blank(result) & self.filled(column)
            result[unread] = [from_number(number) for number in self.as_numbers.values[self.cells(column)[unread]]]
        return result


def blank(values: np.ndarray) -> np.ndarray:
    """Return which of a parsed column's values are None."""
    return np.equal(values, np.array(None))


def integers(values: np.ndarray) -> pa.Int32Array:
    missing = np.isnan(values)
    return pa.array(np.where(missing, 0, values).astype(np.int32), mask=missing)
