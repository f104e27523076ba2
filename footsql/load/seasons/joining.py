"""Gives a file's teams the names that they have in `matches`, so that a match in two sources is stored once."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from footsql.engine import Engine
from footsql.errors import LoadError, counted
from footsql.load.ledger.tables import FIRST_MATCH_ID, MATCHES
from footsql.load.linking import spellings
from footsql.load.linking.aliases import aliases_in, users_team_aliases
from footsql.load.linking.same_matches import Comparison, both_sides
from footsql.load.linking.schedule import Appearance, Schedule
from footsql.load.linking.spellings import Respelling
from footsql.load.reading.result import Reading
from footsql.load.reading.sheet import key
from footsql.load.report import Outcome
from footsql.load.seasons.ids import KNOWN
from footsql.sql.quoting import literal

_COLUMNS = ["league", "season", "match_date", "home_team", "away_team", "home_goals", "away_goals"]
_AS_APPEARANCE = "league, season, match_date, home_team, away_team, true, home_goals, away_goals"
_NAMES_LISTED = 30
_DAY = timedelta(1)


def join_teams(engine: Engine, readings: list[Reading], so_far: Outcome) -> list[Reading]:
    """Return files that cannot hold the same match, respelled. One whose names cannot be settled is refused."""
    spellings.settle_spellings(engine)
    joiner = _Joiner(engine)
    doubtful = _beside_other_teams(engine, readings)
    if not (doubtful or joiner.aliases or joiner.remembered):
        return readings

    accepted = []
    for number, reading in enumerate(readings):
        seasons = _seasons_of(engine, reading)
        try:
            for season in seasons:
                if (number, season.league, season.season) in doubtful or joiner.known_names(season):
                    joiner.compare(season)
        except LoadError as error:
            so_far.refuse(reading.file, error)
            continue
        joiner.remember(seasons)
        accepted.append((reading, seasons))
    # Only now, as what one season proves also holds in the others.
    return [joiner.respell(reading, seasons) for reading, seasons in accepted]


@dataclass
class _Season:
    """A file's matches in one league and season."""

    league: str
    season: str
    matches: list[Appearance] = field(default_factory=list)  # each with the id that its own names give
    proven: dict[str, str] = field(default_factory=dict)  # the team for each name, by this season's matches

    def days_by_name(self) -> dict[str, set[object]]:
        days: dict[str, set[object]] = defaultdict(set)
        for side in both_sides(self.matches):
            days[side.team].add(side.day)
        return days


