-- Which server account made each model. A model with no row here is the database owner's.

CREATE TABLE footsql_meta.model_owners (
    model VARCHAR NOT NULL,
    first_fitted_at TIMESTAMP NOT NULL,  -- tells it from a later model of the same name
    account VARCHAR NOT NULL
);
