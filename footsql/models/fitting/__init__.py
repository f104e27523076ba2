"""Runs a model type on a design, and collects what it gives back. Start at `steps`. Nothing is saved here."""
