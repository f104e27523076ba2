"""Gathers what the report says of one model."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, field

from footsql.database.failures import plain_errors
from footsql.errors import Error, ModelError
from footsql.models.functions.sources import columns_under
from footsql.models.store.model import Model
from footsql.models.store.staleness import Staleness
from footsql.report import words
from footsql.report.effects import story_of
from footsql.report.examples import Story
from footsql.report.findings import Finding, findings_of
from footsql.report.kinds import draw
from footsql.report.pictures import teams
from footsql.report.pictures.canvas import Canvas
from footsql.report.pictures.coefficients import notable
from footsql.report.pictures.pitch import is_about_shots
from footsql.report.pictures.threat import is_threat
from footsql.report.rows import Row, records
from footsql.report.sentences import event_of
from footsql.report.subject import MOST_GROUPS, Subject, groups_left_out, subjects_of
from footsql.report.trials import auc_of
from footsql.report.verdict import verdict_of

_MOST_COEFFICIENTS = 30
_MOST_NOTES = 10
_TOPICS = {
    "expected_goals": "The chance that a shot scores (xG), from where and how it is taken.",
    "expected_threat": "How likely a goal is to follow, with the ball in each part of the pitch.",
    "team_ratings": "How strong each team is in attack and in defence.",
}


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    png: str  # in base 64


@dataclass(frozen=True)
class Part:
    """A plain model has one part, and a grouped model one for each group that is shown."""

    subject: Subject
    story: Story
    verdict: str
    findings: list[Finding]
    coefficients: list[Row]
    pictures: list[Picture]
    pools: teams.Pools = field(default_factory=dict)  # of team ratings, which stand in for the coefficients

    @property
    def lead_pictures(self) -> list[Picture]:
        """The one that shows what the model finds, unlike those that check it."""
        return self.pictures if self.pools else self.pictures[:1]


@dataclass(frozen=True)
class Section:
    """All that the page shows of one model."""

    model: Model
    staleness: Staleness | None
    simulated: str | None
    notes: list[str]
    pictures: list[Picture]  # those that compare the groups
    parts: list[Part]

    @property
    def topic(self) -> str:
        """What the model is of, in a line."""
        model = self.model
        if model.model_type in _TOPICS:
            return _TOPICS[model.model_type]
        formula = model.design.spec.formula
        if formula.response is None:
            return model.model_type
        outcome = words.name(formula.response.label)
        if model.link == "logit":
            outcome = f"the chance of {event_of(Subject(model, group=0, staleness=None))}"
        columns = [words.name(column) for column in columns_under(formula.variables)]
        return f"Predicts {outcome} from {words.listed(columns)}." if columns else f"Predicts {outcome}."


def section_of(model: Model) -> Section:
    """A model that cannot be described gets a section that says why, so that the others are still reported."""
    try:
        with plain_errors():
            return _full_section(model)
    except Error as error:
        model.engine.progress(f"Left out {model.label}")  # stops here if the fault was a cancel
        note = f"It cannot be described. {error.message}"
        return Section(model, staleness=None, simulated=None, notes=[note], pictures=[], parts=[])


def _full_section(model: Model) -> Section:
    subjects = subjects_of(model)
    first = subjects[0]
    notes = _fit_notes(model)
    if left_out := groups_left_out(subjects):
        notes.insert(0, left_out)
    marginal_effects = _marginal_effects(first)
    parts = [_part(subject, marginal_effects, notes) for subject in subjects]
    comparisons = []
    if len(subjects) > 1 and parts[0].coefficients:
        comparisons = _pictures(["coefficients"], subjects, notes)
    distinct_notes = [note for note in dict.fromkeys(notes) if note]
    return Section(model, first.staleness, first.simulated, distinct_notes, comparisons, parts)


def _part(subject: Subject, marginal_effects: Sequence[Row], notes: list[str]) -> Part:
    """`marginal_effects` are those of every group. Any picture that cannot be drawn adds to `notes`."""
    if teams.is_ratings(subject):
        return _ratings_part(subject)
    if is_threat(subject):  # its picture is its table
        pitch = _pictures(["pitch"], [subject], notes)
        return Part(subject, story_of(subject), verdict_of(subject, []), [], coefficients=[], pictures=pitch)
    own_effects = [row for row in marginal_effects if row["group_key"] == subject.key]
    coefficients = notable(subject.coefficients, _MOST_COEFFICIENTS) if subject.estimated else []
    kinds = _suitable_kinds(subject)
    if subject.model.design.spec.groups:
        kinds = kinds[:1]  # one picture a group keeps the page short
    pictures = _pictures(kinds, [subject], notes)
    findings = findings_of(subject, own_effects)
    return Part(subject, _story(subject, notes), verdict_of(subject, findings), findings, coefficients, pictures)


def _story(subject: Subject, notes: list[str]) -> Story:
    """If the sentences cannot be worked out, the rest of the section still stands."""
    try:
        with plain_errors():
            return story_of(subject)
    except Error as error:
        subject.engine.progress(f"No sentences for {subject.title}")  # stops here if the fault was a cancel
        notes.append(f"Its effects cannot be put in words. {error.message}")
        return Story([], [], [])


def _ratings_part(subject: Subject) -> Part:
    pools = teams.pools(subject)
    pictures = []
    for name in list(pools)[:MOST_GROUPS]:
        canvas = teams.ratings(subject, {name: pools[name]})
        canvas.simulated = subject.simulated
        pictures.append(picture_of(canvas))
    verdict = verdict_of(subject, [])
    advice = Finding("Judge ratings by their forecasts: backtest() scores them against the betting market.")
    return Part(subject, story_of(subject), verdict, [advice], coefficients=[], pictures=pictures, pools=pools)


def _fit_notes(model: Model) -> list[str]:
    rows = model.engine.execute(f"SELECT group_key, note FROM {model.stored('notes')} ORDER BY group_key NULLS FIRST")
    notes = [f"{key}: {note}" if key else note for key, note in rows[:_MOST_NOTES]]
    if len(rows) > _MOST_NOTES:
        notes.append(f"There are {len(rows) - _MOST_NOTES:,} more notes in model_notes.")
    return notes


def _marginal_effects(subject: Subject) -> list[Row]:
    """Only their variance inflation is used, which needs an intercept and no smooths."""
    has_inflation = subject.formula.intercept and not subject.formula.has_smooths
    if subject.staleness or not subject.model.can("equation") or not has_inflation:
        return []
    try:
        return records(subject.engine, f"FROM effects({subject.name_sql})")
    except ModelError:  # its plug-in is not loaded
        return []


def _suitable_kinds(subject: Subject) -> list[str]:
    """The pictures that suit a model, the most telling first."""
    model = subject.model
    kinds = []
    if is_about_shots(subject):
        kinds.append("pitch")
    if model.formula and model.can("sql") and not subject.staleness:
        if model.record.ranges:  # it has a numeric column to draw along
            kinds.append("binned" if subject.link == "logit" else "fit")
        kinds += _diagnostic_kinds(subject)
    # One slope and an intercept add nothing to another picture.
    fewest_estimates = 3 if kinds else 1
    if len(subject.estimated) >= fewest_estimates or subject.gain_shares:
        kinds.append("coefficients")
    return kinds


def _diagnostic_kinds(subject: Subject) -> list[str]:
    link = subject.model.link
    if link is None:
        return []
    if link == "identity":
        return [] if subject.predicts_quantile else ["residuals", "qq"]
    if auc_of(subject) is None:
        return ["calibration", "residuals"]
    return ["calibration", "roc"]


def _pictures(kinds: Sequence[str], subjects: Sequence[Subject], notes: list[str]) -> list[Picture]:
    """A picture that cannot be drawn leaves its reason among the notes."""
    model = subjects[0].model
    pictures = []
    for kind in kinds:
        model.engine.progress(f"Drawing {kind} for {model.label}")
        try:
            with plain_errors():
                canvas = draw(kind, subjects)
        except Error as error:
            notes.append(f"There is no {kind} picture. {error.message}")
        else:
            if kind == "pitch" and model.model_type == "expected_goals":  # its own caption lists a dozen columns
                canvas.notes = ["For a first attempt with the foot, in open play, whose build-up is not known."]
            pictures.append(picture_of(canvas))
    return pictures


def picture_of(canvas: Canvas) -> Picture:
    figure = canvas.finish(with_notes=False)
    figure.set_dpi(170)
    if layout := figure.get_layout_engine():  # left to itself, savefig would draw everything twice
        layout.execute(figure)
        figure.set_layout_engine(None)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=figure.dpi)
    png = base64.b64encode(buffer.getvalue()).decode()
    return Picture(canvas.title, " ".join(canvas.notes), png)
