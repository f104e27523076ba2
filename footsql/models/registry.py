"""Model types and table functions by name. footsql's own are registered exactly as a user's are."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from footsql.errors import ModelError
from footsql.models.abilities import ABILITIES, Ability

if TYPE_CHECKING:
    from footsql.engine import Engine, Source
    from footsql.formula.terms import Formula
    from footsql.formula.variables import Binder

Function = TypeVar("Function", bound=Callable[..., Any])
Takes = Literal["matrix", "rows", "arrays", "blocks"]
FormulaWriter = Callable[["Binder"], "Formula"]
ColumnAdder = Callable[["Engine", "Source", Mapping[str, Any]], "Source"]


@dataclass(frozen=True)
class ModelType:
    name: str
    function: Callable[..., Any]
    takes: Takes
    text_response: bool
    abilities: frozenset[Ability] | None  # None leaves it to what each Fit shows
    formula: FormulaWriter | None = None
    add_columns: ColumnAdder | None = None


@dataclass(frozen=True)
class TableFunction:
    name: str
    function: Callable[..., Any]
    in_views: bool
    reads: Collection[str] | None = None


BUILT_IN = ("footsql.models.types", "footsql.models.functions")
MODEL_TYPES: dict[str, ModelType] = {}
TABLE_FUNCTIONS: dict[str, TableFunction] = {}


def registered(name: str) -> ModelType | TableFunction | None:
    """What has this name so far. `discovery.find` also imports the modules that may register it."""
    return MODEL_TYPES.get(name) or TABLE_FUNCTIONS.get(name)


@overload
def model_type(function: Function, /) -> Function: ...
@overload
def model_type(
    *,
    name: str | None = None,
    takes: Takes = "matrix",
    text_response: bool = False,
    abilities: Collection[Ability] | None = None,
    formula: FormulaWriter | None = None,
    add_columns: ColumnAdder | None = None,
) -> Callable[[Function], Function]: ...
def model_type(
    function: Any = None,
    /,
    *,
    name: str | None = None,
    takes: Takes = "matrix",
    text_response: bool = False,
    abilities: Collection[Ability] | None = None,
    formula: FormulaWriter | None = None,
    add_columns: ColumnAdder | None = None,
) -> Any:
    """Make a function a model type. Its keyword-only parameters are the type's options in SQL.

    By `takes`, the function is called
    - 'matrix': once a group, with the formula's columns as a DataFrame `x` and the response as a Series `y`;
    - 'rows': once a group, with the query's rows as a DataFrame, and there is no formula;
    - 'arrays': once a group, with a `Group` of NumPy arrays, which spares the import of pandas;
    - 'blocks': once, with a `Training` that streams every group and holds the solver's options. It yields
      each group's number with its Fit, or with the reason why it has none.

    The first three return a `Fit`, which is checked and put in order only for the first two.
    With `text_response`, a response of text arrives as a categorical Series.
    `abilities` says which functions its models get, and by default is whatever its Fit shows.
    With `formula`, the type takes none from the user: that function writes one for the query's columns.
    A type that takes 'rows' and draws on other tables gives `add_columns`, which joins them to the query, unless they
    are there already. A change in those columns then makes a model stale.
    """
    declared = _checked_abilities(abilities, takes)

    def register(function: Function) -> Function:
        sql_name = _free_name(name or function.__name__, function)
        MODEL_TYPES[sql_name] = ModelType(sql_name, function, takes, text_response, declared, formula, add_columns)
        return function

    return register(function) if function else register


@overload
def table_function(function: Function, /) -> Function: ...
@overload
def table_function(
    *, name: str | None = None, in_views: bool = False, reads: Collection[str] | None = None
) -> Callable[[Function], Function]: ...
def table_function(
    function: Any = None, /, *, name: str | None = None, in_views: bool = False, reads: Collection[str] | None = None
) -> Any:
    """Make a function callable wherever SQL takes a table.

    A parameter annotated `Model` takes a model's name, `Source` a table or a query, and `Engine` is supplied by
    footsql. The others take SQL constants. It returns a DataFrame, an Arrow table, a dict of NumPy arrays, or a
    query as text. Set `in_views` if that query stays right after a refit or a load, so that a view may hold it.
    `reads` names the tables and views that it reads beside its arguments. Without it, a change to any table makes a
    materialized view of the function stale.
    """

    def register(function: Function) -> Function:
        sql_name = _free_name(name or function.__name__, function)
        TABLE_FUNCTIONS[sql_name] = TableFunction(sql_name, function, in_views, reads)
        return function

    return register(function) if function else register


def _checked_abilities(abilities: Collection[Ability] | None, takes: Takes) -> frozenset[Ability] | None:
    if abilities is None:
        return None
    declared = frozenset(abilities)
    if unknown := declared - ABILITIES:
        known = ", ".join(sorted(ABILITIES))
        raise ModelError(f"There is no ability '{min(unknown)}'. They are {known}.")
    if "influence" in declared and takes != "blocks":
        raise ModelError("Only a type that runs on footsql's solver has the ability 'influence'. Leave it out.")
    return declared


def _free_name(name: str, function: Callable[..., Any]) -> str:
    """The name in lower case. It is refused if another module has registered it."""
    name = name.lower()
    if not function.__module__.startswith("footsql."):
        for module in BUILT_IN:  # they are imported lazily, and must not be the ones to find their name taken
            import_module(module)
    taken = registered(name)
    if taken is None:
        return name
    owner = taken.function.__module__
    if owner != function.__module__:  # a notebook cell that is run again may replace its own function
        raise ModelError(f"'{name}' is already registered by {owner}. Choose another name.")
    return name
