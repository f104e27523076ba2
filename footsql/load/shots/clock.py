"""Reads when each shot was taken. Providers count from the start of the match, the period or the minute."""

import re
from typing import NamedTuple

import numpy as np

from footsql.load.reading.columns import translated
from footsql.load.shots.sheet import ShotSheet
from footsql.load.shots.vocabulary import PERIODS
from footsql.stats.arrays import Floats

SHOOTOUT = 5  # its period
_PERIOD_STARTS = np.array([np.nan, 0, 45, 90, 105, 120])  # the minute, by period
_MAX_MINUTE = 1000


class Clock(NamedTuple):
    period: Floats
    minute: Floats  # of the match
    second: Floats  # of the period


def read_clock(sheet: ShotSheet) -> Clock:
    period = _periods(sheet)
    start = _PERIOD_STARTS[np.nan_to_num(period).astype(int)]

    minute = sheet.numbers(sheet["minute"])
    added = np.nan_to_num(sheet.counts(sheet["added_minutes"]))
    minute = np.floor(minute + added)

    second = sheet.numbers(sheet["second"])
    counts_within_minute = sheet.has("minute") and not (second > 60).any()
    if counts_within_minute:
        second = (minute - start) * 60 + second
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
