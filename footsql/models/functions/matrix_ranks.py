"""How many independent columns a formula has on some rows."""

import numpy as np

from footsql.engine import Engine, Source
from footsql.models.design.model_frame import read_frame
from footsql.models.design.spec import Spec
from footsql.models.fitting import footprint
from footsql.models.fitting.training import prepare_training
from footsql.stats.arrays import Ints
from footsql.stats.conditioning import find_coordinates


def matrix_ranks(engine: Engine, source: Source, spec: Spec) -> Ints:
    """Return the rank of each group's model matrix."""
    training = prepare_training(engine, read_frame(engine, source, spec))
    ranks = np.zeros(len(training.design.groups), int)
    with footprint.of_fit(training, "blocks"):
        for batch in training.batches():
            ranks[batch.groups] = find_coordinates(batch.data).kept.sum(axis=1)
    return ranks
