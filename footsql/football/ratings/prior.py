"""The coefficients of the ratings, and what is believed of them before any match.

The prior is made-up matches in which a team is ordinary: an ordinary member of a league as far as it has played
there lately, and for the rest an ordinary newcomer. The levels of members and newcomers are fitted too.
"""

import re
from dataclasses import dataclass

import numpy as np

from footsql.football.ratings.matches import Matches
from footsql.football.ratings.sparse_design import Rows
from footsql.stats.arrays import Floats, Ints

RIDGE = 6.0  # each team's made-up matches
SIGNS = np.array([[1, 1, 1, -1], [1, 0, 1, -1]])  # of `Columns.of_matches`

# Each is a value on the log scale, and its weight against one team's made-up matches.
BASE = (0.15, 0.5)
HOME = (0.25, 2.0)
TIER_GAP = (-0.25, 1.0)
NEWCOMER_GAP = (-0.3, 5.0)
LOWER_NEWCOMER_GAP = -0.05  # below the top division, some newcomers were relegated
NEWCOMER_LIKENESS = 2.25  # newcomers differ less from each other than members do
_PADDING = 3  # matches, so that a game in hand does not make a newcomer
_LEAST_RIDGE = 1e-6  # settles only what no data can, such as the level that attack and defence share


@dataclass(frozen=True)
class Columns:
    """Where each coefficient lies. After the teams comes, for each league, a newcomer that has not played yet."""

    teams: int
    leagues: int

    @property
    def width(self) -> int:
        return 2 * self.teams + 6 * self.leagues

    def attack(self, team: Ints) -> Ints:
        return team

    def defence(self, team: Ints) -> Ints:
        return self.teams + self.leagues + team

    def base(self, league: Ints) -> Ints:
        return 2 * (self.teams + self.leagues) + league

    def home(self, league: Ints) -> Ints:
        return self.base(league) + self.leagues

    def member_level(self, league: Ints) -> Ints:
        return self.home(league) + self.leagues

    def newcomer_level(self, league: Ints) -> Ints:
        return self.member_level(league) + self.leagues

    def of_matches(self, league: Ints, teams: Ints) -> Ints:
        """(matches, 2, 4): the coefficients that, with `SIGNS`, add up to each side's log rate."""
        both = np.column_stack([league, league])
        return np.stack([self.base(both), self.home(both), self.attack(teams), self.defence(teams[:, ::-1])], axis=-1)


def prior_rows(matches: Matches, columns: Columns, presence: Floats, ridge: float) -> tuple[list[Rows], Floats]:
    """The rows, and coefficients to start from. `presence` is recent matches, as (days, teams, leagues)."""
    ridge = max(ridge, _LEAST_RIDGE)
    leagues, tiers = np.arange(columns.leagues), np.array([_tier(name) for name in matches.league_names])
    member, newcomer = _memberships(matches, presence)
    rows = []
    for level, shares in ((columns.member_level, member), (columns.newcomer_level, newcomer * NEWCOMER_LIKENESS)):
        team, league = np.nonzero(shares.any(axis=0))
        for rating in (columns.attack, columns.defence):
            rows.append(
                Rows(np.column_stack([rating(team), level(league)]), (1, -1), 1, ridge * shares[:, team, league])
            )

    gaps = np.where(tiers == 0, NEWCOMER_GAP[0], LOWER_NEWCOMER_GAP)
    levels = np.column_stack([columns.newcomer_level(leagues), columns.member_level(leagues)])
    rows.append(Rows(levels, (1, -1), np.exp(gaps), ridge * NEWCOMER_GAP[1]))
    start = np.zeros((len(presence), columns.width))
    tier_levels = (TIER_GAP[0] * (tiers - tiers.min()), TIER_GAP[1])
    for where, (value, weight) in ((columns.base, BASE), (columns.home, HOME), (columns.member_level, tier_levels)):
        rows.append(Rows(where(leagues)[:, None], 1, np.exp(value), ridge * weight))
        start[:, where(leagues)] = value
    return rows, start


def _memberships(matches: Matches, presence: Floats) -> tuple[Floats, Floats]:
    """How far each team is a member of each league, and how far a newcomer to it. A team's shares sum to one."""
    leagues = presence.shape[2]
    first_league = matches.league[np.unique(matches.teams, return_index=True)[1] // 2]
    presence = np.pad(presence, ((0, 0), (0, leagues), (0, 0)))
    usual = np.where(presence.any(axis=2), presence.argmax(axis=2), np.append(first_league, np.arange(leagues)))
    is_usual = usual[:, :, None] == np.arange(leagues)
    # A team that has not played is wholly a newcomer, and so has no say in any other rating.
    presence = presence + _PADDING * (is_usual & (presence > 0))
    fullest = np.take_along_axis(presence.max(axis=1), usual, axis=1)
    member = presence / np.maximum(fullest, presence.sum(axis=2)).clip(min=1)[:, :, None]
    return member, is_usual * np.maximum(1 - member.sum(axis=2, keepdims=True), 0)


def _tier(league: str) -> int:
    """How many divisions lie above it, by football-data's codes: E0, E1... but D1, D2..."""
    code = re.fullmatch(r"([A-Z]{1,2})(\d)", "E4" if league == "EC" else league)
    return max(0, int(code[2]) - (code[1] not in ("E", "SC"))) if code else 0
