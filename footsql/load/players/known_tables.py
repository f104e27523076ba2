"""The providers' tables of players, and the headings that mean one thing in one table and another in the next."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from footsql.load.reading.sheet import key


class KnownTable(NamedTuple):
    name: str
    proofs: str  # headings that only it has, or has together: the alternatives are parted by commas
    borrowed: str = ""  # headings that belong to another of the provider's tables
    provider: str = "fbref"


# Where several tables have a player's minutes, goals or assists, the first one's count.
KNOWN_TABLES = (
    KnownTable("standard", "Gls Ast MP, Gls Ast Starts, G-PK, G+A"),
    KnownTable("playing_time", "Mn/MP, unSub, Compl"),
    KnownTable("shooting", "Sh SoT, G/Sh"),
    KnownTable("passing", "Cmp KP, Cmp TotDist, CrsPA"),
    KnownTable("misc", "Fls Fld, 2CrdY, PKwon, Won Lost Recov"),
    KnownTable("pass_types", "Live Dead, TB Sw", borrowed="FK Off Blocks Press Int"),
    KnownTable("creation", "SCA, GCA", borrowed="Sh Fld OG"),
    KnownTable("defence", "Tkl, Tkl+Int, Clr", borrowed="Sh Att Lost Succ"),
    KnownTable(
        "possession",
        "Att3rd AttPen, Tkld, Mis Dis, Touches Att, Touches Carries",
        borrowed="Def3rd Mid3rd Att3rd Live Att TotDist PrgDist 1/3 Prog",
    ),
    KnownTable("understat", "xGChain, xGBuildup", provider="understat"),
    KnownTable("wyscout", "TeamWithinSelectedTimeframe, DuelsPer90, PassportCountry", provider="wyscout"),
    KnownTable("keepers", "SoTA, GA90, PKsv", borrowed="PKatt"),
    KnownTable("keepers_advanced", "PSxG, #OPA", borrowed="FK CK OG Cmp Att Cmp%"),
)
_REPEAT = re.compile(r"(.+?)([_.]\d)?")  # Att, and its repeats Att_2 and Att.1


def known_table(headings: Iterable[str]) -> KnownTable | None:
    """Return the one table that these headings prove. A file that joins several is a table of its own."""
    words: set[str] = set()
    for heading in headings:
        # worldfootballR and pandas join a heading to its group, as in Sh_Standard and Standard Sh.
        words.update(map(key, [heading, *heading.split("_"), heading.rpartition(" ")[2]]))
    found = [table for table in KNOWN_TABLES if _is_proved(table, words)]
    # Other providers' tables have goals, assists and starts too.
    found = [table for table in found if table.provider != "fbref"] or found
    return found[0] if len(found) == 1 else None


def _is_proved(table: KnownTable, words: set[str]) -> bool:
    return any(words.issuperset(map(key, proof.split())) for proof in table.proofs.split(","))


def is_borrowed(table: KnownTable, heading: str) -> bool:
    parts = _REPEAT.fullmatch(heading)
    return parts is not None and key(parts[1]) in map(key, table.borrowed.split())
