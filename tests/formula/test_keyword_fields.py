"""A struct's field may be named `end` or `case`, which is then no part of a CASE."""

import pytest

import footsql

ROWS = """
    SELECT sin(i) + i AS y, cos(i) AS x, i % 5 + 1 AS plain, {'end': plain, 'case': plain} AS pass
    FROM range(30) AS _(i)
"""


@pytest.mark.parametrize("field", ["end", "case"])
@pytest.mark.parametrize("term", ["{}", "log({})", "{}^2", "I(2^{})", "CASE WHEN {} > 2 THEN 1 ELSE 0 END"])
def test_a_field_named_like_a_keyword_fits_as_a_column_does(term, field):
    with footsql.connect(":memory:") as db:
        db.sql(f"CREATE TABLE passes AS {ROWS}")

        def estimates(name):
            fit = f"SELECT estimate FROM ols('y ~ {term.format(name)} + x', passes)"
            return [estimate for (estimate,) in db.sql(fit).fetchall()]

        assert estimates(f"pass.{field}") == pytest.approx(estimates("plain"))
