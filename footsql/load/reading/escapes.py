"""Undoes the escapes that scrapers leave in names."""

import html
import re

_CODE_POINT = re.compile(r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})")  # but for halves of a pair, which are no letters


def unescaped(text: str) -> str:
    r"""Read N&#039;Golo Kant\u00e9 as N'Golo Kanté."""
    return _CODE_POINT.sub(lambda found: chr(int(found[1], 16)), html.unescape(text))
