"""The settings that PostgreSQL's clients read and change. None of them reaches another session."""

import re
import shlex

import duckdb

from footsql.engine import Engine
from footsql.errors import Forbidden
from footsql.server.failures import ServerError

VERSION = "15.0"

_ANY, _FIXED = r".*", None
_BOOLEAN = r"on|off|true|false"
_DURATION = r"(\d+(?:\.\d+)?) *(ms|s|min|h|d|)"
_SECONDS = {"": 0.001, "ms": 0.001, "s": 1, "min": 60, "h": 3600, "d": 86400}
_ISOLATION = r"repeatable read|read committed|read uncommitted|serializable"

# Each setting's first value, and the values that it accepts.
_CHOSEN = {
    "application_name": ("", _ANY),
    "client_min_messages": ("notice", r"debug\d?|log|notice|warning|error"),
    "default_transaction_read_only": ("off", _BOOLEAN),
    "extra_float_digits": ("1", r"-?\d+"),
    "idle_in_transaction_session_timeout": ("0", _DURATION),
    "jit": ("off", _BOOLEAN),
    "lock_timeout": ("0", _DURATION),
    "statement_timeout": ("0", _DURATION),
    "TimeZone": ("UTC", _ANY),
}
# These accept only other spellings of their value, or something that it also satisfies.
_CONSTANT = {
    "bytea_output": ("hex", "hex"),
    "client_encoding": ("UTF8", r"'?(utf-?8|unicode|sql_ascii)'?"),
    "DateStyle": ("ISO, MDY", r"iso(, *(mdy|dmy|ymd))?"),
    "default_table_access_method": ("heap", "heap"),
    "default_transaction_isolation": ("repeatable read", _ISOLATION),
    "integer_datetimes": ("on", _FIXED),
    "IntervalStyle": ("postgres", "postgres"),
    "is_superuser": ("off", _FIXED),
    "lc_collate": ("C", _FIXED),
    "max_identifier_length": ("255", _FIXED),
    "max_index_keys": ("32", _FIXED),
    "search_path": ("public", r'("?(\$user|public|main|pg_catalog)"?,? *)+'),
    "server_encoding": ("UTF8", _FIXED),
    "server_version": (VERSION, _FIXED),
    "server_version_num": ("150000", _FIXED),
    "standard_conforming_strings": ("on", "on|true"),
    "transaction_isolation": ("repeatable read", _ISOLATION),
}
DEFAULTS = {name: value for name, (value, _) in (_CHOSEN | _CONSTANT).items()}
_SPELLINGS = {name.lower(): name for name in DEFAULTS}
_REPORTED = (
    *("application_name", "client_encoding", "DateStyle", "default_transaction_read_only", "integer_datetimes"),
    *("IntervalStyle", "is_superuser", "server_encoding", "server_version", "standard_conforming_strings", "TimeZone"),
)


class Settings:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.values = dict(DEFAULTS)
        self._initial = dict(DEFAULTS)
        self._before_local: dict[str, str] = {}

    def start(self, parameters: dict[str, str]) -> None:
        """Apply the parameters of the start-up message."""
        try:
            options = shlex.split(parameters.pop("options", ""))
        except ValueError:
            raise ServerError("42601", "The connection's options have an unclosed quote.") from None
        pairs = [re.sub(r"^-[-c]", "", option).partition("=") for option in options if option != "-c"]
        for name, value in ({"timezone": "UTC"} | {name: value for name, _, value in pairs} | parameters).items():
            self.set(name, value)
        self._initial = dict(self.values)

    def reported(self) -> dict[str, str]:
        return {name: self.values[name] for name in _REPORTED}

    def get(self, name: str) -> str | None:
        return self.values.get(_SPELLINGS.get(name.lower(), ""))

    def set(self, name: str, value: str | None, local: bool = False) -> None:
        """Change a setting, until the transaction ends if `local`. None puts back the connection's first value."""
        if name.lower() not in _SPELLINGS:
            raise Forbidden(f"'{name}' is not a setting that an account can change. SHOW ALL lists the settings.")
        name = _SPELLINGS[name.lower()]
        value = self._initial[name] if value is None else value
        accepted = (_CHOSEN | _CONSTANT)[name][1]
        if value != self.values[name] and not (accepted and re.fullmatch(accepted, value, re.IGNORECASE)):
            raise ServerError("22023", f"{name} cannot be '{value}' on this server. It is '{self.values[name]}'.")
        if name == "TimeZone":
            self._set_zone(value)
        if local:
            self._before_local.setdefault(name, self.values[name])
        else:
            self._before_local.pop(name, None)
        if name in _CHOSEN:
            self.values[name] = {"true": "on", "false": "off"}.get(value, value) if accepted == _BOOLEAN else value

    def _set_zone(self, zone: str) -> None:
        # In PostgreSQL GMT+2 lies west of Greenwich, as Etc/GMT+2 does. DuckDB would read it as east.
        known = re.sub(r"(?i)^(?:GMT|UTC)([+-])0?(\d+)(:00)?$", r"Etc/GMT\1\2", zone)
        try:
            if re.match(r"(?i)(GMT|UTC)?[+-]", known):
                raise ValueError(zone)
            self._engine.execute("SET SESSION TimeZone = ?", [known])
        except (duckdb.Error, ValueError):
            raise ServerError("22023", f"'{zone}' is not a time zone. Use a name such as Europe/London.") from None

    def reset(self) -> None:
        for name in _CHOSEN:
            self.set(name, None)

    def end_transaction(self) -> None:
        for name, value in list(self._before_local.items()):
            self.set(name, value)

    def statement_seconds(self, limit: float) -> float:
        """A client may shorten the server's limit, but not lengthen it."""
        asked = re.fullmatch(_DURATION, self.values["statement_timeout"].lower())
        return min(float(asked[1]) * _SECONDS[asked[2]] or limit, limit) if asked else limit
