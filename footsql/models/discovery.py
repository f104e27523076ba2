"""Looks up registered names. The modules that register them are imported only as far as needed."""

from collections.abc import Iterator
from importlib import import_module

from footsql.errors import Error, ModelError, suggest
from footsql.models.registry import BUILT_IN, MODEL_TYPES, TABLE_FUNCTIONS, ModelType, TableFunction


def _providers() -> Iterator[None]:
    """Import one provider after another: the model types, the functions, then installed plug-ins."""
    for module in BUILT_IN:
        import_module(module)
        yield
    from importlib.metadata import entry_points

    for entry in entry_points(group="footsql.plugins"):
        try:
            entry.load()
        except Exception as error:
            raise Error(f"The plug-in '{entry.name}' failed to load: {error}. Fix or uninstall it.") from error
        yield


def find(name: str) -> ModelType | TableFunction | None:
    for _ in _providers():
        if found := MODEL_TYPES.get(name) or TABLE_FUNCTIONS.get(name):
            return found
    return None


def load_all() -> None:
    for _ in _providers():
        pass


def find_type(name: str) -> ModelType:
    found = find(name)
    if isinstance(found, ModelType):
        return found
    hint = suggest(name, MODEL_TYPES) or f" The types are {', '.join(MODEL_TYPES)}. Load your own with --plugin."
    raise ModelError(f"There is no model type '{name}'.{hint}", about=name)
