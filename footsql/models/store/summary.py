"""A model as text, laid out like R's `summary()`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from footsql.models.store.model import Model
from footsql.models.store.result_rows import COEFFICIENT_COLUMNS
from footsql.stats.ranks import QUARTILES

_MOST_GROUPS = 20
_MOST_TERMS = 60
_LINES = [  # each is shown if the model has all of its metrics
    "Residual standard error: {sigma:.4g} on {df_residual:.6g} degrees of freedom",
    "Multiple R-squared: {r_squared:.4g},  Adjusted R-squared: {adj_r_squared:.4g}",
    "F-statistic: {f_statistic:.4g} on {df_model:.6g} and {df_residual:.6g} DF,  p-value: {f_p_value:.4g}",
    "Breusch-Pagan test: {bp_statistic:.4g},  p-value: {bp_p_value:.4g}",
    "    Null deviance: {null_deviance:.6g}",
    "Residual deviance: {deviance:.6g} on {df_residual:.6g} degrees of freedom",
    "AIC: {aic:.6g},  BIC: {bic:.6g},  log-likelihood: {log_likelihood:.6g}",
]


def summary(model: Model) -> str:
    return "\n".join(_lines(model))


def _lines(model: Model) -> Iterator[str]:
    stale = model.staleness()
    yield f"Model {model.name}, version {model.version}: {model.model_type}, fitted on {model.n:,} rows"
    if stale:
        yield f"It is {stale}."
    if model.formula:
        yield "Formula: " + " ".join(model.formula.split())
    if model.options:
        yield "Options: " + ", ".join(f"{name} := {value!r}" for name, value in model.options.items())
    yield "Query:   " + " ".join(model.query.split())
    notes = model.engine.execute(f"SELECT group_key, note FROM {model.stored('notes')}")
    for key, df in list(zip(model.design.keys, model.record.degrees_of_freedom))[:_MOST_GROUPS]:
        yield from ["", f"=== Group {key} ==="] * (key is not None)
        if model.metrics[key]:
            query = f"SELECT {COEFFICIENT_COLUMNS} FROM {model.stored('coefficients')}"
            rows = model.engine.execute(f"{query} WHERE group_key IS NOT DISTINCT FROM ? ORDER BY position", [key])
            yield from _group(model, model.metrics[key], rows, "z" if math.isinf(df) else "t")
        yield from (f"Note: {note}" for group, note in notes if key and group == key)
    if len(model.design.keys) > _MOST_GROUPS:
        yield f"\n... and {len(model.design.keys) - _MOST_GROUPS:,} more groups, which are in model_coefficients."
    if model.equation:
        yield from ["", "Equation:", f"  {model.equation}"]
    yield from (f"\nNote: {note}" for group, note in notes if group is None)


def _group(model: Model, metrics: Mapping[str, float], rows: list[tuple[Any, ...]], letter: str) -> Iterator[str]:
    if QUARTILES[0] in metrics:
        is_weighted = model.design.spec.weights or "variance_parameters" in metrics
        yield "\n" + ("Deviance " if model.link != "identity" else "Weighted " if is_weighted else "") + "Residuals:"
        yield from _aligned([["", "Min", "1Q", "Median", "3Q", "Max"], ["", *(_number(metrics[q]) for q in QUARTILES)]])
    if any(row[2] is not None for row in rows):
        yield "\nCoefficients:"
        table = [["", "Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)", ""]]
        for _, term, estimate, error, statistic, p, *_ in rows[:_MOST_TERMS]:
            stars = "" if p is None else next(mark for limit, mark in _STARS if p < limit)
            p_text = "<2e-16" if p is not None and p < 2e-16 else _number(p, 3)
            table.append([term, _number(estimate, 6), _number(error, 5), _number(statistic), p_text, f"{stars:3}"])
        yield from _aligned(table)
        if len(rows) > _MOST_TERMS:
            yield f"... and {len(rows) - _MOST_TERMS:,} more, which are in model_coefficients."
        yield "---\nSignif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
    yield ""
    known = {
        **metrics,
        "df_model": metrics["n"] - metrics.get("df_residual", math.nan) - model.design.spec.formula.intercept,
    }
    shown = {"n", "n_dropped", *QUARTILES}
    for line in _LINES:
        names = {part.partition(":")[0] for part in line.split("{")[1:]}
        if names <= known.keys():
            shown |= names
            yield line.format(**known)
    if others := [f"{name}: {_number(value)}" for name, value in metrics.items() if name not in shown]:
        yield ",  ".join(others)


_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."), (math.inf, ""))


def _number(value: float | None, digits: int = 4) -> str:
    return "NA" if value is None else f"{value:.{digits}g}"


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for first, *rest in rows:
        yield "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
