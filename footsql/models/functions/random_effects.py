"""`random_effects` and `variance_components`: lme4's `ranef` and `VarCorr`."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from footsql.engine import Engine
from footsql.errors import ModelError
from footsql.formula.random_terms import RandomTerm
from footsql.models.fitting.states import MixedState
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query


@table_function
def random_effects(engine: Engine, model: Model) -> str:
    """Each level's effect, shrunk towards zero by as much as its rows leave in doubt."""
    from scipy.special import ndtri

    formula = model.design.spec.formula
    parts = defaultdict(list)
    for group, state in _states(model, "random_effects"):
        for term, own in zip(formula.random, state.effects):
            labels = _level_labels(model, term, group)
            for name, estimates, std_errors in zip(term.names(formula.variables), own.estimates.T, own.std_errors.T):
                shared = {"group_key": model.design.keys[group], "factor": term.label, "term": name}
                for column, value in shared.items():
                    parts[column].append(np.full(len(labels), value, object))
                parts["level"].append(np.array(labels, object))
                parts["estimate"].append(estimates)
                parts["std_error"].append(std_errors)
                parts["n"].append(own.counts)
    columns = {name: np.concatenate(arrays) for name, arrays in parts.items()}
    margin = columns["std_error"] * ndtri((1 + model.confidence) / 2)
    columns["conf_low"] = columns["estimate"] - margin
    columns["conf_high"] = columns["estimate"] + margin
    texts = {name: columns[name] for name in ("group_key", "factor", "level", "term")}
    numbers = {name: columns[name] for name in ("estimate", "std_error", "conf_low", "conf_high", "n")}
    return rows_query(engine, texts, numbers)


@table_function
def variance_components(engine: Engine, model: Model) -> str:
    """How much each effect varies between levels. A row with an `other_term` has a correlation instead."""
    formula = model.design.spec.formula
    rows: list[tuple[str | None, str, str | None, str | None, float, float]] = []
    for group, state in _states(model, "variance_components"):
        key = model.design.keys[group]
        for term, own in zip(formula.random, state.effects):
            names = term.names(formula.variables)
            for name, variance in zip(names, np.diag(own.covariance)):
                rows.append((key, term.label, name, None, np.sqrt(variance), np.nan))
            for block in term.blocks:
                for first, second in combinations(map(term.slopes.index, block), 2):
                    rows.append((key, term.label, names[first], names[second], np.nan, own.correlation[first, second]))
        if "sigma" in model.metrics[key]:
            rows.append((key, "Residual", None, None, model.metrics[key]["sigma"], np.nan))
    *labels, std_devs, correlations = zip(*rows)
    texts = dict(zip(("group_key", "factor", "term", "other_term"), labels))
    return rows_query(engine, texts, {"std_dev": std_devs, "correlation": correlations})


def _states(model: Model, function: str) -> Iterator[tuple[int, MixedState]]:
    if not model.design.spec.formula.random:
        message = f"{function}() needs a model with a random effect, such as (1 | player). '{model.label}' has none."
        raise ModelError(message, about=model.name)
    for group, stored in enumerate(model.record.states):
        if state := MixedState.from_json(stored):
            yield group, state


def _level_labels(model: Model, term: RandomTerm, group: int) -> list[str]:
    design = model.design
    cells = design.cells[term.factors]
    start, end = np.searchsorted(cells[:, 0], [group, group + 1])
    labels = [design.levels[index] for index in term.factors]
    return [":".join(own[level] for own, level in zip(labels, cell)) for cell in cells[start:end, 1:].tolist()]
