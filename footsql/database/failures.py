"""Turns DuckDB's exceptions into footsql's, and finds the place in the user's SQL that they are about."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from footsql.errors import DatabaseError, Error, SQLError
from footsql.sql.statements import Statement

WRITE_CONFLICT = (
    "Write conflict: another connection changed the same rows, table or model at the same time, so this change was "
    "not saved. Run it again. Inside a transaction, ROLLBACK and run the whole transaction again."
)
_CONFLICT = re.compile(
    r"TransactionContext Error: (Failed to commit: )?(Conflict on|Transaction conflict|.*write-write conflict"
    r"|.*(another|a different) transaction|.*after the transaction started)"
)
# DuckDB ends a message with the line at fault, and a caret under the place.
_POINTER = re.compile(r"\n+(?P<label>LINE \d+: )(?P<line>.*)\n(?P<indent> *)\^+\s*$")
_NAMED = re.compile(r'(?:Referenced (?:column|table)|column named|with name|at or near) "?([^"\s]+)')


@contextmanager
def plain_errors(statement: Statement | None = None) -> Iterator[None]:
    """Let only `footsql.Error` out, pointing into `statement` where the place is known."""
    try:
        try:
            yield
        except BrokenPipeError:
            raise
        except (duckdb.Error, OSError) as cause:  # Arrow reports a query that fails midway as an OSError
            raise _translate(cause, statement.text if statement else "") from cause
        except RecursionError:
            raise SQLError("The statement is nested too deeply. Split it into views.") from None
        except MemoryError:
            raise Error("Out of memory. Use fewer rows, terms or groups.") from None
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # DuckDB's wrapping of Ctrl-C
                raise KeyboardInterrupt from None
            raise
    except Error as error:
        if statement and error.script is None:
            _locate(error, statement)
        raise


def _translate(cause: Exception, text: str) -> Error:
    message = str(cause)
    if "No space left on device" in message or "File too large" in message:
        return DatabaseError(f"The disk is full, so the change was not saved. Free some space and retry. ({message})")
    if _CONFLICT.match(message):
        return SQLError(WRITE_CONFLICT)
    offset = None
    if pointer := _POINTER.search(message):
        message = message[: pointer.start()]
        offset = _pointed_offset(pointer, text)
    named = _NAMED.search(message)
    return SQLError(message, about=named[1] if named else None, offset=offset)


def _pointed_offset(pointer: re.Match[str], text: str) -> int | None:
    """Find the caret's place in `text`. DuckDB quotes the SQL that ran, which is the user's only outside our calls."""
    column = len(pointer["indent"]) - len(pointer["label"])
    before = pointer["line"][:column].removeprefix("...")
    after = pointer["line"][column:].removesuffix("...")
    start = text.find(before + after)
    return start + len(before) if start >= 0 else None


def _locate(error: Error, statement: Statement) -> None:
    """Give the error its script, and an offset that counts from the start of that."""
    if error.offset is None and error.about:
        whole_word = rf"(?<!\w){re.escape(error.about)}(?!\w)"
        found = re.search(whole_word, statement.text, re.IGNORECASE)
        error.offset = found.start() if found else None
    if error.offset is not None:
        error.offset = statement.offset + min(error.offset, len(statement.text))
    error.script = statement.script
