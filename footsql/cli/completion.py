"""What Tab offers in the shell: tables, columns, models, functions and keywords."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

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


class SQLCompleter(Completer):
    """Reads the catalogue at the first Tab. The shell makes a new one for each statement, to keep up to date."""

    def __init__(self, db: Database) -> None:
        self._engine = db.engine

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        before = document.text_before_cursor
        word = _WORD.findall(before)[0]
        before, offered = before.removesuffix(word), set()
        with suppress(duckdb.Error, Error):  # an aborted transaction cannot read the catalogue
            for name, kind in self._candidates(before, document.text):
                if name.lower().startswith(word.lower()) and name.lower() not in offered:
                    offered.add(name.lower())
                    is_bare = kind in ("keyword", "function") or before.endswith(("'", '"')) or self._is_plain(name)
                    text = name if is_bare else identifier(name)
                    yield Completion(text, -len(word), display=printable(name), display_meta=printable(kind))

    def _candidates(self, before: str, text: str) -> Iterator[tuple[str, str]]:
        """Names and their kinds, the likeliest first."""
        load_all()
        if _BEFORE_A_TYPE.search(before):
            yield from ((name, "model type") for name in MODEL_TYPES)
            return
        models = [(name, "model") for name in model_names(self._engine)]
        tables = [(name, "table") for name in self._tables]
        ours = [(name, "function") for name in sorted([*TABLE_FUNCTIONS, *MODEL_TYPES])]
        words = set(re.findall(r"\w+", text.lower()))
        named = [table for table in self._tables if table.lower() in words]
        columns = [
            (name, table if named else "column") for table in named or self._tables for name in self._tables[table]
        ]
        if _BEFORE_A_MODEL.search(before):
            yield from models + columns * before.endswith("'")  # a quote may also open a formula
        elif _BEFORE_A_TABLE.search(before):
            yield from tables + ours
        elif before.endswith("."):
            yield from columns
        else:
            yield from columns + tables + ours + models
            yield from ((word.upper(), "keyword") for word in [*self._keywords, "model", "models", "refresh"])
            yield from ((name, "function") for (name,) in self._engine.execute(_FUNCTIONS) if name[0].isalpha())

    def _is_plain(self, name: str) -> bool:
        return name.isidentifier() and self._keywords.get(name.lower()) != "reserved"

    @cached_property
    def _tables(self) -> dict[str, list[str]]:
        tables: dict[str, list[str]] = {}
        for table, column in self._engine.execute(_COLUMNS):
            tables.setdefault(table, []).append(column)
        return tables

    @cached_property
    def _keywords(self) -> dict[str, str]:
        return dict(self._engine.execute("SELECT keyword_name, keyword_category FROM duckdb_keywords()"))
