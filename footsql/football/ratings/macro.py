"""The ratings' macro: the arithmetic of `Ratings.rates` and `scorelines.result_chances`, in plain SQL.

A macro has no variables, so `list_transform([value], lambda name: ...)[1]` gives a value a name. Here `t` is the two
teams' places in the lists of ratings, `m` the match's rates, and `g` its chances of each number of goals.
"""

import numpy as np

from footsql.football.ratings.saved import Ratings
from footsql.football.scorelines import MOST_GOALS
from footsql.sql.quoting import literal


def forecast_macro(ratings: Ratings) -> str:
    """A struct of the row's forecast, in the home side's league. It is NULL for an unknown team, or across pools."""
    product = "m.home_xg * m.away_xg"
    bounded = f"least(greatest(-m.rho * {product}, -least({product}, 1)), m.home_xg, m.away_xg)"
    shift = f"{bounded} * exp(-m.home_xg - m.away_xg)"
    home, away = _goals("home"), _goals("away")
    goals = f"""{{'home': {home}, 'away': {away}, 'shift': {shift},
        'total': list_sum({home}) * list_sum({away})}}"""
    results = f"""{{'home_win': {_win("home", "away")},
        'draw': list_dot_product(g.home, g.away) / g.total + 2 * g.shift,
        'away_win': {_win("away", "home")}, 'home_xg': m.home_xg, 'away_xg': m.away_xg}}"""
    known = f"list_filter([{_match(ratings)}], lambda m: {product} IS NOT NULL)"
    return f"list_transform({known}, lambda m: list_transform([{goals}], lambda g: {results})[1])[1]"


def _match(ratings: Ratings) -> str:
    """A struct of `home_xg`, `away_xg` and `rho`, looked up in lists that have an entry for each named team."""
    teams = list(ratings.team_index.values())
    leagues = np.array([ratings.teams[team].league for team in teams])
    base = literal(ratings.beta[ratings.base][leagues].tolist())
    home = literal(ratings.beta[ratings.home][leagues].tolist())
    attack = literal(ratings.beta[ratings.attack][teams].tolist())
    defence = literal(ratings.beta[ratings.defence][teams].tolist())
    rho = literal(ratings.rho(leagues).tolist())
    pool = literal([ratings.leagues[league].pool for league in leagues])

    home_xg = f"exp({base}[t.h] + {home}[t.h] + {attack}[t.h] - {defence}[t.a])"
    away_xg = f"exp({base}[t.h] + {attack}[t.a] - {defence}[t.h])"
    match = f"{{'home_xg': {home_xg}, 'away_xg': {away_xg}, 'rho': {rho}[t.h]}}"
    can_meet = f"t.h <> t.a AND {pool}[t.h] = {pool}[t.a]"

    names = literal(list(ratings.team_index))
    home_team = f"list_position({names}, r['home_team']::VARCHAR)"
    away_team = f"list_position({names}, r['away_team']::VARCHAR)"
    places = f"{{'h': {home_team}, 'a': {away_team}}}"
    return f"list_transform([{places}], lambda t: CASE WHEN {can_meet} THEN {match} END)[1]"


def _goals(side: str) -> str:
    """A list of rate^k / k! for each number of goals k. Dividing by `g.total` later turns products into chances."""
    return f"list_transform(range({MOST_GOALS + 1}), lambda k: pow(m.{side}_xg, k) / gamma(k + 1))"


def _win(side: str, opponent: str) -> str:
    by_goals = f"list_transform(g.{side}, lambda chance, i: chance * list_sum(g.{opponent}[:i - 1]))"
    return f"greatest(list_sum({by_goals}) / g.total - g.shift, 0)"
