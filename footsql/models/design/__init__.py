"""From a formula and a query to the columns of a model matrix."""
