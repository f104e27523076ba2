"""Works out a design from the training rows: the groups, the levels and cells seen, and the bases' constants."""

import math
from collections.abc import Sequence

import numpy as np

from footsql.engine import Engine
from footsql.errors import ModelError, counted, suggest
from footsql.formula.variables import Variable
from footsql.models.design.design import Design, Factors, basis_of
from footsql.models.design.model_frame import GROUP, ModelFrame, key
from footsql.stats.arrays import Floats, Ints
from footsql.stats.bases import Basis, TooFewValues
from footsql.stats.stopping import checkpoint

MAX_COLUMNS = 10_000
MAX_GROUPS = 1_000_000


def survey(engine: Engine, frame: ModelFrame) -> tuple[Design, dict[str, Ints]]:
    """Return the design and, for the groups and each factor, the place of each of the frame's codes."""
    formula = frame.spec.formula
    groups: Sequence[Sequence[str]] = [()]
    places: dict[str, Ints] = {}
    if frame.spec.groups:
        count = len(frame.encoders[GROUP].codes)
        if count > MAX_GROUPS:
            raise ModelError(f"group_by gives {count:,} groups, and the limit is {MAX_GROUPS:,}. Use coarser groups.")
        groups, places[GROUP] = frame.encoders[GROUP].sorted_levels(engine, np.arange(count))

    levels = {}
    for index, variable in enumerate(formula.variables):
        if variable.is_factor:
            levels[index], places[f"{index}"] = factor_levels(engine, frame, variable)
    sets = {(index,) for index in levels} | {formula.factors(term) for term in formula.terms}
    cells = {factors: _cells(frame, factors, places, len(groups)) for factors in sorted(sets - {()})}
    cells[()] = np.arange(len(groups))[:, None]
    constants = {
        index: _constants(frame, variable, basis, places.get(GROUP), len(groups))
        for index, variable in enumerate(formula.variables)
        if (basis := basis_of(variable))
    }
    design = Design(frame.spec, groups, levels, cells, constants)
    if design.starts[-1].max(initial=0) > MAX_COLUMNS:
        widths = np.diff(design.starts, axis=0).max(axis=1)
        raise _too_wide(formula.terms[int(widths.argmax())].label, int(widths.max()))
    return design, places


def factor_levels(engine: Engine, frame: ModelFrame, variable: Variable) -> tuple[list[str], Ints]:
    """The levels in the rows that were kept, the reference first, and each code's place among them."""
    encoder = frame.encoders[key(variable)]
    used = np.full(len(encoder.codes), frame.rows == frame.read)
    for chunk in frame.chunks() if frame.rows < frame.read else ():
        used[chunk[key(variable)]] = True
    found, places = encoder.sorted_levels(engine, np.flatnonzero(used))
    labels = [label for (label,) in found]
    if (reference := variable.options.get("ref")) is not None:
        if reference not in labels:
            message = f"{variable.label}: the rows have no level '{reference}'.{suggest(reference, labels)}"
            raise ModelError(message, about=variable.label)
        place = labels.index(reference)
        labels.insert(0, labels.pop(place))
        places = np.where(places == place, 0, places + ((places >= 0) & (places < place)))
    return labels, places


def _cells(frame: ModelFrame, factors: Factors, places: dict[str, Ints], group_count: int) -> Ints:
    variables = frame.spec.formula.variables
    shape = (group_count, *(int(places[f"{index}"].max()) + 1 for index in factors))
    if group_count == 1 and len(factors) == 1:
        return np.column_stack([np.zeros(shape[1], int), np.arange(shape[1])])
    if math.prod(shape) >= 2**62:
        raise _too_wide(":".join(variables[index].label for index in factors), math.prod(shape[1:]))
    seen = [np.empty(0, int)]
    for chunk in frame.chunks():
        checkpoint()
        levels = [places[f"{index}"][chunk[key(variables[index])]] for index in factors]
        group = places[GROUP][chunk[GROUP]] if GROUP in chunk else np.zeros_like(levels[0])
        seen.append(np.unique(np.ravel_multi_index((group, *levels), shape)))
    return np.column_stack(np.unravel_index(np.unique(np.concatenate(seen)), shape))


def _constants(
    frame: ModelFrame, variable: Variable, basis: Basis, group_places: Ints | None, group_count: int
) -> Floats:
    """NaN for a group with too few distinct values."""
    values, codes = zip(*frame.basis_values[key(variable)])
    parts = [np.concatenate(values)]
    if group_places is not None:
        groups = group_places[np.concatenate(codes)] + 1  # rows with no group come first
        ends = np.cumsum(np.bincount(groups, minlength=group_count + 1))
        parts = np.split(parts[0][np.argsort(groups, kind="stable")], ends[:-1])[1:]
    constants = np.full((group_count, basis.width), np.nan)
    for group, part in enumerate(parts):
        checkpoint()
        try:
            constants[group] = basis.constants(finite) if len(finite := part[np.isfinite(part)]) else np.nan
        except TooFewValues:
            continue
    return constants


def _too_wide(label: str, width: int) -> ModelError:
    return ModelError(
        f"A model may have {MAX_COLUMNS:,} coefficients, and '{label}' alone has {counted(width, 'column')}. "
        "If it holds numbers as text, cast it with ::DOUBLE. Otherwise merge its rare levels.",
        about=label,
    )
