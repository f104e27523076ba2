"""Reads numbers as spreadsheets write them: 1418.5, 1,418.5, 1.418,5 or 1 418,5, with or without a currency or %."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_SPACES = " '’\u202f"
_UNITS = "$£€"


@dataclass(frozen=True)
class Numbers:
    """A file's distinct texts as numbers, with NaN for those that are none."""

    values: np.ndarray
    otherwise: np.ndarray  # by the decimal mark that the file does not use
    is_settled: bool  # false if nothing in the file shows whether 1,418 is above a thousand


def read_numbers(texts: pa.StringArray, separator: str) -> Numbers:
    by_point = _read(texts, ".", ",")
    if separator == "," and not pc.any(pc.match_substring(texts, ",")).as_py():
        return Numbers(by_point, by_point, True)
    by_comma = _read(texts, ",", ".")
    only_point = np.count_nonzero(np.isnan(by_comma) & ~np.isnan(by_point))
    only_comma = np.count_nonzero(np.isnan(by_point) & ~np.isnan(by_comma))
    usual, other = (by_comma, by_point) if only_comma > only_point else (by_point, by_comma)
    return Numbers(np.where(np.isnan(usual), other, usual), other, separator == "," or only_point != only_comma)


def _read(texts: pa.StringArray, mark: str, grouping: str) -> np.ndarray:
    whole = rf"\d+|[1-9]\d{{0,2}}([{grouping}{_SPACES}]\d{{3}})+"
    # An exponent needs its sign, or an id such as 12e45678 would pass.
    number = rf"(({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]\d{{1,3}})?"
    pattern = rf"^[-+−]?([{_UNITS}] ?)?{number}( ?[{_UNITS}%])?$"
    is_number = pc.match_substring_regex(texts, pattern).fill_null(False)
    digits = texts.filter(is_number)
    try:
        parsed = (digits if mark == "." else _plain(digits, mark, grouping)).cast(pa.float64())
    except pa.ArrowInvalid:
        parsed = _plain(digits, mark, grouping).cast(pa.float64())
    numbers = np.full(len(texts), np.nan)
    numbers[is_number.to_numpy(zero_copy_only=False)] = parsed.to_numpy()
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def _plain(digits: pa.StringArray, mark: str, grouping: str) -> pa.StringArray:
    ungrouped = pc.replace_substring_regex(digits, rf"^\+|[{grouping}{_SPACES}{_UNITS}%]", "")
    return pc.replace_substring(pc.replace_substring(ungrouped, mark, "."), "−", "-")
