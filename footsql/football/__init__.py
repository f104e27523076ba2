"""Ratings, forecasts and xG functions. Importing this registers them, as it would a user's plug-in."""

from footsql.football import backtest, expected_points, fitting, forecast, ratings, simulation

__all__ = ["backtest", "expected_points", "fitting", "forecast", "ratings", "simulation"]
