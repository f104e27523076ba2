-- Saved models. Every version is kept in model_store; the views in main show the current one.

CREATE SCHEMA model;        -- the macros that score rows: model.NAME(row)
CREATE SCHEMA model_store;

CREATE TABLE model_store.versions (
    model VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    model_type VARCHAR NOT NULL,
    formula VARCHAR,
    options JSON NOT NULL,
    query VARCHAR NOT NULL,
    fitted_at TIMESTAMP NOT NULL,
    n BIGINT,
    equation VARCHAR,
    fingerprint VARCHAR NOT NULL,  -- of the training rows, to tell when they have changed
    details JSON NOT NULL,         -- the frozen design, and what the type wants to remember
    PRIMARY KEY (model, version)
);

-- Estimates do not compress, and trying takes most of the time of saving many groups.
CREATE TABLE model_store.coefficients (
    model VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    position INTEGER NOT NULL,     -- counts from 1 through all of a version's groups
    group_key VARCHAR,
    term VARCHAR NOT NULL,
    estimate DOUBLE USING COMPRESSION uncompressed,
    std_error DOUBLE USING COMPRESSION uncompressed,
    statistic DOUBLE USING COMPRESSION uncompressed,
    p_value DOUBLE USING COMPRESSION uncompressed,
    conf_low DOUBLE USING COMPRESSION uncompressed,
    conf_high DOUBLE USING COMPRESSION uncompressed,
    -- This term's row of L, where the covariance is L L'. Intervals computed from L keep twice the digits.
    covariance_root DOUBLE[] USING COMPRESSION uncompressed
);

CREATE TABLE model_store.diagnostics (
    model VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    group_key VARCHAR,
    metric VARCHAR NOT NULL,
    value DOUBLE USING COMPRESSION uncompressed
);

CREATE TABLE model_store.notes (
    model VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    group_key VARCHAR,
    note VARCHAR NOT NULL
);

CREATE VIEW model_versions AS
SELECT model, version, version = max(version) OVER (PARTITION BY model) AS is_current,
       model_type, formula, options, query, fitted_at, n, equation
FROM model_store.versions;

CREATE VIEW models AS
SELECT model, version, model_type, formula, options, query, fitted_at, n, equation
FROM model_versions
WHERE is_current;

CREATE VIEW model_coefficients AS
SELECT model, group_key, term, estimate, std_error, statistic, p_value, conf_low, conf_high
FROM model_store.coefficients SEMI JOIN models USING (model, version)
ORDER BY model, position;

CREATE VIEW model_diagnostics AS
SELECT model, group_key, metric, value
FROM model_store.diagnostics SEMI JOIN models USING (model, version);

CREATE VIEW model_notes AS
SELECT model, group_key, note
FROM model_store.notes SEMI JOIN models USING (model, version);

CREATE VIEW model_covariance AS
WITH terms AS (FROM model_store.coefficients SEMI JOIN models USING (model, version))
SELECT a.model, a.group_key, a.term, b.term AS other_term,
       list_dot_product(a.covariance_root, b.covariance_root) AS covariance
FROM terms a
JOIN terms b ON a.model = b.model AND a.group_key IS NOT DISTINCT FROM b.group_key
WHERE a.std_error IS NOT NULL AND b.std_error IS NOT NULL
  AND a.covariance_root IS NOT NULL AND b.covariance_root IS NOT NULL;

COMMENT ON VIEW models IS 'One row for each saved model, at its current version.';
COMMENT ON COLUMN models.model IS 'The name given in CREATE MODEL.';
COMMENT ON COLUMN models.version IS 'Starts at 1, and rises with each refit.';
COMMENT ON COLUMN models.model_type IS 'The type that fitted it, such as ols or logistic.';
COMMENT ON COLUMN models.formula IS 'The formula as typed. NULL for a type that takes none.';
COMMENT ON COLUMN models.options IS 'The options that were given.';
COMMENT ON COLUMN models.query IS 'The query that gives the training rows.';
COMMENT ON COLUMN models.fitted_at IS 'When it was fitted, in UTC.';
COMMENT ON COLUMN models.n IS 'The number of rows used, over all groups.';
COMMENT ON COLUMN models.equation IS 'The fitted equation, rounded for reading. NULL for a grouped model.';

