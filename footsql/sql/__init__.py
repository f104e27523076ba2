"""Finds footsql's statements and calls in SQL text, by token. A user's query is spliced, never regenerated."""
