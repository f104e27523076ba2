"""Reads which table, view or model a statement would change. What it does not know is vetted as a query, and fails."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from footsql.errors import Forbidden
from footsql.server.words import Words
from footsql.sql.brackets import find_outside_brackets
from footsql.sql.statements import CreateModel, DropModel, RefreshModel, Statement, model_statement
from footsql.sql.tokens import Token, span

ROW_VERBS = ("INSERT", "UPDATE", "DELETE", "TRUNCATE")
_MODEL_TAGS = {CreateModel: "CREATE MODEL", RefreshModel: "REFRESH MODEL", DropModel: "DROP MODEL"}
# What may follow the name. Anything else could mean that DuckDB reads a different name, or a second one.
_AFTER_THE_NAME = {
    "CREATE": ("(", "AS"),
    "DROP": ("", "RESTRICT"),
    "ALTER": ("ADD", "DROP", "RENAME", "ALTER"),
    "COMMENT": ("IS",),
}


@dataclass(frozen=True)
class Change:
    tag: str  # as the client is told it, such as CREATE VIEW
    path: tuple[str, ...]  # the name, after any qualifiers
    new_name: str | None = None
    query: str | None = field(default=None, compare=False)
    definition: Sequence[Token] = field(default=(), compare=False)  # columns, defaults and constraints

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def counts_rows(self) -> bool:
        return self.tag in ("INSERT", "UPDATE", "DELETE")

    @property
    def is_model(self) -> bool:
        return self.tag.endswith("MODEL")


def read_change(text: str) -> Change | None:
    """Return what one statement would change, or None if it is no change that we know."""
    if text[:6].upper() == "SELECT":  # most are, and need no tokens
        return None
    words = Words(Statement(text, text, 0))
    ours = model_statement(text)
    if isinstance(ours, CreateModel | RefreshModel | DropModel):
        name, _, _ = ours.name.partition("@")
        return Change(_MODEL_TAGS[type(ours)], (name,))
    if words.peek().word == "WITH":
        words.rest = _change_after_with(words.rest)
    verb = words.choose(*ROW_VERBS, *_AFTER_THE_NAME)
    if verb is None:
        return None
    if verb in ROW_VERBS:
        return _change_of_rows(verb, words)
    return _change_of_definition(verb, words, text)


def _change_of_rows(verb: str, words: Words) -> Change:
    words.choose("OR REPLACE", "OR IGNORE")
    words.choose("INTO", "FROM", "TABLE")
    tag = "TRUNCATE TABLE" if verb == "TRUNCATE" else verb
    return Change(tag, _path(words))


def _change_of_definition(verb: str, words: Words, text: str) -> Change | None:
    """Read the rest of a CREATE, DROP, ALTER or COMMENT."""
    words.choose("OR REPLACE", "ON")
    words.choose("TEMPORARY", "TEMP", "LOCAL TEMPORARY")
    kind = words.choose("TABLE", "VIEW")
    if kind is None and verb == "COMMENT":
        kind = words.choose("COLUMN")
    if kind is None:
        return None

    words.choose("IF NOT EXISTS", "IF EXISTS")
    path = _path(words)
    if kind == "COLUMN":
        path = path[:-1]  # its table's
    if not path or words.peek().word not in _AFTER_THE_NAME[verb]:
        raise Forbidden(f"An account cannot use this form of {verb} {kind}. Name one {kind.lower()}, with no CASCADE.")

    tag = "COMMENT" if verb == "COMMENT" else f"{verb} {kind}"
    if verb == "ALTER" and words.take("RENAME", "TO"):
        new_name = ".".join(_path(words))
        return Change(tag, path, new_name=new_name, definition=words.rest)
    if verb != "CREATE":
        return Change(tag, path, definition=words.rest)
    as_index = find_outside_brackets(words.rest, "AS")
    query_tokens = words.rest[as_index + 1 :]
    query = span(text, query_tokens) if query_tokens else None
    return Change(tag, path, query=query, definition=words.rest[:as_index])


def _path(words: Words) -> tuple[str, ...]:
    parts = [words.name_token().name]
    while words.take("."):
        parts.append(words.name_token().name)
    return tuple(parts)


def _change_after_with(tokens: list[Token]) -> list[Token]:
    """Return a statement that starts with WITH from its verb on, or nothing if it only reads."""
    verb = min(find_outside_brackets(tokens, word) for word in ROW_VERBS)
    select = find_outside_brackets(tokens, "SELECT")
    # These verbs may also be names. As a verb, one follows the last table's bracket and comes before any SELECT.
    if verb < select and tokens[verb - 1].text == ")":
        return tokens[verb:]
    return []
