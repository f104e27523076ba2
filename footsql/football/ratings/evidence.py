"""What each played match says about its teams' goal rates, and how long that counts."""

from dataclasses import dataclass

import numpy as np

from footsql.errors import ModelError, suggest
from footsql.football.ratings.matches import Matches
from footsql.football.ratings.odds import implied_rates
from footsql.stats.arrays import Floats

KINDS = ("goals", "shots", "odds")

# A weight of 1 is the worth of one match's goals. docs/football.md says what these were tuned on.
DECAY = 0.0022  # a day
SHOT_WEIGHTS = {"shots": 1.5, "shots_ot": 0.8}
SHOTS_DECAY = 0.015
ODDS_WEIGHTS = ((1000.0, 0.06), (15.0, 0.008))  # with their decays: the latest prices count most, yet none is the truth
NEWS_SHARE = 0.08  # odds are set before the match, so what then happened is news
_CONVERSION_MATCHES = 300


@dataclass(frozen=True)
class Evidence:
    rates: Floats  # (matches, 2), on the scale of goals; NaN where the match has none
    weight: float
    decay: float


def available(matches: Matches) -> dict[str, int]:
    """How many played matches have each kind of evidence."""
    known = {
        "goals": matches.played,
        "shots": ~np.isnan(matches.shots[:, 0]) | ~np.isnan(matches.shots_ot[:, 0]),
        "odds": ~np.isnan(matches.odds[:, 0]),
    }
    return {kind: int((has & matches.played).sum()) for kind, has in known.items()}


def chosen_kinds(matches: Matches, asked: list[str] | None) -> list[str]:
    """The kinds that the user asked for or, by default, all that the rows have."""
    counts = available(matches)
    if asked is None:
        return [kind for kind in KINDS if counts[kind]]
    for kind in asked or [""]:
        if kind not in KINDS:
            raise ModelError(f"evidence is one or more of {list(KINDS)}, not '{kind}'.{suggest(kind, KINDS)}")
        if not counts[kind]:
            raise ModelError(f"No played match has {kind}. Select their columns, or take '{kind}' out of evidence.")
    return [kind for kind in KINDS if kind in asked]


def gather(matches: Matches, kinds: list[str], decay: float | None) -> list[Evidence]:
    """A match's evidence depends on no later day. A `decay` replaces each kind's own."""
    found = [Evidence(matches.goals, 1, DECAY)] if "goals" in kinds else []
    if "shots" in kinds:
        found += [
            Evidence(_in_goals(matches, getattr(matches, name)), weight, SHOTS_DECAY)
            for name, weight in SHOT_WEIGHTS.items()
        ]
    if "odds" in kinds:
        rates = implied_rates(np.where(matches.played[:, None], matches.odds, np.nan), matches.total_odds)
        if found:
            weights = np.array([each.weight * ~np.isnan(each.rates) for each in found])
            total = (weights * np.nan_to_num([each.rates for each in found])).sum(axis=0)
            happened = np.divide(total, weights.sum(axis=0), out=rates.copy(), where=weights.any(axis=0))
            rates += NEWS_SHARE * (happened - rates)
        found += [Evidence(rates, weight, own_decay) for weight, own_decay in ODDS_WEIGHTS]
    return found if decay is None else [Evidence(each.rates, each.weight, decay) for each in found]


def _in_goals(matches: Matches, shots: Floats) -> Floats:
    """Shots times the league's recent goals per shot, as leagues and eras count shots differently."""
    rates = np.full(shots.shape, np.nan)
    for league in range(len(matches.league_names)):
        rows = np.flatnonzero((matches.league == league) & matches.played & (shots.sum(axis=1) > 0))
        end = np.searchsorted(matches.day[rows], matches.day[rows], side="right")
        start = np.maximum(end - _CONVERSION_MATCHES, 0)
        goals, taken = (np.append(0, counts[rows].sum(axis=1).cumsum()) for counts in (matches.goals, shots))
        rates[rows] = shots[rows] * ((goals[end] - goals[start]) / (taken[end] - taken[start]))[:, None]
    return rates
