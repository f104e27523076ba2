"""Turns a file's bytes into text, and refuses what is no text table."""

import re
import unicodedata
from io import IncrementalNewlineDecoder

from charset_normalizer import from_bytes

from footsql.errors import LoadError

_WEB_PAGE = re.compile(rb"(?i)\W*<(!doctype|!--|\?xml|html|head|body|title|h1|div|table|meta|script)")


def decode(data: bytes) -> str:
    """Return the text, with one kind of line break and one spelling for each accented letter."""
    if _WEB_PAGE.match(data[:1000]):
        raise LoadError("It is a web page, not a CSV file: most likely an error page. Download it again.")

    decoded = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    text = str(decoded).lstrip("\ufeff").rstrip("\0")
    if decoded is None or "\0" in text:
        raise LoadError("It is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV in UTF-8.")

    text = tidy(text)
    return IncrementalNewlineDecoder(None, translate=True).decode(text, final=True) if "\r" in text else text


def tidy(text: str) -> str:
    """Make names that look the same be the same."""
    if text.isascii():
        return text
    whole = text.encode(errors="replace").decode()  # JSON can spell half a character
    return unicodedata.normalize("NFC", whole).replace("\xa0", " ")
