"""Which rows are shots, and each one's outcome, body part and situation."""

from collections.abc import Mapping

import numpy as np

from footsql.errors import LoadError
from footsql.load.reading.sheet import blank, key, truth
from footsql.load.shots.sheet import ShotSheet
from footsql.load.shots.vocabulary import BODY_PARTS, OUTCOMES, SHOT_EVENTS, SITUATIONS


def keep_shots(sheet: ShotSheet) -> None:
    """Drop the passes, tackles and so on of a file of all events."""
    before = len(sheet)
    if sheet["is_shot"] is not None:
        sheet.keep(sheet.flags(sheet["is_shot"]))
    elif sheet["event"] is not None and "openplay" not in sheet.words("event"):  # that is a kind of shot
        is_shot = _among(sheet.words("event"), SHOT_EVENTS) | (sheet.words("outcome") == "owngoal")
        sheet.keep(is_shot | ~sheet.filled(sheet["event"]))
        # Wyscout gives some events no sub-event, so a blank is a fault only among shots.
        untyped = ~sheet.filled(sheet["event"])
        if len(sheet) < before:
            sheet.keep(~untyped)
        else:
            sheet.set_aside(untyped, "the type of event is missing")
            return
    if before and not len(sheet):
        column = sheet.header[sheet["is_shot"] or sheet["event"] or 0]
        raise LoadError(f"Its column '{column}' marks no row as a shot. Name the right one with --column event=THEIRS.")
    if before > len(sheet):
        sheet.notes.append(f"{before - len(sheet):,} rows are other events, and were skipped.")


def outcomes(sheet: ShotSheet) -> np.ndarray:
    """Return goal, own_goal or miss, and None where the row does not say."""
    found = _meanings(sheet.words("outcome"), OUTCOMES)
    from_event = _meanings(sheet.words("event"), OUTCOMES)
    found = np.where(blank(found), from_event, found)
    if sheet["is_goal"] is not None:
        flags = sheet.parse(sheet["is_goal"], _goal_flag)
        # Some exports leave the flag blank for a miss, and then never write false.
        if not (flags == "miss").any():
            flags[~sheet.filled(sheet["is_goal"]) & blank(found)] = "miss"
        found = np.where(blank(flags) | (found == "own_goal"), found, flags)
    elif sheet["outcome"] is None and sheet.provider.name == "wyscout" and sheet["qualifiers"] is not None:
        found = np.where(_marked(sheet.qualifiers(), {"goal"}), "goal", "miss").astype(object)
    elif sheet["outcome"] is None and blank(found).all():
        raise LoadError("It does not say which shots were goals. Name that column with --column is_goal=THEIRS.")
    found[sheet.flags(sheet["is_own_goal"]) | _marked(sheet.qualifiers(), {"owngoal"})] = "own_goal"
    return found


def _goal_flag(text: str) -> str | None:
    flag = truth(text)
    return OUTCOMES.get(key(text)) if flag is None else "goal" if flag else "miss"


def body_parts(sheet: ShotSheet) -> np.ndarray:
    sheet.complain(
        sheet["shot_type"], ~_among(sheet.words("shot_type"), {*BODY_PARTS, *SITUATIONS}), "not a known type"
    )
    return _classify(sheet, BODY_PARTS, "body_part", ["shot_type"])


def situations(sheet: ShotSheet) -> np.ndarray:
    found = _classify(sheet, SITUATIONS, "situation", ["shot_type", "event", "play_pattern"])
    if sheet["situation"] is not None and sheet.provider.usual_situation:
        found[blank(found) & ~sheet.filled(sheet["situation"])] = sheet.provider.usual_situation
    return found


def _classify(sheet: ShotSheet, words: Mapping[str, str], field: str, also: list[str]) -> np.ndarray:
    """Gather the marks of a row, from labels, qualifiers and true-or-false columns, and keep the strongest."""
    labels = [_meanings(sheet.words(name), words) for name in (field, *also) if sheet[name] is not None]
    if sheet[field] is not None:
        sheet.complain(sheet[field], blank(labels[0]), f"not a known {field.replace('_', ' ')}")
    qualifiers = sheet.qualifiers()
    found = np.full(len(sheet), None, object)
    for meaning in reversed(dict.fromkeys(words.values())):
        spellings = {word for word in words if words[word] == meaning}
        rows = _marked(qualifiers, spellings - _TOO_COMMON)
        for label in labels:
            rows |= label == meaning
        for column in (sheet.positions[word] for word in spellings - _TOO_COMMON if word in sheet.positions):
            rows |= sheet.parse(column, truth).astype(bool)
        found[rows] = meaning
    return found


# As a qualifier or a heading these mean something else, such as the zone of the pitch.
_TOO_COMMON = {"left", "right", "shot", "other", "foot"}


def _meanings(labels: np.ndarray, words: Mapping[str, str]) -> np.ndarray:
    return np.fromiter(map(words.get, labels), object, len(labels))


def _among(labels: np.ndarray, words: set[str]) -> np.ndarray:
    return np.fromiter(map(words.__contains__, labels), bool, len(labels))


def _marked(qualifiers: np.ndarray, words: set[str]) -> np.ndarray:
    return _among(qualifiers, {marks for marks in set(qualifiers) if marks and marks & words})
