"""Which rows are shots, and each one's outcome, body part and situation."""

from collections.abc import Mapping

import numpy as np

from footsql.errors import LoadError
from footsql.load.reading.columns import Objects, among, blank, translated
from footsql.load.reading.sheet import key, truth
from footsql.load.shots.qualifiers import marked, read_qualifiers
from footsql.load.shots.sheet import ShotSheet
from footsql.load.shots.vocabulary import BODY_PARTS, OUTCOMES, SHOOTOUT_KICKS, SHOT_EVENTS, SITUATIONS
from footsql.stats.arrays import Bools

# As a qualifier or a heading these mean something else, such as the zone of the pitch.
_TOO_COMMON = {"left", "right", "shot", "other", "foot"}


def keep_shots(sheet: ShotSheet) -> None:
    """Drop the passes, tackles and so on of a file of all events."""
    before = len(sheet)
    if sheet.has("is_shot"):
        sheet.keep(sheet.flags(sheet["is_shot"]))
    elif sheet.has("event") and "openplay" not in sheet.words("event"):  # that is a kind of shot
        is_shot = among(sheet.words("event"), SHOT_EVENTS)
        is_own_goal = sheet.words("outcome") == "owngoal"
        if sheet.provider.marks_goals_in_qualifiers:  # an own goal may be a clearance, and a shot a corner
            is_shot |= marked(read_qualifiers(sheet), {"shot", "freekickshot", "owngoal"})
        sheet.keep(is_shot | is_own_goal | ~sheet.filled(sheet["event"]))
        # Wyscout gives some events no sub-event, so a blank is a fault only in a file of shots alone.
        untyped = ~sheet.filled(sheet["event"]) & ~marked(read_qualifiers(sheet), {"owngoal"})
        if len(sheet) == before:
            sheet.set_aside(untyped, "the type of event is missing")
            return
        sheet.keep(~untyped)

    skipped = before - len(sheet)
    if not skipped:
        return
    if not len(sheet):
        column = sheet.header[sheet["is_shot"] or sheet["event"] or 0]
        raise LoadError(f"Its column '{column}' marks no row as a shot. Name the right one with --column event=THEIRS.")
    sheet.notes.append(f"{skipped:,} rows are other events, and were skipped.")


def outcomes(sheet: ShotSheet) -> Objects:
    """Return goal, own_goal or miss, and None where the row does not say."""
    from_outcome = translated(sheet.words("outcome"), OUTCOMES)
    from_event = translated(sheet.words("event"), OUTCOMES)
    found = np.where(blank(from_outcome), from_event, from_outcome)
    qualifiers = read_qualifiers(sheet)

    if sheet.has("is_goal"):
        found = _apply_goal_flags(sheet, found)
    elif not sheet.has("outcome"):
        if sheet.provider.marks_goals_in_qualifiers and sheet.has("qualifiers"):
            is_goal = marked(qualifiers, {"goal"})
            found = np.where(is_goal, "goal", "miss").astype(object)
        elif blank(found).all():
            raise LoadError("It does not say which shots were goals. Name that column with --column is_goal=THEIRS.")

    is_own_goal = sheet.flags(sheet["is_own_goal"]) | marked(qualifiers, {"owngoal"})
    is_own_goal |= among(sheet.words("goal_type"), {"own", "owngoal"})
    found[is_own_goal] = "own_goal"
    return found


def _apply_goal_flags(sheet: ShotSheet, found: Objects) -> Objects:
    """A column of true and false overrules the labels, but it cannot tell an own goal."""
    column = sheet["is_goal"]
    flags = sheet.parse(column, _goal_flag)
    # Some exports leave the flag blank for a miss, and then never write false.
    if "miss" not in flags:
        flags[~sheet.filled(column) & blank(found)] = "miss"
    keeps_label = blank(flags) | (found == "own_goal")
    return np.where(keeps_label, found, flags)


def _goal_flag(text: str) -> str | None:
    flag = truth(text)
    if flag is None:
        return OUTCOMES.get(key(text))
    return "goal" if flag else "miss"


def body_parts(sheet: ShotSheet) -> Objects:
    is_known_type = among(sheet.words("shot_type"), BODY_PARTS | SITUATIONS)
    sheet.complain(sheet["shot_type"], ~is_known_type, "not a known type")
    found = _classify(sheet, BODY_PARTS, "body_part", also=["shot_type"])
    if _lacks_word(sheet, "body_part", found, "head"):
        found[blank(found) & ~sheet.filled(sheet["body_part"])] = "head"
    return found


def situations(sheet: ShotSheet, is_on_spot: Bools) -> Objects:
    found = _classify(sheet, SITUATIONS, "situation", also=["shot_type", "event", "play_pattern"])
    is_unmarked = blank(found) & ~sheet.filled(sheet["situation"])
    if sheet.has("situation") and sheet.provider.usual_situation:
        found[is_unmarked] = sheet.provider.usual_situation
    if _lacks_word(sheet, "situation", found, "penalty"):
        found[is_unmarked & is_on_spot] = "penalty"

    # A possession's other types tell how it began, which may have been long before the shot.
    is_counter = sheet.parse(sheet["attack_types"], lambda text: "counterattack" in key(text)).astype(bool)
    found[is_counter & (found == "open_play")] = "counter"
    return found


def _lacks_word(sheet: ShotSheet, field: str, found: Objects, word: str) -> bool:
    """soccerdata has no words for Understat's headers and penalties, and leaves them blank."""
    return sheet.provider.name == "understat" and sheet.has(field) and word not in found


def shootout_kicks(sheet: ShotSheet) -> Bools:
    """Return the shots that a flag or a label puts in a shoot-out."""
    is_kick = sheet.flags(sheet["is_shootout"])
    for field in ("situation", "event", "shot_type"):
        is_kick |= among(sheet.words(field), SHOOTOUT_KICKS)
    return is_kick


def _classify(sheet: ShotSheet, words: Mapping[str, str], field: str, also: list[str]) -> Objects:
    """Gather the marks of a row, from labels, qualifiers and true-or-false columns, and keep the strongest."""
    fields = filter(sheet.has, [field, *also])
    labels = {name: translated(sheet.words(name), words) for name in fields}
    if field in labels:
        sheet.complain(sheet[field], blank(labels[field]), f"not a known {field.replace('_', ' ')}")

    qualifiers = read_qualifiers(sheet)
    found = np.full(len(sheet), None, object)
    weakest_first = reversed(dict.fromkeys(words.values()))
    for meaning in weakest_first:
        spellings = {word for word in words if words[word] == meaning} - _TOO_COMMON
        rows = marked(qualifiers, spellings)
        for label in labels.values():
            rows |= label == meaning
        for heading in spellings.intersection(sheet.positions):
            rows |= sheet.parse(sheet.positions[heading], truth).astype(bool)
        found[rows] = meaning
    return found
