"""Lets the owner's SQL read and write files while the server, which is locked away from them, holds the database.

The command opens the files itself, in a DuckDB of its own, and only rows cross over.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import duckdb

from footsql.sql.calls import table_calls
from footsql.sql.quoting import identifier
from footsql.sql.tokens import Edit, Token, closing, span, splice, tokenize

_READER = re.compile(r"read_\w+|parquet_\w+|glob|sniff_csv")
_FILE = re.compile(r"""['"](?:.*[/\\])?(.*?)\.(csv|tsv|parquet|json|jsonl|ndjson)(\.gz|\.zst)?['"]""", re.IGNORECASE)
_AFTER_A_TABLE = {
    *("WHERE", "GROUP", "HAVING", "QUALIFY", "ORDER", "LIMIT", "UNION", "EXCEPT", "INTERSECT", "SELECT", "ON", "USING"),
    *("JOIN", "LEFT", "RIGHT", "FULL", "INNER", "CROSS", "NATURAL", "ASOF", "POSITIONAL", "SEMI", "ANTI"),
}
_NEEDS_THE_FILE = (
    "Permission Error: while the server runs, files can be read in FROM and by COPY, but not by ATTACH, EXPORT, "
    "extensions, views or macros. Stop the server to run this."
)


class LocalFiles:
    def __init__(
        self, local: duckdb.DuckDBPyConnection, remote_sql: Callable[..., Any], register: Callable[[str, Any], None]
    ) -> None:
        self._local = local
        self._remote_sql = remote_sql
        self._register = register
        self._names: dict[str, str] = {}

    def sql(self, text: str, params: Any = None) -> Any:
        tokens = tokenize(text)
        words = [token.word for token in tokens[:5]]
        try:
            if words[:1] == ["COPY"] and words[1:3] != ["FROM", "DATABASE"] and (copied := self._copy(text, tokens)):
                return copied[0]
            # A view would be left pointing at rows that last only as long as this command.
            if not (words[:1] == ["CREATE"] and {"VIEW", "MACRO", "FUNCTION"} & set(words)):
                text = splice(text, self._read_files(text, tokens))
            return self._remote_sql(text, params=params)
        except duckdb.PermissionException as error:
            raise duckdb.PermissionException(_NEEDS_THE_FILE) from error

    def _read_files(self, text: str, tokens: Sequence[Token]) -> Iterator[Edit]:
        # Written as a call, a file's name is found only where a table can stand.
        marked, places = [], []
        for at, token in enumerate(tokens):
            is_file = bool(_FILE.fullmatch(token.text))
            marked += (
                [
                    token._replace(kind="identifier", text="read_file"),
                    Token("operator", "(", 0),
                    Token("operator", ")", 0),
                ]
                if is_file
                else [token]
            )
            places += [at] * (3 if is_file else 1)
        end = -1
        for name, index, _ in table_calls(text, marked):
            if _READER.fullmatch(name) and (at := places[index]) > end:
                file = _FILE.fullmatch(tokens[at].text)
                end = at if file else closing(tokens, at + 1)
                has_alias = (
                    end + 1 < len(tokens) and tokens[end + 1].is_name and tokens[end + 1].word not in _AFTER_A_TABLE
                )
                alias = "" if has_alias else f" AS {identifier(file[1] if file else name)}"
                yield Edit(tokens[at].start, tokens[end].end, self._send(span(text, tokens[at : end + 1])) + alias)

    def _send(self, source: str) -> str:
        """Return the name under which the server has the rows of a local table or file."""
        name = self._names.setdefault(source, f"footsql_file_{len(self._names) + 1}")
        self._register(name, self._local.sql(f"FROM {source}").to_arrow_table())
        return name

    def _copy(self, text: str, tokens: Sequence[Token]) -> tuple[Any] | None:
        """Run COPY against a local table that has the types of the server's."""
        at, inside = 1, None
        while at < len(tokens) and tokens[at].word not in ("(", "TO", "FROM"):
            at += 1
        table = span(text, tokens[1:at]) if at > 1 else None
        if at < len(tokens) and tokens[at].text == "(":
            end = closing(tokens, at)
            at, inside = end + 1, text[tokens[at].end : tokens[end].start]
        if at >= len(tokens):
            return None
        source = self.sql(f"SELECT {inside or '*'} FROM {table}" if table else inside or "")
        columns = ", ".join(
            f"#{n}::{kind} AS {identifier(name)}" for n, (name, kind) in enumerate(zip(source.columns, source.types), 1)
        )
        is_export = tokens[at].word == "TO"
        self._local.register("fetched", (source if is_export else source.limit(0)).to_arrow_table())
        self._local.execute(f"CREATE OR REPLACE TABLE copied AS SELECT {columns} FROM fetched").fetchall()
        result = self._local.sql(f"COPY copied {text[tokens[at].start :]}")
        return (result if is_export else self._remote_sql(f"INSERT INTO {table} BY NAME FROM {self._send('copied')}"),)
