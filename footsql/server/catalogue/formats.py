"""`to_char`, `to_date`, `to_timestamp` and `format`, written with DuckDB's functions so that views can hold them."""

import re
from collections.abc import Iterator, Sequence

from footsql.server.failures import unsupported
from footsql.server.words import value_of
from footsql.sql.brackets import closing, split
from footsql.sql.quoting import literal
from footsql.sql.tokens import Edit, Token

_FUNCTIONS = ("TO_CHAR", "TO_DATE", "TO_TIMESTAMP")
_CODES = {
    **{"YYYY": "%Y", "YY": "%y", "IYYY": "%G", "MM": "%m", "DDD": "%j", "DD": "%d", "IW": "%V", "ID": "%u"},
    **{"HH24": "%H", "HH12": "%I", "HH": "%I", "MI": "%M", "SS": "%S", "MS": "%g", "US": "%f", "AM": "%p", "PM": "%p"},
    **{"MONTH": "%B", "MON": "%b", "DAY": "%A", "DY": "%a", "OF": "%z", "TZH:TZM": "%z"},
}
_COMPUTED = {
    "Q": "quarter(moment)",
    "D": "dayofweek(moment) + 1",
    "W": "(day(moment) + 6) // 7",
    "WW": "printf('%02d', (dayofyear(moment) + 6) // 7)",
}
_WORDS = ("MONTH", "MON", "DAY", "DY", "AM", "PM")
_PATTERNS = "|".join(sorted([*_CODES, *_COMPUTED], key=len, reverse=True))
_PIECE = re.compile(rf'"([^"]*)"|(?i:(FM)?(?!SSSS)({_PATTERNS}))|([^A-Za-z"]|T(?=[Hh]))|(.)', re.DOTALL)
_SLOTS = {"s": ("concat(", ")"), "I": ("quote_ident(", ")"), "L": ("coalesce(quote_literal(", "), 'NULL')")}
_NUMBER = re.compile(r"(FM)?([90][90,G]*)(?:[.D]([90]+))?(%?)", re.IGNORECASE)


def rewrite_formats(tokens: Sequence[Token]) -> Iterator[Edit]:
    for at, token in enumerate(tokens[:-1]):
        if token.word not in _FUNCTIONS or tokens[at + 1].text != "(" or (at and tokens[at - 1].text == "."):
            continue
        end = closing(tokens, at + 1)
        arguments = list(split(tokens[at + 2 : end], ","))
        if len(arguments) != 2 or not all(arguments):
            continue  # such as DuckDB's to_timestamp(seconds)
        pattern, *after = arguments[1]
        if pattern.kind != "string_const" or [t.word for t in after] not in ([], ["::", "TEXT"], ["::", "VARCHAR"]):
            raise unsupported(f"{token.name}() needs its format as a literal, such as 'YYYY-MM-DD'.")
        opening, ending = _translate(token.word, value_of(pattern))
        yield Edit(token.start, tokens[at + 1].end, opening)
        yield Edit(arguments[0][-1].end, tokens[end].end, ending)


def rewrite_templates(tokens: Sequence[Token]) -> Iterator[Edit]:
    """DuckDB's format() fills in `{}`, and would return PostgreSQL's `%s` as it stands."""
    for at, (name, bracket, template) in enumerate(zip(tokens, tokens[1:], tokens[2:])):
        if (name.word, bracket.text, template.kind) != ("FORMAT", "(", "string_const") or "{" in template.text:
            continue
        slots = [slot for slot in re.findall(r"%(.?)", value_of(template)) if slot != "%"]
        arguments = list(split(tokens[at + 2 : closing(tokens, at + 1)], ","))[1:]
        if not (slots and arguments):
            continue
        if len(slots) != len(arguments) or not all(arguments) or set(slots) - set(_SLOTS):
            raise unsupported("format() takes {} as in DuckDB, or one value for each %s, %I and %L.")
        yield Edit(name.start, name.end, "printf")
        yield Edit(
            template.start, template.end, re.sub(r"%([IL%])", lambda m: "%%" if m[1] == "%" else "%s", template.text)
        )
        for slot, argument in zip(slots, arguments):
            before, after = _SLOTS[slot]
            yield from (
                Edit(argument[0].start, argument[0].start, before),
                Edit(argument[-1].end, argument[-1].end, after),
            )


