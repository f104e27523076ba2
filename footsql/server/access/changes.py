"""Reads which table, view or model a statement would change. What it does not know is vetted as a query, and fails."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from footsql.errors import Forbidden
from footsql.server.words import Words
from footsql.sql.brackets import find_outside_brackets
from footsql.sql.statements import CreateModel, DropModel, RefreshModel, Statement, model_statement
from footsql.sql.tokens import Token, span

ROW_VERBS = ("INSERT", "UPDATE", "DELETE", "TRUNCATE")
_VERBS = (*ROW_VERBS, "CREATE", "REFRESH", "DROP", "ALTER", "COMMENT", "WITH")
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
    if text[:6].upper() == "SELECT" or not (words := Words(Statement(text, text, 0))).rest:
        return None
    if isinstance(ours := model_statement(text), CreateModel | RefreshModel | DropModel):
        return Change(_MODEL_TAGS[type(ours)], (ours.name.split("@")[0],))
    if words.rest[0].word == "WITH":
        words.rest = words.rest[_after_with(words.rest) :]
    verb = words.choose(*_VERBS)
    if verb in ROW_VERBS:
        words.choose("OR REPLACE", "OR IGNORE")
        words.choose("INTO", "FROM", "TABLE")
        return Change("TRUNCATE TABLE" if verb == "TRUNCATE" else verb, _path(words))
    if verb not in _AFTER_THE_NAME:
        return None
    words.choose("OR REPLACE", "ON")
    words.choose("TEMPORARY", "TEMP", "LOCAL TEMPORARY")
    kind = words.choose("TABLE", "VIEW", *["COLUMN"] * (verb == "COMMENT"))
    if not kind:
        return None
    words.choose("IF NOT EXISTS", "IF EXISTS")
    path = _path(words)[: -1 if kind == "COLUMN" else None]
    if not path or (words.rest[0].word if words.rest else "") not in _AFTER_THE_NAME[verb]:
        raise Forbidden(f"An account cannot use this form of {verb} {kind}. Name one {kind.lower()}, with no CASCADE.")
    tag = "COMMENT" if verb == "COMMENT" else f"{verb} {kind}"
    if verb == "ALTER" and words.take("RENAME", "TO"):
        return Change(tag, path, new_name=".".join(_path(words)), definition=words.rest)
    split = find_outside_brackets(words.rest, "AS") if verb == "CREATE" else len(words.rest)
    query = span(text, words.rest[split + 1 :]) if words.rest[split + 1 :] else None
    return Change(tag, path, query=query, definition=words.rest[:split])


def _path(words: Words) -> tuple[str, ...]:
    parts: list[str] = []
    while not parts or words.take("."):
        if not words.rest or not words.rest[0].is_name:
            raise words.error()
        parts.append(words.rest.pop(0).name)
    return tuple(parts)


def _after_with(tokens: Sequence[Token]) -> int:
    """Return the index of the verb of a statement that starts with WITH, or its length if it only reads."""
    at = min(find_outside_brackets(tokens, verb) for verb in ROW_VERBS)
    return (
        at
        if at < len(tokens) and tokens[at - 1].text == ")" and at < find_outside_brackets(tokens, "SELECT")
        else len(tokens)
    )
