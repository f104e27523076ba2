"""Reads the statements that the server answers itself, word by word."""

from footsql.server.failures import ServerError
from footsql.sql.brackets import closing
from footsql.sql.statements import Statement
from footsql.sql.tokens import Token, span, tokenize


class Words:
    def __init__(self, statement: Statement) -> None:
        self._statement = statement
        self.rest = tokenize(statement.text)

    def take(self, *words: str) -> bool:
        """Move past these words, if they come next."""
        found = tuple(token.word for token in self.rest[: len(words)]) == words
        if found:
            del self.rest[: len(words)]
        return found

    def choose(self, *choices: str) -> str | None:
        """Move past whichever of these phrases comes next."""
        return next((choice for choice in choices if self.take(*choice.split())), None)

    def name(self) -> str:
        if not self.rest or not self.rest[0].is_name:
            raise self.error()
        return value_of(self.rest.pop(0))

    def end(self) -> None:
        if self.rest:
            raise self.error()

    def statement(self, tokens: list[Token]) -> Statement:
        """Return a statement that stands inside this one."""
        if not tokens:
            raise self.error()
        outer = self._statement
        return Statement(span(outer.text, tokens), outer.script, outer.offset + tokens[0].start)

    def copy_source(self) -> tuple[str, Statement]:
        """Read what follows COPY: a table with any columns, or a query. Return the table and a query for the rows."""
        names, inside = [], None
        while self.rest and self.rest[0].word not in ("(", "TO", "FROM"):
            names.append(self.rest.pop(0).text)
        if self.rest and self.rest[0].text == "(":
            end = closing(self.rest, 0)
            inside = self.statement(self.rest[1:end])
            del self.rest[: end + 1]
        table = " ".join(names)
        query = f"SELECT {inside.text if inside else '*'} FROM {table}"
        return table, inside if inside and not table else Statement(query, query, 0)

    def error(self) -> ServerError:
        place = f'or near "{self.rest[0].text}"' if self.rest else "end of input"
        return ServerError("42601", f"syntax error at {place}")


def value_of(token: Token) -> str:
    """Return a string's or a name's text. As in PostgreSQL, a name is in lower case unless it is quoted."""
    if token.kind == "string_const":
        body = token.text[token.text.find("'") + 1 : -1].replace("''", "'")
        return body.encode("latin-1", "backslashreplace").decode("unicode_escape") if token.word[0] == "E" else body
    return token.name if token.text.startswith('"') else token.text.lower()
