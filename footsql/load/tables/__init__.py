"""Loads any other file into a table of the user's naming."""