class _Joiner:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.aliases = users_team_aliases(engine)
        self.remembered = [row for rows in spellings.respellings(engine).values() for row in rows]

    def known_names(self, season: _Season) -> dict[str, str]:
        """Return the team for each name that an alias or an earlier file has joined to another."""
        rows = [row for row in self.remembered if row.league == season.league]
        rows.sort(key=lambda row: (row.season == season.season, row.season))  # the last counts
        known = {key(row.name): row.team for row in rows} | aliases_in(self.aliases, season.league)
        if not known:
            return {}
        days = season.days_by_name()
        teams = {}
        for name in list(days):
            team = known.get(key(name), name)
            if team != name and days[name].isdisjoint(days[team]):  # two names that play on one day are two teams
                teams[name] = team
                days[team] |= days[name]
        return teams

    def compare(self, season: _Season) -> None:
        """Learn the season's names from the stored matches on its days."""
        known = self.known_names(season)
        ours = [_respelled(match, known) for match in season.matches]
        names = {side.team for side in both_sides(ours)}
        stored = self._stored(season)
        learned = self._same_spellings(names, stored)
        ours, theirs, shared = _unshared(
            [_respelled(match, learned) for match in ours], stored, self._inherited(season)
        )
        names = {learned.get(name, name) for name in names}

        own_teams = {
            key(alias) for alias, team in aliases_in(self.aliases, season.league).items() if alias == key(team)
        }
        fixed = [name for name in names if key(name) in own_teams]
        with_strangers = [match for match in theirs if not names >= {match.team, match.opponent}]
        comparison = Comparison(ours, with_strangers, shared, fixed)
        teams = comparison.learn()
        for name, team in list(teams.items()):
            if name != team and (team in names or spellings.play_on_one_day(self._engine, season.league, name, team)):
                teams[name] = name
        # A name that the stored matches have too is a team of its own, and the clash is a fixture that has moved.
        stored_names = {side.team for side in both_sides(stored)}
        unsettled = comparison.unsettled({name: name for name in names & stored_names} | teams)
        if unsettled:
            raise _refusal(unsettled)

        learned |= {name: team for name, team in teams.items() if name != team}
        for name in season.days_by_name():
            spelled = known.get(name, name)
            if spelled in learned:
                season.proven[name] = learned[spelled]

    def remember(self, seasons: list[_Season]) -> None:
        """Keep what a file proved. Stored matches under its spelling are the same team's, so they follow."""
        for season in seasons:
            known = self.known_names(season)
            for name, team in season.proven.items():
                pair = (season.league, known.get(name, name), team)
                # A file that has both names tells them apart, as for a club that has changed its name.
                if not spellings.are_in_one_load(self._engine, *pair):
                    self._rename(*pair)
                self.remembered.append(Respelling(season.league, season.season, name, team))

    def respell(self, reading: Reading, seasons: list[_Season]) -> Reading:
        found = [
            Respelling(season.league, season.season, name, team)
            for season in seasons
            for name, team in (self.known_names(season) | season.proven).items()
            if name != team
        ]
        if not found:
            return reading
        teams = {(row.league, row.season, row.name): row.team for row in found}
        rows = reading.rows
        for side in ("home_team", "away_team"):
            cells = zip(*(rows[column].to_pylist() for column in ("league", "season", side)))
            respelled = [teams.get((league, season, name), name) for league, season, name in cells]
            rows = rows.set_column(rows.column_names.index(side), side, pa.array(respelled, rows[side].type))
        return replace(reading, rows=rows, notes=[*reading.notes, _note(found)], recorded={"teams": found})

    def _rename(self, league: str, old: str, new: str) -> None:
        spellings.rename_team(self._engine, league, old, new)
        for place, row in enumerate(self.remembered):
            if (row.league, row.team) == (league, old):
                self.remembered[place] = row._replace(team=new)

    def _same_spellings(self, names: set[str], stored: list[Appearance]) -> dict[str, str]:
        """Within a season, accents and punctuation make no other team."""
        teams = {side.team for side in both_sides(stored)}
        by_key = {key(team): team for team in teams - names}
        return {name: by_key[key(name)] for name in names - teams if key(name) in by_key}

    def _stored(self, season: _Season) -> list[Appearance]:
        """Return the matches of its season or its days. A corrected one comes twice, first as its files have it."""
        days = [match.day for match in season.matches if match.day]
        query = f"""
            SELECT match_id, {_AS_APPEARANCE} FROM {KNOWN}
            WHERE league = ? AND (season = ? OR match_date BETWEEN ? AND ?)
              AND home_team IS NOT NULL AND away_team IS NOT NULL AND match_date IS NOT NULL
            ORDER BY is_users, match_date, match_id
        """
        rows = self._engine.execute(query, [season.league, season.season, min(days) - _DAY, max(days) + _DAY])
        return [Appearance(*row) for row in rows]

    def _inherited(self, season: _Season) -> set[int]:
        """A match that was renamed before corrections were recorded is known by its id."""
        query = f"SELECT match_id FROM {MATCHES.loaded} WHERE is_inherited AND league = ?"
        return {match_id for (match_id,) in self._engine.execute(query, [season.league])}


