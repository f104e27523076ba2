"""Refuses R's spellings that mean something else in SQL, or nothing, and names the SQL to write."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from footsql.errors import ModelError, suggest
from footsql.formula.syntax import Syntax, children, column_nodes, name_of, walk
from footsql.sql.brackets import CLOSERS, OPENERS, closing, split
from footsql.sql.quoting import literal
from footsql.sql.tokens import Token

SHRINK_INSTEAD = (
    "footsql has no mixed models yet. Add the group as a shrunk factor, as in 'y ~ x + factor(g)' with ridge := 10, "
    "ridge_terms := ['factor(g)'], or allow for it in the errors with cluster := 'g'."
)
_IN_QUERY = "Compute it in the query with a window, as in"
# By a pattern for the start of an operator, as the lexer joins neighbours such as `&!`.
_OPERATORS = {
    r"%%": "For the remainder write fmod(a, b).",
    r"%/%": "Write floor(a / b).",
    r"%in%": "Write x IN (1, 2), or a:b for a nested term.",
    r"%[*ox]%": "A term has no matrices. Write a:b for a product.",
    r"&&?": "Write AND. To test bits, do so in the query.",
    r"\|>": "Write f(x).",
    r"\|(?!\|)": "Write OR. To join bits, do so in the query.",
    r"!(?![=~])": "Write NOT.",
    r"<<?-": "To compare with a negative number, write x < -1, with a space.",
    r"#": "Write a comment as /* ... */.",
}
_FUNCTIONS = {
    name: advice
    for names, advice in {
        "min pmin": "For the smaller of two values write least(a, b). Take a column's minimum in the query.",
        "max pmax": "For the larger of two values write greatest(a, b). Take a column's maximum in the query.",
        "ifelse case_when if_else": "Write CASE WHEN test THEN a ELSE b END.",
        "scale": f"{_IN_QUERY} (x - avg(x) OVER ()) / stddev(x) OVER ().",
        "lag lead diff": f"{_IN_QUERY} lag(x) OVER (PARTITION BY team ORDER BY match_date).",
        "cut": "Write CASE WHEN x <= 10 THEN 'near' ELSE 'far' END.",
        "s te ti t2 bs lo rcs": "For a smooth curve write ns(x, 4).",
        "c": "Write x IN (1, 2), or [1, 2] for a list.",
        "cbind": "For a share write 'goals / shots ~ ...' with weights := 'shots'.",
        "relevel": "Write factor(x, ref := 'level').",
        "interaction paste paste0": "Write a:b, or factor(a || ' ' || b).",
        "log1p": "Write log(1 + x).",
        "expm1": "Write I(exp(x) - 1).",
        "xor": "Write (a <> b).",
        "julian": "A date is already its days since 1970, so write the column alone.",
        "as.integer": "Write trunc(x), or x::INTEGER for a boolean. That cast rounds a fraction.",
        "as.numeric as.double": "Write x::DOUBLE.",
        "as.logical": "Write (x <> 0).",
        "as.character": "Write factor(x).",
        "is.na": "Write (x IS NULL).",
    }.items()
    for name in names.split()
}
_CONSTANTS = {"T": "true", "F": "false", "NA": "NULL", "Inf": "'inf'::DOUBLE", "NaN": "NULL", "pi": "pi()"}


def check_comments(text: str, tokens: Sequence[Token]) -> None:
    """`a--b` is a sum in R. A comment has a space after its dashes, and ends one of several lines."""
    edges = [Token("operator", "", 0), *tokens, Token("operator", "", len(text))]
    for before, after in pairwise(edges):
        gap = text[before.end : after.start].lstrip()
        if gap.startswith("--") and not re.match(r"--+\s.*\n|--+\n", gap):
            raise _refusal("--", text, "Write a - (-b), or a comment as /* ... */.")


def check_operators(text: str, tokens: Sequence[Token]) -> None:
    for token in (token for token in tokens if token.kind == "operator"):
        for pattern, advice in _OPERATORS.items():
            if found := re.compile(rf"[~=*+/-]*({pattern})").match(text, token.start):
                raise _refusal(found[1], text, advice)


def check_term(text: str, tokens: Sequence[Token]) -> None:
    """Check one variable, or an option such as `weights`."""
    check_comments(text, tokens)
    check_operators(text, tokens)
    for index, (token, following) in enumerate(pairwise(tokens)):
        if token.is_name and following.text == "(":
            _check_call(text, tokens, index)
        # Were there a column of that name, side == "home" would quietly compare two columns.
        if token.text in ("==", "!=") and re.fullmatch(r'"\w+"', following.text):
            advice = f"For text write {literal(following.name)}, and for a column use = or <>."
            raise _refusal(f"{token.text} {following.text}", text, advice)
        if token.kind == "numeric_const" and following.text == "L":
            raise _refusal(f"{token.text}L", text, f"Write {token.text}.")
    if not any(token.word == "LAMBDA" for token in tokens):
        _check_colons(text, tokens)


def check_columns(syntax: Syntax, columns: Mapping[str, str]) -> None:
    """Stop at a name that is no column. `columns` are the query's, by their names in lower case."""
    for node in column_nodes(syntax.root):
        name = node["column_names"][0]
        is_quoted = syntax.sql[syntax.start(node)] == '"'
        # Names ignore case, so T would quietly be a column t.
        is_constant = name in ("T", "F") and not is_quoted and columns.get(name.lower()) != name
        if is_constant or (name in _CONSTANTS and name.lower() not in columns):
            advice = f"For R's constant write {_CONSTANTS[name]}."
            raise ModelError(f"The query has no column '{name}'. {advice}", about=name)
        if name.lower() not in columns:
            hint = suggest(name, columns.values())
            if is_quoted:
                hint += f" Double quotes name a column: for text write {literal(name)}."
            raise ModelError(f"The query has no column '{name}'.{hint}", about=name)


