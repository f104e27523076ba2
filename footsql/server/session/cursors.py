"""DECLARE, FETCH, MOVE and CLOSE. A cursor is a portal with a name, and only goes forward."""

from footsql.server import sqlstates
from footsql.server.failures import ServerError, unsupported
from footsql.server.session.prepared import Portal
from footsql.server.session.rows import Outcome, Rows
from footsql.server.session.session import Session
from footsql.server.session.transaction import Status
from footsql.server.words import Words

_FORWARD_ONLY = "Cursors only go forward. Run the query again to go back."


def declare(session: Session, words: Words, portal: Portal) -> Outcome:
    name = words.name()
    options = set()
    while option := words.choose("BINARY", "INSENSITIVE", "ASENSITIVE", "NO SCROLL", "SCROLL"):
        options.add(option)
    if not words.take("CURSOR"):
        raise words.error()
    is_held = words.choose("WITH HOLD", "WITHOUT HOLD") == "WITH HOLD"
    if not words.take("FOR"):
        raise words.error()
    if session.transaction.status is Status.IDLE and not is_held:
        raise ServerError(sqlstates.NO_ACTIVE_SQL_TRANSACTION, "DECLARE CURSOR can only be used in transaction blocks")
    query = words.statement(words.rest)
    outcome = session.run(query, portal.values)
    if outcome.tag != "SELECT" or not outcome.rows:
        raise ServerError(sqlstates.INVALID_CURSOR_DEFINITION, "A cursor needs a query.")
    formats = ["BINARY" in options]
    outcome.rows.use_formats(formats)
    cursor = Portal(portal.prepared, formats=formats, outcome=outcome, is_held=is_held)
    session.portals.add(name, cursor)
    return Outcome("DECLARE CURSOR", notes=outcome.notes)


def read_fetch(session: Session, words: Words) -> tuple[Rows, int | None, Portal]:
    """Return the cursor's rows, how many are wanted (None for all), and the cursor."""
    if words.choose("BACKWARD", "PRIOR", "FIRST", "LAST", "ABSOLUTE", "RELATIVE", "FORWARD -", "-"):
        raise unsupported(_FORWARD_ONLY)
    words.choose("NEXT", "FORWARD")
    count = None if words.take("ALL") else 1
    if words.rest and words.rest[0].text.isdecimal():
        digits = words.rest.pop(0).text
        count = int(digits[:18])  # as many as 64 bits always hold
    words.choose("FROM", "IN")
    cursor = session.portals.find(words.name())
    words.end()
    if not cursor.rows:
        raise ServerError(sqlstates.OBJECT_NOT_IN_PREREQUISITE_STATE, "This portal has no rows to fetch.")
    return cursor.rows, count, cursor


def fetch(session: Session, words: Words, portal: Portal) -> Outcome:
    rows, count, cursor = read_fetch(session, words)
    if count == 0:
        raise unsupported(_FORWARD_ONLY)  # it asks for the last row again
    rows.use_formats(portal.formats or cursor.formats)
    return Outcome("FETCH", rows, quota=count)


def move(session: Session, words: Words) -> str:
    rows, count, _ = read_fetch(session, words)
    session.resume(rows)
    skipped = sum(taken for taken, _ in rows.take(count))
    return f"MOVE {skipped}"


def close(session: Session, words: Words) -> str:
    if words.take("ALL"):
        session.portals.clear()
    else:
        session.portals.remove(words.name())
    return "CLOSE CURSOR"
