"""Holds the SQL that an account stored to the account's rights, when the database's owner runs it.

It was vetted when it was stored, but a view or a macro that it names may since have been pointed at a file.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import duckdb

from footsql.engine import Engine
from footsql.errors import Forbidden
from footsql.rights.ownership import account_views
from footsql.rights.vetting import Use, Vetting
from footsql.sql.tokens import Token, tokenize

_READ_NO_ROWS = ("DROP", "ALTER", "COMMENT")
_CHANGE_DEFINITIONS = (*_READ_NO_ROWS, "CREATE", "IMPORT", "ROLLBACK", "ABORT")


class OwnerGuard:
    """The guard of a connection that is not an account's. It lets through anything that the owner wrote."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        self.author: str | None = None  # the account whose stored SQL is running

    def __call__(self, sql: str) -> None:
        if self.author:
            self._check_stored(sql)
            return
        if self._barred_views:
            self._check_views(tokenize(sql))
        if not sql.startswith(("SELECT", "FROM")) and _verb(tokenize(sql)) in _CHANGE_DEFINITIONS:
            self._forget()

    def _check_stored(self, sql: str) -> None:
        try:
            self._vetting.check_query(sql)
        except Forbidden as error:
            raise Forbidden(f"The account '{self.author}' wrote this query. {error.message}") from None

    def _check_views(self, tokens: list[Token]) -> None:
        if _verb(tokens) in _READ_NO_ROWS:
            return
        read = [token for before, token in zip(tokens, tokens[1:]) if before.word != "VIEW"]  # noqa: RUF007
        names = {token.name.strip("'").lower() for token in read}
        uses = {Use(kind, name) for name in names for kind in ("table", "function", "table function")}
        reached = self._vetting.reach(uses)
        for view, account in self._barred_views.items():
            if Use("table", view.lower()) in reached:
                raise Forbidden(
                    f"The account '{account}' wrote the view {view}, which now reaches beyond the database's tables. "
                    "Drop it, or take it over with COMMENT ON VIEW."
                )

    @cached_property
    def _barred_views(self) -> dict[str, str]:
        """Accounts' views that the accounts could no longer read, each with its account."""
        views = account_views(self._connection)
        return {view: account for view, account in views if self._vetting.is_barred(Use("table", view.lower()))}

    @cached_property
    def _vetting(self) -> Vetting:
        connection = self._connection  # not a cursor, which would miss what this transaction has defined
        return Vetting(lambda sql: connection.execute(sql).fetchall())

    def _forget(self) -> None:
        self.__dict__.pop("_barred_views", None)
        if "_vetting" in self.__dict__:
            self._vetting.forget()


def _verb(tokens: list[Token]) -> str:
    return tokens[0].word if tokens else ""


@contextmanager
def rights_of(engine: Engine, author: str | None) -> Iterator[None]:
    """Vet a block's SQL as an account's. None is the owner, whose SQL gains no rights by being run by an account."""
    guard = engine.guard
    if author is None or not isinstance(guard, OwnerGuard):  # an account's own guard vets everything already
        yield
        return
    outer, guard.author = guard.author, author
    try:
        yield
    finally:
        guard.author = outer
