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
    y, counts, *others = finite(
        *arrays(subject.engine, [subject.response.value(), trials.value() if trials else "1", *values], rows)
    )
    if trials is None:
        return [y, counts, *others]
    origins, y, counts = one_by_one(y, counts)
    return [y, counts, *(column[origins] for column in others)]


def count_words(subject: Subject, counts: Floats) -> str:
    total = np.rint(counts.sum())
    return counted(int(total), "trial" if trials_of(subject) else "row")


def auc_of(subject: Subject) -> float | None:
    """The AUC on the training rows. A fit of shares does not store one."""
    if "auc" in subject.metrics or subject.staleness or not trials_of(subject):
        return subject.metrics.get("auc")
    query = f"SELECT value FROM evaluate({subject.name_sql}, {subject.rows}) WHERE metric = 'auc'"
    return next((row["value"] for row in records(subject.engine, query)), None)
