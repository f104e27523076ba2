"""Finds the folders that ship with footsql."""

from pathlib import Path


def bundled(folder: str) -> Path:
    """Return `migrations` or `data`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    inside = package / folder
    return inside if inside.is_dir() else package.parent / folder
