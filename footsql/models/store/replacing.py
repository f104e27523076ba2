"""Refuses a new version of a model that would break a view, a macro or a computed column that uses the model."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple

import duckdb

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.formula.variables import TEXT_TYPES, Variable
from footsql.models.abilities import Ability
from footsql.models.store.dependencies import Definition, definitions, macros_called, models_marked, with_their_users
from footsql.models.store.group_columns import described_groups
from footsql.models.store.model import Model, load_model


class _Macro(NamedTuple):
    """A macro that follows a refit."""

    suffix: str  # after the model's name
    ability: Ability
    gives: str


_MACROS = (
    _Macro("", "sql", "predictions"),
    _Macro("@bounds", "intervals", "intervals"),
    _Macro("@noise", "prediction_intervals", "prediction intervals"),
    _Macro("@average", "sql", "predictions"),
    _Macro("@average_bounds", "intervals", "intervals"),
)


@contextmanager
def users_kept_working(engine: Engine, name: str) -> Iterator[None]:
    """Wrap the saving of a model's next version, inside its transaction."""
    every = definitions(engine)
    callers = {macro: _callers(name + macro.suffix, every) for macro in _MACROS}
    readers = [each for each in every if name.lower() in models_marked(each.sql)]  # as of coefficients()
    direct_users = list(chain(readers, *callers.values()))
    if not direct_users:
        yield
        return
    relations = [user for user in with_their_users(direct_users, every) if _gives_rows(user)]
    # One that is broken already is no reason to refuse.
    working = [relation for relation in relations if not _fault(engine, relation)]
    old = load_model(engine, name)
    yield
    new = load_model(engine, name)
    if readers and (change := _changed_groups(old, new)):
        raise _refusal(name, readers[0], change)
    for macro, users in callers.items():
        if users and not new.can(macro.ability):
            raise _refusal(name, users[0], f"It gives no {macro.gives}")
        if users and (change := _changed_input(old, new)):
            raise _refusal(name, users[0], change)
    for relation in working:
        if fault := _fault(engine, relation):
            raise _refusal(name, relation, fault)


def _callers(macro: str, every: list[Definition]) -> list[Definition]:
    return [each for each in every if macro.lower() in macros_called(each.sql)]


def _changed_groups(old: Model, new: Model) -> str | None:
    """A view of the result tables has the old groups as its columns."""
    before, after = (" and ".join(sorted(described_groups(model))) or "none" for model in (old, new))
    return None if before == after else f"Its groups would change from {before} to {after}"


def _changed_input(old: Model, new: Model) -> str | None:
    """Text in place of numbers, or the reverse, still binds. It then fails on a row, or predicts NULL."""
    if old.query == new.query:  # the data itself has changed type, so the view's rows have too
        return None
    old_inputs = {each.label: each for each in _inputs(old)}
    for now in _inputs(new):
        was = old_inputs.get(now.label, now)
        if (was.type_id in TEXT_TYPES) != (now.type_id in TEXT_TYPES):
            return f"It takes {now.label} as {now.type}, and no longer as {was.type}"
    return None


def _inputs(model: Model) -> list[Variable]:
    spec = model.record.spec
    return [*spec.formula.variables, *spec.groups]


def _gives_rows(user: Definition) -> bool:
    return user.kind != "macro" or user.parameter_count is not None


def _fault(engine: Engine, relation: Definition) -> str | None:
    """Why its rows cannot be read. Binding reads none of them, and its failure does not abort a transaction."""
    rows = relation.path
    if relation.parameter_count is not None:
        rows += f"({', '.join(['NULL'] * relation.parameter_count)})"
    try:
        engine.connection.sql(f"FROM {rows}")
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
