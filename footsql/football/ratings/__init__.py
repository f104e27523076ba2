"""Attack and defence ratings: how they are fitted and saved, and the forecasts that they give.

    log(expected goals) = the league's base + its home advantage + attack - the opponent's defence

`model_type` shows the steps of a fit: rows become `matches`, each match gives `evidence` of its teams' goal rates, and
a Poisson `regression` weighs that against the `prior`. `ranking`, `forecast` and `backtest` are the SQL functions.
"""
