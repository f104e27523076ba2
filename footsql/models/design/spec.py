"""Everything that a fit reads from its query: the formula, and the weights, clusters and groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from footsql.errors import ModelError
from footsql.formula.terms import Formula, bind_formula
from footsql.formula.variables import NUMBERS, Binder, Variable
from footsql.models.registry import ModelType
from footsql.sql.quoting import identifier


@dataclass(frozen=True)
class Spec:
    formula: Formula
    weights: Variable | None = None
    cluster: Variable | None = None
    groups: Sequence[Variable] = ()
    ranged: Sequence[Variable] = field(default_factory=list)  # the numeric columns under the terms
    row_hash: str = "0::UBIGINT"  # SQL on the used columns; its sum tells when the data has changed

    @property
    def needed(self) -> list[Variable]:
        """A row that lacks any of these is left out."""
        formula = self.formula
        wanted = [formula.response, *formula.variables, *formula.offsets, self.weights, self.cluster]
        return [variable for variable in wanted if variable]


def bind_spec(binder: Binder, kind: ModelType, formula_text: str | None, options: Mapping[str, Any]) -> Spec:
    groups = [binder.variable(binder.quoted(text), "factor") for text in options.get("group_by") or ()]
    if len({group.label for group in groups}) < len(groups):
        raise ModelError("group_by names a column twice.", about="group_by")
    weights, cluster = (
        None if options.get(name) is None else binder.variable(binder.quoted(options[name]), role)
        for name, role in (("weights", "number"), ("cluster", "factor"))
    )
    if formula_text is None:
        return Spec(Formula(), weights, cluster, groups, row_hash=row_hash(binder, list(binder.types)))
    if options.get("ridge_terms") and not options.get("ridge"):
        raise ModelError("ridge_terms needs the size of the penalty too, such as ridge := 10.", about="ridge_terms")
    formula = bind_formula(
        binder,
        formula_text,
        text_response=kind.text_response,
        not_in_dot=[group.label for group in groups],
        shrink=options.get("ridge_terms") or bool(options.get("ridge")),
    )
    under_terms = dict.fromkeys(name for each in formula.variables if not each.is_factor for name in each.columns)
    ranged = [binder.variable(identifier(name)) for name in under_terms if binder.types[name].id in NUMBERS]
    used = [name for each in [*Spec(formula, weights, cluster).needed, *groups] for name in each.columns]
    return Spec(formula, weights, cluster, groups, ranged, row_hash(binder, list(dict.fromkeys(used))))


def row_hash(binder: Binder, columns: Sequence[str]) -> str:
    # A sum on several threads differs in its last digits from run to run, and FLOAT drops them.
    values = [
        f"TRY_CAST({identifier(name)} AS FLOAT)" if binder.types[name].id == "double" else identifier(name)
        for name in columns
    ]
    # DuckDB's hash of several values is nearly linear in each, so a swap between rows could cancel in the sum.
    return f"hash(hash({', '.join(values or ['0'])}))"
