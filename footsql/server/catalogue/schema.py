"""Builds the catalogue: views and macros in a hidden database in memory, so the file holds nothing of the server's."""

import re
from collections.abc import Sequence
from pathlib import Path

from footsql.engine import Engine
from footsql.rights.ownership import MARK
from footsql.rights.vetting import CATALOGUE
from footsql.server.values.types import BY_NAME, FROM_DUCKDB, NESTED
from footsql.sql.quoting import literal

DATABASE_NAME = "footsql"

_SCRIPT = "\n".join(
    Path(__file__).with_name(f"{name}.sql").read_text(encoding="utf-8")
    for name in ("sources", "pg_catalog", "unused", "functions", "information_schema")
)
VIEWS = frozenset(re.findall(r"^CREATE (?:VIEW|TABLE) (pg_\w+)", _SCRIPT, re.MULTILINE))
# Each function of PostgreSQL's, and its macro. Accounts may not call anything named current_setting.
FUNCTIONS = {name: name for name in re.findall(r'^CREATE MACRO "(\w+)"', _SCRIPT, re.MULTILINE)}
FUNCTIONS["current_setting"] = "setting"


def install(engine: Engine) -> None:
    types = [
        (t.oid, t.name, t.array_oid, t.size, t.category, t.title, t.element.oid if t.element else 0)
        for t in BY_NAME.values()
    ]
    engine.execute(f"ATTACH ':memory:' AS {CATALOGUE} (HIDDEN true)")
    with engine.connection.cursor() as cursor:
        cursor.execute(f"""
            USE {CATALOGUE};
            CREATE TABLE types AS FROM ({_values(types)}) AS _(id, name, array_id, size, category, title, element_id);
            CREATE TABLE type_names AS
            FROM ({_values([(name, kind.oid, name in NESTED) for name, kind in FROM_DUCKDB.items()])})
                AS _(duckdb_name, id, is_nested);
            CREATE MACRO owner_mark() AS {literal(MARK)};
            {_SCRIPT}
        """).fetchall()


def _values(rows: Sequence[tuple[object, ...]]) -> str:
    return "VALUES " + ", ".join(f"({', '.join(map(literal, row))})" for row in rows)


def publish(engine: Engine, user: str, pid: int, settings: dict[str, str]) -> None:
    """Tell the catalogue about the session that is asking."""
    session = {"user": user, "pid": pid, "names": list(settings), "values": list(settings.values())}
    engine.execute(f"SET VARIABLE footsql_session = {literal(session)}")
