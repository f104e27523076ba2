"""Ratings, forecasts and xG functions. Importing this registers them, as it would a user's plug-in."""
