"""Large fits, from a DuckDB table to the estimates.

Each run gives standard errors and the deviance or the likelihood. footsql also computes its other diagnostics and saves
the model to disk, which the peers do not.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import footsql
from benchmarks.race import Race, Runner, race

X = [f"x{index}" for index in range(8)]
TERMS = " + ".join(X)


def simulate(db: footsql.Database, table: str, rows: int, seed: int = 0) -> None:
    """Eight correlated predictors on different scales, a response of each kind, groups of 400 and 1,000 players."""
    rng = np.random.default_rng(seed)
    common = rng.normal(size=rows)
    standard = [0.5 * common + rng.normal(size=rows) for _ in X]
    eta = sum(column * (index - 3) / 12 for index, column in enumerate(standard))
    player = rng.integers(0, 1000, rows)
    columns: dict[str, Any] = {
        name: column * (1 + index) + index for index, (name, column) in enumerate(zip(X, standard))
    }
    columns |= {
        "amount": eta + rng.normal(size=rows) * np.sqrt(2 + 0.2 * np.clip(standard[0], -4, 4)),
        "scored": (rng.random(rows) < 1 / (1 + np.exp(1.5 - eta))).astype(np.int32),
        "goals": rng.poisson(np.exp(eta / 2 + rng.normal(0, 0.2, 1000)[player])).astype(np.int32),
        "squad": rng.permutation(rows).astype(np.int32) // 400,
        "player": player,
    }
    db.register("simulated", columns)
    db.sql(f"CREATE TABLE {table} AS SELECT * REPLACE ('p' || player AS player) FROM simulated; CHECKPOINT")


def ours(db: footsql.Database, model: str, table: str) -> Runner:
    def run() -> Any:
        db.sql(f"CREATE OR REPLACE MODEL m USING {model} AS FROM {table}")
        return db.sql("SELECT estimate FROM model_coefficients WHERE term LIKE 'x_'").fetchall()

    return run


def frame(db: footsql.Database, table: str, *more: str) -> Any:
    """Through Arrow, which is DuckDB's quickest way to a DataFrame."""
    return db.engine.query(f"SELECT {', '.join([*X, *more])} FROM {table}").to_arrow_table().to_pandas()


def glm_peers(db: footsql.Database, family: str, response: str) -> dict[str, Runner]:
    import statsmodels.api as sm
    from glum import GeneralizedLinearRegressor
    from sklearn.linear_model import LogisticRegression, PoissonRegressor
    from sklearn.metrics import log_loss, mean_poisson_deviance

    def arrays() -> tuple[Any, Any]:
        rows = frame(db, "large", response)
        return rows[X].to_numpy(), rows[response].to_numpy(float)

    def with_glum() -> Any:
        x, y = arrays()
        model = GeneralizedLinearRegressor(family=family, alpha=0, solver="irls-ls", robust=False)
        model.fit(x, y, store_covariance_matrix=True).family_instance.deviance(y, model.predict(x))
        return model.coef_

    def with_sklearn() -> Any:
        """It has no standard errors, so they take a few lines of NumPy."""
        (x, y), settings = arrays(), {"solver": "newton-cholesky", "tol": 1e-6}
        if family == "binomial":
            model = LogisticRegression(C=np.inf, **settings).fit(x, y)
            log_loss(y, mean := model.predict_proba(x)[:, 1])
            weights = mean * (1 - mean)
        else:
            model = PoissonRegressor(alpha=0, **settings).fit(x, y)
            mean_poisson_deviance(y, weights := model.predict(x))
        sums = (weights @ x)[None]
        np.linalg.inv(np.block([[weights.sum(), sums], [sums.T, (x.T * weights) @ x]]))
        return model.coef_

    def with_statsmodels() -> Any:
        x, y = arrays()
        kind = sm.Logit if family == "binomial" else sm.Poisson
        return _slopes(kind(y, np.column_stack([np.ones(len(x)), x]), check_rank=False).fit(disp=False))

    return {"glum": with_glum, "scikit-learn": with_sklearn, "statsmodels": with_statsmodels}


def _slopes(fit: Any) -> Any:
    """statsmodels computes a result only when it is read."""
    assert np.isfinite([*fit.bse, fit.llf]).all()
    return fit.params[1:]


