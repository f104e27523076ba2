"""The encodings in which a client may send and receive text. Inside the server all text is UTF-8."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from footsql.server import sqlstates
from footsql.server.failures import ServerError


class Charset(NamedTuple):
    name: str  # PostgreSQL's
    codec: str  # Python's

    def decode(self, data: bytes) -> str:
        try:
            return data.decode(self.codec)
        except UnicodeDecodeError as error:
            culprit = data[error.start : error.end]
            if self.name in _SINGLE_BYTE:
                raise _no_equivalent(culprit, self.name, "UTF8") from None
            name = "UTF8" if self.codec == UTF8.codec else self.name
            raise ServerError(
                sqlstates.CHARACTER_NOT_IN_REPERTOIRE,
                f'invalid byte sequence for encoding "{name}": {_in_hex(culprit)}',
            ) from None

    def encode(self, text: str) -> bytes:
        if not self._holds(text):
            culprit = next((letter for letter in text if not self._holds(letter)), text)
            raise _no_equivalent(culprit.encode(errors="replace"), "UTF8", self.name)
        return text.encode(self.codec)

    def _holds(self, text: str) -> bool:
        """Some codecs put a look-alike in a character's place, so the bytes are read back."""
        data = text.encode(self.codec, errors="replace")
        # Python spells out a syllable that EUC_KR lacks, in letters that other programs do not join up again.
        reader = _CODECS["UHC"] if self.name == "EUC_KR" else self.codec
        return data.decode(reader, errors="replace") == text

    def convert(self, values: pa.BinaryArray) -> pa.BinaryArray:
        """Return UTF-8 values in this encoding. Teams' and players' names repeat, so each is converted once."""
        if self.codec == UTF8.codec:
            return values
        strings = values.view(pa.string())
        if pc.all(pc.string_is_ascii(strings), min_count=0).as_py():
            return values
        return each_distinct(self.encode, strings)


def each_distinct(encode: Callable[[str], bytes], strings: pa.Array) -> pa.BinaryArray:
    """Encode an array's strings, with one call for each distinct one."""
    distinct = strings.dictionary_encode()
    encoded = map(encode, distinct.dictionary.to_pylist())
    return pa.array(encoded, pa.binary()).take(distinct.indices)


UTF8 = Charset("UTF8", "utf-8")

_SINGLE_BYTE = {
    **{f"LATIN{number}": f"latin{number}" for number in range(1, 11)},
    **{f"ISO_8859_{number}": f"iso8859_{number}" for number in range(5, 9)},
    **{f"WIN{page}": f"cp{page}" for page in (866, 874, *range(1250, 1259))},
    "KOI8R": "koi8_r",
    "KOI8U": "koi8_u",
}
_MULTI_BYTE = {
    "UTF8": UTF8.codec,
    "SQL_ASCII": UTF8.codec,  # it asks for no conversion
    "BIG5": "cp950",
    "EUC_CN": "gb2312",
    "EUC_JP": "euc_jp",
    "EUC_KR": "euc_kr",
    "GB18030": "gb18030",
    "GBK": "gbk",
    "SJIS": "cp932",
    "UHC": "cp949",
}
_CODECS = _SINGLE_BYTE | _MULTI_BYTE
_LATIN_PARTS = (1, 2, 3, 4, 9, 10, 13, 14, 15, 16)  # the parts of ISO 8859 that are LATIN1 to LATIN10
_ALIASES = {
    **{f"iso8859{part}": f"LATIN{number}" for number, part in enumerate(_LATIN_PARTS, 1)},
    **dict.fromkeys(("abc", "tcvn", "tcvn5712", "vscii"), "WIN1258"),
    **dict.fromkeys(("mskanji", "shiftjis", "win932"), "SJIS"),
    "alt": "WIN866",
    "koi8": "KOI8R",
    "unicode": "UTF8",
    "win": "WIN1251",
    "win936": "GBK",
    "win949": "UHC",
    "win950": "BIG5",
}
_NAMES = {name.lower().replace("_", ""): name for name in _CODECS} | _ALIASES


@lru_cache(maxsize=64)
def find_charset(spelling: str) -> Charset:
    """As in PostgreSQL, only a name's letters and digits count."""
    key = re.sub("[^a-z0-9]", "", spelling.lower()).replace("windows", "win")
    if key not in _NAMES:
        raise ServerError(
            sqlstates.INVALID_PARAMETER_VALUE, f"'{spelling}' is not an encoding that this server has. Use UTF8."
        )
    name = _NAMES[key]
    return Charset(name, _CODECS[name])


def _no_equivalent(data: bytes, source: str, target: str) -> ServerError:
    character = f'character with byte sequence {_in_hex(data)} in encoding "{source}"'
    return ServerError(sqlstates.UNTRANSLATABLE_CHARACTER, f'{character} has no equivalent in encoding "{target}"')


def _in_hex(data: bytes) -> str:
    return " ".join(f"0x{byte:02x}" for byte in data)
