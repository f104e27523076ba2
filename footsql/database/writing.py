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
    if tokens[0].word == "PREPARE" and any(place.path[0].kind == "operator" for place in found):
        raise SQLError("A prepared COPY needs its path written out. For a path that varies, run the COPY itself.")
    if params and any(token.text in ("?", "$") for place in found for token in place.path):
        return check_writes(engine, inline(text, params), None)
    edits = []
    for place in found:
        if place.path[0].is_name:
            path = "".join(token.name for token in place.path)
        else:
            path = engine.query(f"SELECT CAST({span(text, place.path)} AS VARCHAR)").fetchall()[0][0]
            edits.append(Edit(place.path[0].start, place.path[-1].end, literal(path)))
        if path is None or "\0" in path:
            raise SQLError("The path is NULL or holds a NUL character. Give a name.", offset=place.path[0].start)
        check_outputs(database_file(engine), _files_touched(engine, path, place))
    return splice(text, edits), params


def _files_touched(engine: Engine, path: str, place: Destination) -> Iterator[Path]:
    for target in _readings(engine, path):
        yield target
        yield target.parent / f"tmp_{target.name}"  # COPY writes this first, and renames it
        if place.options & _MAY_REPLACE_ANY_FILE:
            for folder, _, names in os.walk(target, followlinks=True):
                yield from (Path(folder, name) for name in names)
        elif os.path.isdir(target):  # noqa: PTH112 (never raises)
            in_reach = [*target.glob("*"), *target.glob("*=*/**/*")]  # the second are partitions
            yield from (file for file in in_reach if file.suffix.lower() in _EXPORTED)


def _readings(engine: Engine, path: str) -> list[Path]:
    """The local paths that DuckDB may take this for. It puts a home folder in place of any leading ~."""
    path = _SCHEME.sub("", path)
    if not path.startswith("~"):
        return [Path(path)]
    chosen_home = engine.execute("SELECT current_setting('home_directory')")[0][0]
    return [Path(f"{home}{path[1:]}") for home in (Path.home(), chosen_home) if home]
