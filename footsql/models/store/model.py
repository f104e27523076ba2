"""A saved model, read back."""

import datetime
import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError, OutOfMemory, suggest
from footsql.models.abilities import ABILITIES, Ability, refusal
from footsql.models.design.design import Design
from footsql.models.design.levels import to_numpy
from footsql.models.discovery import find, find_type
from footsql.models.fitting.estimates import Estimates, Fitted
from footsql.models.fitting.holding import held
from footsql.models.fitting.recipe import CONFIDENCE, Recipe
from footsql.models.fitting.result import Fit
from footsql.models.fitting.states import OrderedState
from footsql.models.fitting.steps import fit_model
from footsql.models.registry import ModelType
from footsql.models.store import staleness
from footsql.models.store.record import Record
from footsql.models.store.saving import macro_name
from footsql.models.store.staleness import Staleness
from footsql.rights.authors import rights_of
from footsql.sql.quoting import literal

_COLUMNS = "model, version, model_type, formula, options, query, fitted_at, n, equation, fingerprint, author, details"


@dataclass(frozen=True)
class Model:
    """One version of a model. A table function gets one for each parameter that is annotated `Model`."""

    engine: Engine = field(repr=False)
    pinned: bool  # it was named with its version, as 'xg@2', and so does not follow a refit
    name: str
    version: int
    model_type: str
    formula: str | None
    options: dict[str, Any]
    query: str
    fitted_at: datetime.datetime
    n: int
    equation: str | None
    fingerprint: str
    author: str | None  # the server account that wrote its SQL, or None for the database's owner
    record: Record = field(repr=False)

    @property
    def label(self) -> str:
        """The name as it was asked for."""
        return f"{self.name}@{self.version}" if self.pinned else self.name

    @property
    def link(self) -> str | None:
        return self.record.link

    @property
    def confidence(self) -> float:
        return float(self.options.get("confidence", CONFIDENCE))

    @property
    def recipe(self) -> Recipe:
        return Recipe(find_type(self.model_type), self.formula, self.options)

    @property
    def row_hash(self) -> str:
        """SQL on the columns that the model reads. Its sum is in the `fingerprint`."""
        return self.record.spec.row_hash

    @property
    def design(self) -> Design:
        return self.record.design

    @cached_property
    def levels(self) -> list[str]:
        """The ordered outcomes, if the model predicts the chance of each."""
        state = OrderedState.from_json(self.record.states[self.record.is_fitted.index(True)])
        return state.levels if state else []

    def can(self, ability: Ability) -> bool:
        """Whether its type declares the ability, and this version bears it out."""
        return ability in self._declared and self._bears_out(ability)

    def require(self, ability: Ability, function: str = "") -> None:
        if not self.can(ability):
            message = refusal(ability, function=function, model=self.label, model_type=self.model_type)
            raise ModelError(message, about="interval" if ability.endswith("intervals") else self.name)

    @cached_property
    def _declared(self) -> frozenset[Ability]:
        """A plug-in that declares nothing, or is not loaded, is judged by its Fit."""
        kind = find(self.model_type)
        if isinstance(kind, ModelType) and kind.abilities is not None:
            return kind.abilities
        unproven: set[Ability] = set()
        if self.link is None:  # its macro may give anything
            unproven |= {"residuals", "mean"}
        if not (isinstance(kind, ModelType) and kind.takes == "blocks"):
            unproven.add("influence")
        return ABILITIES - unproven

    def _bears_out(self, ability: Ability) -> bool:
        record = self.record
        match ability:
            case "sql":
                return record.has_macro
            case "equation":
                return bool(record.link and self.formula and record.is_equation)
            case "intervals":
                return record.bounds_sql is not None
            case "prediction_intervals":
                return record.bounds_sql is not None and record.noise_sql is not None
            case "residuals" | "mean" | "influence":
                response = record.spec.formula.response
                return record.has_macro and response is not None and not response.is_factor
            case "levels":
                return bool(self.levels)
            case "likelihood":
                return any("log_likelihood" in metrics for metrics in self.metrics.values())

    def stored(self, table: str) -> str:
        """SQL for this version's rows of `coefficients`, `diagnostics` or `notes`."""
        return f"(FROM model_store.{table} WHERE model = {literal(self.name)} AND version = {self.version})"

    def macro(self, *, follows_refit: bool = False) -> str:
        """The name of the macro that scores a row."""
        self.require("sql")
        return macro_name(self.name, None if follows_refit and not self.pinned else self.version)

    @cached_property
    def metrics(self) -> dict[str | None, dict[str, float]]:
        """The diagnostics, by group key."""
        found: dict[str | None, dict[str, float]] = defaultdict(dict)
        for key, metric, value in self.engine.execute(
            f"SELECT group_key, metric, value FROM {self.stored('diagnostics')}"
        ):
            found[key][metric] = value
        return found

    @cached_property
    def fits(self) -> dict[str | None, Fit]:
        """Each fitted group's `Fit`, by group key. The key is None if there are no groups."""
        query = f"SELECT group_key, term, estimate, std_error, covariance_root FROM {self.stored('coefficients')}"
        table = self.engine.connection.sql(f"{query} ORDER BY position").to_arrow_table().combine_chunks()
        rows = defaultdict(list)
        for *row, root in zip(*(column.to_pylist() for column in table.columns[:-1]), table["covariance_root"]):
            rows[row[0]].append((*row[1:], to_numpy(root.values, float) if root.is_valid else None))
        fits = {}
        record = self.record
        for key, df, state, is_fitted in zip(
            self.design.keys, record.degrees_of_freedom, record.states, record.is_fitted
        ):
            terms, estimates, errors, roots = zip(*rows[key]) if rows[key] else ((),) * 4
            if is_fitted:
                fits[key] = Fit(
                    dict(zip(terms, np.array(estimates, float).tolist())),
                    self.metrics[key],
                    std_errors=np.array(errors, float),
                    covariance_root=np.array(roots) if roots and all(root is not None for root in roots) else None,
                    df=df,
                    link=self.link,
                    state=state,
                )
        return fits

    def estimates(self, function: str) -> Estimates:
        """The fits with their design, for a `function` that needs the model to be an equation."""
        self.require("equation", function)
        return Estimates(self.design, [self.fits.get(key) for key in self.design.keys])

    def source(self) -> Source:
        """The model's query, ready to run. Take it from here, as it has only the rights of its author."""
        with staleness.reading(self), rights_of(self.engine, self.author):
            source = self.engine.source(self.query)
            self.engine.query(f"FROM {source} LIMIT 0")  # the guard sees it now, while those rights hold
        return source

    def staleness(self) -> Staleness | None:
        """Why the query no longer gives the rows that were fitted, or None if it still does."""
        return staleness.staleness(self)

    def training_rows(self) -> Source:
        """The rows that were fitted, read once. Stops if they have changed, rather than mix old with new."""
        try:
            rows = held(self.engine, self.source())
            changed = staleness.compare(self, rows)
        except OutOfMemory:  # no fault of the query
            raise
        except staleness.QUERY_FAULTS as error:
            broken = staleness.broken(self, error)
            raise ModelError(f"Model '{self.label}' is {broken}. {broken.fix(self.name)}.", about=self.name) from error
        if changed:
            raise ModelError(
                f"Model '{self.label}' is {changed}. {changed.fix(self.name)}. If its query gives other rows on each "
                "run, as with a sample or random(), save them in a table and fit that.",
                about=self.name,
            )
        return rows

    def refit(self, source: Source) -> Fitted:
        """Fit the same type, formula and options on these rows, without saving."""
        return fit_model(self.engine, self.recipe, source, numbered=True)


