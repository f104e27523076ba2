"""Reads any file into typed columns. It knows nothing of one source's layout."""
