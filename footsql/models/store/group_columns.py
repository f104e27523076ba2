"""A model's groups as columns of its result tables."""

from footsql.formula.variables import Variable
from footsql.models.store.version import SavedVersion
from footsql.sql.quoting import identifier, literal


def group_columns(model: SavedVersion) -> list[str]:
    """Return SQL for each column. It reads `group_key` by name, so it stays right if the groups change order."""
    columns = []
    for group in model.record.spec.groups:
        pointer = "/" + group.label.replace("~", "~0").replace("/", "~1")  # a JSON pointer's two escapes
        value = f"CAST(json_extract_string(group_key, {literal(pointer)}) AS {_column_type(group)})"
        columns.append(f"{value} AS {identifier(group.bare_column or group.label)}")
    return columns


def described_groups(model: SavedVersion) -> set[str]:
    """Return such as `season (VARCHAR)` for each. One version's columns can read another's rows if these agree."""
    return {f"{group.label} ({_column_type(group)})" for group in model.record.spec.groups}


def _column_type(group: Variable) -> str:
    return "VARCHAR" if group.type_id == "enum" else group.type
