"""What a model can do, and the refusal of a function that needs more.

A type declares its abilities. A saved version has those that its fit bears out: without a covariance, for one, there
are no intervals.
"""

from typing import Literal, get_args

Ability = Literal[
    "sql",  # a macro scores a row
    "equation",  # the macro is the formula's terms times the coefficients, on the scale of a link
    "intervals",  # confidence intervals for a prediction
    "prediction_intervals",  # intervals for one new response
    "residuals",  # it predicts one number, to set against a numeric response
    "mean",  # that number is the response's mean, so the residuals average zero
    "levels",  # it predicts the chance of each of several ordered outcomes
    "likelihood",  # its metrics have a log-likelihood, by which it can be compared with others
    "influence",  # it runs on footsql's solver, which knows each row's leverage
]
ABILITIES: frozenset[Ability] = frozenset(get_args(Ability))

_REFUSALS: dict[Ability, str] = {
    "sql": "'{model}' cannot predict, as its type, {type}, gives no SQL.",
    "equation": "{function}() needs a model that is one equation, and '{model}' is of type {type}.",
    "intervals": "The type {type} gives no intervals. Leave interval out.",
    "prediction_intervals": (
        "A prediction interval needs normal errors, which the type {type} does not have. "
        "Use interval := 'confidence' for the mean."
    ),
    "residuals": "{function}() needs one predicted number, but the type {type} predicts no single number.",
    "mean": "{function}() needs a model of the mean, which the type {type} is not.",
    "levels": "{function}() needs a model of ordered outcomes, which the type {type} is not.",
    "likelihood": "{function}() needs a likelihood, which '{model}' does not have.",
    "influence": "{function}() needs each row's leverage, which the type {type} does not give.",
}


def refusal(ability: Ability, *, function: str, model: str, model_type: str) -> str:
    return _REFUSALS[ability].format(function=function, model=model, type=model_type)