def linear_peers(db: footsql.Database, weighted: bool) -> dict[str, Runner]:
    """The regression of the squared residuals gives both the Breusch-Pagan test and the weights."""
    import pyfixest
    import statsmodels.api as sm

    def with_pyfixest() -> Any:
        rows, lean = frame(db, "large", "amount"), {"copy_data": False, "store_data": False}
        fit = pyfixest.feols(f"amount ~ {TERMS}", rows, **lean)
        rows["squares"] = fit.resid() ** 2
        variance = pyfixest.feols(f"squares ~ {TERMS}", rows, **lean)
        if weighted:
            rows["weight"] = 1 / (rows["squares"] - variance.resid())
            fit = pyfixest.feols(f"amount ~ {TERMS}", rows, weights="weight", **lean)
        return fit.coef()[X]

    def with_statsmodels() -> Any:
        rows = frame(db, "large", "amount")
        y, x = rows["amount"].to_numpy(), np.column_stack([np.ones(len(rows)), rows[X]])
        fit = sm.OLS(y, x, hasconst=True).fit(method="qr")
        variance = sm.OLS(fit.resid**2, x, hasconst=True).fit(method="qr")
        if weighted:
            fit = sm.WLS(y, x, weights=1 / variance.fittedvalues, hasconst=True).fit(method="qr")
        assert variance.rsquared > 0
        return _slopes(fit)

    return {"pyfixest": with_pyfixest, "statsmodels": with_statsmodels}


def large_fits(folder: Path) -> Iterator[Race]:
    with footsql.connect(folder / "large.duckdb") as db:
        simulate(db, "large", 5_000_000)
        for job, model, peers in [
            ("logistic", f"logistic('scored ~ {TERMS}')", glm_peers(db, "binomial", "scored")),
            ("Poisson", f"poisson('goals ~ {TERMS}')", glm_peers(db, "poisson", "goals")),
            ("OLS with Breusch-Pagan", f"ols('amount ~ {TERMS}')", linear_peers(db, weighted=False)),
            ("WLS with estimated weights", f"wls('amount ~ {TERMS}')", linear_peers(db, weighted=True)),
        ]:
            yield race(f"{job}, 5M rows x 8 terms", {"footsql": ours(db, model, "large"), **peers})


def many_fits(folder: Path) -> Iterator[Race]:
    import statsmodels.api as sm

    def with_statsmodels() -> Any:
        rows = frame(db, "squads", "scored", "squad").sort_values("squad", kind="stable")
        x = np.column_stack([np.ones(len(rows)), rows[X]]).reshape(-1, 400, 9)
        fits = (
            sm.Logit(y, x, check_rank=False).fit(disp=False)
            for y, x in zip(rows["scored"].to_numpy().reshape(-1, 400), x)
        )
        return list(map(_slopes, fits))

    with footsql.connect(folder / "squads.duckdb") as db:
        simulate(db, "squads", 2_000_000)
        model = f"logistic('scored ~ {TERMS}', group_by := 'squad')"
        yield race(
            "5,000 logistic fits of 400 rows", {"footsql": ours(db, model, "squads"), "statsmodels": with_statsmodels}
        )


def many_levels(folder: Path) -> Iterator[Race]:
    import pyfixest
    from glum import GeneralizedLinearRegressor

    def with_glum() -> Any:
        rows = frame(db, "players", "goals", "player").astype({"player": "category"})
        model = GeneralizedLinearRegressor(family="poisson", alpha=0, solver="irls-ls", drop_first=True, robust=False)
        return model.fit(rows[[*X, "player"]], rows["goals"], store_covariance_matrix=True).coef_[:8]

    def with_pyfixest() -> Any:
        rows = frame(db, "players", "goals", "player").astype({"player": "category"})
        lean = {"copy_data": False, "store_data": False, "separation_check": []}
        return pyfixest.fepois(f"goals ~ {TERMS} | player", rows, vcov="iid", **lean).coef()[X]

    with footsql.connect(folder / "players.duckdb") as db:
        simulate(db, "players", 1_000_000)
        runners = {"footsql": ours(db, f"poisson('goals ~ {TERMS} + player')", "players")}
        yield race(
            "Poisson, 1M rows, 8 terms and a 1,000-level factor",
            runners | {"glum": with_glum, "pyfixest": with_pyfixest},
        )


def scoring(folder: Path) -> Iterator[Race]:
    with footsql.connect(folder / "scoring.duckdb") as db:
        simulate(db, "large", 5_000_000)
        db.sql(f"CREATE MODEL m USING logistic('scored ~ {TERMS}') AS FROM large")
        beta = db.model("m").fits[None].coefficients
        intercept = beta["(Intercept)"]
        slopes = " + ".join(f"{beta[x]:.17e} * {x}" for x in X)
        typed = f"1 / (1 + exp(-({intercept:.17e} + {slopes})))"

        def query(sql: str) -> Runner:
            return lambda: db.sql(sql).fetchall()

        peer = {"the equation typed in SQL": query(f"SELECT sum({typed}) FROM large")}
        for way, sql in [
            ("`model.m(row)`", "sum(model.m(s)) FROM large s"),
            ("`predict`", "sum(predicted) FROM predict('m', large)"),
        ]:
            yield race(f"scoring 5M rows by {way}", {"footsql": query(f"SELECT {sql}"), **peer}, 15, 1e-9)
