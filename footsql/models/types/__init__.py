"""The built-in model types. Importing this registers them."""

from footsql.models.types import boosted, ordered, regression, resistant

__all__ = ["boosted", "ordered", "regression", "resistant"]
