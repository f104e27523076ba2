"""`write_report`: one HTML file that needs nothing else."""

import datetime
import os
import re
from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from footsql.database import Database
from footsql.database.failures import plain_errors
from footsql.errors import Error, counted
from footsql.models.store.model import load_model, model_names
from footsql.report import words
from footsql.report.files import write_whole
from footsql.report.sections import section_of


def write_report(
    db: Database, path: str | os.PathLike[str], models: str | Iterable[str] = (), title: str = "Model report"
) -> Path:
    """Write a report on these models, or on them all, and return its path."""
    engine, sections = db.engine, []
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise Error(f"A report is a web page. End its name in .html, not '{Path(path).name}'.")
    with plain_errors():
        engine.reset()
        names = [models] if isinstance(models, str) else list(dict.fromkeys(models)) or model_names(engine)
        if not names:
            raise Error("There are no models to report on. Fit one with CREATE MODEL, or run `footsql demo`.")
        for model in [load_model(engine, name) for name in names]:
            sections.append(section_of(model))
            engine.reset()  # frees the rows that the functions held
    environment = Environment(
        loader=PackageLoader("footsql.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"number": words.number, "counted": counted, "addends": re.compile(r" (?=[-+=] )").split}
    page = environment.get_template("report.html").render(title=title, sections=sections, today=datetime.date.today())
    return write_whole(db, path, page.encode())
