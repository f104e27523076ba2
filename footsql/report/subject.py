"""What a picture or a paragraph is about: a model or one of its groups, with its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from footsql.engine import Engine, Source
from footsql.errors import Error, ModelError
from footsql.formula.variables import Variable
from footsql.models.fitting.states import OrderedState
from footsql.models.functions.sources import check_columns, predictors
from footsql.models.store.model import Model
from footsql.models.store.staleness import Staleness
from footsql.report import words
from footsql.report.rows import open_source, records, simulation_label, spelled
from footsql.sql.quoting import identifier, literal

MOST_GROUPS = 6


@dataclass(frozen=True)
class Subject:
    model: Model
    group: int
    staleness: Staleness | None
    source: str | None = None  # rows to show instead of the training rows
    where: str | None = None

    @property
    def engine(self) -> Engine:
        return self.model.engine

    @property
    def key(self) -> str | None:
        return self.model.design.keys[self.group]

    @property
    def group_name(self) -> str:
        return ", ".join(self.model.design.groups[self.group])

    @property
    def title(self) -> str:
        return f"{self.model.label}: {self.group_name}" if self.key else self.model.label

    @property
    def name_sql(self) -> str:
        return literal(self.model.label)

    @property
    def has_key(self) -> str:
        """SQL that picks this group from a result with a `group_key`."""
        return f"group_key IS NOT DISTINCT FROM {literal(self.key)}"

    @property
    def in_group(self) -> str:
        """SQL that picks this group from rows of data."""
        pairs = zip(self.model.design.spec.groups, self.model.design.groups[self.group])
        return " AND ".join(f"{each.value()} = {each.level(literal(label))}" for each, label in pairs) or "true"

    @property
    def metrics(self) -> dict[str, float]:
        return self.model.metrics[self.key]

    @property
    def interval(self) -> str:
        return f"{words.percent(self.model.confidence)} interval"

    @property
    def levels(self) -> list[str]:
        """The outcomes of a model that predicts the chance of each."""
        state = OrderedState.from_json(self.model.record.states[self.group])
        return state.levels if state else []

    @property
    def response(self) -> Variable:
        response = self.model.design.spec.formula.response
        if response is None or (response.is_factor and not self.levels):
            raise self.refusal("predicts no single column. Plot its coefficients instead")
        return response

    @property
    def predicts_mean(self) -> bool:
        return self.model.can("mean") or not self.model.can("residuals")  # the chances of outcomes are means too

    @property
    def columns(self) -> list[str]:
        """The columns that a prediction reads."""
        return list(dict.fromkeys(column for each in predictors(self.model) for column in each.columns))

    @cached_property
    def coefficients(self) -> list[dict[str, Any]]:
        columns = "term, estimate, std_error, statistic, p_value, conf_low, conf_high"
        stored = self.model.stored("coefficients")
        return records(self.engine, f"SELECT {columns} FROM {stored} WHERE {self.has_key} ORDER BY position")

    @cached_property
    def rows(self) -> Source:
        """The group's rows, less those that the fit left out."""
        if self.source is None and self.staleness:
            raise self.refusal(f"is {self.staleness}. {self.staleness.fix(self.model.name)}")
        rows = open_source(self.engine, self.source or str(self.model.source()), self.where)
        spec = self.model.design.spec
        needed = spec.needed if self.source is None else [self.response, *predictors(self.model)]
        check_columns(self.engine, self.model, rows, needed)
        tests = [f"{each.value()} IS NOT NULL" if each.is_factor else f"isfinite({each.value()})" for each in needed]
        if spec.weights and self.source is None:
            tests.append(f"{spec.weights.value()} > 0")
        return Source(f"FROM {rows} WHERE {' AND '.join([self.in_group, *tests])}")

    @cached_property
    def simulated(self) -> str | None:
        """The model's own rows decide first: what is fitted to simulated data stays simulated on any other."""
        fitted_on = None if self.staleness else self.model.source()
        return simulation_label(self.engine, fitted_on) or (
            simulation_label(self.engine, open_source(self.engine, self.source)) if self.source else None
        )

    def refusal(self, reason: str) -> ModelError:
        return ModelError(f"The {self.model.model_type} model '{self.model.label}' {reason}.")

    def typical(self, columns: Sequence[str]) -> dict[str, str]:
        """Each column's median or, if it is no quantity, its commonest value."""
        found = {}
        for column in columns:
            name = identifier(column)
            query = f"SELECT {name} AS v FROM {self.rows} GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1"
            if self._is_quantity(column):
                query = f"SELECT quantile_disc({name}, 0.5) AS v FROM {self.rows}"
            rows = self.engine.query(f"SELECT CAST(v AS VARCHAR) FROM ({query})").fetchall()
            found[column] = rows[0][0] if rows else ""
        return found

    def given(self, at: Mapping[str, Any] | None) -> dict[str, str]:
        """The values that a user has fixed, by the model's spelling of their columns."""
        among = f"the columns that '{self.model.label}' reads"
        return {spelled(column, self.columns, among): _text(value) for column, value in (at or {}).items()}

    def constants(self, values: Mapping[str, str], types: Mapping[str, Any] | None = None) -> dict[str, str]:
        """SQL for each value, in its column's type: that of `types`, or else of the model's rows."""
        found = {}
        for column, value in values.items():
            kind = (
                "DOUBLE"
                if self._is_quantity(column)
                else (types or {}).get(column.lower()) or self._types[column.lower()]
            )
            found[column] = f"CAST({literal(value)} AS {kind})"
        return found

    def turns(self, column: str, held: Mapping[str, str]) -> list[dict[str, Any]]:
        """A curve's peaks and troughs. There are none if the model is no equation, or they move with a free column."""
        at = ", ".join(f"{literal(name)}: {sql}" for name, sql in self.constants(held).items())
        call = f"turning_point({self.name_sql}, {literal(column)}{f', at := {{{at}}}' * bool(held)})"
        try:
            return records(self.engine, f"FROM {call} WHERE kind <> 'none' AND {self.has_key}")
        except ModelError:
            return []

    @cached_property
    def _types(self) -> dict[str, Any]:
        return {name.lower(): kind for name, kind in self.engine.column_types(self.rows).items()}

    def _is_quantity(self, column: str) -> bool:
        spec = self.model.design.spec
        if any(each.is_factor and column in each.columns for each in predictors(self.model)):
            return False
        return column in self.model.record.ranges or any(column in each.columns for each in spec.formula.offsets)


