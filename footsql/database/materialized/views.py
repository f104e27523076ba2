"""Makes, rebuilds and drops materialized views."""

from typing import NamedTuple

from footsql.database.materialized import marking, status
from footsql.database.materialized.sources import SourceFinder, rows_fingerprint
from footsql.database.materialized.status import CURRENT, VIEW, Item
from footsql.engine import Engine, Source
from footsql.errors import Error, Forbidden, SQLError, suggest
from footsql.models.fitting.holding import held
from footsql.rights.authors import rights_of
from footsql.rights.ownership import Relation, relations
from footsql.sql.quoting import identifier, literal
from footsql.sql.statements import CreateMaterializedView

_RECORDS = "footsql_meta.materialized_views"


class View(NamedTuple):
    name: str
    query: str
    author: str | None
    inputs: str
    output: str


def find_view(engine: Engine, name: str) -> View | None:
    rows = engine.execute(f"SELECT {', '.join(View._fields)} FROM {_RECORDS} WHERE lower(name) = lower(?)", [name])
    return View(*rows[0]) if rows else None


def own_view(engine: Engine, name: str) -> View:
    """Stop unless there is such a view, and this session may change it."""
    view = find_view(engine, name)
    if view is None:
        known = [each for (each,) in engine.execute(f"SELECT name FROM {_RECORDS}")]
        hint = suggest(name, known) or " model_status lists them."
        raise SQLError(f"There is no materialized view '{name}'.{hint}", about=name)
    if engine.account and view.author != engine.account:
        raise Forbidden(f"'{name}' is another's materialized view. An analyst changes only what it has made.")
    return view


def create(engine: Engine, statement: CreateMaterializedView) -> None:
    name = statement.name
    exists = find_view(engine, name) is not None
    if exists and statement.if_not_exists:
        return
    if exists and not statement.replace:
        fix = "Use CREATE OR REPLACE MATERIALIZED VIEW, or REFRESH MATERIALIZED VIEW to rebuild it."
        raise SQLError(f"The materialized view '{name}' exists. {fix}", about=name)
    if exists:
        name = own_view(engine, name).name
    elif taken := relations(engine, name):
        raise SQLError(f"There is already a {taken[0].kind.lower()} '{name}'. Choose another name.", about=name)
    _build(engine, name, statement.query, engine.account)


def refresh(engine: Engine, view: View) -> None:
    if _tables_named(engine, view.name) and rows_fingerprint(engine, _path(view.name)) != view.output:
        raise Error(
            f"The rows of '{view.name}' were changed by another program, and would be lost. Copy what you need, "
            "and then use CREATE OR REPLACE MATERIALIZED VIEW."
        )
    _build(engine, view.name, view.query, view.author)


def drop(engine: Engine, view: View) -> None:
    with engine.transaction():
        engine.execute(f"DROP TABLE IF EXISTS {_path(view.name)}")
        engine.execute(f"DELETE FROM {_RECORDS} WHERE name = ?", [view.name])


def why_stale(engine: Engine, view: View, sources: list[str], finder: SourceFinder) -> str | None:
    """This reads every row of its sources."""
    if not _tables_named(engine, view.name):
        return "its table was dropped"
    if finder.fingerprint(sources, but=view.name) != view.inputs:
        return "what it reads has changed since"
    return None


def _build(engine: Engine, name: str, query: str, author: str | None) -> None:
    """The rows are all computed before the table is touched, so a failure leaves it as it was."""
    finder = SourceFinder(engine)
    sources = finder.of(query)
    _refuse_a_circle(engine, name, sources, finder)
    inputs = finder.fingerprint(sources, but=name)  # first, so that a change meanwhile makes it stale
    tables = _tables_named(engine, name)
    with rights_of(engine, author):
        rows = held(engine, _lasting_source(engine, query, sources))

    item = Item(VIEW, name, status.now(), query, author, CURRENT, None, sources)
    with engine.transaction():
        _replace_rows(engine, name, rows, tables)
        record = [name, query, author, item.refreshed_at, inputs, rows_fingerprint(engine, _path(name))]
        engine.execute(f"DELETE FROM {_RECORDS} WHERE name = ?", [name])
        engine.execute(f"INSERT INTO {_RECORDS} VALUES (?, ?, ?, ?, ?, ?)", record)
        status.note(engine, item, CURRENT)


def _refuse_a_circle(engine: Engine, name: str, sources: list[str], finder: SourceFinder) -> None:
    items = status.read_items(engine)
    marking.find_sources(engine, items, finder)
    sources_of = {item.as_source: item.sources or [] for item in items}
    reached = list(sources)
    for source in reached:  # the list grows as their own sources are found
        if source == name.lower():
            raise SQLError(f"The query of '{name}' leads back to itself, so it could never be current.", about=name)
        reached += [each for each in sources_of.get(source, []) if each not in reached]


def _lasting_source(engine: Engine, query: str, sources: list[str]) -> Source:
    temporary = engine.execute("""
        SELECT lower(table_name) FROM duckdb_tables() WHERE temporary
        UNION ALL SELECT lower(view_name) FROM duckdb_views() WHERE temporary AND NOT internal""")
    for (table,) in temporary:
        if table in sources:
            raise SQLError(f"'{table}' is temporary, so a materialized view cannot follow it. Store it as a table.")
    return engine.source(query)


def _replace_rows(engine: Engine, name: str, rows: Source, earlier: list[Relation]) -> None:
    """With the same columns the table stays, and so do its comments and indexes."""
    table = _path(name)
    if earlier and _columns(engine, table) == _columns(engine, str(rows)):
        engine.execute(f"DELETE FROM {table}")
        engine.execute(f"INSERT INTO {table} FROM {rows}")
        return
    comments = [each.comment for each in earlier if each.comment]
    engine.execute(f"CREATE OR REPLACE TABLE {table} AS FROM {rows}")
    for comment in comments:
        engine.execute(f"COMMENT ON TABLE {table} IS {literal(comment)}")


def _columns(engine: Engine, rows: str) -> list[tuple[str, str]]:
    return [(name, kind) for name, kind, *_ in engine.execute(f"DESCRIBE FROM {rows}")]


def _tables_named(engine: Engine, name: str) -> list[Relation]:
    [(database,)] = engine.execute("SELECT current_database()")
    return [each for each in relations(engine, name) if each.database == database]


def _path(name: str) -> str:
    return f"main.{identifier(name)}"
