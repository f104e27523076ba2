"""PostgreSQL's types, and values in their text and binary formats."""
