"""Long fits end on an interrupt, and work that is done apart or in tiles gives the same numbers."""

import signal

import numpy as np
import pytest

from footsql.models.types import boosted, matrices
from footsql.stats import covariance, matrix
from tests.support import start_python

ROWS = """
    SELECT setseed(0.5);
    CREATE TABLE t AS
    SELECT i, random() AS x, random() + i % 7 AS y, (3 * random())::INT AS result, hash(i) % {levels} AS a,
           hash(hash(i)) % {levels} AS b
    FROM range({rows}) AS r(i)"""

# In a process of its own, so that a fit that does not stop fails the test instead of hanging it.
STOPPED = """
import os, signal, sys, threading, footsql
rows, call, how = sys.argv[1:]
db = footsql.connect(":memory:")
db.sql(rows)
signal.signal(signal.SIGINT, signal.default_int_handler)
stop = db.interrupt if how == "interrupt" else lambda: os.kill(os.getpid(), signal.SIGINT)
timer = threading.Timer(1, stop)
db.engine.on_progress = lambda message: message.endswith("pass 1") and timer.start()
try:
    db.sql(call)
except (footsql.Error, KeyboardInterrupt) as error:
    print(repr(error), db.sql("SELECT count(*) FROM models").fetchone())
"""


def stopped(rows, levels, call, how="interrupt"):
    statement = f"CREATE MODEL m USING {call} AS FROM t"
    with start_python(STOPPED, ROWS.format(rows=rows, levels=levels), statement, how) as process:
        return "".join(process.communicate(timeout=30))


@pytest.mark.parametrize(
    ("rows", "levels", "call"),
    [
        (40_000, 400, "quantile_regression('y ~ x + factor(a)')"),
        (1_000_000, 3, "quantile_regression('y ~ x + factor(a)')"),
        (20_000, 1000, "robust_regression('y ~ x + factor(a)')"),
        (200_000, 20, "ordered_logistic('(i % 30) ~ x + factor(a)')"),
        (30_000, 3, "boosted('y ~ x + poly(i, 12) + ns(x, 30)', trees := 2000, depth := 8)"),
        (50_000, 3500, "ols('y ~ factor(a) + factor(b)', se := 'HC1')"),
    ],
)
def test_an_interrupt_stops_a_long_fit(rows, levels, call):
    assert "cancelled.') (0,)" in stopped(rows, levels, call)


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="Windows has no SIGINT to send")
def test_ctrl_c_stops_a_fit_that_runs_apart():
    assert "KeyboardInterrupt() (0,)" in stopped(20_000, 1000, "robust_regression('y ~ x + factor(a)')", "signal")


def test_an_interrupt_while_idle_stops_nothing(db):
    db.sql(ROWS.format(rows=100, levels=3))
    db.interrupt()
    assert len(db.sql("FROM quantile_regression('y ~ x', t)").fetchall()) == 2


@pytest.mark.parametrize(
    "call",
    [
        "quantile_regression('y ~ x + factor(a)')",
        "ordered_logistic('result ~ x + factor(a)')",
        "boosted('y ~ x', trees := 5)",
        "ols('y ~ x + I(x + 1e-4 * result) + factor(a) + factor(b)', cluster := 'i')",
    ],
)
def test_the_ways_for_large_inputs_change_no_estimate(db, monkeypatch, call):
    def numbers():
        db.sql(f"CREATE OR REPLACE MODEL m USING {call} AS FROM t")
        coefficients = db.sql("SELECT estimate, std_error FROM model_coefficients ORDER BY term").df()
        return np.append(coefficients, db.sql("SELECT value FROM model_diagnostics ORDER BY metric").df())

    db.sql(ROWS.format(rows=600, levels=35 if call.startswith("ols") else 4))
    expected = numbers()
    monkeypatch.setattr(matrix, "_AT_ONCE", 500)
    monkeypatch.setattr(covariance, "LONG_DECOMPOSITION", 0)
    monkeypatch.setattr(covariance, "_SPARSE_AT_ONCE", 500)
    monkeypatch.setattr(matrices, "_LONG_CELLS", 0)
    monkeypatch.setattr(boosted, "_LONG_CELLS", 0)
    assert numbers() == pytest.approx(expected, rel=1e-6, nan_ok=True)
