"""Reads when each shot was taken. Providers count from the start of the match, the period or the minute."""

import re
from typing import NamedTuple

import numpy as np

from footsql.load.reading.columns import translated
from footsql.load.shots.sheet import ShotSheet
from footsql.load.shots.vocabulary import PERIODS
from footsql.stats.arrays import Bools, Floats

SHOOTOUT = 5  # its period
_PERIOD_STARTS = np.array([np.nan, 0, 45, 90, 105, 120])  # the minute, by period
_MAX_MINUTE = 1000


class Clock(NamedTuple):
    period: Floats
    minute: Floats  # of the match
    second: Floats  # of the period


def read_clock(sheet: ShotSheet, is_shootout: Bools) -> Clock:
    minute, added = _minutes(sheet)
    period = _periods(sheet)
    if sheet.provider.has_running_clock and not sheet.has("period"):
        period = _periods_by_minute(minute)
    period[is_shootout] = SHOOTOUT
    start = _PERIOD_STARTS[np.nan_to_num(period).astype(int)]
    minute = np.floor(minute + added)

    second = sheet.numbers(sheet["second"])
    counts_within_minute = sheet.has("minute") and not (second > 60).any()
    if counts_within_minute:
        second = (minute - start) * 60 + second
    elif sheet.provider.has_running_clock:
        second = np.where(is_shootout, np.nan, second - start * 60)
    if sheet.provider.stamps_time_in_period:
        stamped = sheet.parse(sheet["timestamp"], _seconds).astype(float)
        second = np.where(np.isnan(stamped), second, stamped)
    minute = np.where(np.isnan(minute), start + second // 60, minute)

    impossible = np.abs(minute) > _MAX_MINUTE
    source = "minute" if sheet.has("minute") else "second"
    sheet.complain(sheet[source], impossible, "not a time in a match")
    minute[impossible] = np.nan
    second[impossible] = np.nan
    return Clock(period, minute, second)


def _minutes(sheet: ShotSheet) -> tuple[Floats, Floats]:
    """Return the minute on the clock, and the minutes added: from a column of their own, or from 90+3."""
    added = np.nan_to_num(sheet.counts(sheet["added_minutes"]))
    is_text = sheet.filled(sheet["minute"]) & np.isnan(sheet.peek_numbers(sheet["minute"]))
    if not is_text.any():
        return sheet.numbers(sheet["minute"]), added
    parts = sheet.parse(sheet["minute"], _minute_parts, "not a number")
    minute, written = np.array([pair or (np.nan, 0) for pair in parts], float).T
    return minute, added + written


def _minute_parts(text: str) -> tuple[int, int] | None:
    found = re.fullmatch(r"(\d{1,9})(?:[.,]\d+)?['’]?(?: ?\+ ?(\d\d?)['’]?)?", text)
    return (int(found[1]), int(found[2] or 0)) if found else None


def _periods_by_minute(minute: Floats) -> Floats:
    """The minute on the clock stops at 45 and at 90, as added time is counted apart."""
    periods = np.searchsorted([45, 90, 105], minute) + 1
    return np.where(np.isnan(minute), np.nan, periods)


def _periods(sheet: ShotSheet) -> Floats:
    numbers = {number: number for number in PERIODS.values()}
    periods = translated(sheet.words("period"), PERIODS | numbers).astype(float)
    sheet.complain(sheet["period"], np.isnan(periods), "not a known period")
    return periods


def _seconds(text: str) -> float | None:
    """Read 00:20:54.5, with or without pandas' '0 days', a spreadsheet's 20:54.5, or plain seconds."""
    found = re.fullmatch(r"(?:0 days )?(?:(?:(\d\d?):)?(\d{1,3}):)?(\d{1,5}(?:[.,]\d+)?)", text)
    if not found:
        return None
    hours, minutes, seconds = found.groups("0")
    return int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(",", "."))
