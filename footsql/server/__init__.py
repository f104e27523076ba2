"""Serves a database over the PostgreSQL protocol. `listener.Server` is the way in.

`protocol` speaks to a client, `session` runs its statements, `values` converts rows and parameters, `access` decides
what an account may do, `catalogue` makes DuckDB look like PostgreSQL, and `owner` carries the other commands.

To follow a query, read `Conversation._query` in `protocol`, and then `Session.run`.
"""
