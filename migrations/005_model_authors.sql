-- Each version of a model names the server account that wrote its SQL, as that SQL keeps the account's rights.

ALTER TABLE model_store.versions ADD COLUMN author VARCHAR;  -- NULL is the database's owner

UPDATE model_store.versions SET author = owned.account
FROM (
    SELECT model, account
    FROM (SELECT model, min(fitted_at) AS first_fitted_at FROM model_store.versions GROUP BY model)
    JOIN footsql_meta.model_owners USING (model, first_fitted_at)
) AS owned
WHERE versions.model = owned.model;

DROP TABLE footsql_meta.model_owners;
