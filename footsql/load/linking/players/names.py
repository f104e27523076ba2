"""Whether two spellings can be one person's name."""

import re
from functools import lru_cache
from itertools import permutations

from footsql.load.reading.escapes import unescaped

Name = tuple[str, ...]  # its words, in lower-case ASCII

_PARTICLES = {"al", "da", "das", "de", "del", "della", "den", "der", "di", "do", "dos", "el", "la", "le", "van", "von"}
_SHORTEST_PREFIX = 3  # as in Ben for Benjamin
_MOST_WORDS = 7  # no name has more, and comparing them in every order would take long

# The short forms that are not simply the start of the name.
_NICKNAMES = {
    "alejandro": ["alex"], "andrew": ["andy", "drew"], "anthony": ["tony"], "antonio": ["toni", "tono"],
    "charles": ["charlie"], "daniel": ["danny"], "david": ["dave"], "edward": ["ed", "eddie", "ted"],
    "enrique": ["kike", "quique"], "francisco": ["paco", "isco", "kiko", "xisco"],
    "frederick": ["freddie"], "giuseppe": ["beppe"], "ignacio": ["nacho"], "jacob": ["jake"],
    "james": ["jamie", "jim", "jimmy"], "john": ["johnny"], "jonathan": ["jonny"], "jose": ["pepe"],
    "joseph": ["joe", "joey"], "konstantinos": ["kostas"], "manuel": ["manolo"], "matthew": ["matty"],
    "michael": ["mike", "mick"], "mohamed": ["mo"], "mohammed": ["mo"], "nicholas": ["nick", "nicky"],
    "oliver": ["ollie"], "patrick": ["paddy"], "richard": ["rick", "ricky", "richie"],
    "robert": ["bob", "bobby", "robbie"], "samuel": ["sammy"], "solomon": ["solly"], "stephen": ["steve"],
    "thomas": ["tom", "tommy"], "william": ["bill", "billy"],
}  # fmt: skip

# Letters that vary between transliterations, as in Müller and Mueller, or Yarmolenko and Iarmolenko.
_VARIANTS = {
    "(?<=[aou])e": "", "ou": "u", "ph": "f", "(?<=[dgkt])h": "", "[yj]": "i", "w": "v", "[cq]": "k", "z": "s",
    "x": "ks", r"(.)\1+": r"\1",
}  # fmt: skip


@lru_cache(maxsize=100_000)
def words_of(text: str | None) -> Name:
    """Read a name. 'Kanté, N&#039;Golo' gives ngolo and kante."""
    surname, _, given_names = _in_ascii(unescaped(text or "")).lower().partition(",")
    joined = re.sub("['`]", "", f"{given_names} {surname}")
    return tuple(re.findall("[a-z0-9]+", joined))


def is_full(name: Name) -> bool:
    """Return whether it has a given name and a surname, both written out."""
    return sum(len(word) > 1 for word in name) > 1


def are_same(one: Name, other: Name) -> bool:
    """Return whether they differ at most in the order or the spacing of their words."""
    return bool(one) and not _spellings(one).isdisjoint(_spellings(other))


def share_a_word(one: Name, other: Name) -> bool:
    return are_same(one, other) or not sounds_of(one).isdisjoint(sounds_of(other))


def could_be_same(one: Name, other: Name) -> bool:
    """Return whether each word of the shorter name stands for a word of the longer, and one of them in full."""
    if are_same(one, other):
        return True
    if not share_a_word(one, other):
        return False
    shorter, longer = sorted([_without_particles(one), _without_particles(other)], key=len)
    if len(longer) > _MOST_WORDS:
        return False
    for chosen in permutations(longer, len(shorter)):
        pairs = list(zip(shorter, chosen))
        # B. James is not James Brown: an initial in front is no surname.
        if (shorter[0], longer[-1]) in pairs and _is_initial(shorter[0], longer[-1]):
            continue
        if (shorter[-1], longer[0]) in pairs and _is_initial(longer[0], shorter[-1]):
            continue
        has_anchor = any(len(ours) > 1 and _sound(ours) == _sound(theirs) for ours, theirs in pairs)
        if has_anchor and all(_stands_for(*pair) for pair in pairs):
            return True
    return False


@lru_cache(maxsize=100_000)
def sounds_of(name: Name) -> frozenset[str]:
    """Return the words that can identify a person, in a form that does not depend on the transliteration."""
    return frozenset(_sound(word) for word in _without_particles(name) if len(word) > 1)


@lru_cache(maxsize=100_000)
def _spellings(name: Name) -> frozenset[str]:
    """Return it without spaces: as it stands, with its first word last, and in the order of the alphabet."""
    return frozenset("".join(words) for words in (name, name[1:] + name[:1], sorted(name)))


def _without_particles(name: Name) -> Name:
    return tuple(word for word in name if word not in _PARTICLES) or name


def _is_initial(letter: str, word: str) -> bool:
    return len(letter) == 1 and len(word) > 1


def _stands_for(one: str, other: str) -> bool:
    short, long = sorted([one, other], key=len)
    if _sound(short) == _sound(long):
        return True
    is_telling = len(short) == 1 or len(short) >= _SHORTEST_PREFIX
    if is_telling and long.startswith(short):
        return True
    return other in _NICKNAMES.get(one, ()) or one in _NICKNAMES.get(other, ())


@lru_cache(maxsize=100_000)
def _sound(word: str) -> str:
    if len(word) == 1 or not word.isalpha():
        return word
    for pattern, replacement in _VARIANTS.items():
        word = re.sub(pattern, replacement, word)
    return word


def _in_ascii(text: str) -> str:
    if text.isascii():
        return text
    from anyascii import anyascii  # late, as every load imports this module

    return anyascii(text)
