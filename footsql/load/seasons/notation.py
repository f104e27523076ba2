"""How single cells write a score, a pairing of teams, a side and the state of a match."""

import re
from typing import NamedTuple

from footsql.load.reading.dates import is_date
from footsql.load.reading.sheet import key

Score = tuple[int, int]

SIDES = {
    **dict.fromkeys(["home", "h", "true", "1", "heim", "local", "casa"], "home"),
    **dict.fromkeys(["away", "a", "false", "0", "auswarts", "visitante", "fora"], "away"),
    **dict.fromkeys(["neutral", "n"], "neutral"),
}

_GOALS = r"(?<![\d.])(\d\d?)\s*(?:\(\d+\))?\s*[-–—−:x×]\s*(?:\(\d+\))?\s*(\d\d?)(?!\d)"
_SCORE = re.compile(_GOALS)
_LIST = re.compile(r"\[(\d+), ?(\d+)\]")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::00)?(?: ?[ap]m)?", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"\d\d?[-/. ]+[^\W\d]{3,}\.?|[^\W\d]{3,}[-/. ]\d\d?|\d\d?/\d\d?")
_PENALTIES = r"(?<![a-z])(?:pen[a-z]*|pso|pks?|p|ap|[in]\. ?e|t\.?a\.?b|d\.?c\.?r)(?![a-z])"
# A shoot-out that has a score of its own, after the match's: 1-0 (4-3 pens), or 1-0 (pens 4-3).
_SHOOTOUT_APART = re.compile(rf"{_GOALS}\s*(?:on )?{_PENALTIES}|[(,]\s*{_PENALTIES}\W*{_GOALS}")
_AFTER_EXTRA_TIME = re.compile(rf"{_GOALS}\s*(?:a\.?e\.?t|n\. ?v)")
_UNFINISHED = re.compile(r"\b(?:abd|aban|susp|live|postp|canc)|\d'")
_NO_RESULT = re.compile(
    r"(?:match|game|status)?(?:postponed|post|pp|ppd|pst|cancell?ed|canc|abandoned|aband|abd|suspended|susp|interrupted"
    r"|int|delayed|scheduled|timed|fixture|upcoming|notstarted|ns|notplayed|unplayed|pre|prematch|tb[acd]|incomplete"
    r"|timetobedefined|live|inplay|inprogress|playing|paused|halftime|ht|[12]h|(?:first|1st|second|2nd)half|void)"
)
_PAIRINGS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<home>.+?) +(?P<score>\d\d? ?[-–:x] ?\d\d?) +(?P<away>[^\W\d].*|1\. .+)",
        r"(?P<home>.+?) +(?:vs?\.?|VS?\.?|Vs\.?) +(?P<away>.+?)(?:,? +(?P<score>\d\d? ?[-–:] ?\d\d?\b.*))?",
        r"(?P<home>.+?) +[-–—x:] +(?P<away>.+?)(?:,? +(?P<score>\d\d? ?[-–:] ?\d\d?\b.*))?",
        r"(?P<away>.+?) +(?:@|at) +(?P<home>.+)",
    )
]


class Pairing(NamedTuple):
    home: str
    away: str
    score: str | None


def read_pairing(text: str) -> Pairing | None:
    """Read both teams from one cell, such as `Alby v Corby` or `Alby 2-1 Corby`."""
    for pattern in _PAIRINGS:
        found = pattern.fullmatch(text[:200])
        if found and not found["home"].isdigit():
            return Pairing(found["home"], found["away"], found.groupdict().get("score"))
    return None


def read_score(text: str) -> Score | None:
    """Return the goals after any extra time. A shoot-out's kicks are not goals, and alone they give no score."""
    text = text.lower()[:100]
    scores = [(int(home), int(away)) for home, away in _LIST.findall(text) or _SCORE.findall(text)]
    if not scores or _CLOCK.fullmatch(text) or _UNFINISHED.search(text) or is_date(text):
        return None
    first, *others = scores
    if extended := _AFTER_EXTRA_TIME.search(text):
        return int(extended[1]), int(extended[2])
    if first[0] == first[1] or not re.search(_PENALTIES, text):
        return first
    after_first = _SCORE.sub("", text, count=1)
    if _SHOOTOUT_APART.search(after_first):
        return first
    # As in 5:4 (0:0, 1:1) pso, where the brackets hold the score at each break.
    return max(others, key=sum, default=None)


def read_clock_score(text: str) -> Score | None:
    """Read a score that a spreadsheet took for a time: 2:1 is saved as 02:01:00."""
    clock = _CLOCK.fullmatch(text)
    if not clock or int(clock[1]) >= 12 or int(clock[2]) >= 15:
        return None
    return int(clock[1]), int(clock[2])


def is_clock_score(text: str) -> bool:
    """Whether a time can only be a score, as no match kicks off at a minute past."""
    score = read_clock_score(text)
    return score is not None and score[1] != 0


def is_date_score(text: str) -> bool:
    """Whether a cell is what a spreadsheet makes of 2-1: 02-Jan, or a whole date."""
    return is_date(text) or bool(_DAY_AND_MONTH.fullmatch(text))


def is_score_cell(text: str) -> bool:
    return read_score(text) is not None or is_clock_score(text) or is_date_score(text)


def is_goal_count(text: str) -> bool:
    """A feed may write -1 for a match to come, and FBref puts a shoot-out in brackets."""
    return bool(re.fullmatch(r"(\(\d+\) ?)?-?\d+([.,]0+)?( ?\(\d+\))?", text))


def means_no_result(text: str) -> bool:
    """Whether a status is that of a match that is to come, under way, or was never finished."""
    return bool(_NO_RESULT.fullmatch(key(text)))


def is_placeholder(text: str) -> bool:
    """Whether a cell only stands in for a score to come, as `v`, `-:-`, `P-P` and a kick-off time do."""
    return key(text) in ("", "v", "vs", "x") or means_no_result(text) or bool(_CLOCK.fullmatch(text))
