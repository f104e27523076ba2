"""`simulate_season`: each team's chances of each place in the final table."""

import datetime

import numpy as np
import pyarrow as pa

from footsql.engine import Engine, Source
from footsql.errors import ModelError, counted
from footsql.football.ratings.freshness import note_absences
from footsql.football.ratings.saved import Ratings, saved_ratings
from footsql.football.ratings.team_lookup import TeamLookup
from footsql.football.season.measures import Games
from footsql.football.season.monte_carlo import BATCH_MATCHES, Fixtures, play
from footsql.football.season.remaining import results_and_fixtures
from footsql.football.season.rules import Rule, from_the_top, read_decrees
from footsql.football.season.schedule import Match, Season, find_season, teams_of
from footsql.football.season.standings import Ranking, Tables
from footsql.models.registry import table_function
from footsql.models.store.model import Model
from footsql.stats.arrays import Floats, Ints
from footsql.stats.blas import one_blas_thread
from footsql.stats.memory import Claim

MAX_SIMULATIONS = 1_000_000
_BYTES_A_FINISH = 48  # one team's, in one run
_BYTES_A_MATCH = 150  # in the batch that is being played
_BYTES_A_TEAM_AND_MATCH = 16
_BYTES_A_PAIR = 250  # of teams


@table_function(reads=["league_table", "team_aliases", "league_aliases"])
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
) -> pa.Table:
    """Each team's finishing odds: the results in `matches` stand, and the rest of the season is played many times."""
    if not 1 <= simulations <= MAX_SIMULATIONS or seed < 0:
        raise ModelError(f"simulations must be from 1 to {MAX_SIMULATIONS:,}, and seed zero or more.")
    schedule, ratings = _season_and_ratings(engine, model, league, season, as_of)
    rated_until = datetime.date.fromisoformat(ratings.last_played)
    results, remaining = results_and_fixtures(engine, schedule, rated_until, fixtures, as_of)

    matches = results + remaining
    names = teams_of(matches)
    teams = np.searchsorted(names, [match.pairing for match in matches])
    result_teams, fixture_teams = np.split(teams, [len(results)])
    lookup = TeamLookup(engine, ratings, newcomers=[*schedule.teams, *(newcomers or ())])
    rated_league, rated_teams = lookup.find((match.home, match.away, schedule.league) for match in remaining)
    note_absences(engine, ratings, rated_teams)
    share_left = _share_left(results, remaining)
    to_play = Fixtures(fixture_teams, rated_teams, rated_league, len(names), len(matches), share_left)

    rule = schedule.rule
    ranking = Ranking(rule, read_decrees(engine, schedule.league, schedule.name, names))
    _note_rules(engine, schedule, names, ranking)
    so_far = _games(results, result_teams)
    whole_season = _games(matches, teams)
    random = np.random.default_rng(seed)
    with _claim_memory(simulations, len(names), len(matches)), one_blas_thread():  # the products are small
        batches = []
        for home_goals, away_goals in play(ratings, to_play, simulations, random):
            engine.progress(f"Simulating {schedule.league} {schedule.name}")
            home_goals = _after(so_far.home_goals, home_goals)
            away_goals = _after(so_far.away_goals, away_goals)
            batches.append(ranking.tables(whole_season._replace(home_goals=home_goals, away_goals=away_goals), random))
        final = Tables(
            points=np.vstack([batch.points for batch in batches]),
            places=np.vstack([batch.places for batch in batches]),
        )
        if not remaining and rule.is_complete(len(results), len(names)):
            final = ranking.with_decreed_positions(final)
        current = ranking.tables(so_far, random)
        played = np.bincount(result_teams.ravel(), minlength=len(names))
        return _summary(names, played, current, final, rule, model.confidence)


