import numpy as np
import pandas as pd
import pytest
from scipy.stats import shapiro


@pytest.mark.parametrize("count", [3, 4, 5, 6, 11, 12, 380, 5000])
def test_shapiro_wilk_is_scipys_on_each_side_of_a_change_of_formula(db, count):
    y = np.random.default_rng(count).gamma(20, size=count)
    db.register("t", pd.DataFrame({"y": y}))
    db.sql("CREATE MODEL m USING ols('y ~ 1') AS FROM t")
    found = db.sql("SELECT statistic, p_value FROM residual_tests('m') WHERE test = 'shapiro_wilk'").fetchone()
    assert found == pytest.approx(tuple(shapiro(y)), rel=1e-5)
