"""Works out which files a statement would write or delete, and keeps it off the database's own."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from footsql.database.own_files import check_outputs, database_file
from footsql.engine import Engine
from footsql.errors import SQLError
from footsql.sql.destinations import Destination, destinations
from footsql.sql.parameters import Parameters, inline
from footsql.sql.quoting import literal
from footsql.sql.tokens import Edit, span, splice, tokenize

_SCHEME = re.compile(r"^duckdb:|^file:(//localhost|//)?(/(?=[a-z]:)|(?=/))", re.IGNORECASE)
_EXPORTED = (".csv", ".parquet", ".json", ".sql", ".gz", ".zst")
_MAY_REPLACE_ANY_FILE = {"OVERWRITE", "FILE_EXTENSION"}


def check_writes(engine: Engine, text: str, params: Parameters) -> tuple[str, Parameters]:
    """Return the statement with its paths worked out, so that the path that was checked is the one written."""
    tokens = tokenize(text)
    found = list(destinations(tokens))
    if not found:
        return text, params
    if engine.guard:  # an account that may not write files is told that, and nothing about where the database is
        engine.guard(text)
    engine.connection.extract_statements(text)  # a syntax error is DuckDB's to explain
    if tokens[0].word == "PREPARE" and any(map(_is_computed, found)):
        raise SQLError("A prepared COPY needs its path written out. For a path that varies, run the COPY itself.")
    if params and any(map(_has_parameter, found)):
        return check_writes(engine, inline(text, params), None)
    edits = []
    for destination in found:
        first, last = destination.path[0], destination.path[-1]
        path = _path_of(engine, text, destination)
        check_outputs(database_file(engine), _files_touched(engine, path, destination))
        if not first.is_name:
            edits.append(Edit(first.start, last.end, literal(path)))
    return splice(text, edits), params


def _is_computed(destination: Destination) -> bool:
    return destination.path[0].kind == "operator"  # a bracket, or a parameter


def _has_parameter(destination: Destination) -> bool:
    return any(token.text in ("?", "$") for token in destination.path)


def _path_of(engine: Engine, text: str, destination: Destination) -> str:
    """Return the path, which is written as a bare name or as an expression."""
    tokens = destination.path
    path: str | None
    if tokens[0].is_name:
        path = "".join(token.name for token in tokens)
    else:
        rows = engine.query(f"SELECT CAST({span(text, tokens)} AS VARCHAR)").fetchall()
        path = rows[0][0]
    if path is None or "\0" in path:
        raise SQLError("The path is NULL or holds a NUL character. Give a name.", offset=tokens[0].start)
    return path


def _files_touched(engine: Engine, path: str, destination: Destination) -> Iterator[Path]:
    for target in _local_paths(engine, path):
        yield target
        yield target.parent / f"tmp_{target.name}"  # COPY writes this first, and renames it
        if destination.options & _MAY_REPLACE_ANY_FILE:
            yield from _all_files(target)
        elif os.path.isdir(target):  # noqa: PTH112 (never raises)
            yield from _exported_files(target)


def _all_files(top: Path) -> Iterator[Path]:
    for folder, _, names in os.walk(top, followlinks=True):
        for name in names:
            yield Path(folder, name)


def _exported_files(folder: Path) -> Iterator[Path]:
    in_partitions = folder.glob("*=*/**/*")
    for file in [*folder.glob("*"), *in_partitions]:
        if file.suffix.lower() in _EXPORTED:
            yield file


def _local_paths(engine: Engine, path: str) -> list[Path]:
    """Return the local paths that DuckDB may take this for. It puts a home folder in place of any leading ~."""
    path = _SCHEME.sub("", path)
    if not path.startswith("~"):
        return [Path(path)]
    chosen_home = engine.execute("SELECT current_setting('home_directory')")[0][0]
    below_home = path.removeprefix("~")
    homes = [Path.home(), chosen_home] if chosen_home else [Path.home()]
    return [Path(f"{home}{below_home}") for home in homes]
