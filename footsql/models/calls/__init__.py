"""From a call in SQL to a registered Python function: its arguments, and a query for its rows."""
