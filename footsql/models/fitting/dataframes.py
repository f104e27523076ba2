"""A group as the arguments of a type that takes DataFrames."""

import pandas as pd

from footsql.models.fitting.group import Group


def matrix_and_response(group: Group) -> tuple[pd.DataFrame, pd.Series]:
    """`x`, with each column's SQL in `attrs['sql']`, and `y`."""
    x = pd.DataFrame(group.x, columns=group.names, copy=False)
    x.attrs["sql"] = group.sql
    response = group.response
    if not response.is_factor:
        return x, pd.Series(group.y, name=response.label)
    labels, codes = group.text_response()
    levels = pd.Categorical.from_codes(codes, labels, ordered=response.type_id == "enum")
    return x, pd.Series(levels, name=response.label)


def own_rows(all_rows: pd.DataFrame, group: Group) -> tuple[pd.DataFrame]:
    return (all_rows.iloc[group.joined("rows")].reset_index(drop=True),)
