"""Runs a load in full and then undoes it, so that a dry run says exactly what a real one would."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from footsql.engine import Engine
from footsql.errors import LoadError
from footsql.load.locking import exclusive_transaction


class _Undo(Exception):
    """Rolls the transaction back."""


@contextmanager
def undone(engine: Engine) -> Iterator[None]:
    if engine.in_transaction():
        raise LoadError("A dry run cannot be made inside a transaction. COMMIT or ROLLBACK first.")
    with suppress(_Undo), exclusive_transaction(engine):
        _stand_in_for_load_ids(engine)
        yield
        raise _Undo


def _stand_in_for_load_ids(engine: Engine) -> None:
    """A rollback does not give back the numbers drawn from a sequence, but it does bring back a replaced sequence."""
    ((definition,),) = engine.execute("""
        SELECT sql FROM duckdb_sequences()
        WHERE database_name = current_database() AND schema_name = 'footsql_meta' AND sequence_name = 'load_ids'
    """)
    _, _, settings = definition.partition("load_ids")  # they start it at the next number
    engine.execute(f"CREATE OR REPLACE SEQUENCE footsql_meta.load_ids {settings}")