COMMENT ON VIEW model_versions IS 'One row for each version of each model. Name an earlier one as ''name@2''.';
COMMENT ON COLUMN model_versions.model IS 'The model''s name.';
COMMENT ON COLUMN model_versions.version IS 'Starts at 1, and rises with each refit.';
COMMENT ON COLUMN model_versions.is_current IS 'True for the version that the plain name means.';
COMMENT ON COLUMN model_versions.model_type IS 'The type that fitted it, such as ols or logistic.';
COMMENT ON COLUMN model_versions.formula IS 'The formula as typed. NULL for a type that takes none.';
COMMENT ON COLUMN model_versions.options IS 'The options that were given.';
COMMENT ON COLUMN model_versions.query IS 'The query that gave the training rows.';
COMMENT ON COLUMN model_versions.fitted_at IS 'When it was fitted, in UTC.';
COMMENT ON COLUMN model_versions.n IS 'The number of rows used, over all groups.';
COMMENT ON COLUMN model_versions.equation IS 'The fitted equation, rounded for reading. NULL for a grouped model.';

COMMENT ON VIEW model_coefficients IS 'One row for each term of each model and group.';
COMMENT ON COLUMN model_coefficients.model IS 'The model''s name.';
COMMENT ON COLUMN model_coefficients.group_key IS 'The group, as a JSON object. NULL if the model has no groups.';
COMMENT ON COLUMN model_coefficients.term IS 'Such as (Intercept), distance^2, angle:distance or body_part[head].';
COMMENT ON COLUMN model_coefficients.estimate IS 'The coefficient. NULL if the term is collinear with earlier ones.';
COMMENT ON COLUMN model_coefficients.std_error IS 'Its standard error.';
COMMENT ON COLUMN model_coefficients.statistic IS 'The estimate over its standard error: t or z.';
COMMENT ON COLUMN model_coefficients.p_value IS 'Two-sided, against a coefficient of zero.';
COMMENT ON COLUMN model_coefficients.conf_low IS 'The lower end of the confidence interval, 95% by default.';
COMMENT ON COLUMN model_coefficients.conf_high IS 'The upper end of the confidence interval, 95% by default.';

COMMENT ON VIEW model_diagnostics IS 'One row for each measure of fit of each model and group.';
COMMENT ON COLUMN model_diagnostics.model IS 'The model''s name.';
COMMENT ON COLUMN model_diagnostics.group_key IS 'The group, as a JSON object. NULL if the model has no groups.';
COMMENT ON COLUMN model_diagnostics.metric IS 'Such as n, aic, r_squared or log_loss.';
COMMENT ON COLUMN model_diagnostics.value IS 'Its value on the training rows.';

COMMENT ON VIEW model_notes IS 'What a fit had to say: rows left out, collinear terms, groups that failed.';
COMMENT ON COLUMN model_notes.model IS 'The model''s name.';
COMMENT ON COLUMN model_notes.group_key IS 'The group, as a JSON object. NULL if the note is about the whole model.';
COMMENT ON COLUMN model_notes.note IS 'The note, as a sentence.';

COMMENT ON VIEW model_covariance IS 'One row for each pair of estimated terms of each model and group.';
COMMENT ON COLUMN model_covariance.model IS 'The model''s name.';
COMMENT ON COLUMN model_covariance.group_key IS 'The group, as a JSON object. NULL if the model has no groups.';
COMMENT ON COLUMN model_covariance.term IS 'The first term.';
COMMENT ON COLUMN model_covariance.other_term IS 'The second term.';
COMMENT ON COLUMN model_covariance.covariance IS 'The covariance of their estimates.';
