"""Who may connect, and what they may run.

No single guard is enough, so there are three: DuckDB is locked away from files, a reader's transactions are
READ ONLY, and every piece of an account's SQL is vetted before DuckDB binds it.
"""
