"""Opens a file by what its first bytes say. A workbook has a part for each sheet, and a zip one for each member."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from lzma import LZMAError
from pathlib import PurePosixPath
from typing import TypeAlias
from zipfile import BadZipFile, ZipFile, ZipInfo

import pyarrow as pa

from footsql.errors import LoadError, suggest
from footsql.load.reading.frames import Frame
from footsql.load.reading.grid import Grid, NoTable
from footsql.load.reading.workbooks import Workbook, check_extent

MAX_BYTES = 1_000_000_000
PART_MARK = "#"  # between a file's name and its part's: results.xlsx#E0
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".csv.gz", ".parquet")
# These hold much else besides tables, such as a program's settings.
MIXED_SUFFIXES = (
    *(".json", ".jsonl", ".ndjson", ".json.gz", ".jsonl.gz", ".ndjson.gz"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".zip"),
)

_GZIP_START = b"\x1f\x8b"
_PARQUET_START = b"PAR1"
_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")  # the second is an empty one
_XLS_START = b"\xd0\xcf\x11\xe0"
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
_PROSE = re.compile(r"(read_?me|licen[cs]e|copying|changelog)\b", re.IGNORECASE)
_MAX_DEPTH = 3  # of zips within zips
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, LZMAError, BadZipFile, pa.ArrowException)

Content: TypeAlias = bytes | Frame | Grid


@dataclass(frozen=True)
class Part:
    """What is read as one table, and becomes one load."""

    label: str  # follows the file's name in messages, and is empty for a whole file
    content: Content | LoadError  # a bad part must not stop the others
    wanted: str = ""  # the list within it that the user named, if it is JSON


def parts_of(data: bytes, wanted: str) -> Iterator[Part]:
    """Yield a file's parts, or only the one that is `wanted`."""
    return _Unpacker().parts(lambda: data, "", wanted)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise _TooLarge(f"It is larger than the limit of {MAX_BYTES / 1e9:g} GB, unpacked. Split it up.")


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))  # ~$ marks Excel's locks


class _TooLarge(LoadError):
    """It refuses the whole file, not just the part that passed the limit."""


class _Unpacker:
    """Unpacks one file, and holds all that comes out of it to one limit."""

    def __init__(self) -> None:
        self._unpacked = 0

    def parts(self, read: Callable[[], bytes], label: str, wanted: str, depth: int = 0) -> Iterator[Part]:
        try:
            yield from self._by_format(read(), label, wanted, depth)
        except _TooLarge:
            raise
        except LoadError as error:
            yield Part(label, error)
        except _DAMAGE as error:
            yield Part(label, LoadError(f"It cannot be read: {error}."))

    def _by_format(self, data: bytes, label: str, wanted: str, depth: int) -> Iterator[Part]:
        if data.startswith(_GZIP_START):
            data = gzip.GzipFile(fileobj=BytesIO(data)).read(MAX_BYTES - self._unpacked + 1)
            self._count(len(data))
        if data.startswith(_PARQUET_START):
            from pyarrow import parquet

            yield Part(label, parquet.ParquetFile(pa.BufferReader(data)).read())
        elif data.startswith(_XLS_START):
            yield from _sheets(data, label, wanted)
        elif data.startswith(_ZIP_STARTS):
            yield from self._zipped(data, label, wanted, depth)
        else:
            yield Part(label, data, wanted)

    def _zipped(self, data: bytes, label: str, wanted: str, depth: int) -> Iterator[Part]:
        try:
            archive = ZipFile(BytesIO(data))
        except BadZipFile as error:
            raise LoadError("It is a zip or a workbook that is cut off or damaged. Download it again.") from error
        if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
            self._count(sum(member.file_size for member in archive.infolist()))
            check_extent(archive)
            yield from _sheets(data, label, wanted)
            return
        if depth == _MAX_DEPTH:
            raise LoadError(f"It is inside {_MAX_DEPTH} other zips. Unpack it first.")

        members = {member.filename: member for member in archive.infolist() if _is_data(member)}
        if not members:
            raise NoTable("The zip holds no CSV, JSON, Parquet or Excel file.")
        chosen = _choose(sorted(members), wanted)
        self._count(sum(members[name].file_size for name in chosen))  # zipfile never reads past a stated size
        for name, wanted_inside in chosen.items():
            read = partial(_read_member, archive, members[name])
            yield from self.parts(read, label + PART_MARK + name, wanted_inside, depth + 1)

    def _count(self, size: int) -> None:
        self._unpacked += size
        check_size(self._unpacked)


def _sheets(data: bytes, label: str, wanted: str) -> Iterator[Part]:
    workbook = Workbook(data)
    for name in _choose(workbook.sheet_names, wanted):
        content: Grid | LoadError
        try:
            content = workbook.grid(name)
        except LoadError as error:
            content = error
        yield Part(label + PART_MARK + name, content)


def _choose(names: list[str], wanted: str) -> dict[str, str]:
    """Return the names of the parts to read, each with what is wanted inside it."""
    if not wanted:
        return dict.fromkeys(names, "")
    if wanted in names:
        return {wanted: ""}
    for name in names:
        if wanted.startswith(name + PART_MARK):
            return {name: wanted.removeprefix(name + PART_MARK)}
    raise no_such_part(wanted, names)


def no_such_part(wanted: str, names: list[str]) -> LoadError:
    return LoadError(f"It has no part '{wanted}'.{suggest(wanted, names)} It has {', '.join(names[:20])}.")


def _is_data(member: ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    if member.is_dir() or any(map(is_hidden, path.parts)) or _PROSE.match(path.name):
        return False
    return path.name.lower().endswith(TABLE_SUFFIXES + MIXED_SUFFIXES)


def _read_member(archive: ZipFile, member: ZipInfo) -> bytes:
    is_encrypted = member.flag_bits & 1
    if is_encrypted:
        raise LoadError("It has a password. Unpack the zip first.")
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)
