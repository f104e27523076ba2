"""Regression on arrays: one solver, its families, covariances and measures of fit. Knows no SQL and no football.

Every array has a leading axis of groups, each a fit of its own, so thousands of small fits cost one pass.
"""
