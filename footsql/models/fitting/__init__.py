"""Runs a model type on a design, and collects what it gives back. Nothing is saved here."""
