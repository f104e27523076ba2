"""COPY ... TO STDOUT."""

from dataclasses import replace

from footsql.errors import Forbidden
from footsql.server.failures import ServerError, unsupported
from footsql.server.session.prepared import Portal
from footsql.server.session.rows import Outcome
from footsql.server.session.session import Session
from footsql.server.values.charsets import Charset, find_charset
from footsql.server.values.framing import Copy
from footsql.server.words import Words, value_of

_SWITCHES = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}


def copy(session: Session, words: Words, portal: Portal) -> Outcome:
    _, query = words.copy_source()
    if not words.take("TO", "STDOUT"):
        raise Forbidden(
            "An account can only COPY ... TO STDOUT. Use psql's \\copy to save a file, and INSERT to add rows."
        )
    layout = _layout(words, session.settings.charset)
    outcome = session.run(query, portal.values)
    if not outcome.rows:
        raise unsupported("COPY needs a table or a query.")
    outcome.rows.use_formats([layout.is_binary])
    outcome.rows.copy = layout
    return replace(outcome, tag="COPY", copy=layout)


def _layout(words: Words, charset: Charset) -> Copy:
    """Read the options, in brackets or in the older style without."""
    options: dict[str, str] = {}
    while words.rest:
        if words.choose("WITH", "(", ",", ")"):
            continue
        name = words.name()
        if name in ("csv", "binary"):
            options["format"] = name
        elif name == "header":
            options[name] = value_of(words.rest.pop(0)) if words.rest and value_of(words.rest[0]) in _SWITCHES else "on"
        elif name in ("format", "delimiter", "null", "quote", "encoding"):
            words.take("AS")
            if not words.rest:
                raise words.error()
            options[name] = value_of(words.rest.pop(0))
        else:
            raise unsupported(f"COPY has no option {name.upper()} here. Use FORMAT, HEADER, DELIMITER, NULL or QUOTE.")
    style = options.get("format", "text").lower()
    delimiter, null = (",", "") if style == "csv" else ("\t", "\\N")
    delimiter, quote = options.get("delimiter", delimiter), options.get("quote", '"')
    if style not in ("text", "csv", "binary"):
        raise ServerError("22023", "COPY writes text, csv or binary.")
    if len(delimiter.encode()) != 1 or len(quote.encode()) != 1 or delimiter.isalnum() or delimiter in "\\\r\n" + quote:
        raise ServerError("22023", "COPY's delimiter and quote are one punctuation character each.")
    header = _SWITCHES[options.get("header", "off")] and style != "binary"
    if "encoding" in options and style != "binary":
        charset = find_charset(options["encoding"])
    return Copy(style, delimiter, options.get("null", null), quote, header, charset)
