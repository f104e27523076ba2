"""Reads and writes framed messages on a socket."""

import socket
import ssl
import struct
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from footsql.server.failures import Fatal
from footsql.server.values.charsets import UTF8, Charset
from footsql.server.values.types import Column

LOGIN_MESSAGE_BYTES = 10_000
_BUFFER_BYTES = 1 << 16


class Gone(Exception):
    """The client has disconnected."""


def malformed(what: str) -> Fatal:
    return Fatal("08P01", f"The client broke the PostgreSQL protocol: {what}.")


class Fields:
    """Takes the fields of one message in turn."""

    def __init__(self, body: bytes, charset: Charset) -> None:
        self._body = body
        self._charset = charset
        self._at = 0

    def take(self, size: int) -> bytes:
        if not 0 <= size <= len(self._body) - self._at:
            raise malformed("a message is shorter than its fields")
        self._at += size
        return self._body[self._at - size : self._at]

    def rest(self) -> bytes:
        return self.take(len(self._body) - self._at)

    def count(self) -> int:
        return int.from_bytes(self.take(2))

    def int32(self) -> int:
        return int.from_bytes(self.take(4), signed=True)

    def value(self) -> bytes | None:
        size = self.int32()
        return None if size == -1 else self.take(size)

    def terminated(self) -> bytes:
        data = self.take(self._body.find(0, self._at) - self._at)
        self._at += 1
        return data

    def text(self) -> str:
        return self._charset.decode(self.terminated())


class Wire:
    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._reader = connection.makefile("rb")
        self._pending = bytearray()
        self.is_sending = False
        self.charset = UTF8

    def start_tls(self, context: ssl.SSLContext) -> None:
        self._reader.close()  # with it goes anything that was sent ahead in the clear
        # Otherwise OpenSSL takes the end of input for an attack and sends nothing more, but that is how the server
        # wakes a connection to dismiss it. Messages carry their lengths, so one that is cut short is still noticed.
        context.options |= getattr(ssl, "OP_IGNORE_UNEXPECTED_EOF", 0)
        self._socket = context.wrap_socket(self._socket, server_side=True)
        self._reader = self._socket.makefile("rb")

    def read(self, limit: int) -> tuple[bytes, Fields]:
        """Return the next message's kind and fields."""
        return self._exactly(1), self.read_body(limit)

    def read_body(self, limit: int) -> Fields:
        size = int.from_bytes(self._exactly(4), signed=True) - 4
        if size < 0:
            raise malformed("a message has an impossible length")
        if size > limit:
            raise Fatal("54000", f"A message of {size:,} bytes is over the limit of {limit:,}. Send less at a time.")
        return Fields(self._exactly(size), self.charset)

    def _exactly(self, size: int) -> bytes:
        try:
            data = self._reader.read(size)
        except OSError:
            raise Gone from None
        if len(data) < size:
            raise Gone
        return data

    def send(self, kind: bytes, body: bytes = b"") -> None:
        self.write(kind + (len(body) + 4).to_bytes(4) + body)

    def write(self, data: bytes | memoryview) -> None:
        if len(self._pending) + len(data) < _BUFFER_BYTES:
            self._pending += data
        else:
            self.flush()
            self._transmit(data)

    def flush(self) -> None:
        if self._pending:
            data, self._pending = self._pending, bytearray()
            self._transmit(data)

    def _transmit(self, data: Any) -> None:
        self.is_sending = True
        try:
            self._socket.sendall(data)
        except OSError:
            raise Gone from None
        finally:
            self.is_sending = False

    def close(self, reason: Fatal | None) -> None:
        with suppress(Gone, OSError):
            self._socket.settimeout(1)
            if reason:
                self.report("FATAL", reason.state, reason.message)
            self.flush()
        self._reader.close()
        if isinstance(self._socket, ssl.SSLSocket):
            with suppress(OSError, ValueError):
                self._socket.setblocking(False)  # send close_notify, but do not wait for the client's
                self._socket.unwrap()
        self._socket.close()

    def report(self, severity: str, state: str, message: str, position: int | None = None) -> None:
        """Send an error or a notice."""
        fields = {"S": severity, "V": severity, "C": state, "M": message}
        if position is not None:
            fields["P"] = str(position + 1)
        if message.startswith("cached plan"):
            fields["R"] = "RevalidateCachedQuery"  # drivers look for this name, and then prepare again
        body = b"".join(text(key + value, self.charset) for key, value in fields.items())
        self.send(b"N" if severity == "NOTICE" else b"E", body + b"\0")

    def describe(self, columns: Sequence[Column], binary: Sequence[bool]) -> None:
        fields = []
        for column, format in zip(columns, binary):
            name = self.charset.encode(column.name.replace("\0", ""))
            layout = struct.pack(">IhIhih", 0, 0, column.type.oid, column.type.size, column.modifier, format)
            fields.append(name + b"\0" + layout)
        self.send(b"T", len(columns).to_bytes(2) + b"".join(fields))


def text(value: str, charset: Charset = UTF8) -> bytes:
    """A field of a message that must get through, so `?` stands for a character that the encoding lacks."""
    return value.replace("\0", "").encode(charset.codec, errors="replace") + b"\0"