def find_model(engine: Engine, name: str) -> Model | None:
    base, pinned, number = name.partition("@")
    if pinned and not (number.isdecimal() and len(number) < 10):
        raise ModelError(f"After the @ in '{name}' comes a version number, as in '{base}@2'.", about=name)
    # The large columns are read for one row only.
    versions = """SELECT model, version FROM model_store.versions
                  WHERE lower(model) = lower(?) AND version = coalesce(?, version)"""
    for found in engine.execute(f"{versions} ORDER BY version DESC LIMIT 1", [base, int(number) if pinned else None]):
        row = engine.execute(f"SELECT {_COLUMNS} FROM model_store.versions WHERE model = ? AND version = ?", found)[0]
        record = Record.from_json(json.loads(row[-1]))
        return Model(engine, bool(pinned), *row[:4], json.loads(row[4]), *row[5:-1], record)  # type: ignore[call-arg]
    return None


def load_model(engine: Engine, name: str) -> Model:
    """Read a model by its name, or an earlier version as `name@2`."""
    if model := find_model(engine, name):
        return model
    base = name.partition("@")[0]
    if latest := find_model(engine, base):
        message = f"There is no '{name}'. The latest is {latest.version}, and model_versions lists those that are kept."
        raise ModelError(message, about=name)
    raise ModelError(
        f"There is no model '{base}'.{suggest(base, model_names(engine)) or ' SHOW MODELS lists them.'}", about=base
    )


def model_names(engine: Engine) -> list[str]:
    return [name for (name,) in engine.execute("SELECT DISTINCT model FROM model_store.versions ORDER BY model")]
