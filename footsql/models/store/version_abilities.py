"""What a saved version can do: the abilities that its type declares, and that its fit bears out."""

from footsql.models.abilities import ABILITIES, Ability
from footsql.models.discovery import find
from footsql.models.registry import ModelType
from footsql.models.store.version import SavedVersion


def declared(saved: SavedVersion) -> frozenset[Ability]:
    """Return its type's abilities. A plug-in that declares none, or is not loaded, is judged by its Fit."""
    kind = find(saved.model_type)
    runs_on_solver = False
    if isinstance(kind, ModelType):
        if kind.abilities is not None:
            return kind.abilities
        runs_on_solver = kind.takes == "blocks"
    unproven: set[Ability] = set()
    if saved.link is None:  # its macro may give anything
        unproven |= {"residuals", "mean"}
    if not runs_on_solver:
        unproven.add("influence")
    return ABILITIES - unproven


def bears_out(saved: SavedVersion, ability: Ability) -> bool:
    """Whether what the ability needs was saved with this version."""
    record = saved.record
    match ability:
        case "sql":
            return record.has_macro
        case "equation":
            return bool(record.link and saved.formula and record.is_equation)
        case "intervals":
            return record.bounds_sql is not None
        case "prediction_intervals":
            return record.bounds_sql is not None and record.noise_sql is not None
        case "influence" if record.spec.formula.random:
            return False
        case "residuals" | "mean" | "influence":
            response = record.spec.formula.response
            is_numeric = response is not None and not response.is_factor
            return record.has_macro and is_numeric
        case "levels":
            return bool(saved.levels)
        case "likelihood":
            return any("log_likelihood" in metrics for metrics in saved.metrics.values())