def subjects_of(
    model: Model, group: str | None = None, source: str | None = None, where: str | None = None
) -> list[Subject]:
    """One subject for a plain model. For a grouped one, the group that is named, or else the largest few."""
    design = model.design
    fitted = [index for index, is_fitted in enumerate(model.record.is_fitted) if is_fitted]
    if group is not None:
        if not design.spec.groups:
            raise Error(f"'{model.label}' has no groups. Leave --group out.")
        names = {",".join(design.groups[index]).replace(", ", ","): index for index in fitted}
        fitted = [names[spelled(group.replace(", ", ","), list(names), f"the fitted groups of '{model.label}'")]]
    largest = sorted(fitted, key=lambda index: -model.metrics[design.keys[index]].get("n", 0))[:MOST_GROUPS]
    staleness = model.staleness()
    return [Subject(model, index, staleness, source, where) for index in sorted(largest)]


def groups_left_out(subjects: Sequence[Subject]) -> str | None:
    """Say so if these subjects, of one model, are only its largest groups."""
    model = subjects[0].model
    count = sum(model.record.is_fitted)
    return (
        f"These are the {len(subjects)} largest of the {count:,} groups of {model.label}."
        if count > len(subjects)
        else None
    )


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def held_at(values: Mapping[str, str]) -> str:
    """Such as 'distance = 16.2, is_header = false'."""

    def shown(text: str | None) -> str:
        try:
            return words.number(float(text or ""), 4) if "." in (text or "") else text or "NULL"
        except ValueError:
            return words.shortened(str(text), 30)

    return ", ".join(f"{column} = {shown(value)}" for column, value in values.items())
