"""Each column's effect as a plain sentence, with its uncertainty."""

import math
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from footsql.formula.variables import INTEGERS, Variable
from footsql.report import words
from footsql.report.pictures import teams
from footsql.report.pictures.coefficients import gain_shares
from footsql.report.pictures.pitch import POSITIONS, is_about_shots
from footsql.report.subject import MOST_GROUPS, Subject

_MOST_LEVELS = 8
_MOST_SHARES = 5
_MAIN_PLACES = {"angle", "angle_degrees", "distance"}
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
    if teams.is_ratings(subject):
        return list(_of_teams(subject))
    formula = subject.model.design.spec.formula
    if formula.response is None or not (subject.levels or subject.model.record.is_equation):
        return []
    writer = _Writer(subject, averages)
    columns = dict.fromkeys(column for variable in formula.variables for column in variable.columns)
    # Nobody can move sideways while distance and angle stay as they were, so such an effect would only mislead.
    places = [column for column in columns if column in POSITIONS and is_about_shots(subject)]
    sideways = set(places) - _MAIN_PLACES if _MAIN_PLACES & set(places) else set()
    found = dict.fromkeys(effect for column in columns if column not in sideways for effect in writer.of_column(column))
    if len(places) > 1:
        names = words.listed([words.name(column) for column in places])
        found[Effect("Position", f"The pitch shows the joint effect of {names}, which move together.")] = None
    return sorted(found, key=lambda effect: not effect.is_clear)


def _of_teams(subject: Subject) -> Iterator[Effect]:
    for row in subject.coefficients:
        if row["term"].partition("[")[0] == "home":
            effect = _sentence(subject, "home", "Playing at home", _ratios(_estimate(row)), "goals scored", "%")
            yield effect._replace(about="Home advantage" + row["term"][4:].replace("[", " in ").removesuffix("]"))
    for league, rated in list(teams.pools(subject).items())[:MOST_GROUPS]:
        for rating, sign, outcome in (("attack", 1, "goals scored"), ("defence", -1, "goals conceded")):
            best = max(rated, key=itemgetter(rating))
            value, margin = sign * best[rating], teams.margin(subject, best, rating)
            ends = [value - margin, value + margin] if margin > 0 else []
            change = f"Being {best['team']} rather than an average team"
            effect = _sentence(subject, rating, change, _ratios([value, *ends]), outcome, "%")
            yield effect._replace(about=f"Best {rating} in {league}")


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
            return
        turns = [] if is_plain else self.subject.turns(column, {})
        yield from (self._turn(column, turn) for turn in turns)
        # A peak is the story. A trough may lie far out among a few rows, so the usual slope is told too.
        if any(turn["kind"] == "peak" for turn in turns):
            return
        if column in self.averages and (self.link == "logit" or not is_plain):
            yield self._average(column, column, *self._change(column, variable))
        elif is_alone and variable.label in self.coefficients:
            yield self._coefficient(variable.label, variable.label, *self._change(variable.label, variable))
        elif not turns:
            yield Effect(words.heading(column), "It acts through several terms, so no one number gives its effect.")

    def _is_alone(self, index: int) -> bool:
        """Whether a variable has one term, to itself, and no other variable moves with it."""
        columns = set(self.formula.variables[index].columns)
        sharing = {i for i, each in enumerate(self.formula.variables) if columns & set(each.columns)}
        return [term.variables for term in self.formula.terms if sharing & set(term.variables)] == [(index,)]

    def _change(self, name: str, variable: Variable) -> tuple[str, float]:
        """A change that is natural for a column, in words and as a number."""
        if variable.type_id == "boolean" and variable.label == name:
            return "A yes rather than a no", 1
        low, high = self.subject.model.record.ranges.get(name, (0, 10))
        is_unit_natural = high - low <= 200 and (high - low >= 5 or variable.type_id in INTEGERS)
        step = 1 if is_unit_natural or high == low else 10.0 ** math.floor(math.log10((high - low) / 5))
        if variable.type_id == "date":
            return "Each day later", 1
        return (
            "One more" if step == 1 and not words.unit(name) else f"An increase of {words.amount(step, name)}"
        ), step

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

    def _turn(self, column: str, turn: Row) -> Effect:
        outcome = f"the chance of {self.outcome}" if self.link == "logit" else self.outcome
        verb = "peaks" if turn["kind"] == "peak" else "bottoms out"
        ends = " to ".join(map(words.number, _estimate(turn)[1:]))
        place = words.amount(turn["estimate"], column) + f" ({self.subject.interval}: {ends})" * bool(ends)
        return Effect(words.heading(column), f"The curve of {outcome} {verb} at {place}.")

    def _average(self, about: str, term: str, change: str, step: float) -> Effect:
        """The change in the prediction itself, averaged over the training rows."""
        values = _estimate(self.averages[term], step, ("marginal_effect", "marginal_low", "marginal_high"))
        if self.link == "logit":
            points, outcome = [100 * value for value in values], f"the chance of {self.outcome}, on average"
            return _sentence(self.subject, about, change, points, outcome, " percentage points")
        return _sentence(self.subject, about, change, values, f"{self.outcome}, on average")

    def _coefficient(self, about: str, term: str, change: str, step: float) -> Effect:
        values = _estimate(self.coefficients[term], step)
        if not values:
            return Effect(words.heading(about), f"The effect of {term} cannot be told from that of other terms.", False)
        if self.link == "identity":
            return _sentence(self.subject, about, change, values, self.outcome)
        outcome = f"the odds of {self.outcome}" if self.link == "logit" else self.outcome
        return _sentence(self.subject, about, change, _ratios(values), outcome, "%")


def _estimate(row: Row, step: float = 1, parts: Sequence[str] = ("estimate", "conf_low", "conf_high")) -> list[float]:
    """An estimate and then the ends of its interval, as far as they are known."""
    return [row[part] * step for part in parts if row[part] is not None]


def _ratios(logs: Sequence[float]) -> list[float]:
    """Changes on a log scale, in percent."""
    return [100 * math.expm1(min(value, 700)) for value in logs]


def _sentence(subject: Subject, about: str, change: str, values: list[float], outcome: str, unit: str = "") -> Effect:
    estimate, *ends = values
    # Each gets the decimals that give the estimate two digits, or the interval's reach if that has more to tell.
    scale = abs(estimate) if not ends or min(ends) * max(ends) > 0 else max(map(abs, ends))
    decimals = max(1 - math.floor(math.log10(scale or 1)), 0)

    def shown(value: float) -> str:
        text = f"{abs(value):,.{decimals}f}" if decimals < 7 and abs(value) < 1e12 else words.number(abs(value), 2)
        text = text if text.strip("0.") else words.number(abs(value), 1)  # an end near zero is not zero
        return text + "%" * (unit == "%")

    unit_words = unit.strip("%")
    if ends and ends[0] <= 0 <= ends[1]:
        reach = f"from a fall of {shown(ends[0])} to a rise of {shown(ends[1])}{unit_words}"
        sentence = f"No clear effect. {change} could go with anything {reach} in {outcome} ({subject.interval})."
        return Effect(words.heading(about), sentence, is_clear=False)
    interval = f"{subject.interval}: {' to '.join(map(shown, sorted(ends, key=abs)))}" if ends else "no interval"
    size = f"a {'rise' if estimate > 0 else 'fall'} of {shown(estimate)}{unit_words}"
    return Effect(words.heading(about), f"{change} goes with {size} in {outcome} ({interval}).")
