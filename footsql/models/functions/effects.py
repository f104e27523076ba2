"""`effects`: each coefficient as a ratio, and each column's average effect on the prediction itself."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from footsql.engine import Engine, Source
from footsql.models.design.model_frame import read_frame
from footsql.models.design.model_matrix import SPARSE_FROM
from footsql.models.fitting import footprint
from footsql.models.fitting.estimates import Estimates
from footsql.models.fitting.training import prepare_training
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.models.store.result_rows import rows_query
from footsql.sql.quoting import identifier, literal
from footsql.stats.arrays import Floats
from footsql.stats.families import FAMILIES
from footsql.stats.influence import average_prediction, variance_inflation
from footsql.stats.stopping import checkpoint

_RATIOS = {"logit": "odds ratio", "log": "rate ratio"}
Averages = dict[int, Floats]  # by group: the mean prediction, and then its gradient by the coefficients


@table_function
def effects(engine: Engine, model: Model) -> str:
    """One row a coefficient, and one for each column that enters only through other terms, as x does in log(x)."""
    from scipy.special import stdtrit

    engine.keep(footprint.of_saved(model.design))
    estimates = model.estimates("effects")
    source = model.training_rows()
    found: dict[tuple[int, str], list[float]] = {}
    for group, name, change in _Changes(engine, estimates, source, model).all():
        checkpoint()
        fit = estimates.fits[group]
        assert fit is not None
        error = np.nan if fit.covariance_root is None else float(np.linalg.norm(change[1:] @ fit.covariance_root))
        margin = error * stdtrit(fit.df, (1 + model.confidence) / 2)
        found[group, name] = [change[0], error, change[0] - margin, change[0] + margin]
    labels = ["marginal_effect", "marginal_std_error", "marginal_low", "marginal_high"]
    texts = {"group_key": [model.design.keys[group] for group, _ in found], "term": [name for _, name in found]}
    marginal = rows_query(engine, texts, dict(zip(labels, np.reshape(list(found.values()), (-1, 4)).T)))

    inflation = np.full(len(estimates.values), np.nan)
    if model.design.spec.formula.intercept and model.can("influence") and not model.options.get("ridge"):
        refitted = model.refit(source)
        for groups, solution, _ in refitted.training.solutions:
            for group, values in zip(groups, variance_inflation(solution)):
                if estimates.fits[group]:
                    inflation[estimates.starts[group] : estimates.starts[group + 1]] = values
    vif = rows_query(engine, {}, {"position": np.arange(1, len(inflation) + 1), "vif": inflation})

    kind = _RATIOS.get(model.link or "")
    ratio, low, high = (
        f"exp({column})" if kind else "NULL::DOUBLE" for column in ("estimate", "conf_low", "conf_high")
    )
    return f"""
        SELECT coalesce(c.group_key, m.group_key) AS group_key, coalesce(c.term, m.term) AS term, estimate,
               {literal(kind)}::VARCHAR AS ratio_kind, {ratio} AS ratio, {low} AS ratio_low, {high} AS ratio_high,
               {", ".join(labels)}, vif
        FROM ({model.stored("coefficients")} JOIN ({vif}) USING (position)) AS c
        FULL JOIN ({marginal}) AS m ON c.term = m.term AND c.group_key IS NOT DISTINCT FROM m.group_key
        ORDER BY position, 1, 2"""


class _Changes:
    """Changes one column in every training row, and sees how the mean prediction moves, through all of its terms."""

    def __init__(self, engine: Engine, estimates: Estimates, source: Source, model: Model) -> None:
        self.engine, self.estimates, self.model = engine, estimates, model
        self.spec = replace(estimates.design.spec, ranged=[], row_hash="0::UBIGINT")
        self.types = engine.column_types(source)
        frame = read_frame(engine, source, self.spec, numbered=True)
        self.rows = frame.rows
        self.source = source
        if frame.rows < frame.read:  # a row that was left out must not come back when its gap is filled
            used = np.zeros(frame.read, bool)
            used[frame.positions()] = True
            flags = engine.register({"footsql used": used})
            self.source = Source(
                f'SELECT * EXCLUDE ("footsql used") FROM {source} POSITIONAL JOIN {flags} WHERE "footsql used"'
            )

    def all(self) -> Iterator[tuple[int, str, Floats]]:
        design, variables = self.estimates.design, self.spec.formula.variables
        fixed = {name for each in [*self.spec.groups, self.spec.weights] if each for name in each.columns}
        for column in dict.fromkeys(name for each in variables for name in each.columns if name not in fixed):
            users = [index for index, each in enumerate(variables) if column in each.columns]
            factors = [index for index in users if index in design.levels]
            if factors:
                if len(factors) == 1 and variables[factors[0]].sql == identifier(column):
                    yield from self._of_levels(column, factors[0])
            elif self.types[column].id == "boolean":
                yield from _differences(column, self._at(column, "true"), self._at(column, "false"))
            elif column in self.model.record.ranges and all(variables[i].type_id != "boolean" for i in users):
                is_plain = all(variables[index].sql == identifier(column) for index in users)
                yield from self._of_number(column, is_plain)

    def _of_levels(self, column: str, index: int) -> Iterator[tuple[int, str, Floats]]:
        design, variable = self.estimates.design, self.spec.formula.variables[index]
        labels = design.levels[index]
        # Every row must be able to take every level.
        sets = [factors for factors in design.cells if index in factors]
        cells = [len(design.groups) * np.prod([len(design.levels[each]) for each in factors]) for factors in sets]
        if len(labels) <= SPARSE_FROM and cells == [len(design.cells[factors]) for factors in sets]:
            reference, *others = (self._at(column, variable.level(literal(label))) for label in labels)
            for label, averages in zip(labels[1:], others):
                yield from _differences(f"{variable.label}[{label}]", averages, reference)

    def _of_number(self, column: str, is_plain: bool) -> Iterator[tuple[int, str, Floats]]:
        low, high = self.model.record.ranges[column]

        def slopes(step: float) -> list[tuple[int, str, Floats]]:
            above, below = (self._at(column, f"{identifier(column)} + {literal(each)}") for each in (step, -step))
            return [(group, name, change / (2 * step)) for group, name, change in _differences(column, above, below)]

        if high > low:
            step = (high - low) * 1e-6
            found = slopes(step)
            # A jump, as in floor(x), has no slope: its estimate changes with the step.
            checks = found if is_plain else slopes(step * 4)
            yield from (each for each, check in zip(found, checks) if np.isclose(each[2][0], check[2][0], 1e-3, 0))

    def _at(self, column: str, value: str) -> Averages:
        changed = Source(f"SELECT * REPLACE ({value} AS {identifier(column)}) FROM {self.source}")
        frame = read_frame(self.engine, changed, self.spec)
        if frame.rows < self.rows:  # the change left a term's domain, as at sqrt(0)
            return {}
        averages: Averages = {}
        training = prepare_training(self.engine, frame, self.estimates.design)
        for batch in training.batches():
            fits = [self.estimates.fits[group] for group in batch.groups]
            beta = np.array(
                [list(fit.coefficients.values()) if fit else np.zeros(len(batch.data.is_sparse)) for fit in fits]
            )
            found = average_prediction(batch.data, FAMILIES[self.model.link or ""], np.nan_to_num(beta))
            averages |= {int(group): values for group, fit, values in zip(batch.groups, fits, found) if fit}
        return averages


def _differences(name: str, after: Averages, before: Averages) -> Iterator[tuple[int, str, Floats]]:
    return ((group, name, after[group] - before[group]) for group in sorted(after.keys() & before.keys()))
