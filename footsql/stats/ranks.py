"""Statistics that need the rows in order. Arrays are (groups, rows)."""

import numpy as np

from footsql.stats.blocks import Floats, Ints


def quartiles(values: Floats, counts: Ints) -> Floats:
    """The minimum, three quartiles and maximum, as R's `quantile`. Sorts `values`, whose padding is infinite."""
    values.sort(axis=1)
    position = (counts[:, None] - 1) * np.linspace(0, 1, 5)
    below, above = (np.take_along_axis(values, side(position).astype(int), axis=1) for side in (np.floor, np.ceil))
    return below + (above - below) * (position % 1)


def rank_keys(score: Floats, event: Floats) -> Ints:
    """Pack a score and its outcome into one integer. Rounding keeps equal rows tied despite last-digit noise."""
    return np.rint(np.clip(score, -1e6, 1e6) * 2.0**36).astype(np.int64) * 2 + (event > 0)


def auc(keys: Ints, weights: Floats | None = None) -> Floats:
    """The chance that an event scores above a non-event, with ties counting half. Overwrites `keys`."""
    wins = np.zeros(len(keys))
    for flip in (0, 1):  # the low bit first puts events after their ties, then before them
        keys ^= flip
        if weights is None:
            keys.sort(axis=1, kind="stable" if flip else None)  # "stable" is quick on nearly sorted keys
            is_event = (keys.astype(np.uint8) & 1) != flip
            events = is_event.sum(axis=1).astype(float)
            others = keys.shape[1] - events
            wins += np.array([np.flatnonzero(row).sum() for row in is_event]) - events * (events - 1) / 2
        else:
            order = keys.argsort(axis=1, kind="stable" if flip else None)
            keys, weights = np.take_along_axis(keys, order, axis=1), np.take_along_axis(weights, order, axis=1)
            on_events = weights * ((keys & 1) != flip)
            below = np.cumsum(weights - on_events, axis=1)
            events, others = on_events.sum(axis=1), below[:, -1]
            wins += np.vecdot(on_events, below)
    with np.errstate(invalid="ignore"):
        return wins / (2 * events * others)