def _season_and_ratings(
    engine: Engine, model: Model, league: str | None, season: str | int | None, as_of: datetime.date | None
) -> tuple[Season, Ratings]:
    """The season to play, and the one group of the model that rates its league."""
    groups = saved_ratings(model, "simulate_season").values()
    leagues = sorted({name for ratings in groups for name in ratings.league_names})
    has_one_named_league = len(leagues) == 1 and leagues[0]
    if league is None and not has_one_named_league:
        raise ModelError("Say which league to simulate, as in league := 'E0'.", about="simulate_season")
    season_name = None if season is None else str(season)
    found = find_season(engine, league or leagues[0], season_name, as_of)
    if not (league and season_name):
        engine.note(f"This is {found.league} {found.name}. To play another, give league := and season :=.")

    # Ratings that were fitted on rows with no league may be of any.
    suitable = {found.league, ""}
    fitting = [ratings for ratings in groups if suitable.intersection(ratings.league_names)]
    if len(fitting) != 1:
        raise ModelError(f"'{model.label}' has {len(fitting)} fits of {found.league}. Use a model with one.")
    return found, fitting[0]


def _claim_memory(runs: int, teams: int, matches: int) -> Claim:
    size = _BYTES_A_FINISH * runs * teams
    size += _BYTES_A_PAIR * teams**2
    size += _BYTES_A_TEAM_AND_MATCH * teams * matches
    size += _BYTES_A_MATCH * min(BATCH_MATCHES, runs * matches)
    return Claim(size, f"It keeps {counted(runs, 'table')} of {counted(teams, 'team')}: lower simulations")


def _share_left(results: list[Match], remaining: list[Match]) -> float:
    """Of the matches that a split may bring, about half are played."""
    left = sum(0.5 if match.split_meeting else 1 for match in remaining)
    return left / (left + len(results))


def _note_rules(engine: Engine, season: Season, names: list[str], ranking: Ranking) -> None:
    adjusted = [f"{name} {points:+.0f}" for name, points in zip(names, ranking.decrees.points) if points]
    if adjusted:
        engine.note(f"The points include the whole season's adjustments: {', '.join(adjusted)}.")
    if season.rule.format == "play_offs":
        engine.note("These are places in the regular season. Play-offs decide the title, and are not played here.")
    unknown = [column for column, places in season.rule.named_places.items() if places is None]
    if unknown:
        engine.note(f"league_rules has no places for {season.league} {season.name} in: {', '.join(unknown)}.")


def _games(matches: list[Match], teams: Ints) -> Games:
    """The matches as a single run, with the goals of those that have a result."""
    goals = np.array([match.goals or (0, 0) for match in matches], np.int16).reshape(1, -1, 2)
    is_after_split = np.array([match.is_after_split for match in matches], bool)
    split_meeting = np.array([match.split_meeting for match in matches], int)
    return Games(teams, goals[..., 0], goals[..., 1], is_after_split, split_meeting)


def _after(real: Ints, simulated: Ints) -> Ints:
    """Put the real goals, as (1, results), before each run's, as (runs, fixtures)."""
    in_every_run = np.repeat(real, len(simulated), axis=0)
    return np.hstack([in_every_run, simulated])


def _summary(names: list[str], played: Ints, current: Tables, final: Tables, rule: Rule, confidence: float) -> pa.Table:
    """A row for each team, from the table as it stands and the final table of every run."""
    runs, team_count = final.places.shape
    finishes = [np.bincount(places, minlength=team_count) for places in final.places.T]
    chances = np.array(finishes) / runs  # (teams, places)
    tails = [(1 - confidence) / 2, (1 + confidence) / 2]
    low, high = np.quantile(final.points, tails, axis=0, method="inverted_cdf")  # totals that really came up
    columns = {
        "team": names,
        "played": played,
        "points": current.points[0].astype(int),
        "expected_points": final.points.mean(axis=0),
        "points_low": low.astype(int),
        "points_high": high.astype(int),
        "expected_position": final.places.mean(axis=0) + 1,
        "title": chances[:, 0],
        "top_four": np.mean(final.places < 4, axis=0),
        "bottom_three": np.mean(final.places >= team_count - 3, axis=0),
        "positions": chances.tolist(),
    }
    for column, places in rule.named_places.items():
        columns[column] = _chance_of(places, chances)
    return pa.table(columns).sort_by("expected_position")


def _chance_of(places: list[int] | None, chances: Floats) -> pa.Array:
    """Each team's chance of any of the places."""
    team_count = len(chances)
    if places is None:
        return pa.nulls(team_count, pa.float64())
    is_among = np.isin(np.arange(team_count) + 1, from_the_top(places, team_count))
    return pa.array(chances[:, is_among].sum(axis=1))
