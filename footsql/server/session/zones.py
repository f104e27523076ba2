"""Reads a time zone as PostgreSQL does: a name, a number of hours east, or a POSIX offset, which counts west."""

import re
from functools import cache
from typing import NamedTuple

import duckdb

_HOURS = re.compile(r"[+-]?(\d{1,3}(\.\d*)?|\.\d+)")
_CLOCK = r"(?P<sign>[+-]?)(?P<hours>\d{1,3})(:(?P<minutes>[0-5]?\d)(:(?P<seconds>[0-5]?\d))?)?"
_POSIX = re.compile(rf"(<[^>]*>|[a-z]*){_CLOCK}", re.IGNORECASE)
_INTERVAL = re.compile(rf"interval *'{_CLOCK}( *hours?)?'", re.IGNORECASE)
# DuckDB's other names of three letters are old ones of Java's, in which BST is Bangladesh.
_SHORT_NAMES = {"CET", "EET", "EST", "GMT", "HST", "MET", "MST", "PRC", "ROC", "ROK", "UCT", "UTC", "WET"}
_DAY_SECONDS = 86_400


class Zone(NamedTuple):
    shown: str  # as PostgreSQL reports it, which reads back as the same zone
    duckdb: str


def read_zone(text: str) -> Zone:
    if name := _names().get(text.lower()):
        return Zone(name, name)
    if _HOURS.fullmatch(text):
        return _fixed(round(float(text) * 3600))
    if posix := _POSIX.fullmatch(text):
        seconds_east = -_seconds(posix)
        return Zone(text.upper(), _duckdb_name(seconds_east))
    if interval := _INTERVAL.fullmatch(text):
        return _fixed(_seconds(interval))
    raise ValueError("Use a name such as Europe/London, or a fixed offset.")


@cache
def _names() -> dict[str, str]:
    with duckdb.connect() as connection:
        rows = connection.execute("SELECT name FROM pg_timezone_names()").fetchall()
    return {name.lower(): name for (name,) in rows if len(name) != 3 or name in _SHORT_NAMES}


def _seconds(clock: re.Match[str]) -> int:
    hours = int(clock["hours"])
    minutes = int(clock["minutes"] or 0)
    seconds = int(clock["seconds"] or 0)
    total = 3600 * hours + 60 * minutes + seconds
    return -total if clock["sign"] == "-" else total


def _fixed(seconds_east: int) -> Zone:
    clock = _clock(seconds_east).removesuffix(":00").removesuffix(":00")
    shown = f"<-{clock}>+{clock}" if seconds_east < 0 else f"<+{clock}>-{clock}"
    return Zone(shown, _duckdb_name(seconds_east))


def _duckdb_name(seconds_east: int) -> str:
    """DuckDB's GMT+05:30 lies east of Greenwich."""
    if abs(seconds_east) >= _DAY_SECONDS:
        raise ValueError("An offset is under 24 hours.")
    hours, rest = divmod(seconds_east, 3600)
    if rest == 0 and -12 <= hours <= 14:
        return f"Etc/GMT{-hours:+}"  # a name that Arrow and pandas know too
    sign = "-" if seconds_east < 0 else "+"
    clock = _clock(seconds_east).removesuffix(":00")
    return f"GMT{sign}{clock}"


def _clock(seconds: int) -> str:
    minutes, seconds = divmod(abs(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{seconds:02}"
