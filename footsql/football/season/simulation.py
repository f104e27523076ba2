"""`simulate_season`."""

import datetime
from collections.abc import Iterator
from typing import Any

import numpy as np

from footsql.engine import Engine, Source
from footsql.errors import ModelError, counted
from footsql.football.ratings.model_type import UNDETERMINED
from footsql.football.ratings.saved import Rated, saved_ratings
from footsql.football.ratings.team_lookup import Finder
from footsql.football.scorelines import draw_scores
from footsql.football.season.schedule import Match, Season, find_season, given_fixtures
from footsql.football.season.standings import Rules
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.stats.arrays import Floats, Ints
from footsql.stats.covariance import LONG_DECOMPOSITION
from footsql.stats.memory import Claim
from footsql.stats.stopping import call_stoppably

DRIFT = 0.09  # how far a rating's average over a whole season ahead strays from today's
MAX_SIMULATIONS = 1_000_000
MAX_FIXTURES = 5000
_BATCH_MATCHES = 200_000
_BYTES_A_FINISH, _BYTES_A_MATCH, _BYTES_A_PAIR = 48, 150, 250  # one team's in a season; one played out; of teams


@table_function
def simulate_season(
    engine: Engine,
    model: Model,
    league: str | None = None,
    season: str | int | None = None,
    *,
    fixtures: Source | None = None,
    as_of: datetime.date | None = None,
    newcomers: list[str] | None = None,
    simulations: int = 10_000,
    seed: int = 0,
) -> Any:
    """Each team's finishing odds: the results in `matches` stand, and the rest of the season is played many times."""
    import pyarrow as pa

    if not 1 <= simulations <= MAX_SIMULATIONS or seed < 0:
        raise ModelError(f"simulations must be from 1 to {MAX_SIMULATIONS:,}, and seed zero or more.")
    groups = list(saved_ratings(model, "simulate_season").values())
    leagues = sorted({each.name for rated in groups for each in rated.leagues})
    if league is None and (len(leagues) > 1 or not leagues[0]):
        raise ModelError("Say which league to simulate, as in league := 'E0'.", about="simulate_season")
    found = find_season(engine, league or leagues[0], None if season is None else str(season))
    groups = [rated for rated in groups if {found.league, ""} & {each.name for each in rated.leagues}]
    if len(groups) != 1:
        raise ModelError(f"'{model.label}' has {len(groups)} fits of {found.league}. Use a model with one.")
    rated = groups[0]
    results, left = _results_and_fixtures(engine, found, rated, fixtures, as_of)

    names = sorted({team for each in results + left for team in each[:2]})
    finder = Finder(engine, rated, [*found.teams, *(newcomers or ())])
    places = np.array([finder.find(each.home, each.away, found.league) for each in left], int).reshape(-1, 3)
    teams = np.searchsorted(names, [each[:2] for each in results + left])
    goals = np.array([each.goals for each in results], int).reshape(-1, 2)
    rules, random = _rules(engine, found, names), np.random.default_rng(seed)
    size = _BYTES_A_FINISH * simulations * len(names) + _BYTES_A_PAIR * len(names) ** 2
    size += _BYTES_A_MATCH * min(_BATCH_MATCHES, simulations * len(teams))
    claim = Claim(size, f"It keeps {counted(simulations, 'table')} of {counted(len(names), 'team')}: lower simulations")
    tables = []
    for played_out in _play(rated, places, teams, simulations, random):
        engine.progress(f"Simulating {found.league} {found.name}")
        home, away = (np.hstack([np.tile(old, (len(new), 1)), new]) for old, new in zip(goals.T, played_out))
        tables.append(rules.table(teams, home, away, random))
    points, place = (np.vstack(part) for part in zip(*tables))

    chances = np.array([np.bincount(column, minlength=len(names)) for column in place.T]) / simulations
    low, high = np.quantile(points, [(1 - model.confidence) / 2, (1 + model.confidence) / 2], 0, method="inverted_cdf")
    so_far = teams[: len(results)]
    columns = {
        "team": names,
        "played": np.bincount(so_far.ravel(), minlength=len(names)),
        "points": rules.table(so_far, goals[None, :, 0], goals[None, :, 1], random)[0][0].astype(int),
        "expected_points": points.mean(axis=0),
        "points_low": low.astype(int),
        "points_high": high.astype(int),
        "expected_position": place.mean(axis=0) + 1,
        "title": chances[:, 0],
        "top_four": (place < 4).mean(axis=0),
        "bottom_three": (place >= len(names) - 3).mean(axis=0),
        "positions": chances.tolist(),
    }
    del claim  # the tables are summed up
    return pa.table(columns).sort_by("expected_position")