def _translate(function: str, pattern: str) -> tuple[str, str]:
    """Return the SQL that goes before and after the first argument."""
    if function == "TO_CHAR" and (number := _NUMBER.fullmatch(pattern)):
        return "list_transform([", f"], lambda number: {_number(number)})[1]"
    pieces = [_piece(match, pattern, function == "TO_CHAR") for match in _PIECE.finditer(pattern)]
    codes = literal("".join(code for code, _ in pieces))
    if function != "TO_CHAR":
        return "CAST(strptime(", f", {codes}) AS {'DATE' if function == 'TO_DATE' else 'TIMESTAMPTZ'})"
    if not any(sql for _, sql in pieces):
        return "strftime(", f", {codes})"
    parts = " || ".join(f"({sql})::VARCHAR" if sql else f"strftime(moment, {literal(code)})" for code, sql in pieces)
    return "list_transform([", f"], lambda moment: {parts})[1]"


def _piece(match: re.Match[str], pattern: str, is_output: bool) -> tuple[str, str | None]:
    """Return a piece's strftime code, and SQL for it where that code would not write what PostgreSQL does."""
    quoted, trimmed, field, plain, unknown = match.groups()
    if unknown or (field and field.upper() in _COMPUTED and not is_output):
        raise unsupported(f"The format '{pattern}' has a pattern that footsql lacks. Use strftime() or strptime().")
    if not field:
        return (plain or quoted).replace("%", "%%"), None
    name = field.upper()
    code = _CODES.get(name, "")
    sql = written = f"strftime(moment, '{code}')"
    if name in _COMPUTED:
        sql = _COMPUTED[name]
    if name in _WORDS:
        sql = f"upper({sql})" if field.isupper() else f"lower({sql})" if field.islower() else sql
        sql = f"rpad({sql}, 9, ' ')" if name in ("MONTH", "DAY") and not trimmed else sql
    elif name == "TZH:TZM":
        sql = f"rpad({sql}, 6, ':00')"
    elif trimmed:
        sql = f"({sql})::INTEGER"
    return code, None if sql == written else sql


def _number(match: re.Match[str]) -> str:
    trimmed, whole, fraction, percent = match[1], match[2].upper().replace("G", ","), match[3] or "", match[4]
    zeros = len(whole.replace(",", "").lstrip("9"))
    if "," in whole and (zeros > 1 or not re.fullmatch(r"\d{1,3}(,\d{3})+", whole)):
        raise unsupported(f"The format '{match[0]}' has a pattern that footsql lacks. Use format().")
    rounded = f"round(number, {len(fraction)})"
    digits = f"format('{{:{',' * (',' in whole)}.{len(fraction)}f}}', abs({rounded})::DOUBLE)"
    if fraction and not zeros:
        digits = f"regexp_replace({digits}, '^0', '')"
    width = zeros + len(fraction) + bool(fraction)
    digits = f"repeat('0', greatest({width} - length({digits}), 0)) || {digits}"
    if trimmed and (optional := len(fraction) - len(fraction.rstrip("9"))):
        digits = f"regexp_replace(regexp_replace({digits}, '0{{1,{optional}}}$', ''), '^\\.$', '0.')"
    overflow = re.sub(r"\d", "#", whole + "." * bool(fraction) + fraction)
    digits = f"if(abs({rounded}) >= 1e{len(whole.replace(',', ''))}, '{overflow}', {digits})"
    text = f"if({rounded} < 0, '-', '') || {digits}"
    text = text if trimmed else f"lpad({text}, {len(overflow) + 1}, ' ')"
    return f"{text} || '{percent}'"
