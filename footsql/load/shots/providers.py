"""Each shot provider: the columns that prove it, and the landmarks of its pitch."""

from dataclasses import dataclass

import numpy as np

from footsql.errors import LoadError, suggest

# Our pitch, in metres. Along: goal line, six-yard box, spot, box, halfway, and their mirrors.
# Across, from the attacker's right: touchline, box, six-yard box, post, and their mirrors.
_ALONG = (0, 5.5, 11, 16.5, 52.5, 88.5, 94, 99.5, 105)
_ACROSS = (0, 13.84, 24.84, 30.34, 37.66, 43.16, 54.16, 68)
_OPTA_ALONG = (0, 5.8, 11.5, 17, 50, 83, 88.5, 94.2, 100)
_OPTA_ACROSS = (0, 21.1, 36.8, 45.2, 54.8, 63.2, 78.9, 100)
_OFF_PITCH = 0.05  # how far outside the lines a position is still believed, as a share of the pitch


@dataclass(frozen=True)
class Provider:
    name: str
    # Any one of these sets of headings proves the provider.
    proofs: tuple[str, ...]
    # The provider's numbers for all of our landmarks, or for the two ends alone.
    along: tuple[float, ...]
    across: tuple[float, ...]
    # Where teams attack opposite ends: the columns within which a team keeps to one end.
    keeps_end: tuple[str, ...] = ()
    # The situation of a shot that has no mark of another.
    usual_situation: str | None = None
    # Whether season 2021 means 2021-22.
    names_seasons_by_first_year: bool = False

    def metres(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Map positions to our pitch. One that is far off the provider's becomes NaN."""
        return _between(x, self.along, _ALONG), _between(y, self.across, _ACROSS)


def _between(values: np.ndarray, theirs: tuple[float, ...], ours: tuple[float, ...]) -> np.ndarray:
    marks = np.array(ours if len(theirs) > 2 else (ours[0], ours[-1]), float)
    margin, our_margin = _OFF_PITCH * (theirs[-1] - theirs[0]), _OFF_PITCH * ours[-1]
    source = np.array([theirs[0] - margin, *theirs, theirs[-1] + margin])
    target = np.array([-our_margin, *marks, ours[-1] + our_margin])
    order = np.argsort(source)
    # Rounding takes off the noise of the arithmetic, so that the spot is at 94 exactly.
    return np.interp(values, source[order], target[order], left=np.nan, right=np.nan).round(9)


# Where several have shots of one match, the first of these is used.
PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider(
            "statsbomb",
            ("shot_statsbomb_xg", "statsbomb_xg", "play_pattern", "play_pattern_name", "location shot_outcome"),
            (0, 6, 12, 18, 60, 102, 108, 114, 120),
            (80, 62, 50, 44, 36, 30, 18, 0),
        ),
        Provider(
            "opta",
            ("qualifiers is_shot", "qualifiers expanded_minute", "satisfied_events_types", "RegularPlay FromCorner"),
            _OPTA_ALONG,
            _OPTA_ACROSS,
        ),
        Provider(
            "understat",
            ("xG result shotType", "xG h_a", "xG lastAction", "result h_a shotType", "xG result assist_player"),
            tuple(mark / 100 for mark in _OPTA_ALONG),
            tuple(mark / 100 for mark in _OPTA_ACROSS),
            names_seasons_by_first_year=True,
        ),
        Provider("fotmob", ("expectedGoals eventType", "expectedGoals shotType", "onGoalShot"), (0, 105), (0, 68)),
        Provider(
            "wyscout",
            ("sub_event tags", "subEventName", "subEventId", "matchPeriod eventSec"),
            (0, 100),
            (100, 0),
            usual_situation="open_play",
        ),
        Provider(
            "kloppy",
            ("coordinates_x period_id",),
            (0, 1),
            (1, 0),
            keeps_end=("provider_match_id", "team", "period"),
            usual_situation="open_play",
        ),
        Provider(
            "spadl",
            ("start_x type_name result_name", "start_x type_id result_id"),
            (0, 105),
            (0, 68),
            keeps_end=("provider_match_id", "team"),
        ),
    )
}


def named_provider(name: str) -> Provider:
    wanted = "opta" if name.lower() == "whoscored" else name.lower()
    if wanted not in PROVIDERS:
        raise LoadError(f"There is no provider '{name}'.{suggest(name, PROVIDERS)} Use one of {', '.join(PROVIDERS)}.")
    return PROVIDERS[wanted]
