"""The `team_ratings` model type."""

from typing import TYPE_CHECKING

import numpy as np

from footsql.errors import ModelError, counted
from footsql.football.ratings.evidence import available, chosen_kinds, gather
from footsql.football.ratings.matches import Matches, read_matches
from footsql.football.ratings.prior import RIDGE, Columns
from footsql.football.ratings.regression import fit_strengths
from footsql.football.ratings.saved import League, Rated, Team
from footsql.models.fitting.result import Fit
from footsql.models.registry import model_type
from footsql.stats.arrays import Bools
from footsql.stats.covariance import LONG_DECOMPOSITION
from footsql.stats.memory import Claim
from footsql.stats.stopping import call_stoppably

if TYPE_CHECKING:
    import pandas as pd

MARKET_ERROR = 0.08  # odds pin a rating down, but only to the market's opinion, which is off by about this much
LEAGUE_ERROR = 0.02  # the same for a league's scoring rate and home advantage
UNDETERMINED = 10  # a standard error that says the data has no finite estimate
_BYTES_A_PAIR = 24  # of coefficients, while the pools are joined


@model_type(takes="rows", abilities={"sql"})
def team_ratings(
    rows: "pd.DataFrame",
    *,
    evidence: list[str] | None = None,
    decay: float | None = None,
    ridge: float = RIDGE,
    rho: float | None = None,
) -> Fit:
    """Poisson attack, defence and home advantage, from whichever of goals, shots and past odds the rows have."""
    if not (0 <= (decay or 0) <= 1 and 0 <= ridge <= 1000 and abs(rho or 0) <= 1):
        raise ModelError("decay (a day) must be from 0 to 1, ridge from 0 to 1,000, and rho from -1 to 1.")
    matches = read_matches(rows)
    if not (played := int(matches.played.sum())):
        raise ModelError("No row is a played match, with a date, two teams and a score. Check the query.")
    kinds, counts = chosen_kinds(matches, evidence), available(matches)
    pools = list(matches.pools())
    width = sum(Columns(len(pool.team_names), len(pool.league_names)).width for pool in pools)
    with Claim(_BYTES_A_PAIR * width**2, f"The ratings have {counted(width, 'coefficient')}: select fewer leagues"):
        rated = _joined([_fit_pool(pool, kinds, decay, ridge, rho) for pool in pools])

    notes = ["Rated on " + ", ".join(f"{kind} ({counted(counts[kind], 'match')})" for kind in kinds) + "."]
    if unplayed := len(matches.day) - played:
        notes.append(f"Left out {counted(unplayed, 'fixture')} with no score.")
    if incomplete := len(rows) - len(matches.day):
        notes.append(f"Dropped {counted(incomplete, 'row')} with no date or no team.")
    if len(pools) > 1:
        named = "; ".join(" and ".join(pool.league_names) for pool in pools)
        notes.append(f"These share no team, so each is rated and ranked on its own: {named}.")
    terms = rated.terms()
    return Fit(
        dict(zip(terms, rated.beta.tolist())),
        {"n": played, "n_dropped": len(rows) - played} | {f"n_with_{kind}": counts[kind] for kind in kinds},
        covariance_root=rated.root,
        shrunk=set(terms[rated.attack.start :]) if ridge else (),
        sql=rated.macro(),
        equation="log(expected goals) = (Intercept) + home + attack[team] - defence[opponent]",
        notes=notes,
        state={"leagues": rated.leagues, "teams": rated.teams},
    )


def _fit_pool(pool: Matches, kinds: list[str], decay: float | None, ridge: float, rho: float | None) -> Rated:
    fit = fit_strengths(pool, gather(pool, kinds, decay), pool.day[-1:] + 1, ridge, rho)
    teams, columns = _teams(pool), fit.columns
    league, team = np.arange(columns.leagues), np.arange(len(teams))
    # The estimates and the root of their covariance go through the same change of origin.
    values = np.column_stack([fit.beta[0], fit.root[0]])
    if "odds" in kinds and available(pool)["odds"]:
        error = np.zeros(columns.width)
        error[: 2 * len(teams)] = MARKET_ERROR
        error[columns.base(league)] = error[columns.home(league)] = LEAGUE_ERROR
        values = np.hstack([values, np.diag(error)])
    base, home = values[columns.base(league)], values[columns.home(league)]
    attack, defence = values[columns.attack(team)], values[columns.defence(team)]
    is_current = np.array([each.is_current for each in teams])
    mean_attack, mean_defence = attack[is_current].mean(axis=0), defence[is_current].mean(axis=0)
    values = np.vstack([base + mean_attack - mean_defence, home, attack - mean_attack, defence - mean_defence])
    leagues = [League(name, 1, float(each)) for name, each in zip(pool.league_names, fit.rho[0])]
    root = call_stoppably(np.linalg.qr, values[:, 1:].T, is_long=len(values) > LONG_DECOMPOSITION).R.T
    rated = Rated(leagues, teams, values[:, 0], root)

    errors = np.linalg.norm(rated.root, axis=1)
    worst = np.maximum(errors[rated.attack], errors[rated.defence]) * is_current
    if worst.max() > UNDETERMINED:
        raise ModelError(
            f"These matches cannot fix a rating for '{teams[worst.argmax()].name}': it has met too few teams, or "
            "never scored or conceded. Raise ridge, or leave it at its default."
        )
    return rated


def _teams(pool: Matches) -> list[Team]:
    """The pool's teams, and then each league's newcomer."""
    last, last_played = np.full((2, len(pool.team_names)), -1)
    rows = np.arange(len(pool.day))[:, None]
    np.maximum.at(last, pool.teams, rows)
    np.maximum.at(last_played, pool.teams[pool.played], rows[pool.played])
    counts = np.bincount(pool.teams[pool.played].ravel(), minlength=len(last)).tolist()
    dates = [None if row < 0 else pool.date(row) for row in last_played]
    teams = map(
        Team, pool.team_names, pool.league[last].tolist(), _in_latest_season(pool)[last].tolist(), counts, dates
    )
    return [*teams, *(Team(None, league, False, 0, None) for league in range(len(pool.league_names)))]


def _in_latest_season(pool: Matches) -> Bools:
    """Which matches are of their league's latest season. Until its second round, the one before counts too."""
    latest = np.zeros(len(pool.day), bool)
    for league in range(len(pool.league_names)):
        rows = np.flatnonzero(pool.league == league)
        while len(rows):
            in_season = pool.season[rows] == pool.season[rows[-1]]
            latest[rows[in_season]] = True
            rows = rows[~in_season & (np.bincount(pool.teams[rows[in_season]].ravel()).max() < 2)]
    return latest


def _joined(pools: list[Rated]) -> Rated:
    from scipy.linalg import block_diag

    leagues: list[League] = []
    teams: list[Team] = []
    kinds = []
    for number, pool in enumerate(pools, 1):
        teams += [team._replace(league=team.league + len(leagues)) for team in pool.teams]
        leagues += [league._replace(pool=number) for league in pool.leagues]
        kinds.append(np.repeat(range(4), np.repeat([len(pool.leagues), len(pool.teams)], 2)))
    order = np.argsort(np.concatenate(kinds), kind="stable")
    beta, root = np.concatenate([pool.beta for pool in pools]), block_diag(*(pool.root for pool in pools))
    return Rated(leagues, teams, beta[order], root[order])
