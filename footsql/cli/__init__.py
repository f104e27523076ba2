"""The command line. Commands import what they need when they run, so that start-up stays quick."""

from footsql.cli.main import cli, main

__all__ = ["cli", "main"]
