"""Gathers what the report says of one model."""

import base64
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from footsql.database.failures import plain_errors
from footsql.errors import Error, ModelError
from footsql.models.store.model import Model
from footsql.models.store.staleness import Staleness
from footsql.report.effects import Effect, effects_of
from footsql.report.findings import Finding, findings_of
from footsql.report.pictures import teams
from footsql.report.pictures.canvas import Canvas
from footsql.report.pictures.coefficients import gain_shares, notable
from footsql.report.pictures.pitch import is_about_shots
from footsql.report.plotting import draw
from footsql.report.rows import records
from footsql.report.subject import MOST_GROUPS, Subject, groups_left_out, subjects_of
from footsql.report.trials import auc_of

_MOST_COEFFICIENTS = 30
_MOST_NOTES = 10


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    png: str  # in base 64


@dataclass(frozen=True)
class Part:
    """A plain model has one part, and a grouped model one for each group that is shown."""

    subject: Subject
    effects: list[Effect]
    findings: list[Finding]
    coefficients: list[dict[str, Any]]
    pictures: list[Picture]
    pools: teams.Pools = field(default_factory=dict)  # of team ratings, which stand in for the coefficients


@dataclass(frozen=True)
class Section:
    model: Model
    staleness: Staleness | None
    simulated: str | None
    notes: list[str]
    pictures: list[Picture]  # those that compare the groups
    parts: list[Part]


def section_of(model: Model) -> Section:
    """A model that cannot be described gets a section that says why, so that the others are still reported."""
    try:
        with plain_errors():
            return _full_section(model)
    except Error as error:
        model.engine.progress(f"Left out {model.label}")  # stops here if the fault was a cancel
        return Section(model, None, None, [f"It cannot be described. {error.message}"], [], [])


def _full_section(model: Model) -> Section:
    subjects = subjects_of(model)
    first, is_grouped = subjects[0], bool(model.design.spec.groups)
    notes = [groups_left_out(subjects) or "", *_notes(model)]
    averages = _averages(first)
    parts = []
    for subject in subjects:
        if teams.is_ratings(subject):
            parts.append(_ratings_part(subject))
            continue
        own = [row for row in averages if row["group_key"] == subject.key]
        estimated = any(row["estimate"] is not None for row in subject.coefficients)
        coefficients = notable(subject.coefficients, _MOST_COEFFICIENTS) if estimated else []
        pictures = list(_pictures(_kinds(subject)[: 1 if is_grouped else None], [subject], notes))
        parts.append(Part(subject, effects_of(subject, own), findings_of(subject, own), coefficients, pictures))
    is_comparable = len(subjects) > 1 and parts[0].coefficients
    compared = list(_pictures(["coefficients"], subjects, notes)) if is_comparable else []
    return Section(model, first.staleness, first.simulated, list(filter(None, dict.fromkeys(notes))), compared, parts)


def _ratings_part(subject: Subject) -> Part:
    pools, pictures = teams.pools(subject), []
    for name in list(pools)[:MOST_GROUPS]:
        canvas = teams.ratings(subject, {name: pools[name]})
        canvas.simulated = subject.simulated
        pictures.append(_picture(canvas))
    finding = Finding("Judge ratings by their forecasts: backtest() scores them against the betting market.")
    return Part(subject, effects_of(subject, []), [finding], [], pictures, pools)


def _notes(model: Model) -> Iterator[str]:
    rows = model.engine.execute(f"SELECT group_key, note FROM {model.stored('notes')} ORDER BY group_key NULLS FIRST")
    yield from (f"{key}: {note}" if key else note for key, note in rows[:_MOST_NOTES])
    if len(rows) > _MOST_NOTES:
        yield f"There are {len(rows) - _MOST_NOTES:,} more notes in model_notes."


def _averages(subject: Subject) -> list[dict[str, Any]]:
    try:
        return [] if subject.staleness else records(subject.engine, f"FROM effects({subject.name_sql})")
    except ModelError:  # the model is no equation, or its plug-in is not loaded
        return []


def _kinds(subject: Subject) -> list[str]:
    """The pictures that suit a model, the most telling first."""
    model = subject.model
    kinds = ["pitch"] * is_about_shots(subject)
    if not subject.staleness and model.formula and model.can("sql"):
        is_chance = model.link == "logit" or bool(subject.levels)
        kinds += ["binned" if is_chance else "fit"] * bool(model.record.ranges)
        if model.link == "identity":
            kinds += ["residuals", "qq"] if subject.predicts_mean else []
        elif model.link:
            kinds += ["calibration", "roc" if auc_of(subject) is not None else "residuals"]
    estimates = sum(row["estimate"] is not None for row in subject.coefficients)
    is_worth_drawing = estimates > (2 if kinds else 0) or bool(gain_shares(subject))
    return kinds + ["coefficients"] * is_worth_drawing


def _pictures(kinds: Sequence[str], subjects: Sequence[Subject], notes: list[str]) -> Iterator[Picture]:
    """A picture that cannot be drawn leaves its reason among the notes."""
    for kind in kinds:
        subjects[0].engine.progress(f"Drawing {kind} for {subjects[0].model.label}")
        try:
            with plain_errors():
                canvas = draw(kind, subjects)
        except Error as error:
            notes.append(f"There is no {kind} picture. {error.message}")
            continue
        yield _picture(canvas)


def _picture(canvas: Canvas) -> Picture:
    canvas.finish(with_notes=False).savefig(buffer := io.BytesIO(), format="png", dpi=170)
    return Picture(canvas.title, " ".join(canvas.notes), base64.b64encode(buffer.getvalue()).decode())
