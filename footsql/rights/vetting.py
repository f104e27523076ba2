"""Decides from DuckDB's own parse of a query whether it only reads the database."""

import json
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import duckdb

from footsql.errors import Error, Forbidden
from footsql.sql.brackets import CLOSERS, OPENERS, find_outside_brackets
from footsql.sql.tokens import Edit, Token, span, splice, tokenize

CATALOGUE = "footsql_pg"  # the server's hidden database, which holds PostgreSQL's catalogue

_READING_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
# DuckDB's other table functions read files or settings, run SQL from a string, or act on the whole database.
_TABLE_FUNCTIONS = {
    *("range", "generate_series", "unnest", "repeat", "repeat_row", "summary", "json_each", "json_tree"),
    *("duckdb_columns", "duckdb_constraints", "duckdb_dependencies", "duckdb_functions", "duckdb_indexes"),
    *("duckdb_keywords", "duckdb_schemas", "duckdb_sequences", "duckdb_tables", "duckdb_types", "duckdb_views"),
    *("pg_timezone_names", "pragma_collations", "pragma_show", "pragma_table_info", "pragma_version", "query_table"),
}
_BARRED_FUNCTIONS = {"current_setting", "getenv", "json_serialize_plan", "nextval", "setval", "write_log"}
# DuckDB takes `FROM a.csv` for a file if there is no such table.
_FILE_ENDINGS = {"csv", "tsv", "json", "jsonl", "ndjson", "parquet", "gz", "zst", "db", "ddb", "duckdb", "xlsx"}
_ONLY_QUERIES = (
    "An account cannot run this statement. A reader can query; an analyst can also make models, views and tables. "
    "The database's owner can do the rest, with `footsql sql`."
)
_DEFINITIONS = """
    SELECT 'table', lower(view_name), sql FROM duckdb_views()
    UNION
    SELECT if(function_type = 'macro', 'function', 'table function'), lower(function_name),
           if(function_type = 'macro', 'SELECT ', '') || macro_definition
    FROM duckdb_functions() WHERE macro_definition IS NOT NULL
"""
_CACHED_LENGTH = 20_000


class Use(NamedTuple):
    """Something that a query names: a table, a function, a table function, a file, or a table that it changes."""

    kind: str
    name: str


_UNKNOWN = Use("unknown", "")  # in a view or a macro whose body cannot be vetted
_QUERY_TABLE = Use("table function", "query_table")


class Vetting:
    """Knows which views and macros lead to something that accounts may not use. Threads may share it.

    `fetch` returns the rows of a query on the database's catalogue.
    """

    def __init__(self, fetch: Callable[[str], list[tuple[Any, ...]]]) -> None:
        self._fetch = fetch
        # The database's own DuckDB writes parse trees in the file's older format, which has no INSERT.
        self._parser = duckdb.connect(config={"enable_external_access": False, "threads": 1})
        names = fetch("SELECT function_name FROM duckdb_functions() WHERE function_type = 'table'")
        self._always_barred = {Use("table function", name) for (name,) in names if name not in _TABLE_FUNCTIONS}
        self._always_barred |= {Use("function", name) for name in _BARRED_FUNCTIONS} | {_UNKNOWN}
        self._cached_uses = lru_cache(maxsize=1024)(self._uses)
        self._cached_body_uses = lru_cache(maxsize=4096)(self._body_uses)
        self._lock = threading.RLock()
        self._bodies: dict[Use, list[str]] | None = None
        self._verdicts: dict[Use, bool] = {}  # on views and macros

    def forget(self) -> None:
        """Note that the owner may have changed a view or a macro. What accounts make has been vetted."""
        with self._lock:
            self._bodies, self._verdicts = None, {}

    def check_query(self, sql: str, changing: str | None = None) -> None:
        """Raise unless `sql` only reads. With `changing` it is an INSERT, UPDATE or DELETE of that table alone."""
        if changing:
            self._parse(sql)
            sql = f"WITH change AS ({sql}\n) SELECT 1"
        uses = self._cached_uses(sql) if len(sql) < _CACHED_LENGTH else self._uses(sql)
        changes = {use for use in uses if use.kind.startswith("change")}
        if changes != ({Use("change 1", changing.lower())} if changing else set()):
            raise Forbidden(_ONLY_QUERIES)
        self._check(uses)

    def check_definition(self, tokens: Sequence[Token]) -> None:
        """Check the columns of CREATE or ALTER TABLE, which DuckDB will not show us parsed."""
        if found := {token.word for token in tokens} & {"REFERENCES", "SELECT", "FROM"}:
            raise Forbidden(f"An account cannot use {min(found)} in a table's definition.")
        calls = (name for name, bracket in zip(tokens, tokens[1:]) if bracket.text == "(")  # noqa: RUF007
        self._check(frozenset(Use("function", token.name.lower()) for token in calls))

    def _check(self, uses: frozenset[Use]) -> None:
        if files := [use.name for use in uses if use.kind == "file"]:
            raise Forbidden(f"An account cannot read files, and '{files[0]}' would name one.")
        if barred := set(filter(self.is_barred, uses)):
            raise Forbidden(f"An account cannot use {min(barred).name}, which reaches beyond the database's tables.")

    def is_barred(self, use: Use) -> bool:
        with self._lock:
            if use not in self._definitions():
                return self._is_barred_itself(use)
            if use not in self._verdicts:
                self._verdicts[use] = any(map(self._is_barred_itself, self.reach([use])))
            return self._verdicts[use]

    def _is_barred_itself(self, use: Use) -> bool:
        if use in self._always_barred:
            return True
        if use.kind not in ("function", "computed call"):
            return False
        # A macro that hands its argument to query_table() is safe only if that is a plain name.
        macro = use if use.kind == "function" else Use("table function", use.name)
        return _QUERY_TABLE in self.reach([macro], through_views=False)

    def reach(self, uses: Iterable[Use], through_views: bool = True) -> set[Use]:
        """Return these uses, and all that their views and macros lead to."""
        with self._lock:
            definitions = self._definitions()
        found = set(uses)
        waiting = list(found)
        while waiting:
            use = waiting.pop()
            if use.kind == "table" and not through_views:
                continue
            for body in definitions.get(use, ()):
                new = self._cached_body_uses(body) - found
                found |= new
                waiting += new
        return found

    def _definitions(self) -> dict[Use, list[str]]:
        if self._bodies is None:
            bodies = defaultdict(list)
            for kind, name, sql in self._fetch(_DEFINITIONS):
                bodies[Use(kind, name)].append(sql)
            self._bodies = dict(bodies)
        return self._bodies

    def _body_uses(self, sql: str) -> frozenset[Use]:
        if sql.startswith("CREATE"):
            tokens = tokenize(sql)
            sql = span(sql, tokens[find_outside_brackets(tokens, "AS") + 1 :])
        try:
            uses = self._uses(sql)
        except (Error, duckdb.Error, RecursionError):
            return frozenset({_UNKNOWN})
        return frozenset(_UNKNOWN if use.kind.startswith(("file", "change")) else use for use in uses)

    def _uses(self, sql: str) -> frozenset[Use]:
        uses: set[Use] = set()
        serialize = "SELECT json_serialize_sql(?::VARCHAR, skip_null := true, skip_empty := true)"
        with self._parser.cursor() as cursor:
            text = cursor.execute(serialize, [sql]).fetchall()[0][0]
        tree = json.loads(text, object_hook=lambda node: _collect(node, uses))
        if tree["error"]:
            self._parse(sql)
            if (plain := _as_plain_query(sql)) != sql:
                return self._uses(plain)
        if tree["error"] or len(tree.get("statements", ())) != 1:
            raise Forbidden(_ONLY_QUERIES)
        return frozenset(uses)

    def _parse(self, sql: str) -> None:
        """Raise DuckDB's own error for bad syntax."""
        with self._parser.cursor() as cursor:
            if len(cursor.extract_statements(sql)) != 1:
                raise Forbidden(_ONLY_QUERIES)


