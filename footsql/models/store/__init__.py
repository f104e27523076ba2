"""Saved models: their rows, their macros, and what depends on them."""
