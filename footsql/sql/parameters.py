"""Writes parameters into a statement. Only our own constructs need it: a stored query must stand alone."""

from collections.abc import Mapping, Sequence
from typing import Any

from footsql.errors import SQLError, counted
from footsql.sql.quoting import literal
from footsql.sql.tokens import Edit, splice, token_at, tokenize

Parameters = Sequence[Any] | Mapping[str, Any] | None


def inline(text: str, params: Parameters) -> str:
    """Replace `?`, `$1` and `$name` with their values."""
    values = _by_key(params)
    tokens = tokenize(text)
    edits = []
    used = set()
    highest = 0
    for index, token in enumerate(tokens):
        if token.text not in ("?", "$"):
            continue
        following = token_at(tokens, index + 1)
        if following.start == token.end and following.kind != "operator":
            key = following.name
            end = following.end
        else:  # as in DuckDB, a bare `?` takes the number after the highest so far
            key = str(highest + 1)
            end = token.end
        if key.isdecimal():
            highest = max(highest, int(key))
        if key not in values:
            raise SQLError(f"No value was given for parameter {key}.", offset=token.start)
        used.add(key)
        value = literal(values[key])
        edits.append(Edit(token.start, end, f" {value} "))
    if len(used) < len(values):
        wanted = counted(len(used), "parameter")
        raise SQLError(f"The statement takes {wanted}, but was given {len(values)}.")
    return splice(text, edits)


def _by_key(params: Parameters) -> Mapping[str, object]:
    """Return the values by name, or by their position from 1."""
    if isinstance(params, Mapping):
        return params
    return {str(position): value for position, value in enumerate(params or (), start=1)}
