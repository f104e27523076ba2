import numpy as np
import pandas as pd
import pytest


def simulate(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    x, z = rng.normal(size=rows), rng.uniform(0.2, 3, rows)
    return pd.DataFrame(
        {
            "match_id": np.arange(rows) // 8,
            "x": x,
            "z": z,
            "foot": rng.choice(["left", "right", "head"], rows),
            "league": rng.choice(["A", "B", "C"], rows, p=[0.5, 0.3, 0.2]),
            "w": rng.integers(1, 4, rows),
            "y": 1 + x - (z - 1.5) ** 2 + rng.normal(size=rows) * (0.5 + z / 3),
            "scored": rng.random(rows) < 1 / (1 + np.exp(0.5 - x)),
            "goals": rng.negative_binomial(3, 3 / (3 + np.exp(0.8 + 0.3 * x))),
            "result": np.digitize(x + rng.logistic(size=rows), [-0.5, 0.6]),
        }
    )


@pytest.fixture(scope="session")
def simulated():
    return simulate


@pytest.fixture
def rows(db):
    """Simulated rows, which are also the table `t` of `db`."""
    frame = simulate()
    db.register("frame", frame)
    db.sql("CREATE TABLE t AS FROM frame")
    return frame
