"""R's answers on simulated rows. `r/make-expected.R` makes them from `r/cases.txt`."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from tests.support import new_database

FOLDER = Path(__file__).parent / "r"
CASES = dict(line.split(" | ")[:2] for line in (FOLDER / "cases.txt").read_text().splitlines()[1:])
EXPECTED = defaultdict(dict)
for row in csv.DictReader((FOLDER / "expected.csv").read_text().splitlines()):
    EXPECTED[row["case"]][row["quantity"]] = np.array(row["values"].replace("NA", "nan").split(), float)

NEW_ROWS = """(
    SELECT * REPLACE ([-4, 0.1, 0.7, 5][rowid + 1]::DOUBLE AS x, [15, 25, 31, 44][rowid + 1] AS age), rowid AS position
    FROM d WHERE rowid < 4
)"""


@pytest.fixture(scope="module")
def db():
    with new_database() as database:
        database.sql("CREATE TABLE d AS FROM read_csv(?)", [str(FOLDER / "rows.csv")])
        yield database


def answers(db, wanted):
    coefficients = db.sql("FROM model_coefficients WHERE model = 'm'").df()
    found = {name: coefficients[name] for name in coefficients}
    found |= dict(db.sql("SELECT metric, value FROM model_diagnostics WHERE model = 'm'").fetchall())
    if "leverage" in wanted:
        found |= dict(db.sql("FROM residuals('m') LIMIT 4").df().iloc[:, -4:])
    if "predicted" in wanted:
        found["predicted"] = db.sql(f"FROM predict('m', {NEW_ROWS}) ORDER BY position").df()["predicted"]
    for interval in wanted.keys() & {"confidence", "prediction"}:
        rows = db.sql(f"FROM predict('m', {NEW_ROWS}, interval := '{interval}') ORDER BY position").df()
        found[interval] = rows["predicted_high"]
    return found


@pytest.mark.parametrize("case", CASES)
def test_fit_matches_r(db, case):
    db.sql(f"CREATE OR REPLACE MODEL m USING {CASES[case]} AS FROM d")
    found = answers(db, EXPECTED[case])
    assert EXPECTED[case]
    for quantity, expected in EXPECTED[case].items():
        actual = np.asarray(found[quantity], float)
        if quantity == "p_value":
            actual, expected = np.log(actual + 1e-300) - 1, np.log(expected + 1e-300) - 1
        np.testing.assert_allclose(actual, expected.squeeze(), rtol=1e-6, atol=1e-11, err_msg=quantity)


@pytest.mark.parametrize(
    ("test", "small", "large"),
    [
        ("f_test", "ols('y ~ x + age')", "ols('y ~ x + poly(age, 2) + foot')"),
        ("lr_test", "logistic('scored ~ z')", "logistic('scored ~ x * z')"),
        ("quasi_f_test", "poisson('share ~ z')", "poisson('share ~ x + z')"),
    ],
)
def test_nested_models_match_anova(db, test, small, large):
    db.sql(f"CREATE OR REPLACE MODEL a USING {small} AS FROM d; CREATE OR REPLACE MODEL b USING {large} AS FROM d")
    for order in ("'a', 'b'", "'b', 'a'"):
        found = db.sql(f"SELECT statistic, df, p_value FROM compare_models({order})").fetchall()
        assert found[0] == (None, None, None)
        np.testing.assert_allclose(found[1], EXPECTED["functions"][test], rtol=1e-6)


def test_residual_tests_match_r(db):
    db.sql("CREATE OR REPLACE MODEL m USING ols('y ~ x + age') AS FROM d")
    rows = db.sql("SELECT test, statistic, p_value FROM residual_tests('m', order_by := 'minutes', lags := 3)")
    found = {test: values for test, *values in rows}
    for test in ("shapiro_wilk", "durbin_watson", "ljung_box"):
        expected = EXPECTED["functions"][test]
        np.testing.assert_allclose(found[test][: len(expected)], expected, rtol=1e-5)
