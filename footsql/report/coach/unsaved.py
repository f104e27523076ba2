"""Lets a report fit the models that it needs, and leave none behind."""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from footsql.database import Database, connect
from footsql.database.stand_in import copy_into
from footsql.errors import Error
from footsql.sql.quoting import identifier
from footsql.stats.blas import one_blas_thread


class Scratch:
    """A database whose new models are rolled back. Nothing is begun until the first is fitted."""

    def __init__(self, db: Database, stack: ExitStack) -> None:
        self.db = db
        self._stack = stack
        self._has_begun = False

    def fit(self, call: str, query: str) -> str:
        """Return the model's name, which no other report that is running has."""
        if not self._has_begun:
            self._begin()
        name = f"unsaved_{uuid.uuid4().hex}"
        self.db.sql(f"CREATE MODEL {identifier(name)} USING {call} AS {query}")
        return name

    def _begin(self) -> None:
        if self.db.engine.in_transaction():
            raise Error("A report that fits a model cannot be made inside a transaction. COMMIT first.")
        [(is_read_only,)] = self.db.engine.execute("SELECT current_setting('access_mode') = 'read_only'")
        if is_read_only:
            self.db = self._stack.enter_context(self._copy())
        self.db.engine.execute("BEGIN")
        self._stack.callback(self.db.engine.execute, "ROLLBACK")
        self._has_begun = True

    def _copy(self) -> Database:
        folder = self._stack.enter_context(TemporaryDirectory(prefix="footsql-"))
        return connect(copy_into(folder, Path(self.db.path).expanduser()))


@contextmanager
def scratch(db: Database) -> Iterator[Scratch]:
    db.engine.reset()
    with ExitStack() as stack:
        stack.callback(db.engine.reset)  # frees the rows that the functions held
        stack.enter_context(one_blas_thread())
        yield Scratch(db, stack)
