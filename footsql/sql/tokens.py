"""Tokens with offsets, from DuckDB's own lexer, so that we agree with it on what is a string or a comment."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import duckdb

from footsql.errors import SQLError

OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")
# SQL pasted from a web page has these. DuckDB's parser takes them for spaces, but its lexer alone does not.
_WIDE_SPACES = dict.fromkeys([0xA0, *range(0x2000, 0x2010), 0x202F, 0x205F, 0x2060, 0x3000, 0xFEFF], " ")


class Token(NamedTuple):
    kind: str  # keyword, identifier, string_const, numeric_const or operator
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def word(self) -> str:
        """The text in capitals, to compare with keywords and punctuation."""
        return self.text.upper()

    @property
    def is_name(self) -> bool:
        return self.kind in ("identifier", "keyword")

    @property
    def name(self) -> str:
        """The identifier without its quotes."""
        return self.text[1:-1].replace('""', '"') if self.text.startswith('"') else self.text


def tokenize(text: str) -> list[Token]:
    """Return the tokens of `text`, less comments. Offsets count characters."""
    if "\0" in text:
        raise SQLError("The SQL holds a NUL character. Remove it.", offset=text.index("\0"))
    spaced = text if text.isascii() else text.translate(_WIDE_SPACES)
    try:
        data = spaced.encode()
    except UnicodeEncodeError as error:
        raise SQLError("The SQL is not valid Unicode. Save it as UTF-8.") from error
    found = duckdb.tokenize(spaced)
    ends = [start for start, _ in found[1:]] + [len(data)]
    position = len(data[: found[0][0]].decode()) if found else 0
    tokens = []
    for (start, kind), end in zip(found, ends):
        piece = data[start:end].decode()
        if kind != duckdb.token_type.comment:
            tokens.append(Token(kind.name, text[position : position + len(piece.rstrip(" \t\n\r\f\v"))], position))
        position += len(piece)
    return tokens


def closing(tokens: Sequence[Token], opener: int) -> int:
    """Return the index of the bracket that closes the one at `opener`."""
    depth = 0
    for index in range(opener, len(tokens)):
        depth += (tokens[index].text in OPENERS) - (tokens[index].text in CLOSERS)
        if depth == 0:
            return index
    raise SQLError(f"This '{tokens[opener].text}' is never closed.", offset=tokens[opener].start)


def split(tokens: Sequence[Token], separator: str) -> Iterator[list[Token]]:
    """Yield the runs of tokens between separators that stand outside all brackets."""
    run: list[Token] = []
    depth = 0
    for token in tokens:
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        if token.text == separator and depth <= 0:
            yield run
            run, depth = [], 0
        else:
            run.append(token)
    yield run


def find_outside_brackets(tokens: Sequence[Token], word: str) -> int:
    """Return the index of the first such word, or the number of tokens."""
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        if depth == 0 and token.word == word:
            return index
    return len(tokens)


def span(text: str, tokens: Sequence[Token]) -> str:
    """Return the text from the first token to the last, as typed."""
    return text[tokens[0].start : tokens[-1].end]


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def splice(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that do not overlap, and leave the rest as typed."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])
