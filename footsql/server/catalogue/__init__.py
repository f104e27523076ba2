"""What PostgreSQL clients expect to find: `pg_catalog`, `information_schema`, and their spellings of SQL."""