def check_types(syntax: Syntax, type_of: Callable[[str], str]) -> None:
    """Check the spellings that are sound SQL on some types only."""
    nodes = list(walk(syntax.root))
    in_lambdas = {id(each) for node in nodes if node["class"] == "LAMBDA" for each in walk(node)}
    for node in nodes:
        if name_of(node) not in ("||", "ARRAY_EXTRACT") or id(node) in in_lambdas:
            continue
        operands = children(node)
        types = [type_of(syntax.sql_of(each)) for each in operands]
        if name_of(node) == "||" and not {"varchar", "enum", "list"} & set(types):
            raise _refusal("||", syntax.text, "Write OR, or concat(a, ' ', b) to join values as text.")
        is_of_column = name_of(node) == "ARRAY_EXTRACT" and operands[0]["class"] == "COLUMN_REF"
        if is_of_column and types[0] not in ("list", "array", "struct", "map") and types[1] != "varchar":
            advice = "For a letter write substring(x FROM 1 FOR 1). Take another row's value in the query."
            raise _refusal(syntax.sql_of(node), syntax.text, advice)


def _check_colons(text: str, tokens: Sequence[Token]) -> None:
    """A slice or a struct may have one."""
    brackets = ["("]
    for token in tokens:
        if token.text in OPENERS:
            brackets.append(token.text)
        elif token.text in CLOSERS:
            brackets.pop()
        elif token.text == ":" and brackets[-1] == "(":
            raise _refusal(":", text, "Write x BETWEEN 1 AND 3 for a range, or a * b for a product.")


def _check_call(text: str, tokens: Sequence[Token], index: int) -> None:
    name = tokens[index].text
    if index > 1 and tokens[index - 1].text == ".":
        name = f"{tokens[index - 2].text}.{name}"
    if name == "Error":
        raise ModelError(f"Error() in '{text}' is a random effect, and {SHRINK_INSTEAD}", about=text)
    if name.lower() in _FUNCTIONS:
        raise _refusal(f"{name}()", text, _FUNCTIONS[name.lower()])
    if name in ("substr", "substring"):
        arguments = list(split(tokens[index + 2 : closing(tokens, index + 1)], ","))
        if len(arguments) == 3 and [token.text for token in arguments[1]] != ["1"]:
            advice = "Its last argument is an end in R and a length in SQL. Write substring(x FROM start FOR length)."
            raise _refusal(f"{name}()", text, advice)


def _refusal(spelling: str, text: str, advice: str) -> ModelError:
    return ModelError(
        f"Terms are SQL, where {spelling} does not mean what it does in R: '{text}'. {advice}", about=text
    )
