"""A result on its way to the client, and what a statement has to report."""

import os
import tempfile
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import BinaryIO, Protocol

import pyarrow as pa

from footsql.database import Result
from footsql.errors import Error
from footsql.server import sqlstates
from footsql.server.failures import ServerError, unsupported
from footsql.server.values.charsets import UTF8, Charset
from footsql.server.values.encoding import cells, conversion
from footsql.server.values.framing import Copy, contents, data_rows
from footsql.server.values.types import Column

_BATCH_ROWS = 16_384
_BATCH_BYTES = 8 << 20
_SMALL_BYTES = 50_000  # not worth a second thread
_SPOOL_BYTES = 1 << 20
# Arrow works without Python's lock, so later batches are encoded while one is sent.
_AHEAD = min(os.cpu_count() or 1, 4)
_encoders = ThreadPoolExecutor(_AHEAD)

Messages = Generator[pa.BinaryArray, None, None]


class Rows:
    """Streams a result as messages. The query starts when the first row is taken."""

    def __init__(self, result: Result, columns: list[Column]) -> None:
        self._result = result
        self.columns = columns
        self.binary = [False] * len(columns)
        self.copy: Copy | None = None
        self._charset = UTF8
        self._messages: Messages | None = None
        self._left_over: pa.BinaryArray | None = None
        self._is_finished = False

    @property
    def has_started(self) -> bool:
        return self._messages is not None

    def use_formats(self, formats: Sequence[bool]) -> None:
        binary = formats_for(len(self.columns), formats)
        if self._messages and binary != self.binary:
            raise unsupported("A cursor cannot change between text and binary once it has been read.")
        self.binary = binary

    def use_charset(self, charset: Charset) -> None:
        if self._messages and charset != self._charset:
            raise unsupported("A cursor cannot change its encoding once it has been read.")
        self._charset = charset

    def take(self, limit: int | None) -> Iterator[tuple[int, memoryview]]:
        """Yield counts of rows and their messages, up to `limit` rows."""
        self._messages = self._messages or self._encode()
        while limit != 0:
            rows = self._left_over or next(self._messages, None)
            if rows is None:
                self._is_finished = True
                return
            self._left_over = None
            if limit is not None:
                self._left_over = rows[limit:]
                rows = rows[:limit]
                limit -= len(rows)
            yield len(rows), contents(rows)

    def _converted(self) -> Result:
        """The result, with DuckDB doing its part of the encoding."""
        plain = []
        converted = []
        for number, (column, binary) in enumerate(zip(self.columns, self.binary), 1):
            sql = f"#{number}"
            plain.append(sql)
            converted.append(conversion(sql, column.type, column.source, binary))
        return self._result if converted == plain else self._result.select(converted)

    def _encode(self) -> Messages:
        result = self._converted()
        pending: deque[Future[pa.BinaryArray]] = deque()
        for batch in _slices(result.batches(_BATCH_ROWS)):
            if pending or batch.get_total_buffer_size() > _SMALL_BYTES:
                pending.append(_encoders.submit(self._frame, batch))
                if len(pending) > _AHEAD:
                    yield pending.popleft().result()
            else:
                yield self._frame(batch)
        while pending:
            yield pending.popleft().result()

    def _frame(self, batch: pa.RecordBatch) -> pa.BinaryArray:
        charset = self.copy.cell_charset if self.copy else self._charset
        columns = [
            cells(values, column.type, binary, charset)
            for values, column, binary in zip(batch.columns, self.columns, self.binary)
        ]
        return self.copy.rows(columns) if self.copy else data_rows(columns)

    def park(self, check: Callable[[], None]) -> None:
        """Free the connection for another statement, keeping the unread rows. `check` raises to cancel."""
        if self._messages is None:
            self._result.keep()
        elif not self._is_finished:
            self._messages = _spooled(self._messages, check)

    def close(self) -> None:
        if self._messages:
            self._messages.close()


def formats_for(count: int, formats: Sequence[bool], noun: str = "columns") -> list[bool]:
    """Take a format for each of `count` values, one for them all, or none for text. Return whether each is binary."""
    if len(formats) == count:
        return list(formats)
    if len(formats) > 1:
        raise ServerError(sqlstates.PROTOCOL_VIOLATION, f"The {noun} and their formats differ in number.")
    is_binary = any(formats)
    return [is_binary for _ in range(count)]


def _slices(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Split batches of very wide rows, so that their encoded copies stay small."""
    for batch in batches:
        size = max(batch.get_total_buffer_size(), _BATCH_BYTES)
        rows_a_slice = max(1, batch.num_rows * _BATCH_BYTES // size)
        for start in range(0, batch.num_rows, rows_a_slice):
            yield batch.slice(start, rows_a_slice)


def _spooled(messages: Messages, check: Callable[[], None]) -> Messages:
    """Take all of the messages now, into a temporary file, and give them again from there."""
    file = tempfile.SpooledTemporaryFile(_SPOOL_BYTES)  # noqa: SIM115 (the generator closes it)
    schema = pa.schema([("message", pa.binary())])
    failure = None
    try:
        with pa.ipc.new_stream(file, schema) as writer:
            for rows in messages:
                check()
                writer.write_batch(pa.record_batch([rows], schema))
    except Error as error:  # its reader must not take the rows so far for all of them
        failure = error
    finally:
        messages.close()

    def replay() -> Messages:
        with file:
            file.seek(0)
            for batch in pa.ipc.open_stream(file):
                yield batch.column(0)
        if failure:
            raise failure

    return replay()


class Receiver(Protocol):
    """Takes the rows of COPY ... FROM STDIN."""

    formats: list[bool]  # whether each column is binary

    def take(self, data: BinaryIO) -> int: ...


@dataclass
class Outcome:
    tag: str  # such as BEGIN or INSERT 0 3; the count of any rows is added as they are sent
    rows: Rows | None = None
    notes: list[str] = field(default_factory=list)
    copy: Copy | None = None
    receiver: Receiver | None = None
    quota: int | None = None  # how many more rows a FETCH may take from its cursor

    def take(self, limit: int) -> Iterator[tuple[int, memoryview]]:
        """As `Rows.take`, within the quota. A limit of 0 is none, as in the protocol."""
        if self.rows is None:
            return
        limits = [number for number in (limit or None, self.quota) if number is not None]
        for count, data in self.rows.take(min(limits, default=None)):
            if self.quota is not None:
                self.quota -= count
            yield count, data
