"""Loads providers' shot files into `shots`."""