def _collect(node: dict[str, Any], uses: set[Use]) -> dict[str, Any]:
    kind = node.get("type")
    if "function_name" in node:
        uses.add(Use("function", node["function_name"].lower()))
    elif kind == "TABLE_FUNCTION":
        function = node["function"].get("function_name", "").lower()
        uses.add(Use("table function", function))
        for name in (_plain_name(argument["expression"]) for argument in node["function"].get("arguments", ())):
            uses.add(Use("computed call", function) if name is None else Use("table", name))
    elif kind in ("BASE_TABLE", "SHOW_REF") and (path := node.get("qualified_name", {}).get("path")):
        name = ".".join(path).lower()
        if set("./\\") & set("".join(path)) or (len(path) > 1 and path[-1].lower().split("?")[0] in _FILE_ENDINGS):
            uses.add(Use("file", ".".join(path)))
        elif not name.startswith(f"{CATALOGUE}."):
            uses.add(Use("table", path[-1].lower()))
    elif isinstance(kind, str) and kind.endswith("_NODE") and kind not in _READING_NODES:
        target = node.get("table", "")
        name = target if isinstance(target, str) else target.get("table_name", "")
        uses.add(Use(f"change {1 + sum(use.kind.startswith('change') for use in uses)}", name.lower()))
    return node


def _plain_name(expression: dict[str, Any]) -> str | None:
    """Return a literal's or a name's text, unless it could be a file's."""
    text = ".".join(expression.get("column_names", ())) or expression.get("literal", {}).get("text", ".")
    return text.lower() if re.fullmatch(r"\w+", text) else None


def _as_plain_query(sql: str) -> str:
    """Reword EXPLAIN and PIVOT, which DuckDB will not show us parsed, as a query that names all the same things."""
    tokens = tokenize(sql)
    if len(tokens) > 1 and tokens[0].word == "EXPLAIN":
        has_options = tokens[1].text == "(" and tokens[2].word in ("ANALYZE", "FORMAT")
        skipped = [token.text for token in tokens].index(")") + 1 if has_options else 1 + (tokens[1].word == "ANALYZE")
        return span(sql, tokens[skipped:]) if tokens[skipped:] else sql
    edits, awaited = [], [""]  # for each depth of brackets, the next word of a PIVOT there
    for before, token in zip([None, *tokens], tokens):
        if token.text in OPENERS:
            awaited.append("")
        elif token.text in CLOSERS and len(awaited) > 1:
            awaited.pop()
        elif token.word == "PIVOT" and (before is None or before.text in "()"):
            edits.append(Edit(token.start, token.end, "FROM"))
            awaited[-1] = "ON"
        elif token.word == awaited[-1]:
            edits.append(Edit(token.start, token.end, "SELECT" if token.word == "ON" else ","))
            awaited[-1] = "USING" if token.word == "ON" else ""
    return splice(sql, edits)
