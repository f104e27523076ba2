"""Lets the owner's SQL read and write files while the server, which is locked away from them, holds the database.

The command opens the files itself, in a DuckDB of its own, and only rows cross over.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import duckdb

from footsql.server.words import Words
from footsql.sql.calls import read_call, table_calls
from footsql.sql.destinations import destinations
from footsql.sql.quoting import identifier
from footsql.sql.statements import Statement
from footsql.sql.tokens import Edit, Token, splice, tokenize

_READER = re.compile(r"read_\w+|parquet_\w+|glob|sniff_csv")
_FILE = re.compile(r"""['"](?:.*[/\\])?(.*?)\.(csv|tsv|parquet|json|jsonl|ndjson)(\.gz|\.zst)?['"]""", re.IGNORECASE)
_LOST_IN_ARROW = ("time with time zone", "bit", "uhugeint", "bignum")
_NEEDS_THE_FILE = (
    "Permission Error: while the server runs, files can be read in FROM and by COPY, but not by ATTACH, EXPORT, "
    "COPY inside another statement, extensions, views or macros. Stop the server to run this."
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
        if words[:1] in (["DESCRIBE"], ["SUMMARIZE"]) and len(words) == 2 and _FILE.fullmatch(tokens[1].text):
            return self.sql(f"{words[0]} FROM {tokens[1].text}")
        try:
            if words[:1] == ["COPY"] and words[1:3] != ["FROM", "DATABASE"]:
                return self._copy(Words(Statement(text, text, 0)))
            if any(destinations(tokens)):  # the server would look for the path from its own working folder
                raise duckdb.PermissionException
            # A view would be left pointing at rows that last only as long as this command.
            if not (words[:1] == ["CREATE"] and {"VIEW", "MACRO", "FUNCTION"} & set(words)):
                text = splice(text, self._read_files(text, tokens))
            return self._remote_sql(text, params=params)
        except duckdb.PermissionException as error:
            raise duckdb.PermissionException(_NEEDS_THE_FILE) from error

    def _read_files(self, text: str, tokens: Sequence[Token]) -> Iterator[Edit]:
        tokens = [piece for token in tokens for piece in _as_call(token)]
        end = 0
        for name, at, _ in table_calls(text, tokens):
            if _READER.fullmatch(name) and tokens[at].start >= end:
                call = read_call(text, tokens, at)[0]
                source, end = text[call.start : call.end], call.end
                file = _FILE.fullmatch(source)
                alias = "" if call.has_alias else f" AS {identifier(file[1] if file else name)}"
                yield Edit(call.start, call.end, self._send(source) + alias)

    def _send(self, source: str) -> str:
        """Return the name under which the server has the rows of a local table or file."""
        name = self._names.setdefault(source, f"footsql_file_{len(self._names) + 1}")
        self._register(name, self._local.sql(f"FROM {source}").to_arrow_table())
        return name

    def _copy(self, words: Words) -> Any:
        """Run COPY against a local table that has the types of the server's."""
        words.take("COPY")
        table, query = words.copy_source()
        target = words.statement(words.rest).text
        source = self.sql(query.text)
        columns = list(enumerate(zip(source.columns, source.types), 1))
        sent = ", ".join(f"#{n}{'::VARCHAR' * (kind.id in _LOST_IN_ARROW)} AS c{n}" for n, (_, kind) in columns)
        restored = ", ".join(f"c{n}::{kind} AS {identifier(name)}" for n, (name, kind) in columns)
        is_export = words.take("TO")
        self._local.register("fetched", (source if is_export else source.limit(0)).project(sent).to_arrow_table())
        self._local.execute(f"CREATE OR REPLACE TABLE copied AS SELECT {restored} FROM fetched").fetchall()
        result = self._local.sql(f"COPY copied {target}")
        return result if is_export else self._remote_sql(f"INSERT INTO {table} BY NAME FROM {self._send('copied')}")


def _as_call(token: Token) -> list[Token]:
    """Write a file's name as a call in the same place, so that it is found only where a table can stand."""
    if not _FILE.fullmatch(token.text):
        return [token]
    name = Token("identifier", "read_file", token.start)
    return [name, Token("operator", "(", token.start), Token("operator", ")", token.end - 1)]
