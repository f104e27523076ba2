"""Splits a script into statements, and reads the five that are footsql's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from footsql.errors import SQLError
from footsql.sql.calls import Call, read_call
from footsql.sql.tokens import Token, span, split, tokenize

_CREATE_SYNTAX = "CREATE [OR REPLACE] MODEL [IF NOT EXISTS] name USING type('y ~ x') AS query"
_DESCRIBING = ("DESCRIBE", "DESC", "SHOW")
_LONGEST_LISTING = 5  # tokens, as in DESCRIBE MODEL xg@2


@dataclass(frozen=True)
class Statement:
    """One statement, and where it starts in its script."""

    text: str
    script: str
    offset: int


@dataclass(frozen=True)
class CreateModel:
    name: str
    call: Call
    query: str
    replace: bool
    if_not_exists: bool


@dataclass(frozen=True)
class RefreshModel:
    name: str


@dataclass(frozen=True)
class DropModel:
    name: str
    if_exists: bool


@dataclass(frozen=True)
class DescribeModel:
    name: str


@dataclass(frozen=True)
class ShowModels:
    pass


ModelStatement = CreateModel | RefreshModel | DropModel | DescribeModel | ShowModels


def statements(script: str) -> Iterator[Statement]:
    for tokens in split(tokenize(script), ";"):
        if tokens:
            yield Statement(span(script, tokens), script, tokens[0].start)


def model_statement(text: str) -> ModelStatement | None:
    """Read one statement if it is ours, and return None if it is DuckDB's."""
    reader = _Reader(text)
    if reader.take("CREATE", "MODEL"):
        return _create(reader, replace=False)
    if reader.take("CREATE", "OR", "REPLACE", "MODEL"):
        return _create(reader, replace=True)
    found: ModelStatement
    if reader.take("REFRESH", "MODEL"):
        found = RefreshModel(reader.name())
    elif reader.take("DROP", "MODEL"):
        if_exists = reader.take("IF", "EXISTS")
        found = DropModel(reader.name(), if_exists)
    elif reader.take("SHOW", "MODELS") and not reader.rest:
        found = ShowModels()
    elif (
        reader.at == 0
        and any(reader.take(word, "MODEL") for word in _DESCRIBING)
        and reader.rest
        and reader.rest[0].text != "."
    ):
        found = DescribeModel(reader.name())
    else:
        return None
    if reader.rest:
        raise reader.error("The statement should end after the model's name.")
    return found


def nested_listings(text: str, tokens: Sequence[Token]) -> Iterator[Call]:
    """Find SHOW MODELS and DESCRIBE MODEL inside another statement, where DuckDB would describe the view `models`."""
    for index, token in enumerate(tokens[:-1]):
        if token.word not in _DESCRIBING or tokens[index + 1].word not in ("MODEL", "MODELS"):
            continue
        length = next((n for n, each in enumerate(tokens[index:]) if each.text == ")"), len(tokens) - index)
        inner = tokens[index : index + length]
        if length <= _LONGEST_LISTING and model_statement(span(text, inner)):
            yield Call(span(text, inner), [], token.start, inner[-1].end, has_alias=True)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokenize(text)
        self.at = 0

    @property
    def rest(self) -> list[Token]:
        return self.tokens[self.at :]

    def take(self, *words: str) -> bool:
        """Move past these words, if they come next."""
        found = tuple(token.word for token in self.tokens[self.at : self.at + len(words)]) == words
        self.at += len(words) * found
        return found

    def name(self) -> str:
        """Read a model's name: an identifier or a string, with `@2` for an earlier version."""
        token = self.rest[0] if self.rest else Token("operator", "", len(self.text))
        is_string = len(token.text) > 1 and token.text[0] == token.text[-1] == "'"
        if not (token.is_name or is_string) or token.word == "USING":
            raise self.error("A model's name should come here.")
        self.at += 1
        name = token.text[1:-1].replace("''", "'") if is_string else token.name
        if len(self.rest) > 1 and self.take("@"):
            self.at += 1
            return f"{name}@{self.tokens[self.at - 1].text}"
        return name

    def error(self, message: str) -> SQLError:
        return SQLError(message, offset=self.rest[0].start if self.rest else len(self.text))


def _create(reader: _Reader, replace: bool) -> CreateModel:
    if_not_exists = reader.take("IF", "NOT", "EXISTS")
    if replace and if_not_exists:
        raise reader.error("Use OR REPLACE or IF NOT EXISTS, not both.")
    name = reader.name()
    if not reader.take("USING"):
        raise reader.error(f"USING should come here: {_CREATE_SYNTAX}.")
    if len(reader.rest) < 2 or not reader.rest[0].is_name or reader.rest[1].text != "(":
        raise reader.error(f"A model type and its brackets should come here: {_CREATE_SYNTAX}.")
    call, reader.at = read_call(reader.text, reader.tokens, reader.at)
    if not reader.take("AS") or not reader.rest:
        raise reader.error(f"AS and a query should come here: {_CREATE_SYNTAX}.")
    return CreateModel(name, call, span(reader.text, reader.rest), replace, if_not_exists)
