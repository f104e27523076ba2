"""The way that calls and results cross between a command and the server."""

import io
import pickle
from collections.abc import Callable
from typing import Any

import duckdb
from duckdb.sqltypes import DuckDBPyType

INTERRUPT = b"interrupt"


def pack(message: Any, refer: Callable[[Any], Any]) -> memoryview:
    """Pickle a message. An object for which `refer` gives a reference stays where it is."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, item: Any) -> Any:
            return ("type", str(item)) if isinstance(item, DuckDBPyType) else refer(item)

    Pickler(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(message)
    return buffer.getbuffer()


def unpack(data: bytes, resolve: Callable[[int], Any]) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, reference: Any) -> Any:
            return duckdb.sqltype(reference[1]) if isinstance(reference, tuple) else resolve(reference)

    return Unpickler(io.BytesIO(data)).load()
