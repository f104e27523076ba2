"""What a model's diagnostics say, in words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from footsql.report import words
from footsql.report.rows import records
from footsql.report.subject import Subject
from footsql.report.trials import auc_of

_SIGNIFICANT = 0.05
_OVERDISPERSED = 1.5
_COLLINEAR = 10  # as a variance inflation factor
_MOST_TESTED_ROWS = 5000  # beyond this, tests of normality flag what does not matter, and no one row has much pull


class Finding(NamedTuple):
    sentence: str
    is_warning: bool = False


def findings_of(subject: Subject, averages: Sequence[Mapping[str, Any]]) -> list[Finding]:
    found = [*_quality(subject), *_spread(subject), *_collinearity(subject, averages)]
    model = subject.model
    is_least_squares = model.model_type in ("ols", "wls") and subject.metrics.get("sigma")
    if is_least_squares and not subject.staleness and model.n <= _MOST_TESTED_ROWS:
        found += _of_residuals(subject)
    return found


def _quality(subject: Subject) -> Iterator[Finding]:
    metrics, model, response = subject.metrics, subject.model, subject.model.design.spec.formula.response
    outcome = words.name(response.label) if response else "the response"
    is_weighted = model.design.spec.weights or "variance_parameters" in metrics
    if "r_squared" in metrics and model.design.spec.formula.intercept:
        share = f"It explains {words.percent(metrics['r_squared'], 2)} of the"
        weighted = f"{share} weighted variation in {outcome} (R², not comparable with an unweighted model's)."
        yield Finding(weighted if is_weighted else f"{share} variation in {outcome} (R²).")
    if "rmse" in metrics and model.link != "logit" and subject.predicts_mean:
        yield Finding(f"Its predictions of {outcome} are typically out by {words.number(metrics['rmse'])} (RMSE).")
    if (auc := auc_of(subject)) is not None:
        pair = "a goal and a miss" if outcome == "goal" else "a yes and a no"
        yield Finding(f"It ranks {pair} rightly {words.percent(auc, 2)} of the time (AUC). Guessing gives 50%.")
    if "accuracy" in metrics:
        yield Finding(
            f"The outcome that it makes likeliest happened in {words.percent(metrics['accuracy'], 2)} of rows."
        )
    if "log_loss" in metrics:
        yield Finding(f"Its log-loss on the training rows is {words.number(metrics['log_loss'], 4)}; lower is better.")
    if "pinball_loss" in metrics:
        yield Finding(
            f"Its pinball loss on the training rows is {words.number(metrics['pinball_loss'], 4)}; lower is better."
        )
    if metrics.get("f_p_value", 0) >= _SIGNIFICANT:
        yield Finding(
            f"Taken together, the terms do no better than chance, {words.p_value(metrics['f_p_value'])}.", True
        )


def _spread(subject: Subject) -> Iterator[Finding]:
    metrics, model = subject.metrics, subject.model
    is_allowed_for = model.options.get("se") or model.options.get("cluster")
    if "variance_parameters" in metrics:
        yield Finding("Rows are weighted by their estimated variance, so that the noisier ones count for less.")
    elif (p := metrics.get("bp_p_value")) is not None:
        if p >= _SIGNIFICANT:
            yield Finding(f"There is no sign that the variance changes from row to row, {words.p_value(p)}.")
        elif is_allowed_for:
            yield Finding(f"The variance is not constant, {words.p_value(p)}, and the robust errors allow for that.")
        else:
            fix = "se := 'HC3'" if model.design.spec.weights else "wls, or se := 'HC3'"
            yield Finding(f"The variance is not constant, {words.p_value(p)}: try {fix}.", True)
    if "theta" in metrics:
        yield Finding(f"It allows for counts that spread more than Poisson's (theta {words.number(metrics['theta'])}).")
    elif model.link == "log" and metrics.get("dispersion", _OVERDISPERSED) < _OVERDISPERSED:  # else the fit has a note
        yield Finding(f"The counts' variance is {metrics['dispersion']:.2f} times Poisson's (dispersion).")


def _collinearity(subject: Subject, averages: Sequence[Mapping[str, Any]]) -> Iterator[Finding]:
    # A column always moves with its own square or product, which is no cause for worry.
    formula = subject.model.design.spec.formula
    uses = [column for term in formula.terms for index in term.variables for column in formula.variables[index].columns]
    names = [row["term"] for row in averages if (row["vif"] or 0) > _COLLINEAR and uses.count(row["term"]) == 1]
    if names:
        yield Finding(
            f"The effects of {words.listed(names)} are hard to tell from those of other terms (VIF over {_COLLINEAR}).",
            True,
        )


def _of_residuals(subject: Subject) -> Iterator[Finding]:
    tests = f"FROM residual_tests({subject.name_sql}) WHERE test = 'shapiro_wilk' AND {subject.has_key}"
    for row in records(subject.engine, tests):
        if row["p_value"] < _SIGNIFICANT:
            sentence = "The residuals are not normal, {}, so intervals for single rows are rough."
            yield Finding(sentence.format(words.p_value(row["p_value"])), True)
        else:
            yield Finding(f"The residuals look normal, {words.p_value(row['p_value'])}.")
    pull = f"SELECT max(cooks_distance) AS most FROM residuals({subject.name_sql}) WHERE {subject.in_group}"
    if (most := records(subject.engine, pull)[0]["most"] or 0) > 0.5:
        yield Finding(
            f"One row sways the fit (Cook's distance {words.number(most)}): try robust_regression.",
            True,
        )
