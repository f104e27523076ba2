"""Refuses a new version of a model that would break a view, a macro or a computed column that uses the model."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.models.abilities import Ability
from footsql.models.store.dependencies import Definition, definitions, macros_called, with_their_users
from footsql.models.store.model import load_model

# Each macro that follows a refit: what is added to the model's name, and what it gives.
_MACROS: dict[Ability, tuple[str, str]] = {
    "sql": ("", "predictions"),
    "intervals": ("@bounds", "intervals"),
    "prediction_intervals": ("@noise", "prediction intervals"),
}


@contextmanager
def users_kept_working(engine: Engine, name: str) -> Iterator[None]:
    """Wrap the saving of a model's next version, inside its transaction."""
    every = definitions(engine)
    callers = {
        macro: [each for each in every if name.lower() + suffix in macros_called(each.sql)]
        for macro, (suffix, _) in _MACROS.items()
    }
    users = [each for found in callers.values() for each in found]
    working = [each for each in with_their_users(users, every) if each.kind != "macro" and not _fault(engine, each)]
    yield
    for macro, (_, gives) in _MACROS.items():
        if callers[macro] and not load_model(engine, name).can(macro):
            raise _refusal(name, callers[macro][0], f"It gives no {gives}")
    for each in working:
        if fault := _fault(engine, each):
            raise _refusal(name, each, fault)


def _fault(engine: Engine, relation: Definition) -> str | None:
    """Why a view or a table cannot be read. Binding reads no rows, and its failure does not abort a transaction."""
    try:
        engine.connection.sql(f"FROM {relation.path}")
    except duckdb.InterruptException:
        raise
    except duckdb.Error as error:
        return str(error).splitlines()[0].rstrip(".!")
    return None


def _refusal(name: str, user: Definition, reason: str) -> ModelError:
    return ModelError(
        f"Model '{name}' was left as it is, as the new version would break {user}. {reason}. "
        f"Drop or change {user} first, or give the new model another name.",
        about=name,
    )
