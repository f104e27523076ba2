"""The places in which a team can still finish, going by points alone."""

import datetime
from collections.abc import Mapping

from footsql.football.season import formats
from footsql.football.season.schedule import Season, appearances


def possible_places(season: Season, as_of: datetime.date | None, points: Mapping[str, float]) -> dict[str, range]:
    """Each team's best to worst place, from 1. `points` are those so far, in an order that has any top group first.

    A team is sure to finish above another only if, losing every match, it stays ahead of the other winning every one.
    So a range may hold a place that a tie-break, or two rivals' meeting, rules out. It never lacks a possible one.
    """
    rule = season.rule
    results, fixtures = season.split(as_of)
    fixtures += formats.unlisted(season)
    is_split = rule.splits and all(match.is_after_split for match in fixtures)
    is_split |= any(match.is_after_split for match in results)

    teams = list(points)
    groups = [teams[: rule.top_group], teams[rule.top_group :]] if is_split and rule.top_group else [teams]
    played = appearances(results)
    left = appearances(fixtures)
    if rule.splits and not (is_split and formats.is_split_scheduled(rule, season.matches)):
        left = appearances([match for match in fixtures if not match.is_after_split])
        left.update(dict.fromkeys(teams, _most_after_split(season)))

    least, most = {}, {}
    for team in teams:
        divisor = max(played[team] + left[team], 1) if rule.ranked_by == "points_per_match" else 1
        least[team] = points[team] / divisor
        most[team] = (points[team] + rule.win_points * left[team]) / divisor

    places = {}
    first = 1
    for group in groups:
        for team in group:
            surely_above = sum(least[rival] > most[team] for rival in group)
            surely_below = sum(most[rival] < least[team] for rival in group)
            places[team] = range(first + surely_above, first + len(group) - surely_below)
        first += len(group)
    return places


def _most_after_split(season: Season) -> int:
    """The matches that a team plays after the split, in the group that has more."""
    top = season.rule.top_group or 0
    top_meetings, bottom_meetings = season.rule.split_meetings or (0, 0)
    return max(top_meetings * (top - 1), bottom_meetings * (len(season.teams) - top - 1))
