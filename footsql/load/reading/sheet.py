"""A header, the rows under it, and typed columns. What cannot be read is recorded as a problem."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from footsql.errors import LoadError
from footsql.load.reading.columns import Objects, blank
from footsql.load.reading.dates import from_number, read_dates
from footsql.load.reading.grid import Grid, NoTable
from footsql.load.reading.numbers import Numbers, is_whole, read_numbers
from footsql.stats.arrays import Bools, Floats, Ints

TITLE_ROWS = 50  # how far down the header may be
_QUOTED_CHARACTERS = 200  # of a cell or a row, in `load_problems`
_MAX_COUNT = 1e8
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
    lower = unicodedata.normalize("NFKD", name).casefold()
    return re.sub(r"[^\w<>%+]|_", "", lower)


def truth(text: str) -> bool | None:
    """Read true or false as spreadsheets in several languages write it, or as 1 or 0."""
    if re.fullmatch(r"[01]([.,]0+)?", text):
        return text.startswith("1")
    return _TRUTH.get(text.lower())


def find_header(grid: Grid, is_header: Callable[[set[str]], bool], expected: str) -> int:
    """Return the first row whose headings are those of a source."""
    top = grid.codes[:TITLE_ROWS]
    for index in range(len(top)):
        if is_header({key(name) for name in grid.row(index)}):
            return index
    fullest = int(np.count_nonzero(top, axis=1).argmax())
    found = ", ".join(filter(None, grid.row(fullest)))
    raise NoTable(f"It has no header with {expected} Its fullest row is: {found[:150]!r}.")


class Sheet:
    """The rows under a header. A column is a position, or None for one that the file lacks, which is all blank."""

    def __init__(self, grid: Grid, header: int, names: list[str] | None = None) -> None:
        self.grid = grid
        self.header = names or grid.row(header)
        self.codes = grid.codes[header + 1 :]
        self.lines = grid.lines[header + 1 :]
        self.problems: list[Problem] = []
        self.notes: list[str] = []
        self.used: set[int] = set()  # the columns that stay out of `extra`
        self.positions: dict[str, int] = {}  # by `key`; of two columns with one name, the first
        self.width = 0  # up to the last heading
        for column, name in enumerate(self.header):
            if name:
                self.positions.setdefault(key(name), column)
                self.width = column + 1
        self._drop_repeated_headers(grid.codes[header])

    def _drop_repeated_headers(self, header: Ints) -> None:
        """Files that were joined end to end repeat their header. Its first six names are enough to tell."""
        named = np.flatnonzero(header)[:6]
        differs = self.codes[:, named] != header[named]
        self.keep(np.count_nonzero(differs, axis=1) > 0)

    def __len__(self) -> int:
        return len(self.codes)

    def find(self, *names: str) -> int | None:
        """Return the column with the first of these headings."""
        for name in names:
            if key(name) in self.positions:
                return self.positions[key(name)]
        return None

    def take(self, *names: str) -> int | None:
        """Find a column that has a place of its own, and so stays out of `extra`."""
        column = self.find(*names)
        if column is not None:
            self.used.add(column)
        return column

    def keep(self, rows: Bools) -> None:
        """Drop the other rows, without recording a problem."""
        if not rows.all():
            self.codes = self.codes[rows]
            self.lines = self.lines[rows]

    def set_aside(self, rows: Bools, reason: str) -> None:
        """Leave out whole rows, and record each as a problem."""
        for line, codes in zip(self.lines[rows].tolist(), self.codes[rows]):
            cells = self.grid.texts(codes[:20])
            text = self.grid.separator.join(cells)
            self.problems.append(Problem(line, None, text[:_QUOTED_CHARACTERS], reason))
        self.keep(~rows)

    def overlong(self) -> Bools:
        """Return which rows have cells beyond the last heading."""
        beyond: Ints = np.count_nonzero(self.codes[:, self.width :], axis=1)
        return beyond > 0

    def set_aside_overlong(self) -> None:
        self.set_aside(self.overlong(), "the row has more cells than the header")

    def has_one_cell(self) -> Bools:
        is_alone: Bools = np.count_nonzero(self.codes, axis=1) == 1
        return is_alone

    def complain(self, column: int | None, rows: Bools, reason: str) -> None:
        """Record the cells of these rows as unreadable, other than the blank ones."""
        if column is None or not rows.any():
            return
        lines = self.lines[rows].tolist()
        texts = self.texts(column).filter(rows).to_pylist()
        for line, text in zip(lines, texts):
            if text and text.lower() not in NO_VALUE:
                self.problems.append(Problem(line, self.header[column], text[:_QUOTED_CHARACTERS], reason))

    def cells(self, column: int | None) -> Ints:
        """Return a column as positions in the grid's `values`."""
        if column is None:
            return np.zeros(len(self), np.int32)
        return self.codes[:, column]

    def filled(self, column: int | None) -> Bools:
        return self.cells(column) > 0

    def texts(self, column: int | None) -> pa.StringArray:
        return self.grid.values.take(self.cells(column))

    def distinct(self, column: int | None) -> tuple[list[str], Callable[[Sequence[object]], Objects]]:
        """Return a column's distinct texts, and a function that spreads one result for each over the rows."""
        if column is None:
            return [], lambda _: np.empty(len(self), np.object_)  # all None
        cells = self.cells(column)
        uses = np.bincount(cells)
        codes = np.flatnonzero(uses[1:]) + 1  # code 0 is the blank

        def spread(results: Sequence[object]) -> Objects:
            lookup = np.empty(len(uses) or 1, np.object_)  # it starts as all None
            lookup[codes] = np.fromiter(results, object, len(codes))
            return lookup.take(cells)

        return self.grid.values.take(codes).to_pylist(), spread

    def parse(self, column: int | None, read: Callable[[str], object], complaint: str | None = None) -> Objects:
        """Apply `read` to a column. It gives None for what it cannot read, and a blank gives None."""
        texts, spread = self.distinct(column)
        results = [read(text) for text in texts]
        values = spread(results)
        if complaint and None in results:
            self.complain(column, blank(values), complaint)
        return values

    def flags(self, column: int | None) -> Bools:
        """Read true and false. A blank is false."""
        return self.parse(column, truth, "not true or false").astype(bool)

    @cached_property
    def as_numbers(self) -> Numbers:
        return read_numbers(self.grid.values, self.grid.separator)

    def peek_numbers(self, column: int | None) -> Floats:
        """Return a column's numbers, with NaN for any other cell, and record no problem."""
        return self.as_numbers.values.take(self.cells(column))

    def numbers(self, column: int | None) -> Floats:
        """Read numbers, with NaN for a blank."""
        values = self.peek_numbers(column)
        if not self.as_numbers.is_settled:
            self._refuse_unclear_numbers(column, values)
        if self._has_unread(column, values):
            self.complain(column, np.isnan(values), "not a number")
        return values

    def _refuse_unclear_numbers(self, column: int | None, values: Floats) -> None:
        otherwise = self.as_numbers.otherwise[self.cells(column)]
        unclear = np.abs(values - otherwise) > 0  # false where either is NaN
        if unclear.any():
            line = self.lines[unclear][0]
            text = self.texts(column).filter(unclear)[0]
            raise LoadError(
                f"On line {line}, {text} could have a decimal mark or a thousands separator. "
                "Save the file with commas between cells and decimal points."
            )

    def counts(self, column: int | None, skip: Bools | np.bool_ = np.False_) -> Floats:
        """Read whole numbers from zero up, with NaN for a blank. The rows in `skip` get no complaint."""
        values = self._as_counts.take(self.cells(column))
        if self._has_unread(column, values):
            self.complain(column, np.isnan(values) & ~skip, "not a whole number from 0 up")
        return values

    def _has_unread(self, column: int | None, values: Floats) -> bool:
        """Whether there are more NaN than blanks. It is asked of most columns, so it takes few steps."""
        blanks = len(values) - np.count_nonzero(self.cells(column))
        return bool(np.count_nonzero(np.isnan(values)) > blanks)

    @cached_property
    def _as_counts(self) -> Floats:
        # As a count, 1,418 and 1.418 can only mean one thing, so whichever decimal mark gives a whole number is right.
        read = self.as_numbers
        values = np.where(is_whole(read.values), read.values, read.otherwise)
        is_count = is_whole(values) & (values >= 0) & (values < _MAX_COUNT)
        return np.where(is_count, values, np.nan)

    def dates(self, column: int | None, usually_day_first: bool = False) -> Objects:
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
            numbers = self.peek_numbers(column)[unread]
            result[unread] = [from_number(number) for number in numbers]
        return result
