"""Team ratings, which are what `coefficients` draws for a `team_ratings` model."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from footsql.report import words
from footsql.report.pictures.canvas import GREY, Canvas, label, name_rows, series
from footsql.report.rows import records
from footsql.report.subject import MOST_GROUPS, Subject

Pools = dict[str, list[dict[str, Any]]]
_MOST_TEAMS = 24


def is_ratings(subject: Subject) -> bool:
    return subject.model.model_type == "team_ratings"


def pools(subject: Subject) -> Pools:
    """The current teams from strongest to weakest, by the leagues that can be compared with each other."""
    query = f"FROM ratings({subject.name_sql}) WHERE rank IS NOT NULL" + f" AND {subject.has_key}" * bool(subject.key)
    found: dict[int, list[dict[str, Any]]] = {}
    for team in records(subject.engine, f"{query} ORDER BY pool, rank, team"):
        found.setdefault(team["pool"], []).append(team)
    return {
        words.listed(sorted({team["league"] or f"pool {pool}" for team in teams})): teams
        for pool, teams in found.items()
    }


def margin(subject: Subject, team: dict[str, Any], rating: str) -> float:
    """Half the width of a rating's interval."""
    return float(ndtri((1 + subject.model.confidence) / 2) * (team[f"{rating}_std_error"] or np.nan))


def ratings(subject: Subject, everything: Pools) -> Canvas:
    """A panel for each pool, with each team's attack and defence."""
    leagues = dict(list(everything.items())[:MOST_GROUPS])
    longest = min(max(map(len, leagues.values())), _MOST_TEAMS)
    canvas = Canvas("Attack and defence", len(leagues), size=(5.2, 1 + 0.26 * longest), across=2)
    for panel, teams in zip(canvas.panels, leagues.values()):
        if len(teams) > _MOST_TEAMS:
            canvas.note(f"Only the strongest {_MOST_TEAMS} teams are shown.")
        teams, handles = teams[:_MOST_TEAMS], []
        name_rows(panel, [team["team"] for team in teams])
        panel.axvline(0, color=GREY, linewidth=1)
        for index, rating in enumerate(("attack", "defence")):
            values, margins = np.array([(team[rating], margin(subject, team, rating)) for team in teams]).T
            places, style = np.arange(len(teams)) + 0.36 * index - 0.18, series(index, linestyle="")
            panel.hlines(places, values - margins, values + margins, color=style["color"], linewidth=1.2)
            handles += panel.plot(values, places, markersize=4, **style)
        label(panel, "Rating (log of goal rate)")
    canvas.name_panels([f"{subject.title}, {name}" for name in leagues])
    canvas.legend(handles, ["Attack", "Defence"])
    canvas.note(f"Higher is better for both, and zero is the average team. Lines are {subject.interval}s.")
    canvas.note("Teams in different panels never meet, and cannot be compared." * (len(leagues) > 1))
    if len(leagues) < len(everything):
        canvas.note(f"These are the first {len(leagues)} of {len(everything):,} pools: ratings() has them all.")
    return canvas
