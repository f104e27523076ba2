"""Pictures of models and data, and the HTML report. Importing this imports matplotlib."""

from footsql.report.page import write_report
from footsql.report.plotting import plot

__all__ = ["plot", "write_report"]
