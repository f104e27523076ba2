"""Looks up registered names. The modules that register them are imported only as far as needed."""

from collections.abc import Iterator
from importlib import import_module

from footsql.errors import Error, ModelError, suggest
from footsql.models.registry import BUILT_IN, MODEL_TYPES, ModelType, TableFunction, registered


def _import_providers() -> Iterator[None]:
    """Import the model types, the functions and then each installed plug-in, with a pause after each."""
    for module in BUILT_IN:
        import_module(module)
        yield
    from importlib.metadata import entry_points  # slow to import

    for entry in entry_points(group="footsql.plugins"):
        try:
            entry.load()
        except Exception as error:
            raise Error(f"The plug-in '{entry.name}' failed to load: {error}. Fix or uninstall it.") from error
        yield


def find(name: str) -> ModelType | TableFunction | None:
    for _ in _import_providers():
        if found := registered(name):
            return found
    return None


def load_all() -> None:
    for _ in _import_providers():
        pass


def find_type(name: str) -> ModelType:
    found = find(name)
    if isinstance(found, ModelType):
        return found
    hint = suggest(name, MODEL_TYPES) or f" The types are {', '.join(MODEL_TYPES)}."
    fix = "If it is a plug-in's, load that with --plugin FILE, or in Python import it."
    raise ModelError(f"There is no model type '{name}'.{hint} {fix}", about=name)
