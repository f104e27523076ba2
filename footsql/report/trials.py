"""Lets pictures and sentences count a logistic model's shares trial by trial."""

import numpy as np

from footsql.engine import Source
from footsql.errors import counted
from footsql.formula.variables import Variable
from footsql.models.functions import sources
from footsql.report.rows import arrays, finite, records
from footsql.report.subject import Subject
from footsql.stats.arrays import Floats
from footsql.stats.bins import one_by_one


def trials_of(subject: Subject) -> Variable | None:
    return sources.trials(subject.engine, subject.model, subject.rows)


def observations(subject: Subject, values: list[str], rows: str | Source) -> list[Floats]:
    """The response, how many trials each entry stands for, and these values. A share becomes its yeses and noes."""
    trials = trials_of(subject)
    trials_sql = trials.value() if trials else "1"
    columns = arrays(subject.engine, [subject.response.value(), trials_sql, *values], rows)
    observed, counts, *others = finite(*columns)
    if trials:
        origins, observed, counts = one_by_one(observed, counts)
        others = [column[origins] for column in others]
    return [observed, counts, *others]


def binned_sentence(subject: Subject, counts: Floats) -> str:
    """Such as 'The 380 rows are binned.'"""
    total = int(np.rint(counts.sum()))
    noun = "trial" if trials_of(subject) else "row"
    return f"The {counted(total, noun)} are binned."


def auc_of(subject: Subject) -> float | None:
    """The AUC on the training rows. A fit of shares does not store one."""
    if "auc" in subject.metrics:
        return subject.metrics["auc"]
    if subject.staleness or not trials_of(subject):
        return None
    query = f"SELECT value FROM evaluate({subject.name_sql}, {subject.rows}) WHERE metric = 'auc'"
    rows = records(subject.engine, query)
    return rows[0]["value"] if rows else None
