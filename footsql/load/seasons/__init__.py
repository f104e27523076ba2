"""Loads results and fixtures into `matches`."""
