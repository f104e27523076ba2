"""The model frame, as R calls it: the values of a spec's variables, less the rows that a fit cannot use.

The query is read once, so that every pass of the solver sees the same rows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from footsql.engine import Engine, Source
from footsql.errors import ModelError, counted
from footsql.formula.variables import Variable
from footsql.models.design.complete_cases import CompleteCases, Minima
from footsql.models.design.levels import Encoder, to_floats, to_numpy
from footsql.models.design.spec import Spec
from footsql.models.design.spool import Chunk, Spool
from footsql.stats.arrays import Bools, Floats, Ints
from footsql.stats.memory import Claim

BATCH_ROWS = 131_072
_BATCH_VALUES = 2**23  # so a batch of many columns has fewer rows
GROUP = "group"  # in a chunk, each row's group code
POSITION = "position"  # in a chunk, each row's number in the query
LARGEST = 1e150  # its square is still a number

Range = tuple[float, float]  # the lowest value and the highest
_EMPTY_RANGE: Range = (np.inf, -np.inf)


def key(variable: Variable) -> str:
    """A variable's name in a chunk. Variables with the same values share one, and a number's is its SQL."""
    return f"factor {variable.sql}" if variable.is_factor else variable.value()


def fingerprint(rows: int, hash_sum: int) -> str:
    return f"{rows}:{hash_sum % 2**64:x}"


class ModelFrame:
    """It starts empty, and `read_frame` fills it. Numbers are floats, and factors are the codes of their `encoders`."""

    def __init__(self, spec: Spec, *, numbered: bool) -> None:
        self.spec = spec
        self.spool = Spool()
        self.read = 0  # rows, before any are left out
        self.rows = 0  # those that were kept
        self.ranges: dict[str, Range] = defaultdict(lambda: _EMPTY_RANGE)
        self.numbers = _number_keys(spec)
        self.encoders = _encoders(spec)
        # R works out poly() and ns() before it leaves rows out, so their values and groups are kept from before.
        self.basis_values: dict[str, list[Floats]] = {}
        for variable in spec.formula.variables:
            if variable.kind in ("poly", "ns"):
                self.basis_values[key(variable)] = []
        self._group_codes: list[Ints] = []
        self._needed = _needed_labels(spec)
        weights = key(spec.weights) if spec.weights else None
        self._complete_cases = CompleteCases(self._needed, weights)
        self._numbered = numbered
        self._hash_sum = 0
        self._claim = Claim()

    @property
    def fingerprint(self) -> str:
        """It changes when the query's rows do."""
        return fingerprint(self.read, self._hash_sum)

    @property
    def lacks_penalties(self) -> bool:
        """Whether the rows are shots, and none of them is a penalty."""
        flag = self.spec.penalty_flag
        return flag is not None and self.ranges[key(flag)][1] == 0

    def chunks(self) -> Iterator[Chunk]:
        for _, load in self.spool.chunks:
            yield load()

    def column(self, name: str) -> Ints:
        """All of `GROUP` or `POSITION`, for the rows that were kept."""
        return np.concatenate([chunk[name] for chunk in self.chunks()])

    def positions(self) -> Ints:
        """Where each row that was kept stands in the query, for a frame that is `numbered`."""
        return self.column(POSITION)

    def group_codes_read(self) -> Ints:
        """The group code of every row, even of those that were left out."""
        return np.concatenate(self._group_codes)

    def refuse(self, variable: Variable, is_bad: Callable[[Floats], Bools], what: str, fix: str) -> None:
        """Stop if any row has a bad value."""
        count = 0
        for chunk in self.chunks():
            values = chunk[key(variable)]
            count += int(np.count_nonzero(is_bad(values)))
        if count:
            rows = counted(count, "row")
            raise ModelError(f"'{variable.label}' is {what} in {rows}. {fix}", about=variable.label)

    def note(self) -> str | None:
        """What was left out, and why."""
        if self.rows == self.read:
            return None
        dropped = counted(self.read - self.rows, "row")
        return f"Dropped {dropped} of {self.read:,}: {self._complete_cases.reasons()}."

    def add(self, batch: pa.RecordBatch) -> None:
        """Take in more rows. The batch's columns are the `numbers`, then the `encoders`' values, then the row hash."""
        *arrays, hashes = batch.columns
        length = len(batch)
        chunk = self._decode(arrays)
        if self._numbered:
            chunk[POSITION] = np.arange(self.read, self.read + length)
        self.read += length
        self._hash_sum += int(to_numpy(hashes, np.uint64).sum())
        self._keep_aside(chunk)

        # One pass finds both a column's gaps and the low end of its range, as the minimum is NaN if any value is.
        minima = {name: values.min() for name, values in chunk.items()}
        is_usable = self._complete_cases.find(chunk, minima)
        if is_usable is not None:
            chunk = {name: values[is_usable] for name, values in chunk.items()}
            length = int(is_usable.sum())
            minima = {}
        if length:
            self._widen_ranges(chunk, minima)
            self._store(chunk, length)
        self._claim_memory(batch.nbytes)

    def _decode(self, arrays: list[pa.Array]) -> Chunk:
        chunk: Chunk = {}
        for name, array in zip([*self.numbers, *self.encoders], arrays):
            if name in self.encoders:
                chunk[name] = self.encoders[name].encode(array)
            else:
                chunk[name] = to_floats(array)
        return chunk

    def _keep_aside(self, chunk: Chunk) -> None:
        """Keep what is needed even of the rows that will be left out."""
        if GROUP in chunk:
            self._group_codes.append(chunk[GROUP])
        for name, kept in self.basis_values.items():
            kept.append(chunk[name])

    def _widen_ranges(self, chunk: Chunk, minima: Minima) -> None:
        for name in self.numbers:
            values = chunk[name]
            low = minima.get(name, np.nan)
            if np.isnan(low):  # these skip NaN, but are slower
                low = np.fmin.reduce(values)
                high = np.fmax.reduce(values)
            else:
                high = values.max()
            old_low, old_high = self.ranges[name]
            low = np.fmin(old_low, low)
            high = np.fmax(old_high, high)
            self.ranges[name] = (float(low), float(high))

    def _store(self, chunk: Chunk, length: int) -> None:
        wanted = {*self._needed, POSITION}  # the other columns were read only for their ranges
        chunk = {name: values for name, values in chunk.items() if name in wanted}
        self.spool.add(chunk, length, in_memory=GROUP in chunk)  # grouped rows are sorted, which happens in memory
        self.rows += length

    def _claim_memory(self, batch_size: int) -> None:
        """Claim what is held so far, and room for the next batch."""
        aside_a_row = 8 * len(self.basis_values)
        if self.spec.groups:
            aside_a_row += 4
        for_rows = self.spool.size_in_memory + self.read * aside_a_row + batch_size
        level_sizes = {name: encoder.size for name, encoder in self.encoders.items()}
        for_levels = sum(level_sizes.values())
        if for_levels > for_rows:
            largest = max(level_sizes, key=level_sizes.__getitem__)
            count = len(self.encoders[largest].codes)
            cause = f"'{self._needed[largest]}' has {count:,} values or more: use fewer"
        else:
            cause = f"The first {counted(self.read, 'row')} take that much: use fewer rows or columns"
        shortfall = for_rows + for_levels - self._claim.size
        self._claim.add(max(0, shortfall), cause)


