"""Joins providers' shots to the rows of `matches`."""
