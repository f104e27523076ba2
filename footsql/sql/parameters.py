"""Writes parameters into a statement. Only our own constructs need it: a stored query must stand alone."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from footsql.errors import SQLError, counted
from footsql.sql.quoting import literal
from footsql.sql.tokens import Edit, Token, splice, tokenize

Parameters = Sequence[Any] | Mapping[str, Any] | None


def inline(text: str, params: Parameters) -> str:
    """Replace `?`, `$1` and `$name` with their values."""
    values = dict(params) if isinstance(params, Mapping) else {str(i): v for i, v in enumerate(params or (), 1)}
    edits, used, highest = [], set(), 0
    for token, following in pairwise([*tokenize(text), Token("operator", "", -1)]):
        if token.text not in ("?", "$"):
            continue
        named = following.start == token.end and following.kind != "operator"
        key = following.name if named else str(highest + 1)
        if key.isdecimal():
            highest = max(highest, int(key))
        if key not in values:
            raise SQLError(f"No value was given for parameter {key}.", offset=token.start)
        used.add(key)
        edits.append(Edit(token.start, following.end if named else token.end, f" {literal(values[key])} "))
    if len(used) < len(values):
        raise SQLError(f"The statement takes {counted(len(used), 'parameter')}, but was given {len(values)}.")
    return splice(text, edits)
