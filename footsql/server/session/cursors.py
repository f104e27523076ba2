"""DECLARE, FETCH, MOVE and CLOSE. A cursor is a portal with a name, and only goes forward."""

from footsql.server.failures import ServerError, unsupported
from footsql.server.session.prepared import Portal
from footsql.server.session.rows import Outcome, Rows
from footsql.server.session.session import Session
from footsql.server.words import Words

_FORWARD_ONLY = "Cursors only go forward. Run the query again to go back."


def declare(session: Session, words: Words, portal: Portal) -> Outcome:
    name = words.name()
    options = set(iter(lambda: words.choose("BINARY", "INSENSITIVE", "ASENSITIVE", "NO SCROLL", "SCROLL"), None))
    if not words.take("CURSOR"):
        raise words.error()
    is_held = words.choose("WITH HOLD", "WITHOUT HOLD") == "WITH HOLD"
    if not words.take("FOR"):
        raise words.error()
    if session.transaction.status == "I" and not is_held:
        raise ServerError("25P01", "DECLARE CURSOR can only be used in transaction blocks")
    outcome = session.run(words.statement(words.rest), portal.values)
    if outcome.tag != "SELECT" or not outcome.rows:
        raise ServerError("42P11", "A cursor needs a query.")
    outcome.rows.use_formats(["BINARY" in options])
    session.portals.add(name, Portal(portal.prepared, formats=["BINARY" in options], outcome=outcome, is_held=is_held))
    return Outcome("DECLARE CURSOR", notes=outcome.notes)


def read_fetch(session: Session, words: Words) -> tuple[Rows, int | None, Portal]:
    """Return the cursor's rows, how many are wanted (None for all), and the cursor."""
    if words.choose("BACKWARD", "PRIOR", "FIRST", "LAST", "ABSOLUTE", "RELATIVE", "FORWARD -", "-"):
        raise unsupported(_FORWARD_ONLY)
    words.choose("NEXT", "FORWARD")
    count = None if words.take("ALL") else 1
    if words.rest and words.rest[0].text.isdecimal():
        count = int(words.rest.pop(0).text[:18])
    words.choose("FROM", "IN")
    cursor = session.portals.find(words.name())
    words.end()
    if not cursor.rows:
        raise ServerError("55000", "This portal has no rows to fetch.")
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
    return f"MOVE {sum(skipped for skipped, _ in rows.take(count))}"


def close(session: Session, words: Words) -> str:
    if words.take("ALL"):
        session.portals.clear()
    else:
        session.portals.find(name := words.name())
        del session.portals[name]
    return "CLOSE CURSOR"
