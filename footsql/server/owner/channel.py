"""The way that calls and results cross between a command and the server."""

import io
import pickle
from collections.abc import Callable
from typing import Any

import duckdb
from duckdb.sqltypes import DuckDBPyType

INTERRUPT = b"interrupt"


class _Pickler(pickle.Pickler):
    refer: Callable[[Any], Any]

    def persistent_id(self, item: Any) -> Any:
        return ("type", str(item)) if isinstance(item, DuckDBPyType) else self.refer(item)


class _Unpickler(pickle.Unpickler):
    resolve: Callable[[int], Any]

    def persistent_load(self, reference: Any) -> Any:
        return duckdb.sqltype(reference[1]) if isinstance(reference, tuple) else self.resolve(reference)


def pack(message: Any, refer: Callable[[Any], Any]) -> bytes:
    """Pickle a message. An object for which `refer` gives a reference stays where it is."""
    pickler = _Pickler(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.refer = refer
    pickler.dump(message)
    return buffer.getvalue()


def unpack(data: bytes, resolve: Callable[[int], Any]) -> Any:
    unpickler = _Unpickler(io.BytesIO(data))
    unpickler.resolve = resolve
    return unpickler.load()
