"""Points PostgreSQL's names at ours: `public` at DuckDB's `main`, and the system's at the catalogue."""

from collections.abc import Iterator, Sequence

from footsql.server.catalogue.schema import CATALOGUE, DATABASE_NAME, FUNCTIONS, VIEWS
from footsql.sql.brackets import CLOSERS, OPENERS, closing
from footsql.sql.tokens import Edit, Token

# SQL lets these be called without brackets.
_BARE = {"current_user", "session_user", "current_role", "user", "current_schema", "current_catalog"}
_RENAMED = {"json_build_object": "json_object", "json_build_array": "json_array", "btrim": "trim"}
_SYSTEM_WORDS = ("pg_catalog", "information_schema", "regclass", "regtype")
CATALOGUE_WORDS = {*_SYSTEM_WORDS, *VIEWS, *FUNCTIONS}
QUALIFYING_WORDS = {"pg_catalog", "public", DATABASE_NAME, *_RENAMED}
_ENDS_AN_ITEM = ("", ",", "FROM")


def _name(tokens: Sequence[Token], at: int) -> str:
    return tokens[at].name.lower() if 0 <= at < len(tokens) else ""


def _is_function(tokens: Sequence[Token], at: int) -> bool:
    name = _name(tokens, at)
    if _name(tokens, at + 1) == "(":
        return name in FUNCTIONS
    # `user` is also a common name for a column, so it is ours only on its own.
    return tokens[at].text.lower() in _BARE and (name != "user" or len(tokens) == 2)


def is_about_the_catalogue(tokens: Sequence[Token]) -> bool:
    return any(
        token.is_name and (_name(tokens, at) in _SYSTEM_WORDS or _is_ours(tokens, at))
        for at, token in enumerate(tokens)
    )


def _is_ours(tokens: Sequence[Token], at: int) -> bool:
    return (_name(tokens, at) in VIEWS or _is_function(tokens, at)) and _name(tokens, at - 1) not in (".", "as")


def unqualify(tokens: Sequence[Token]) -> Iterator[Edit]:
    at = 0
    while at < len(tokens) - 2:
        name, following, third = _name(tokens, at), _name(tokens, at + 1), _name(tokens, at + 2)
        last, text = None, ""
        if name == "operator" and following == "(" and third == "pg_catalog":
            last = closing(tokens, at + 1)
            text = "".join(token.text for token in tokens[at + 4 : last])
        elif name in _RENAMED and following == "(":
            last, text = at, _RENAMED[name]
        elif name == "collate" and following == "pg_catalog" and at + 3 < len(tokens):
            last = at + 3
        elif (
            following == "."
            and tokens[at].is_name
            and (_name(tokens, at - 1) != "." or _name(tokens, at - 2) == DATABASE_NAME)
        ):
            if name == "pg_catalog" or (name == DATABASE_NAME and _name(tokens, at + 3) == "."):
                last = at + 1
            elif name == "public":
                last, text = at, "main"
        if last is not None:
            yield Edit(tokens[at].start, tokens[last].end, text)
        at = (at if last is None else last) + 1


def qualify(tokens: Sequence[Token]) -> Iterator[Edit]:
    depth, selecting = 0, False
    for at, token in enumerate(tokens):
        name = _name(tokens, at)
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        if depth == 0 and token.word in ("SELECT", "FROM"):
            selecting = token.word == "SELECT"
        if name == "information_schema" and _name(tokens, at + 1) == ".":
            yield Edit(token.start, token.end, f"{CATALOGUE}.information")
        elif token.is_name and _is_ours(tokens, at) and _name(tokens, at + 1) != ".":
            has_brackets = _name(tokens, at + 1) == "("
            call = "()" if name in _BARE and not has_brackets else ""
            yield Edit(token.start, token.end, f'{CATALOGUE}.main."{FUNCTIONS.get(name, name)}"{call}')
            last = closing(tokens, at + 1) if has_brackets else at
            is_item = _name(tokens, at - 1) in ("select", ",") and _name(tokens, last + 1).upper() in _ENDS_AN_ITEM
            if selecting and depth == 0 and is_item:  # PostgreSQL names such a column after its function
                yield Edit(tokens[last].end, tokens[last].end, f' AS "{name}"')