def _beside_other_teams(engine: Engine, readings: list[Reading]) -> set[tuple[int, str, str]]:
    """Return each file's seasons in which `matches` has a team that the file lacks. Most files have none."""
    # Most files are of a new season, which is far quicker to see.
    stored = engine.execute(f"SELECT league, season, min(match_date), max(match_date) FROM {KNOWN} GROUP BY ALL")
    by_league: dict[str, list[list[Any]]] = defaultdict(list)
    for league, *span in stored:
        by_league[league].append(span)
    tables = [
        reading.rows.select(_COLUMNS[:5]).append_column("file", pa.repeat(number, len(reading.rows)))
        for number, reading in enumerate(readings)
        if _may_overlap(reading.rows, by_league)
    ]
    if not tables:
        return set()
    query = f"""
        SELECT DISTINCT file, league, new.season
        FROM (
            SELECT file, league, season, min(match_date) AS first_day, max(match_date) AS last_day,
                   list(DISTINCT home_team) || list(DISTINCT away_team) AS teams
            FROM {engine.register(pa.concat_tables(tables).combine_chunks())} GROUP BY ALL
        ) new
        JOIN {KNOWN} old USING (league)
        WHERE (old.season = new.season OR old.match_date BETWEEN first_day AND last_day)
          AND NOT list_has_all(teams, [home_team, away_team])
    """
    return set(engine.execute(query))


def _may_overlap(rows: pa.Table, spans_by_league: dict[str, list[list[Any]]]) -> bool:
    seasons = rows["season"].unique().to_pylist()
    days = pc.min_max(rows["match_date"]).as_py()
    for league in rows["league"].unique().to_pylist():
        for season, first_day, last_day in spans_by_league.get(league, []):
            if season in seasons or (first_day and first_day <= days["max"] and days["min"] <= last_day):
                return True
    return False


def _seasons_of(engine: Engine, reading: Reading) -> list[_Season]:
    rows = engine.register(reading.rows.select(_COLUMNS))
    seasons: dict[tuple[str, str], _Season] = {}
    for row in engine.execute(f"SELECT {FIRST_MATCH_ID}, {_AS_APPEARANCE} FROM {rows}"):
        _, league, season, *_ = row
        seasons.setdefault((league, season), _Season(league, season)).matches.append(Appearance(*row))
    return list(seasons.values())


def _respelled(match: Appearance, teams: dict[str, str]) -> Appearance:
    visitors = match.opponent or ""
    return match._replace(team=teams.get(match.team, match.team), opponent=teams.get(visitors, visitors))


def _unshared(
    ours: list[Appearance], stored: list[Appearance], inherited: set[int]
) -> tuple[list[Appearance], list[Appearance], int]:
    """Return the matches that only the file has, those that only `matches` has, and how many both have."""
    schedule = Schedule(stored)
    shared = set()
    only_ours = []
    for match in ours:
        same = [known for known in schedule.around(match.day, match.team) if known.opponent == match.opponent]
        if same or match.match_id in inherited:
            shared.add(same[0].match_id if same else match.match_id)
        else:
            only_ours.append(match)
    only_theirs: dict[int, Appearance] = {}
    for known in stored:
        if known.match_id not in shared:
            only_theirs.setdefault(known.match_id, known)
    return only_ours, list(only_theirs.values()), len(shared)


def _note(found: list[Respelling]) -> str:
    pairs = sorted({f"{row.name} = {row.team}" for row in found})
    ending = "; ... team_aliases lists them all." if len(pairs) > _NAMES_LISTED else "."
    return (
        f"Joined {counted(len(pairs), 'name')} to a team's other spelling: {'; '.join(pairs[:_NAMES_LISTED])}{ending}"
    )


def _refusal(unsettled: list[tuple[Appearance, Appearance]]) -> LoadError:
    ours, theirs = unsettled[0]
    name, team = (ours.team, theirs.team) if ours.team != theirs.team else (ours.opponent, theirs.opponent)
    return LoadError(
        f"It seems to hold {counted(len(unsettled), 'match')} that {ours.league} already has under other team names, "
        f"and the dates and scores do not prove who is who. Its {ours.team} v {ours.opponent} on {ours.day} may be "
        f"{theirs.team} v {theirs.opponent}. If so, give the names, as in INSERT INTO team_aliases (alias, team) "
        f"VALUES ({literal(name)}, {literal(team)}), and load it again. If they are other teams, give the file "
        "its own --league, or make each name an alias of itself."
    )
