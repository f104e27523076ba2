"""Each column's effect as a plain sentence, with its uncertainty."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from footsql.formula.variables import INTEGERS, Variable
from footsql.report import words
from footsql.report.pictures.coefficients import gain_shares
from footsql.report.subject import Subject

_MOST_LEVELS = 8
_MOST_SHARES = 5
Row = Mapping[str, Any]


class Effect(NamedTuple):
    about: str
    sentence: str
    is_clear: bool = True


def effects_of(subject: Subject, averages: Sequence[Row]) -> list[Effect]:
    """`averages` are the subject's rows of `effects()`, or none where that function cannot run."""
    if shares := gain_shares(subject):
        return [
            Effect(words.heading(term), f"The trees get {words.percent(share, 2)} of their gain in fit from it.")
            for term, share in list(shares.items())[:_MOST_SHARES]
        ]
    formula = subject.model.design.spec.formula
    if formula.response is None or not (subject.levels or subject.model.details["is_equation"]):
        return []
    writer = _Writer(subject, averages)
    columns = dict.fromkeys(column for variable in formula.variables for column in variable.columns)
    return list(dict.fromkeys(effect for column in columns for effect in writer.of_column(column)))


class _Writer:
    def __init__(self, subject: Subject, averages: Sequence[Row]) -> None:
        self.subject, self.formula = subject, subject.model.design.spec.formula
        self.link = "logit" if subject.levels else subject.model.link
        self.coefficients = {row["term"]: row for row in subject.coefficients}
        self.averages = {row["term"]: row for row in averages if row["marginal_effect"] is not None}
        self.outcome = words.name(subject.response.label)
        if self.link == "logit":
            event = "a goal" if subject.response.label == "is_goal" else self.outcome
            self.outcome = f"a higher level of {event}" if subject.levels else event
        elif not subject.predicts_mean:
            self.outcome = f"the {words.percent(subject.model.options.get('quantile', 0.5))} quantile of {self.outcome}"

    def of_column(self, column: str) -> Iterator[Effect]:
        index = next(i for i, each in enumerate(self.formula.variables) if column in each.columns)
        variable, is_alone = self.formula.variables[index], self._is_alone(index)
        is_plain = is_alone and variable.label == column
        if variable.is_factor:
            yield from self._of_levels(column, index, is_alone)
        elif not is_plain and column in self.subject.model.details["ranges"] and (turns := list(self._turns(column))):
            yield from turns
        elif column in self.averages and (self.link == "logit" or not is_plain):
            yield self._average(column, column, *self._change(column, variable))
        elif is_alone and variable.label in self.coefficients:
            yield self._coefficient(variable.label, variable.label, *self._change(variable.label, variable))
        else:
            yield Effect(words.heading(column), "It acts through several terms, so no one number gives its effect.")

    def _is_alone(self, index: int) -> bool:
        """Whether a variable has one term, to itself, and no other variable moves with it."""
        columns = set(self.formula.variables[index].columns)
        sharing = {i for i, each in enumerate(self.formula.variables) if columns & set(each.columns)}
        return [term.variables for term in self.formula.terms if sharing & set(term.variables)] == [(index,)]

    def _change(self, name: str, variable: Variable) -> tuple[str, float]:
        """A change that is natural for a column, in words and as a number."""
        if variable.type_id == "boolean" and variable.label == name:
            return "Yes rather than no", 1
        low, high = self.subject.model.details["ranges"].get(name, (0, 10))
        is_unit_natural = high - low <= 200 and (high - low >= 5 or variable.type_id in INTEGERS)
        step = 1 if is_unit_natural or high == low else 10.0 ** math.floor(math.log10((high - low) / 5))
        if variable.type_id == "date":
            return "Each day later", 1
        return ("One more" if step == 1 and not words.unit(name) else f"An extra {words.amount(step, name)}"), step

    def _of_levels(self, column: str, index: int, is_alone: bool) -> Iterator[Effect]:
        name = self.formula.variables[index].label
        levels = self.subject.model.design.group_levels(index, self.subject.group)
        has_reference = f"{name}[{levels[0]}]" not in self.coefficients
        if len(levels) <= _MOST_LEVELS:
            for level in levels[1:]:
                term, change = f"{name}[{level}]", f"{level} rather than {levels[0]}"
                if term in self.averages and (self.link == "logit" or not is_alone or not has_reference):
                    yield self._average(column, term, change, 1)
                elif is_alone and has_reference:
                    yield self._coefficient(column, term, change, 1)
                else:
                    yield Effect(words.heading(column), "No one number gives its effect: see the coefficients.")
            return
        sentence = f"It has {len(levels):,} levels."
        found = {level: self.coefficients.get(f"{name}[{level}]", {"estimate": 0})["estimate"] for level in levels}
        if is_alone and (known := {level: value for level, value in found.items() if value is not None}):
            highest, lowest = (pick(known, key=known.__getitem__) for pick in (max, min))
            sentence += f" The highest estimate is for {highest} and the lowest for {lowest}, perhaps by luck."
        yield Effect(words.heading(column), sentence)

    def _turns(self, column: str) -> Iterator[Effect]:
        outcome = f"the chance of {self.outcome}" if self.link == "logit" else self.outcome
        for turn in self.subject.turns(column, {}):
            verb = "peaks" if turn["kind"] == "peak" else "bottoms out"
            ends = f"{words.number(turn['conf_low'])} to {words.number(turn['conf_high'])}"
            interval = "" if turn["conf_low"] is None else f" ({self.subject.interval}: {ends})"
            place = words.amount(turn["estimate"], column)
            yield Effect(words.heading(column), f"The curve of {outcome} {verb} at {place}{interval}.")

    def _average(self, about: str, term: str, change: str, step: float) -> Effect:
        """The change in the prediction itself, averaged over the training rows."""
        row = self.averages[term]
        values = [row[part] and row[part] * step for part in ("marginal_effect", "marginal_low", "marginal_high")]
        if self.link == "logit":
            outcome = f"the chance of {self.outcome}, on average"
            return self._sentence(
                about, change, values, lambda v: words.number(100 * v, 2), outcome, " percentage points"
            )
        return self._sentence(about, change, values, words.number, f"{self.outcome}, on average")

    def _coefficient(self, about: str, term: str, change: str, step: float) -> Effect:
        row = self.coefficients[term]
        if row["estimate"] is None:
            return Effect(words.heading(about), f"The effect of {term} cannot be told from that of other terms.", False)
        values = [row[part] and row[part] * step for part in ("estimate", "conf_low", "conf_high")]
        if self.link == "identity":
            return self._sentence(about, change, values, words.number, self.outcome)
        ratios = [value and math.expm1(min(value, 700)) for value in values]
        outcome = f"the odds of {self.outcome}" if self.link == "logit" else self.outcome
        return self._sentence(about, change, ratios, words.percent, outcome)

    def _sentence(
        self, about: str, change: str, values: list[Any], show: Callable[[float], str], outcome: str, unit: str = ""
    ) -> Effect:
        estimate, low, high = values
        if low is not None and low <= 0 <= high:
            ends = f"from a fall of {show(-low)} to a rise of {show(high)}{unit}"
            sentence = (
                f"No clear effect. {change} could go with anything {ends} in {outcome} ({self.subject.interval})."
            )
            return Effect(words.heading(about), sentence, False)
        ends = "" if low is None else " to ".join(map(show, sorted([abs(low), abs(high)])))
        interval = f"{self.subject.interval}: {ends}" if ends else "its uncertainty is unknown"
        size = f"a {'rise' if estimate > 0 else 'fall'} of {show(abs(estimate))}{unit}"
        return Effect(words.heading(about), f"{change} goes with {size} in {outcome} ({interval}).")
