"""`coefficients` and `diagnostics`: a model's rows of the result tables, with its groups as columns."""

from footsql.models.registry import table_function
from footsql.models.store.group_columns import group_columns
from footsql.models.store.model import Model
from footsql.models.store.result_rows import COEFFICIENT_COLUMNS
from footsql.sql.quoting import literal


@table_function(in_views=True)
def coefficients(model: Model) -> str:
    """The model's rows of `model_coefficients`, after a column for each of its `group_by`."""
    return _with_groups(model, "coefficients", COEFFICIENT_COLUMNS)


@table_function(in_views=True)
def diagnostics(model: Model) -> str:
    """The model's rows of `model_diagnostics`, after a column for each of its `group_by`."""
    return _with_groups(model, "diagnostics", "group_key, metric, value")


def _with_groups(model: Model, table: str, columns: str) -> str:
    rows = model.stored(table) if model.pinned else f"main.model_{table} WHERE model = {literal(model.name)}"
    return f"SELECT {', '.join([*group_columns(model), columns])} FROM {rows}"
