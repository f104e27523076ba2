"""`write_report`: one HTML file that needs nothing else."""

import datetime
import os
import re
from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from footsql.database import Database
from footsql.database.failures import plain_errors
from footsql.engine import Engine
from footsql.errors import Error, counted
from footsql.models.store.model import Model, load_model, model_names
from footsql.report import words
from footsql.report.files import write_whole
from footsql.report.sections import Section, section_of


def write_report(
    db: Database, path: str | os.PathLike[str], models: str | Iterable[str] = (), title: str = "Model report"
) -> Path:
    """Write a report on these models, or on them all, and return its path."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise Error(f"A report is a web page. End its name in .html, not '{Path(path).name}'.")
    engine = db.engine
    sections = []
    with plain_errors():
        engine.reset()
        for model in _chosen_models(engine, models):
            sections.append(section_of(model))
            engine.reset()  # frees the rows that the functions held
    page = _render(title, sections)
    return write_whole(db, path, page.encode())


def _chosen_models(engine: Engine, models: str | Iterable[str]) -> list[Model]:
    names = [models] if isinstance(models, str) else list(dict.fromkeys(models))
    names = names or model_names(engine)
    if not names:
        raise Error("There are no models to report on. Fit one with CREATE MODEL, or run `footsql demo`.")
    return [load_model(engine, name) for name in names]


def _render(title: str, sections: list[Section]) -> str:
    environment = Environment(
        loader=PackageLoader("footsql.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"number": words.number, "counted": counted, "addends": _addends}
    template = environment.get_template("report.html")
    return template.render(title=title, sections=sections, today=datetime.date.today())


def _addends(equation: str) -> list[str]:
    """Split an equation before each sign, where a line may break."""
    return re.split(r" (?=[-+=] )", equation)
