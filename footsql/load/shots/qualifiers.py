"""Reads a shot's tags or qualifiers, as words, from one cell or from a column for each."""

import re

import numpy as np

from footsql.load.reading.columns import Objects, among
from footsql.load.reading.sheet import key, truth
from footsql.load.shots.sheet import ShotSheet
from footsql.stats.arrays import Bools

# qualifier/0/qualifierId, or tags.0.id: a list that was laid flat, with a code or a name in each cell.
_LIST_ITEM = re.compile(r"(qualifiers?|tags)\d+(qualifierid|typedisplayname)|tags\d+id")
# qualifiers.28, Q28 or qualifiers.OwnGoal: filled where the shot has that qualifier.
_FLAG = re.compile(r"(?:qualifiers?|q)(\d+)|qualifiers?([a-z]+)")


def read_qualifiers(sheet: ShotSheet) -> Objects:
    """Return each row's set of words, or None."""
    codes = sheet.codes_of("qualifiers")
    found = sheet.parse(sheet["qualifiers"], lambda text: _words(text, sheet.provider.qualifier_codes, codes))
    for heading, column in sheet.positions.items():
        if _LIST_ITEM.fullmatch(heading):
            found = _joined(found, sheet.parse(column, lambda text: _words(text, (), codes)))
        elif flag := _FLAG.fullmatch(heading):
            word = flag[2] or codes.get(flag[1])
            is_set = sheet.parse(column, lambda text: truth(text) is not False).astype(bool)
            found = _joined(found, np.where(is_set, np.array(frozenset([word])), np.array(None)))
    return found


def marked(qualifiers: Objects, words: set[str]) -> Bools:
    """Return which rows have any of these words among their qualifiers."""
    with_word = {marks for marks in set(qualifiers) if marks and marks & words}
    return among(qualifiers, with_word)


def _words(text: str, patterns: tuple[str, ...], codes: dict[str, str]) -> frozenset[str]:
    without_false = re.sub(r"""['"][\w ]+['"]: *[Ff]alse""", "", text)
    single_words = re.findall(r"[A-Za-z_]+", without_false)
    phrases = re.findall(r"[A-Za-z][A-Za-z_ -]+", without_false)
    spelled = [key(word) for word in single_words + phrases]
    coded = [codes[number] for number in _numbers(text, patterns) if number in codes]
    return frozenset(spelled + coded)


def _numbers(text: str, patterns: tuple[str, ...]) -> list[str]:
    is_plain_list = not re.search(r"[:=]", text)
    if is_plain_list:
        return re.findall(r"(?<![\d.])\d+", text)
    findings = (re.findall(pattern, text) for pattern in patterns)
    return next(filter(None, findings), [])


def _joined(first: Objects, second: Objects) -> Objects:
    unions = (one | other if one and other else one or other for one, other in zip(first, second))
    return np.fromiter(unions, object, len(first))
