-- The database's objects, under PostgreSQL's names and ids. The views that clients see are made from these.
-- An id is a UINTEGER, which travels as PostgreSQL's oid.

CREATE MACRO session() AS
    getvariable('footsql_session')::STRUCT("user" VARCHAR, pid INTEGER, names VARCHAR[], "values" VARCHAR[]);

-- A macro's body is bound where it is called, so these go by their full names.
CREATE MACRO home() AS system.main.current_database();

CREATE VIEW schemas AS
SELECT if(schema_name = 'main', 2200, oid)::UINTEGER AS id, if(schema_name = 'main', 'public', schema_name) AS name,
       database_name, schema_name
FROM duckdb_schemas()
WHERE database_name = footsql_pg.main.home() AND schema_name NOT IN ('footsql_meta', 'model_store')
UNION ALL
VALUES (11::UINTEGER, 'pg_catalog', NULL, NULL), (13::UINTEGER, 'information_schema', NULL, NULL),
       (99::UINTEGER, 'pg_temp_1', 'temp', 'main');

CREATE VIEW relations AS
SELECT r.id::UINTEGER AS id, r.name, r.kind, r.row_count, r.definition, s.id AS schema_id, s.name AS schema,
       nullif(regexp_replace(r.comment, footsql_pg.main.owner_mark(), ''), '') AS comment,
       coalesce(nullif(regexp_extract(r.comment, footsql_pg.main.owner_mark(), 1), ''), 'footsql') AS owner
FROM (
    SELECT table_oid AS id, table_name AS name, 'r' AS kind, estimated_size AS row_count, NULL AS definition,
           comment, database_name, schema_name
    FROM duckdb_tables()
    UNION ALL
    SELECT view_oid, view_name, 'v', -1, regexp_replace(sql, '(?s)^CREATE .*? AS ', ''),
           comment, database_name, schema_name
    FROM duckdb_views() WHERE NOT internal
) r
JOIN footsql_pg.main.schemas s USING (database_name, schema_name)
WHERE NOT (s.id = 99 AND starts_with(r.name, 'footsql_'));

CREATE MACRO role_id(role_name) AS if(role_name = 'footsql', 10, 3000000000 + hash(role_name) % 1000000000)::UINTEGER;

-- The type follows the rule of pg_type() in values/types.py.
CREATE VIEW fields AS
WITH typed AS (
    SELECT *, regexp_replace(data_type, '\[\d*\]$', '') AS element FROM duckdb_columns() WHERE NOT internal
)
SELECT r.id AS relation_id, r.name AS relation, r.schema, c.column_name AS name, c.column_index::SMALLINT AS position,
       c.is_nullable, c.column_default, c.comment,
       CASE WHEN c.element LIKE '%]' OR n.is_nested THEN 114 WHEN c.element = c.data_type THEN t.id ELSE t.array_id
       END::UINTEGER AS type_id,
       if(c.data_type LIKE 'DECIMAL(%)', (c.numeric_precision << 16) + c.numeric_scale + 4, -1)::INTEGER AS modifier
FROM typed c
JOIN footsql_pg.main.relations r ON r.id = c.table_oid
LEFT JOIN footsql_pg.main.type_names n ON n.duckdb_name = split_part(c.element, '(', 1)
JOIN footsql_pg.main.types t ON t.id = coalesce(n.id, 25);

-- A key's index shares its id.
CREATE VIEW keys AS
WITH listed AS (
    SELECT c.*, r.id AS relation_id, r.schema_id, r.schema,
           1000000000 + r.id % 10000000 * 100 + row_number() OVER (PARTITION BY r.id ORDER BY constraint_index) AS id,
           list_transform(constraint_column_indexes, lambda i: (i + 1)::SMALLINT) AS positions
    FROM duckdb_constraints() c JOIN footsql_pg.main.relations r ON r.id = c.table_oid
    WHERE constraint_type <> 'NOT NULL'
)
SELECT k.id::UINTEGER AS id, k.constraint_name AS name, k.constraint_type AS kind, k.relation_id,
       k.table_name AS relation, k.schema_id, k.schema, k.constraint_column_names AS columns, k.positions,
       regexp_replace(k.constraint_text, '^(PRIMARY KEY|UNIQUE|CHECK)\(', '\1 (') AS definition,
       k.constraint_type IN ('PRIMARY KEY', 'UNIQUE') AS is_unique,
       target.id::UINTEGER AS target_key_id, target.relation_id AS target_id, target.positions AS target_positions
FROM listed k
LEFT JOIN listed target
    ON k.constraint_type = 'FOREIGN KEY' AND target.constraint_type IN ('PRIMARY KEY', 'UNIQUE')
    AND target.schema_id = k.schema_id AND target.table_name = k.referenced_table
    AND target.constraint_column_names = k.referenced_column_names;

CREATE VIEW indexes AS
SELECT id, name, relation_id, relation, schema_id, schema, columns, positions, true AS is_unique,
       kind = 'PRIMARY KEY' AS is_primary
FROM footsql_pg.main.keys WHERE is_unique
UNION ALL
SELECT index_oid::UINTEGER, index_name, r.id, r.name, r.schema_id, r.schema,
       list_transform(i.expressions::VARCHAR[], lambda e: trim(e, '"')) AS columns,
       list_transform(columns, lambda c: coalesce(list_position(f.names, c), 0)::SMALLINT), i.is_unique, false
FROM duckdb_indexes() i
JOIN footsql_pg.main.relations r ON r.id = i.table_oid
JOIN (SELECT table_oid, list(column_name ORDER BY column_index) AS names FROM duckdb_columns() GROUP BY ALL) f
    USING (table_oid);

CREATE TABLE system_tables AS
FROM (VALUES (1247, 'pg_type'), (1249, 'pg_attribute'), (1255, 'pg_proc'), (1259, 'pg_class'), (1262, 'pg_database'),
             (2606, 'pg_constraint'), (2615, 'pg_namespace'), (3079, 'pg_extension')) AS _(id, name);
