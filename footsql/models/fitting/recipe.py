"""What to fit, apart from the rows."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from footsql.models.calls.arguments import parameters
from footsql.models.registry import ModelType

CONFIDENCE = 0.95


def _option(name: str, annotation: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


_OF_EVERY_TYPE = [_option("group_by", list[str] | None), _option("confidence", float)]

_OF_THE_SOLVER = [_option(name, str | None) for name in ("weights", "se", "cluster")]

_OF_THE_SOLVER += [_option("ridge", float), _option("ridge_terms", list[str] | None)]


@dataclass(frozen=True)
class Recipe:
    """What to fit, apart from the rows."""

    kind: ModelType
    formula: str | None
    options: Mapping[str, Any]


def options_of(kind: ModelType) -> dict[str, inspect.Parameter]:
    """A type's options in SQL: its function's keyword-only parameters, and those that it shares with others."""
    own = {name: each for name, each in parameters(kind.function).items() if each.kind == each.KEYWORD_ONLY}
    if "weights" in own:  # a SQL expression, which reaches the function as an array
        own["weights"] = own["weights"].replace(annotation=str | None)
    shared = _OF_THE_SOLVER * (kind.takes == "blocks") + _OF_EVERY_TYPE
    return own | {each.name: each for each in shared if each.name not in own}
