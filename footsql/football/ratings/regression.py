"""Fits one pool's attack and defence as they stood on given days.

    log(expected goals) = the league's base + its home advantage + attack - the opponent's defence

Each day is one weighted Poisson regression on the evidence from before it, and on the rows of the prior.
"""

from dataclasses import dataclass

import numpy as np

from footsql.errors import ModelError, counted
from footsql.football.ratings.evidence import DECAY, Evidence
from footsql.football.ratings.matches import Matches
from footsql.football.ratings.odds import TYPICAL_RHO
from footsql.football.ratings.prior import SIGNS, Columns, prior_rows
from footsql.football.ratings.sparse_design import Rows, solve_contrasts
from footsql.stats.arrays import Floats, Ints
from footsql.stats.memory import Claim
from footsql.stats.stopping import checkpoint

MAX_TEAMS = 1500
FORGOTTEN = 6  # evidence is dropped once it has faded to exp(-6)
_RHO_WEIGHT = 600.0  # of TYPICAL_RHO; a match brings about 0.4
_BYTES_A_PAIR, _BYTES_A_MATCH, _BYTES_A_DAY = 80, 1000, 120  # of coefficients; and of one match on one day


@dataclass(frozen=True)
class Strengths:
    """The arrays have a leading axis of days."""

    columns: Columns
    beta: Floats
    root: Floats  # of the covariance
    rho: Floats  # (days, leagues)


def fit_strengths(matches: Matches, evidence: list[Evidence], days: Ints, ridge: float, rho: float | None) -> Strengths:
    if len(matches.team_names) > MAX_TEAMS:
        raise ModelError(f"At most {MAX_TEAMS:,} teams can be rated against each other. Select fewer leagues.")
    columns = Columns(len(matches.team_names), len(matches.league_names))
    size = _BYTES_A_PAIR * len(days) * columns.width**2 + (_BYTES_A_MATCH + _BYTES_A_DAY * len(days)) * len(matches.day)
    rated = f"{counted(columns.teams, 'team')} in {counted(columns.leagues, 'league')}"
    with Claim(size, f"It rates {rated} on {counted(len(matches.day), 'match')}: select fewer"):
        return _fit(matches, columns, evidence, days, ridge, rho)


def _fit(
    matches: Matches, columns: Columns, evidence: list[Evidence], days: Ints, ridge: float, rho: float | None
) -> Strengths:
    ages = _ages(matches, days)
    # Meetings of the same teams at the same ground add up to one pair of rows.
    keys = np.ravel_multi_index((matches.league, *matches.teams.T), (columns.leagues, columns.teams, columns.teams))
    _, first, meeting = np.unique(keys, return_index=True, return_inverse=True)
    weights, goals = np.zeros(ages.shape), np.zeros((2, *ages.shape))
    for each in evidence:
        checkpoint()
        weight = _faded(ages, each.decay) * (each.weight * ~np.isnan(each.rates[:, 0]))
        weights += weight
        goals += weight * np.nan_to_num(each.rates).T[:, None]
    weights, *sides = (_add_up(values, meeting, len(first)) for values in (weights, *goals))
    terms = columns.of_matches(matches.league[first], matches.teams[first])
    rows = [
        Rows(terms[:, side], SIGNS[side], scored / np.where(weights > 0, weights, 1), weights)
        for side, scored in enumerate(sides)
    ]

    checkpoint()
    recency = _faded(ages, min(DECAY, *(each.decay for each in evidence)))
    places = matches.teams * columns.leagues + matches.league[:, None]
    size = columns.teams * columns.leagues
    presence = np.add(*(_add_up(recency, side, size) for side in places.T)).reshape(len(days), -1, columns.leagues)
    prior, start = prior_rows(matches, columns, presence, ridge)
    solution = solve_contrasts([*rows, *prior], start)
    if solution.failed.any():
        raise ModelError("These matches give no finite ratings. Check the goals, or raise ridge.")
    if rho is None:
        rates = np.exp((solution.beta[:, terms] * SIGNS).sum(axis=-1))
        return Strengths(columns, solution.beta, solution.root, _fit_rho(matches, rates, meeting, recency))
    return Strengths(columns, solution.beta, solution.root, np.full((len(days), columns.leagues), rho))


def _ages(matches: Matches, days: Ints) -> Floats:
    """(days, matches): how long before the latest result each was played. NaN unless it was before the day."""
    known = matches.played & (matches.day < days[:, None])
    latest = np.where(known, matches.day, matches.day[0]).max(axis=1, keepdims=True)
    return np.where(known, latest - matches.day, np.nan)


def _faded(ages: Floats, decay: float) -> Floats:
    exponent = -decay * ages
    return np.exp(exponent, out=np.zeros_like(ages), where=exponent > -FORGOTTEN)


def _add_up(values: Floats, bins: Ints, size: int) -> Floats:
    """(days, matches) to (days, bins)."""
    return np.array([np.bincount(bins, day, size) for day in values])


def _fit_rho(matches: Matches, rates: Floats, meeting: Ints, weights: Floats) -> Floats:
    """Dixon and Coles multiply a low score's chance by 1 + rho * slope. Take one Newton step from the usual rho."""
    low = np.flatnonzero(np.isin(matches.goals, (0, 1)).all(axis=1))
    goals, league, weights = matches.goals[low], matches.league[low], weights[:, low]
    slope = np.where(goals == 0, rates[:, meeting[low]], 1).prod(axis=2) * np.where(goals[:, 0] == goals[:, 1], -1, 1)
    score = slope / np.maximum(1 + TYPICAL_RHO * slope, 0.5)
    gradient, curvature = (_add_up(weights * part, league, len(matches.league_names)) for part in (score, score**2))
    return TYPICAL_RHO + gradient / (curvature + _RHO_WEIGHT)
