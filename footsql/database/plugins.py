"""Loads a plug-in from a Python file."""

import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path

from footsql.errors import Error
from footsql.models.discovery import load_all


def load_file(path: str | os.PathLike[str]) -> None:
    """Run the file, whose decorators register its model types and table functions."""
    load_all()  # so that a clash of names is reported against the plug-in
    name = f"footsql_plugin_{Path(path).stem}"
    loader = SourceFileLoader(name, os.fspath(path))
    spec = spec_from_loader(name, loader)
    assert spec is not None
    module = module_from_spec(spec)
    sys.modules[name] = module
    try:
        loader.exec_module(module)
    except Exception as error:
        raise Error(f"The plug-in {path} failed to load: {type(error).__name__}: {error}") from error
