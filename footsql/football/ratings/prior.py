"""What is believed of the ratings before any match, as made-up rows for the regression.

In the made-up matches a team is ordinary: an ordinary member of a league as far as it has played there lately, and
for the rest an ordinary newcomer. The levels of members and newcomers are fitted too, from beliefs of their own.

To believe that a coefficient, or a difference of two, is near v is to add a Poisson row with the response exp(v).
With the weight w, that is close to a normal prior with the variance 1 / (w exp(v)). This is a data augmentation
prior: see Bedrick, Christensen and Johnson (1996, JASA 91:1450).
"""

import numpy as np

from footsql.football.ratings.layout import Layout
from footsql.football.ratings.matches import Matches
from footsql.football.ratings.sparse_design import Rows
from footsql.leagues import tier
from footsql.stats.arrays import Floats, Ints

RIDGE = 6.0  # each team's made-up matches

# Each belief is a value on the log scale, and has a weight against one team's made-up matches.
BASE = 0.15
BASE_WEIGHT = 0.5
HOME = 0.25
HOME_WEIGHT = 2.0
TIER_GAP = -0.25  # from the members of one division to those of the next one down
TIER_GAP_WEIGHT = 1.0
NEWCOMER_GAP = -0.3  # from a top division's members to its newcomers
LOWER_NEWCOMER_GAP = -0.05  # below the top division, some newcomers were relegated
NEWCOMER_GAP_WEIGHT = 5.0
NEWCOMER_LIKENESS = 2.25  # newcomers differ less from each other than members do

_PADDING = 3  # matches, so that a game in hand does not make a newcomer
_LEAST_RIDGE = 1e-6  # settles only what no data can, such as the level that attack and defence share
_DIFFERENCE = (1, -1)  # the signs of a row about one coefficient less another


def prior_rows(matches: Matches, layout: Layout, appearances: Floats, ridge: float) -> tuple[list[Rows], Floats]:
    """The made-up rows, and coefficients to start from as (days, coefficients).

    `appearances` is (days, teams, leagues): each team's matches in each league, counting older ones for less.
    """
    ridge = max(ridge, _LEAST_RIDGE)
    leagues = np.arange(layout.leagues)
    member_levels = layout.member_level(leagues)
    newcomer_levels = layout.newcomer_level(leagues)

    member, newcomer = _memberships(matches, appearances)
    rows = _shrink_teams(layout, member_levels, ridge * member)
    rows += _shrink_teams(layout, newcomer_levels, ridge * (newcomer * NEWCOMER_LIKENESS))

    tiers = np.array([tier(name) for name in matches.league_names])
    gaps = np.where(tiers == 0, NEWCOMER_GAP, LOWER_NEWCOMER_GAP)
    levels = np.column_stack([newcomer_levels, member_levels])
    rows.append(Rows(levels, _DIFFERENCE, np.exp(gaps), ridge * NEWCOMER_GAP_WEIGHT))

    tier_levels = TIER_GAP * (tiers - tiers.min())
    start = np.zeros((len(appearances), layout.width))
    for coefficients, value, weight in (
        (layout.base(leagues), BASE, BASE_WEIGHT),
        (layout.home(leagues), HOME, HOME_WEIGHT),
        (member_levels, tier_levels, TIER_GAP_WEIGHT),
    ):
        one_a_row = coefficients[:, None]
        rows.append(Rows(one_a_row, signs=1, y=np.exp(value), weights=ridge * weight))
        start[:, coefficients] = value
    return rows, start


def _shrink_teams(layout: Layout, levels: Ints, weights: Floats) -> list[Rows]:
    """Rows that pull each team's attack and defence toward each league's level. `weights` is (days, teams, leagues)."""
    team, league = np.nonzero(weights.any(axis=0))
    rows = []
    for rating in (layout.attack(team), layout.defence(team)):
        coefficients = np.column_stack([rating, levels[league]])
        rows.append(Rows(coefficients, _DIFFERENCE, 1, weights[:, team, league]))  # no difference, as exp(0) is 1
    return rows


def _memberships(matches: Matches, appearances: Floats) -> tuple[Floats, Floats]:
    """How far each team is a member of each league, and how far a newcomer to it. A team's shares sum to one.

    Both are (days, teams, leagues), and the teams end with each league's newcomer. A team is a full member if it has
    appeared as often as any in its league. What it lacks of that, it is a newcomer to the league where it plays most.
    """
    leagues = np.arange(len(matches.league_names))
    no_padding = (0, 0)
    appearances = np.pad(appearances, (no_padding, (0, len(leagues)), no_padding))

    # A team that has not played yet belongs to the league of its first fixture.
    _, first_listed = np.unique(matches.teams, return_index=True)
    first_league = matches.league[first_listed // 2]  # each match lists two teams
    first_league = np.append(first_league, leagues)
    has_played = appearances.any(axis=2)
    main_league = np.where(has_played, appearances.argmax(axis=2), first_league)  # (days, teams)
    is_main = main_league[:, :, None] == leagues

    # Such a team gets no padding. It is wholly a newcomer, and so has no say in any other rating.
    appearances[is_main & (appearances > 0)] += _PADDING
    most_in_league = appearances.max(axis=1)  # (days, leagues)
    most_of_rivals = np.take_along_axis(most_in_league, main_league, axis=1)
    full_count = np.maximum(most_of_rivals, appearances.sum(axis=2)).clip(min=1)

    member = appearances / full_count[:, :, None]
    remainder = np.maximum(1 - member.sum(axis=2, keepdims=True), 0)
    return member, np.where(is_main, remainder, 0)