def read_frame(engine: Engine, source: Source, spec: Spec, *, numbered: bool = False) -> ModelFrame:
    """With `numbered`, the frame keeps each row's position in the source."""
    frame = ModelFrame(spec, numbered=numbered)
    values = [*frame.numbers, *(encoder.sql for encoder in frame.encoders.values())]
    batch_rows = min(BATCH_ROWS, _BATCH_VALUES // max(1, len(values)))

    numbered_sql = enumerate([*values, spec.row_hash])
    columns = ", ".join(f'{sql} AS "footsql {number}"' for number, sql in numbered_sql)
    rows = engine.query(f"SELECT {columns} FROM {source}")
    with rows.to_arrow_reader(batch_rows) as batches:
        for batch in batches:
            frame.add(batch)
            engine.progress(f"Read {frame.read:,} rows")
    _check_values(frame)
    return frame


def _check_values(frame: ModelFrame) -> None:
    """The ranges show whether there is a bad value. Only then is a pass spent on counting them."""
    if not frame.rows:
        return
    for variable in frame.spec.needed:
        if variable.is_factor:
            continue
        low, high = frame.ranges[key(variable)]
        if max(abs(low), abs(high)) > LARGEST:
            frame.refuse(variable, np.isinf, "infinite", "Leave those rows out with WHERE, or change the term.")
            frame.refuse(variable, _is_too_large, "too large to square", "Rescale it.")
    if weights := frame.spec.weights:
        low, _ = frame.ranges[key(weights)]
        if low < 0:
            frame.refuse(weights, lambda values: values < 0, "negative", "A weight must be zero or more.")


def _is_too_large(values: Floats) -> Bools:
    return np.abs(values) > LARGEST


def _number_keys(spec: Spec) -> list[str]:
    variables = [*spec.needed, *spec.ranged, spec.penalty_flag]
    keys = [key(variable) for variable in variables if variable and not variable.is_factor]
    return list(dict.fromkeys(keys))


def _encoders(spec: Spec) -> dict[str, Encoder]:
    encoders = {}
    for variable in spec.needed:
        if variable.is_factor:
            encoders[key(variable)] = Encoder([variable])
    if spec.groups:
        encoders[GROUP] = Encoder(spec.groups)
    return encoders


def _needed_labels(spec: Spec) -> dict[str, str]:
    """The columns of a chunk in which a gap drops the row, with the names by which the user knows them."""
    labels = {key(variable): variable.label for variable in spec.needed}
    if spec.groups:
        labels[GROUP] = " or ".join(group.label for group in spec.groups)
    return labels
