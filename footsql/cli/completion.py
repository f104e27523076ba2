"""What Tab offers in the shell: tables, columns, models, functions and keywords."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import duckdb
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from footsql.database import Database
from footsql.database.display import printable
from footsql.errors import Error
from footsql.models.discovery import load_all
from footsql.models.registry import MODEL_TYPES, TABLE_FUNCTIONS
from footsql.models.store.model import model_names
from footsql.sql.quoting import identifier

_WORD = re.compile(r"\w*$")
_BEFORE_A_MODEL = re.compile(r"(\bmodel(\s+|\.)|\w\(\s*('[^']*'\s*,\s*)*')$", re.IGNORECASE)
_BEFORE_A_TABLE = re.compile(r"\b(from|join|into|update|table|describe|summarize)\s+$", re.IGNORECASE)
_BEFORE_A_TYPE = re.compile(r"\bmodel\s.*\busing\s+$", re.IGNORECASE | re.DOTALL)
_COLUMNS = """
    SELECT table_name, column_name FROM duckdb_columns()
    WHERE NOT internal AND schema_name = 'main' ORDER BY table_name, column_index"""
_FUNCTIONS = "SELECT DISTINCT function_name FROM duckdb_functions() WHERE schema_name = 'main' ORDER BY 1"
_OUR_KEYWORDS = ("model", "models", "refresh")


class _Candidate(NamedTuple):
    name: str
    kind: str  # shown beside the name


def _of_kind(kind: str, names: Iterable[str]) -> list[_Candidate]:
    return [_Candidate(name, kind) for name in names]


class SQLCompleter(Completer):
    """Reads the catalogue at the first Tab. The shell makes a new one for each statement, to keep up to date."""

    def __init__(self, db: Database) -> None:
        self._engine = db.engine

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        word = _WORD.findall(document.text_before_cursor)[0]
        before = document.text_before_cursor.removesuffix(word)
        offered = set()
        with suppress(duckdb.Error, Error):  # an aborted transaction cannot read the catalogue
            for name, kind in self._candidates(before, document.text):
                lowered = name.lower()
                if lowered in offered or not lowered.startswith(word.lower()):
                    continue
                offered.add(lowered)
                text = identifier(name) if self._needs_quotes(name, kind, before) else name
                yield Completion(text, -len(word), display=printable(name), display_meta=printable(kind))

    def _candidates(self, before: str, text: str) -> Iterator[_Candidate]:
        """Yield what could follow `before`, the likeliest first."""
        load_all()
        if _BEFORE_A_TYPE.search(before):
            yield from _of_kind("model type", MODEL_TYPES)
            return
        models = _of_kind("model", model_names(self._engine))
        tables = _of_kind("table", self._tables)
        our_functions = _of_kind("function", sorted([*TABLE_FUNCTIONS, *MODEL_TYPES]))
        columns = self._columns(text)
        if _BEFORE_A_MODEL.search(before):
            yield from models
            if before.endswith("'"):  # a quote may also open a formula
                yield from columns
        elif _BEFORE_A_TABLE.search(before):
            yield from tables + our_functions
        elif before.endswith("."):
            yield from columns
        else:
            yield from columns + tables + our_functions + models
            yield from _of_kind("keyword", map(str.upper, [*self._keywords, *_OUR_KEYWORDS]))
            yield from _of_kind("function", self._duckdb_functions())

    def _columns(self, text: str) -> list[_Candidate]:
        """Return the columns of the tables that the statement names, or else those of every table."""
        words = set(re.findall(r"\w+", text.lower()))
        named = [table for table in self._tables if table.lower() in words]
        columns = []
        for table in named or self._tables:
            columns += _of_kind(table if named else "column", self._tables[table])
        return columns

    def _duckdb_functions(self) -> list[str]:
        return [name for (name,) in self._engine.execute(_FUNCTIONS) if name[0].isalpha()]  # operators are left out

    def _needs_quotes(self, name: str, kind: str, before: str) -> bool:
        if kind in ("keyword", "function") or before.endswith(("'", '"')):
            return False
        return not name.isidentifier() or self._keywords.get(name.lower()) == "reserved"

    @cached_property
    def _tables(self) -> dict[str, list[str]]:
        tables: dict[str, list[str]] = {}
        for table, column in self._engine.execute(_COLUMNS):
            tables.setdefault(table, []).append(column)
        return tables

    @cached_property
    def _keywords(self) -> dict[str, str]:
        return dict(self._engine.execute("SELECT keyword_name, keyword_category FROM duckdb_keywords()"))
