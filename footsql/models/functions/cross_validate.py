"""`cross_validate`: k-fold cross-validation.

Each fold is predicted by a fit on the others or, in order of time, on the earlier ones. The predictions are pooled and
scored once, rather than fold by fold, so a fold with few events has no undue say.
See Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, 7.10.
"""

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError, counted
from footsql.formula.variables import Binder
from footsql.models.design.levels import label_sql
from footsql.models.design.spec import row_hash
from footsql.models.fitting.steps import fit_model
from footsql.models.functions.evaluate import score_rows
from footsql.models.functions.outcomes import check_scorable, pooled, read_outcomes
from footsql.models.registry import table_function
from footsql.models.store.equation import Equation
from footsql.models.store.model import Model
from footsql.stats.arrays import Ints

MAX_FOLDS = 1000


@table_function
def cross_validate(
    engine: Engine,
    model: Model,
    *,
    folds: int = 5,
    keep_together: str | None = None,
    order_by: str | None = None,
    seed: int = 0,
) -> str:
    """How well the model predicts training rows that it was not fitted on. Each fold estimates everything anew."""
    if not 2 <= folds <= MAX_FOLDS:
        raise ModelError(f"folds must be from 2 to {MAX_FOLDS:,}.", about="folds")
    if order_by and keep_together:
        raise ModelError("Give order_by or keep_together, not both. Rows of one time stay together.", about="order_by")
    check_scorable(model)
    source = model.training_rows()
    if order_by:
        fold_of_row = _folds_in_order(engine, source, folds, order_by)
    else:
        fold_of_row = _assign_folds(engine, source, folds, keep_together, seed)
    trains_on = "<" if order_by else "<>"
    fold_table = engine.register({"footsql fold": fold_of_row})
    rows = f'SELECT * EXCLUDE ("footsql fold") FROM {source} POSITIONAL JOIN {fold_table}'
    parts = []
    for fold in range(folds):
        training = Source(f'{rows} WHERE "footsql fold" {trains_on} {fold}')
        held_out = Source(f'{rows} WHERE "footsql fold" = {fold}')
        try:
            fitted = fit_model(engine, model.recipe, training)
        except ModelError as error:
            which = "On the rows before" if order_by else "Without"
            raise ModelError(f"{which} fold {fold + 1} the model cannot be fitted. {error.message}") from error
        prediction = Equation(engine, fitted).prediction()
        parts.append(read_outcomes(engine, model, held_out, prediction))
    return score_rows(engine, model, pooled(parts))


def _folds_in_order(engine: Engine, source: Source, folds: int, order_by: str) -> Ints:
    """Cut the distinct times into runs of equal length. The first run is fold -1, which is only trained on."""
    binder = Binder(engine, source)
    variable = binder.variable(binder.quoted(order_by), "factor")
    time = f"nullif({variable.sql}, 'NaN')" if variable.type_id in ("float", "double") else variable.sql
    query = f"""
        SELECT if(time IS NULL, -1, dense_rank() OVER (ORDER BY time NULLS LAST) - 1) AS rank
        FROM (SELECT {time} AS time, row_number() OVER () AS position FROM {source}) ORDER BY position"""
    ranks = np.asarray(engine.query(query).fetchnumpy()["rank"])
    if missing := np.count_nonzero(ranks < 0):
        message = f"{order_by} is missing in {counted(int(missing), 'row')}. Leave them out of the model's query."
        raise ModelError(message, about="order_by")
    times = int(ranks.max()) + 1
    if times <= folds:
        message = f"{order_by} has {counted(times, 'value')}, and {folds} folds need {folds + 1}. Use fewer folds."
        raise ModelError(message, about="order_by")
    fold_of_row: Ints = ranks * (folds + 1) // times - 1
    unscored = counted(int(np.count_nonzero(fold_of_row < 0)), "row")
    engine.note(f"Each fold is predicted from earlier rows only, so the first {unscored} are not scored.")
    return fold_of_row


def _assign_folds(engine: Engine, source: Source, folds: int, keep_together: str | None, seed: int) -> Ints:
    """Return each row's fold, from 0.

    A unit is the rows that share a value of `keep_together`, or else a match, or else one row. Units are dealt out in
    the order of a seeded hash of their values, so that a row's position plays no part.
    """
    binder = Binder(engine, source)
    if unit := keep_together or binder.columns.get("match_id"):
        variable = binder.variable(binder.quoted(unit), "factor")
        hashes = _hashes(engine, source, label_sql(variable), seed)
        units, unit_of_row = np.unique(hashes, return_inverse=True)
        if len(units) >= folds:
            return unit_of_row % folds
        if keep_together:
            message = f"{unit} has {counted(len(units), 'value')}, too few for {folds} folds. Use fewer folds."
            raise ModelError(message, about="keep_together")
    whole_row = row_hash(binder, list(binder.types))
    hashes = _hashes(engine, source, whole_row, seed)
    if len(hashes) < folds:
        raise ModelError(f"{counted(len(hashes), 'row')} cannot make {folds} folds. Use fewer folds.", about="folds")
    # Identical rows are interchangeable, so the order among them does not matter.
    ranks = np.argsort(np.argsort(hashes))
    return ranks % folds


def _hashes(engine: Engine, source: Source, sql: str, seed: int) -> Ints:
    query = f"SELECT hash(hash({sql}, {seed})) AS h FROM {source}"
    return np.asarray(engine.query(query).fetchnumpy()["h"])
