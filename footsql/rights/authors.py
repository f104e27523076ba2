"""Holds the SQL that an account stored to the account's rights, when the database's owner runs it.

It was vetted when it was stored, but a view or a macro that it names may since have been pointed at a file.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import duckdb

from footsql.engine import Engine
from footsql.errors import Forbidden
from footsql.rights.ownership import account_views
from footsql.rights.uses import Use
from footsql.rights.vetting import Vetting
from footsql.sql.tokens import Token, tokenize

_READ_NO_ROWS = ("DROP", "ALTER", "COMMENT")
_CHANGE_DEFINITIONS = (*_READ_NO_ROWS, "CREATE", "IMPORT", "ROLLBACK", "ABORT")


class OwnerGuard:
    """The guard of a connection that is not an account's. It lets through anything that the owner wrote."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        self._author: str | None = None  # the account whose stored SQL is running
        self._started_vetting: Vetting | None = None
        self._known_barred_views: dict[str, str] | None = None

    def __call__(self, sql: str) -> None:
        if self._author:
            self._check_stored(sql)
            return
        if self._barred_views():
            self._check_views(tokenize(sql))
        if _may_change_definitions(sql):
            self._forget_definitions()

    @contextmanager
    def held_to(self, author: str) -> Iterator[None]:
        """Allow the block's SQL only what this account may do."""
        outer = self._author
        self._author = author
        try:
            yield
        finally:
            self._author = outer

    def _check_stored(self, sql: str) -> None:
        try:
            self._vetting.check_query(sql)
        except Forbidden as error:
            raise Forbidden(f"The account '{self._author}' wrote this query. {error.message}") from None

    def _check_views(self, tokens: list[Token]) -> None:
        if _verb(tokens) in _READ_NO_ROWS:
            return
        reached = self._vetting.reach(_possible_uses(tokens))
        for view, account in self._barred_views().items():
            if Use("table", view.lower()) in reached:
                raise Forbidden(
                    f"The account '{account}' wrote the view {view}, which now reaches beyond the database's tables. "
                    "Drop it, or take it over with COMMENT ON VIEW."
                )

    def _barred_views(self) -> dict[str, str]:
        """Return the accounts' views that the accounts could no longer read, each with its account."""
        if self._known_barred_views is None:
            barred = {}
            for view, account in account_views(self._connection):
                if self._vetting.is_barred(Use("table", view.lower())):
                    barred[view] = account
            self._known_barred_views = barred
        return self._known_barred_views

    @property
    def _vetting(self) -> Vetting:
        """It is slow to start, and most databases have no account's SQL, so it waits for its first use."""
        if self._started_vetting is None:
            connection = self._connection  # not a cursor, which would miss what this transaction has defined
            self._started_vetting = Vetting(lambda sql: connection.execute(sql).fetchall())
        return self._started_vetting

    def _forget_definitions(self) -> None:
        self._known_barred_views = None
        if self._started_vetting is not None:
            self._started_vetting.forget()


def _possible_uses(tokens: list[Token]) -> set[Use]:
    """Take every word for the name of a table or a function, as the owner's SQL is not parsed."""
    uses = set()
    for before, token in pairwise(tokens):
        if before.word == "VIEW":  # a view that is being defined is not read
            continue
        name = token.name.strip("'").lower()
        uses.update([Use("table", name), Use("function", name), Use("table function", name)])
    return uses


def _may_change_definitions(sql: str) -> bool:
    if sql.startswith(("SELECT", "FROM")):  # most SQL, which this saves from being tokenized
        return False
    return _verb(tokenize(sql)) in _CHANGE_DEFINITIONS


def _verb(tokens: list[Token]) -> str:
    return tokens[0].word if tokens else ""


@contextmanager
def rights_of(engine: Engine, author: str | None) -> Iterator[None]:
    """Vet a block's SQL as an account's. None is the owner, whose SQL gains no rights by being run by an account."""
    guard = engine.guard
    if author is None or not isinstance(guard, OwnerGuard):  # an account's own guard vets everything already
        yield
        return
    with guard.held_to(author):
        yield
