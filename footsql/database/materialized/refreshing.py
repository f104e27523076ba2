"""REFRESH ALL, and the exact check that it and a load make of each model and materialized view."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

import duckdb

from footsql.database.failures import plain_errors
from footsql.database.materialized import marking, status, views
from footsql.database.materialized.sources import SourceFinder
from footsql.database.materialized.status import BROKEN, CURRENT, MODEL, OUTSIDE, STALE, Item
from footsql.engine import Engine
from footsql.errors import Cancelled, Error
from footsql.models.statements import carry_out
from footsql.models.store.model import load_model
from footsql.sql.statements import RefreshModel


class Refreshed(NamedTuple):
    name: str
    kind: str
    error: Error | None
    notes: list[str]


def refresh_all(engine: Engine) -> list[Refreshed]:
    """Refit or rebuild whatever is behind, each in its own transaction. Return what was tried."""
    items = status.read_items(engine)
    finder = SourceFinder(engine)
    for item in items:
        item.sources = None  # a view beneath it may have been replaced
    marking.find_sources(engine, items, finder)

    tried = []
    for item in in_order(items):
        if engine.account and item.author != engine.account:
            continue
        engine.progress(f"Checking {item.name}")
        earlier_notes = len(engine.notes)
        found, reason = _check(engine, item, finder)
        if found == STALE or (found == CURRENT and item.kind != MODEL and OUTSIDE in (item.sources or ())):
            del engine.notes[earlier_notes:]
            tried.append(Refreshed(item.name, item.kind, _refresh(engine, item), engine.notes[earlier_notes:]))
            finder = SourceFinder(engine)  # a rebuilt table may have other columns
        else:
            status.note(engine, item, found, reason)
            if found == BROKEN:
                tried.append(Refreshed(item.name, item.kind, Error(str(reason)), []))
        del engine.notes[earlier_notes:]

    items = status.read_items(engine)
    marking.find_sources(engine, items, finder)
    if engine.account:  # others' results may read the account's
        changed = {item.as_source for item in items if any(each.name == item.name for each in tried)}
        marking.mark_readers(engine, [item for item in items if item.author != engine.account], changed)
    marking.mark_downstream(engine, items)
    _forget_earlier_findings(engine)
    return tried


def check_readers(engine: Engine, changed: Collection[str]) -> None:
    """After a load, which may have changed nothing that a model of another league reads."""
    items = status.read_items(engine)
    finder = SourceFinder(engine)
    marking.find_sources(engine, items, finder)
    earlier_notes = len(engine.notes)
    for item in items:
        may_have_recovered = item.status == STALE and item.kind != MODEL
        if may_have_recovered or (item.status in (CURRENT, STALE) and any(map(item.reads, changed))):
            status.note(engine, item, *_check(engine, item, finder))
    del engine.notes[earlier_notes:]
    marking.mark_downstream(engine, items)


def models_in_order(engine: Engine) -> list[str]:
    items = status.read_items(engine)
    finder = SourceFinder(engine)
    for item in items:
        item.sources = finder.of(item.query)
    return [item.name for item in in_order(items) if item.kind == MODEL]


def in_order(items: Sequence[Item]) -> list[Item]:
    """Each after those that it reads."""
    ordered: list[Item] = []
    seen: set[str] = set()

    def place(item: Item) -> None:
        if item.as_source in seen:  # also ends a circle
            return
        seen.add(item.as_source)
        for other in filter(item.reads_item, items):
            place(other)
        ordered.append(item)

    # What a plug-in reads is unknown, so it waits for the rest.
    for item in sorted(items, key=lambda item: status.ANY_TABLE in (item.sources or ())):
        place(item)
    return ordered


def _check(engine: Engine, item: Item, finder: SourceFinder) -> tuple[str, str | None]:
    """Its status and the reason, from its rows."""
    engine.release_rows()  # those of the last item
    if item.kind == MODEL:
        staleness = load_model(engine, item.name).staleness()
        return (staleness.status, staleness.reason) if staleness else (CURRENT, None)
    view = views.find_view(engine, item.name)
    reason = views.why_stale(engine, view, item.sources or [], finder) if view else None
    return (STALE, reason) if reason else (CURRENT, None)


def _refresh(engine: Engine, item: Item) -> Error | None:
    engine.progress(f"Refreshing {item.name}")
    try:
        with plain_errors():
            if item.kind == MODEL:
                carry_out(engine, RefreshModel(item.name))
            else:
                views.refresh(engine, views.own_view(engine, item.name))
    except Error as error:
        if isinstance(error, Cancelled) or isinstance(error.__cause__, duckdb.InterruptException):
            raise
        status.note(engine, item, BROKEN, f"its last refresh failed ({error.message.splitlines()[0]})")
        return error
    return None


def _forget_earlier_findings(engine: Engine) -> None:
    with suppress(duckdb.TransactionException):  # another refresh is doing the same
        engine.execute("""
            DELETE FROM footsql_meta.findings WHERE (kind, name, noted_at) NOT IN (
                SELECT (kind, name, max(noted_at))
                FROM footsql_meta.findings SEMI JOIN footsql_meta.refreshable USING (kind, name, refreshed_at)
                GROUP BY kind, name
            )""")
