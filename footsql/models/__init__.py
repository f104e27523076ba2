"""The registry of model types and table functions, the fitting of them, and the result tables."""
