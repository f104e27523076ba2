"""What one account may do: a reader queries, and an analyst also changes what it has made."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from footsql.engine import Engine
from footsql.errors import Forbidden
from footsql.rights import ownership
from footsql.rights.vetting import Vetting
from footsql.server.access.accounts import Account
from footsql.server.access.changes import ROW_VERBS, Change, read_change
from footsql.sql.quoting import identifier

# A table with such a name would stand in for one of DuckDB's or footsql's own, or be taken for a file.
_RESERVED = re.compile(r"^(footsql|pg|duckdb|sqlite|pragma)_|^__|[./\\]", re.IGNORECASE)
_OWN_SCHEMAS = ((), ("main",), ("temp",), ("temp", "main"))


class Permissions:
    """The guard on one account's session."""

    def __init__(self, engine: Engine, account: Account, vetting: Vetting) -> None:
        self._engine = engine
        self._account = account
        self._vetting = vetting
        self._allowed: Change | None = None  # the change that is being made

    def classify(self, text: str) -> Change | None:
        """Return what the account's statement would change, if it is one that its role may run."""
        change = read_change(text)
        if change and self._account.role != "analyst":
            raise Forbidden(f"'{self._account.name}' is a reader, and cannot run {change.tag}. It takes an analyst.")
        return change

    def guard(self, sql: str) -> None:
        """Check a piece of SQL that is about to run: the statement itself, or one that footsql made from it."""
        change = read_change(sql)
        if change and change != self._allowed:
            raise Forbidden(f"{change.tag} cannot stand inside another statement.")
        self._vet(sql, change)

    def vet(self, sql: str) -> None:
        """Check SQL that DuckDB will bind but not run. Binding alone can open a file."""
        self._vet(sql, self.classify(sql))

    def _vet(self, sql: str, change: Change | None) -> None:
        if change is None:
            self._vetting.check_query(sql)
        elif change.tag.startswith(ROW_VERBS):
            self._vetting.check_query(sql, changing=change.name)
        else:
            self._vetting.check_definition(change.definition)
            if change.query:
                self._vetting.check_query(change.query)

    @contextmanager
    def making(self, change: Change | None) -> Iterator[None]:
        """Allow a change to something of the account's own, and mark the result as its own. Needs a transaction."""
        if change:
            self._check_owner(change)
        self._allowed = change
        try:
            yield
        finally:
            self._allowed = None
        if change:
            self._claim(change)

    def _claim(self, change: Change) -> None:
        account = self._account.name
        if change.is_model:
            ownership.claim_model(self._engine, change.name, account)
        elif change.tag.startswith(("CREATE", "ALTER", "COMMENT")):  # a new comment replaces the mark
            name = change.new_name or change.name
            ownership.claim_relation(self._engine, name, account)

    def _check_owner(self, change: Change) -> None:
        if change.is_model:
            owners = ownership.model_owners(self._engine, change.name)
            self._require(change.name, owners)
            return
        qualifiers = tuple(part.lower() for part in change.path[:-1])
        if qualifiers not in _OWN_SCHEMAS:
            path = ".".join(change.path)
            raise Forbidden(f"An account's tables and views are in the schema public. '{path}' is not.")
        for name in filter(None, (change.name, change.new_name)):
            if _RESERVED.search(name):
                raise Forbidden(f"The name '{name}' is reserved. Choose one with no dot, slash or system prefix.")
            relations = ownership.relations(self._engine, name)
            self._require(name, [relation.owner for relation in relations])

    def _require(self, name: str, owners: list[str | None]) -> None:
        for owner in owners:
            if owner != self._account.name:
                holder = f"the account '{owner}'" if owner else "the database's owner"
                raise Forbidden(f"'{name}' belongs to {holder}. An analyst changes only what it has made.")

    def drop_temporary(self) -> None:
        for relation in ownership.relations(self._engine, None):
            if relation.database == "temp" and relation.owner:
                self._engine.execute(f"DROP {relation.kind} temp.main.{identifier(relation.name)}")
