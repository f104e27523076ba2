"""Each shot provider: the columns that prove it, and the landmarks of its pitch."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from footsql.errors import LoadError, suggest
from footsql.load.reading.sheet import key
from footsql.stats.arrays import Floats

# Our pitch, in metres. Along: goal line, six-yard box, spot, box, halfway, and their mirrors.
# Across, from the attacker's right: touchline, box, six-yard box, post, and their mirrors.
_ALONG = (0, 5.5, 11, 16.5, 52.5, 88.5, 94, 99.5, 105)
_ACROSS = (0, 13.84, 24.84, 30.34, 37.66, 43.16, 54.16, 68)
LENGTH = 105
WIDTH = 68
HALFWAY = LENGTH / 2
SPOT = 94
_OPTA_ALONG = (0, 5.8, 11.5, 17, 50, 83, 88.5, 94.2, 100)
_OPTA_ACROSS = (0, 21.1, 36.8, 45.2, 54.8, 63.2, 78.9, 100)
# Opta's lists also hold values and the ids of rows, which are no codes.
_OPTA_CODES = (
    r"""(?i)qualifier_?id['"]? *[:=] *['"]?(\d+)""",  # [{'id': 9001, 'qualifierId': 72}]
    r"""type['"]: *\{[^{}]*['"](?:value|id)['"]: *(\d+)""",  # [{'type': {'value': 72}}]
    r"""[{,] *['"]?(\d+)['"]? *:(?! *[Ff]alse)""",  # {72: None}
    r"""['"](?:id|type)['"]: *['"]?(\d+)""",  # [{'id': 72}]
)
_OFF_PITCH = 0.05  # how far outside the lines a position is still believed, as a share of the pitch


@dataclass(frozen=True)
class Provider:
    """All that differs between providers, other than their words, which are in `vocabulary`."""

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
    # Whether a timestamp counts from the start of the period, rather than being the time of day.
    stamps_time_in_period: bool = False
    # Whether a goal is marked among the qualifiers, so that a shot without the mark is a miss.
    marks_goals_in_qualifiers: bool = False
    # Whether an own goal is an event of its own, and so never hides among the shots.
    keeps_own_goals_apart: bool = False
    # Whether an own goal is filed under the team that gains by it, at the end which that team attacks.
    credits_own_goals: bool = False
    # Whether the file has no periods, and its seconds run on from kick-off.
    has_running_clock: bool = False
    # Regular expressions for the codes in a list of qualifiers. The first that finds any is used.
    qualifier_codes: tuple[str, ...] = (r"\d+",)

    def is_proven_by(self, headings: Collection[str]) -> bool:
        """Return whether a file's headings, as keys, can only be this provider's."""
        return any(all(key(name) in headings for name in proof.split()) for proof in self.proofs)

    def has_pitch_of(self, other: "Provider") -> bool:
        return self.along == other.along and self.across == other.across

    def metres(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Map positions to our pitch. One that is far off the provider's becomes NaN."""
        return _interpolate(x, self.along, _ALONG), _interpolate(y, self.across, _ACROSS)


def _interpolate(values: Floats, theirs: tuple[float, ...], ours: tuple[float, ...]) -> Floats:
    """Map linearly between each landmark and the next, so that a shot inside their box is inside ours."""
    if len(theirs) == 2:
        ours = (ours[0], ours[-1])
    source = _with_margins(theirs)
    target = _with_margins(ours)
    order = np.argsort(source)  # some providers count from the other touchline
    mapped: Floats = np.interp(values, source[order], target[order], left=np.nan, right=np.nan)
    # Rounding takes off the noise of the arithmetic, so that the spot is at 94 exactly.
    return mapped.round(9)


def _with_margins(landmarks: tuple[float, ...]) -> Floats:
    first, last = landmarks[0], landmarks[-1]
    margin = _OFF_PITCH * (last - first)
    return np.array([first - margin, *landmarks, last + margin])


# Where several have shots of one match, the first of these is used.
PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider(
            "statsbomb",
            proofs=("shot_statsbomb_xg", "statsbomb_xg", "play_pattern", "play_pattern_name", "location shot_outcome"),
            along=(0, 6, 12, 18, 60, 102, 108, 114, 120),
            across=(80, 62, 50, 44, 36, 30, 18, 0),
            stamps_time_in_period=True,
            keeps_own_goals_apart=True,
        ),
        Provider(
            "opta",
            proofs=(
                "qualifiers is_shot",
                "qualifiers expanded_minute",
                "satisfied_events_types",
                "RegularPlay FromCorner",
                "qualifiers type_id period_id",
                "typeId timeMin",
                "typeId contestantId",
                "type_id period_id min sec",
            ),
            along=_OPTA_ALONG,
            across=_OPTA_ACROSS,
            qualifier_codes=_OPTA_CODES,
        ),
        Provider(
            "understat",
            proofs=(
                "xG result shotType",
                "xG h_a",
                "xG lastAction",
                "result h_a shotType",
                "xG result assist_player",
                "xG result situation location_x",
            ),
            along=tuple(mark / 100 for mark in _OPTA_ALONG),
            across=tuple(mark / 100 for mark in _OPTA_ACROSS),
            names_seasons_by_first_year=True,
        ),
        Provider(
            "fotmob",
            proofs=("expectedGoals eventType", "expectedGoals shotType", "onGoalShot"),
            along=(0, 105),
            across=(0, 68),
        ),
        Provider(
            "sofascore",
            proofs=(
                "playerCoordinates.x",
                "playerCoordinates",
                "isHome shotType incidentType",
                "isHome goalMouthLocation",
            ),
            # Opta's pitch, seen from the goal that is attacked.
            along=_OPTA_ALONG[::-1],
            across=_OPTA_ACROSS[::-1],
            credits_own_goals=True,
            has_running_clock=True,
        ),
        Provider(
            "wyscout",
            proofs=("sub_event tags", "subEventName", "subEventId", "matchPeriod eventSec", "type.primary"),
            along=(0, 100),
            across=(100, 0),
            usual_situation="open_play",
            marks_goals_in_qualifiers=True,
            keeps_own_goals_apart=True,
        ),
        Provider(
            "kloppy",
            proofs=("coordinates_x period_id",),
            along=(0, 1),
            across=(1, 0),
            keeps_end=("match", "team", "period"),
            usual_situation="open_play",
            stamps_time_in_period=True,
            keeps_own_goals_apart=True,
        ),
        Provider(
            "spadl",
            proofs=("start_x type_name result_name", "start_x type_id result_id"),
            along=(0, 105),
            across=(0, 68),
            keeps_end=("match", "team"),
            keeps_own_goals_apart=True,
        ),
    )
}
# Whose data a file is when only --pitch describes it.
CLUB = Provider("club", proofs=(), along=(0, LENGTH), across=(0, WIDTH))


def named_provider(name: str) -> Provider:
    wanted = "opta" if name.lower() == "whoscored" else name.lower()
    if wanted not in PROVIDERS:
        raise LoadError(f"There is no provider '{name}'.{suggest(name, PROVIDERS)} Use one of {', '.join(PROVIDERS)}.")
    return PROVIDERS[wanted]