def _results_and_fixtures(
    engine: Engine, season: Season, rated: Rated, fixtures: Source | None, as_of: datetime.date | None
) -> tuple[list[Match], list[Match]]:
    results, left = season.split(as_of)
    known_until = datetime.date.fromisoformat(rated.last_played)
    if fixtures is not None:
        results, left = given_fixtures(engine, fixtures, results)
    elif inferred := season.unlisted():
        left += inferred
        engine.note(
            f"Inferred {counted(len(inferred), 'remaining fixture')}, taking {season.league} {season.name} "
            f"for a double round-robin of {len(season.teams)} teams."
        )
    elif not left and as_of is None:
        results, left = season.split(known_until + datetime.timedelta(1))
        ending = (
            f"so it is played anew from the model's last match, on {known_until}" if left else "and this is its table"
        )
        engine.note(f"The season is over, {ending}.")
    if len(left) > MAX_FIXTURES or not results + left:
        raise ModelError(f"A season has 1 to {MAX_FIXTURES:,} fixtures, not {len(left):,}. Select one league's.")
    if newer := sum(bool(each.date and each.date > known_until) for each in results):
        engine.note(f"The table holds {counted(newer, 'result')} from after the ratings' last match, on {known_until}.")
    if any(each.date and each.date <= known_until for each in left if each.goals):
        engine.note("The ratings have seen matches that are played anew here. For fair odds, fit on earlier ones only.")
    return results, left


def _rules(engine: Engine, season: Season, names: list[str]) -> Rules:
    where, key = "WHERE league = ? AND season = ?", [season.league, season.name]
    wins = engine.execute(f"SELECT points FROM main.team_matches {where} AND goals_for > goals_against LIMIT 1", key)
    added = dict(engine.execute(f"SELECT team, sum(points) FROM main.point_adjustments {where} GROUP BY team", key))
    return Rules(season.league, wins[0][0] if wins else 3, np.array([added.get(name, 0) for name in names], float))


def _play(
    rated: Rated, places: Ints, teams: Ints, simulations: int, random: np.random.Generator
) -> Iterator[tuple[Ints, Ints]]:
    """Yield batches of home and away goals, as (seasons, fixtures). Each season draws its own true ratings."""
    size, sides = int(teams.max()) + 1, teams[len(teams) - len(places) :]
    root = _errors_root(rated, places, sides, size)
    drift = DRIFT * np.sqrt(len(places) / len(teams))
    rates, rho = rated.rates(places[:, 0], places[:, 1:]), rated.rho(places[:, 0])
    batch = max(1, _BATCH_MATCHES // len(teams))
    for start in range(0, simulations, batch):
        count = min(batch, simulations - start)
        errors = random.standard_normal((count, root.shape[1])) @ root.T + random.normal(0, drift, (count, 2 * size))
        attack, defence = np.exp(errors[:, :size]), np.exp(errors[:, size:])
        yield draw_scores(rates * attack[:, sides] / defence[:, sides[:, ::-1]], rho, random)


def _errors_root(rated: Rated, places: Ints, sides: Ints, size: int) -> Floats:
    """A root of the covariance of the season's attacks and then its defences."""
    rating = np.zeros(size, int)
    rating[sides] = places[:, 1:]
    rows = np.concatenate([np.arange(len(rated.beta))[part][rating] for part in (rated.attack, rated.defence)])
    covariance = rated.root[rows] @ rated.root[rows].T
    if covariance.diagonal().max() > UNDETERMINED**2:
        raise ModelError("Without ridge, nothing is known of a team that has not played. Fit with the default ridge.")
    # Newcomers share one rating, but each is wrong in its own way.
    covariance[(rows[:, None] == rows) & ~np.eye(len(rows), dtype=bool)] = 0
    return call_stoppably(_symmetric_root, covariance, is_long=len(covariance) > LONG_DECOMPOSITION)


def _symmetric_root(covariance: Floats) -> Floats:
    values, vectors = np.linalg.eigh(covariance)
    return vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
