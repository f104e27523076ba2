"""Reads a query once, so that every pass sees the same rows, and leaves out those that a fit cannot use."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError, counted
from footsql.formula.variables import Variable
from footsql.models.design.levels import Encoder, to_numpy
from footsql.models.design.spec import Spec
from footsql.models.design.spool import Chunk, Spool
from footsql.stats.arrays import Bools, Floats, Ints
from footsql.stats.memory import Claim

BATCH_ROWS = 131_072
_BATCH_VALUES = 2**23  # so a batch of many columns has fewer rows
GROUP, POSITION = "group", "position"  # in a chunk: each row's group code, and its place in the query
LARGEST = 1e150  # its square is still a number


def key(variable: Variable) -> str:
    """A variable's name in a chunk. Variables with the same values share one."""
    return f"factor {variable.sql}" if variable.is_factor else variable.value()


def fingerprint(rows: int, hash_sum: int) -> str:
    return f"{rows}:{hash_sum % 2**64:x}"


class ModelFrame:
    """The values of a spec's variables. Factors are codes, in the order of their `encoders`."""

    def __init__(self, engine: Engine, source: Source, spec: Spec, *, numbered: bool = False) -> None:
        self.spec = spec
        self.spool = Spool()
        self.encoders = {key(each): Encoder([each]) for each in spec.needed if each.is_factor}
        self.read = 0  # rows, before any are left out
        self.ranges: dict[str, tuple[float, float]] = defaultdict(lambda: (np.inf, -np.inf))
        self.reasons: Counter[str] = Counter()  # why rows were left out
        # R works out poly() and ns() before it leaves rows out, so their values are kept from before.
        self.basis_values: dict[str, list[tuple[Floats, Ints | None]]] = {
            key(each): [] for each in spec.formula.variables if each.kind in ("poly", "ns")
        }
        self._needed = {key(each): each.label for each in spec.needed}
        self._numbered = numbered
        self._hash_sum = 0
        self._claim = Claim()
        self._groups_read: list[Ints] = []
        if spec.groups:
            self.encoders[GROUP] = Encoder(spec.groups)
            self._needed[GROUP] = " or ".join(each.label for each in spec.groups)
        self._read(engine, source)
        self.rows = sum(length for length, _ in self.spool.chunks)
        self.fingerprint = fingerprint(self.read, self._hash_sum)
        self._check_values()

    def chunks(self) -> Iterator[Chunk]:
        return (load() for _, load in self.spool.chunks)

    def positions(self) -> Ints:
        """Where each row that was kept stands in the query, for a frame that is `numbered`."""
        return np.concatenate([chunk[POSITION] for chunk in self.chunks()])

    def read_by_group(self) -> Ints:
        """The rows read for each group code."""
        codes = np.concatenate(self._groups_read) + 1
        return np.bincount(codes, minlength=len(self.encoders[GROUP].codes) + 1)[1:]

    def refuse(self, variable: Variable, is_bad: Callable[[Any], Any], what: str, fix: str) -> None:
        """Stop if any row has a bad value."""
        if count := sum(int(np.count_nonzero(is_bad(chunk[key(variable)]))) for chunk in self.chunks()):
            raise ModelError(f"'{variable.label}' is {what} in {counted(count, 'row')}. {fix}", about=variable.label)

    def note(self) -> str | None:
        """What was left out, and why."""
        if self.rows == self.read:
            return None
        reasons = [f"{reason} in {count:,}" for reason, count in self.reasons.items() if count]
        return f"Dropped {counted(self.read - self.rows, 'row')} of {self.read:,}: {'; '.join(reasons)}."

    def _read(self, engine: Engine, source: Source) -> None:
        numbers = list(
            dict.fromkeys(key(each) for each in [*self.spec.needed, *self.spec.ranged] if not each.is_factor)
        )
        selected = [f"coalesce({sql}, 'NaN')" for sql in numbers] + [each.sql for each in self.encoders.values()]
        named = ", ".join(f'{sql} AS "footsql {index}"' for index, sql in enumerate([*selected, self.spec.row_hash]))
        batch_rows = min(BATCH_ROWS, _BATCH_VALUES // max(1, len(selected)))
        with engine.query(f"SELECT {named} FROM {source}").to_arrow_reader(batch_rows) as batches:
            for batch in batches:
                *arrays, hashes = batch.columns
                chunk = {name: to_numpy(array, float) for name, array in zip(numbers, arrays)}
                chunk |= {
                    name: each.encode(array)
                    for (name, each), array in zip(self.encoders.items(), arrays[len(numbers) :])
                }
                self._hash_sum += int(to_numpy(hashes, np.uint64).sum())
                self._add(chunk, numbers, len(batch))
                self._claim_memory(batch.nbytes)
                engine.progress(f"Read {self.read:,} rows")

    def _claim_memory(self, batch_size: int) -> None:
        """Claim what is held so far, and room for the next batch."""
        levels = sum(each.size for each in self.encoders.values())
        kept_aside = self.read * (8 * len(self.basis_values) + 4 * bool(self.spec.groups))
        rows = self.spool.size_in_memory + kept_aside + batch_size
        cause = f"The first {counted(self.read, 'row')} take that much: use fewer rows or columns"
        if levels > rows:
            widest = max(self.encoders, key=lambda name: self.encoders[name].size)
            cause = f"'{self._needed[widest]}' has {len(self.encoders[widest].codes):,} values or more: use fewer"
        self._claim.add(max(0, rows + levels - self._claim.size), cause)

    def _add(self, chunk: Chunk, numbers: list[str], length: int) -> None:
        if self._numbered:
            chunk[POSITION] = np.arange(self.read, self.read + length)
        self.read += length
        if GROUP in chunk:
            self._groups_read.append(chunk[GROUP])
        for name, kept in self.basis_values.items():
            kept.append((chunk[name], chunk.get(GROUP)))
        lowest = {name: values.min() for name, values in chunk.items()}  # NaN if any value is
        if (keep := self._complete(chunk, lowest)) is not None:
            chunk, length, lowest = {name: values[keep] for name, values in chunk.items()}, int(keep.sum()), {}
        for name in numbers if length else ():
            low, high = lowest.get(name, np.nan), chunk[name].max()
            if np.isnan(low):
                low, high = np.fmin.reduce(chunk[name]), np.fmax.reduce(chunk[name])
            self.ranges[name] = (float(np.fmin(self.ranges[name][0], low)), float(np.fmax(self.ranges[name][1], high)))
        chunk = {name: values for name, values in chunk.items() if name in self._needed or name == POSITION}
        self.spool.add(chunk, length, in_memory=GROUP in chunk)

    def _complete(self, chunk: Chunk, lowest: dict[str, Any]) -> Bools | None:
        """Which rows can be used, or None if all can."""
        gaps = {
            f"{label} is missing": chunk[name] < 0 if name in self.encoders else np.isnan(chunk[name])
            for name, label in self._needed.items()
            if (lowest[name] < 0 if name in self.encoders else np.isnan(lowest[name]))
        }
        if self.spec.weights and (zero := chunk[key(self.spec.weights)] == 0).any():
            gaps["the weight is zero"] = zero
        keep = None
        for reason, is_gap in gaps.items():  # a row counts under its first reason, so the counts add up
            self.reasons[reason] += int(np.count_nonzero(is_gap if keep is None else is_gap & keep))
            keep = ~is_gap if keep is None else keep & ~is_gap
        return keep

    def _check_values(self) -> None:
        for variable in self.spec.needed:
            if self.rows and not variable.is_factor and max(map(abs, self.ranges[key(variable)])) > LARGEST:
                self.refuse(variable, np.isinf, "infinite", "Leave those rows out with WHERE, or change the term.")
                self.refuse(variable, lambda values: np.abs(values) > LARGEST, "too large to square", "Rescale it.")
        if self.spec.weights and self.ranges[key(self.spec.weights)][0] < 0:
            self.refuse(self.spec.weights, lambda values: values < 0, "negative", "A weight must be zero or more.")


def read_frame(engine: Engine, source: Source, spec: Spec, *, numbered: bool = False) -> ModelFrame:
    return ModelFrame(engine, source, spec, numbered=numbered)
