-- The loads whose files today's readers may read differently. Loading such a file again replaces its load.
-- A release that changes a reader fills this again, in its own migration.
CREATE TABLE footsql_meta.outdated_loads AS SELECT load_id FROM loads WHERE kind <> 'table';
