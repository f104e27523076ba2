"""Reads numbers as spreadsheets write them: 1418.5, 1,418.5, 1.418,5 or 1 418,5, with or without a currency or %."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from footsql.load.reading.grid import matching
from footsql.stats.arrays import Bools, Floats

_SPACES = " '’\u202f"
_UNITS = "$£€"


@dataclass(frozen=True)
class Numbers:
    """A file's distinct texts as numbers, with NaN for those that are none."""

    values: Floats
    otherwise: Floats  # by the decimal mark that the file does not use
    is_settled: bool  # false if nothing in the file shows whether 1,418 is above a thousand


def read_numbers(texts: pa.StringArray, separator: str) -> Numbers:
    """Read every text with both decimal marks, and prefer the mark that makes sense of more of them."""
    by_point = _read(texts, mark=".", grouping=",")
    if separator == "," and not pc.any(pc.match_substring(texts, ",")).as_py():
        return Numbers(by_point, by_point, is_settled=True)

    by_comma = _read(texts, mark=",", grouping=".")
    read_by_point = np.count_nonzero(~np.isnan(by_point))
    read_by_comma = np.count_nonzero(~np.isnan(by_comma))
    if read_by_comma > read_by_point:
        usual, other = by_comma, by_point
    else:
        usual, other = by_point, by_comma
    values = np.where(np.isnan(usual), other, usual)
    is_settled = separator == "," or read_by_point != read_by_comma
    return Numbers(values, other, is_settled)


def is_whole(values: Floats) -> Bools:
    """Return which values have no fraction. NaN is not whole."""
    whole: Bools = values == np.floor(values)
    return whole


def _read(texts: pa.StringArray, mark: str, grouping: str) -> Floats:
    is_number = matching(texts, _pattern(mark, grouping))
    numbers = np.full(len(texts), np.nan)
    numbers[is_number] = _parse(texts.filter(is_number), mark, grouping).to_numpy()
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def _pattern(mark: str, grouping: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}([{grouping}{_SPACES}]\d{{3}})+"
    # An exponent needs its sign, or an id such as 12e45678 would pass.
    number = rf"(({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]\d{{1,3}})?"
    return rf"^[-+−]?([{_UNITS}] ?)?{number}( ?[{_UNITS}%])?$"


def _parse(texts: pa.StringArray, mark: str, grouping: str) -> pa.DoubleArray:
    if mark == ".":
        with suppress(pa.ArrowInvalid):  # most files need no cleaning
            return texts.cast(pa.float64())
    plain = pc.replace_substring_regex(texts, rf"^\+|[{grouping}{_SPACES}{_UNITS}%]", "")
    plain = pc.replace_substring(plain, mark, ".")
    plain = pc.replace_substring(plain, "−", "-")
    return plain.cast(pa.float64())
