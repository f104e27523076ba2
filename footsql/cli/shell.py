"""The interactive shell: `footsql sql` with no query."""

import time
from contextlib import suppress
from pathlib import Path

import click
import duckdb
from prompt_toolkit import PromptSession
from prompt_toolkit.enums import DEFAULT_BUFFER
from prompt_toolkit.filters import has_focus
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from pygments.lexers.sql import SqlLexer

from footsql.cli.cancelling import cancellable
from footsql.cli.completion import SQLCompleter
from footsql.cli.context import progress, safe, say, show
from footsql.cli.output import models_query, print_result
from footsql.cli.plain import FORMATS
from footsql.database import Database, Result
from footsql.database.own_files import check_outputs
from footsql.errors import Error, counted
from footsql.sql.tokens import tokenize

_HELP = """\
End a statement with ; and press Enter. Tab completes, Up recalls and Ctrl-R searches.
Ctrl-C cancels a query, and Ctrl-D leaves.

.tables         the tables and views
.models         the saved models
.summary MODEL  what R's summary() prints
.format STYLE   table, csv or json
.help           this text
.quit           leave"""
_TABLES = """
    SELECT table_name AS name, table_comment AS about FROM information_schema.tables
    WHERE table_schema = 'main' ORDER BY name"""
_WORDS = ("help", "quit", "exit")  # these work without their dot
_SLOW_SECONDS = 1.0


def run_shell(db: Database, style: str) -> None:
    """Read and run statements until the user leaves. No error ends the shell."""
    session: PromptSession[str] = PromptSession(
        "footsql> ",
        multiline=True,
        prompt_continuation="    ...> ",
        history=_history(db),
        key_bindings=_keys(),
        lexer=PygmentsLexer(SqlLexer),
        complete_while_typing=False,
    )
    say([f"footsql on {db.path}. End a statement with ; or type .help"])
    while True:
        try:
            text = session.prompt(completer=SQLCompleter(db))
        except KeyboardInterrupt:
            continue
        except EOFError:
            break
        try:
            match _command(text):
                case None:
                    _run(db, text, style)
                case ["quit" | "exit" | "q"]:
                    break
                case ["format", chosen] if chosen in FORMATS:
                    style = chosen
                case words:
                    _carry_out(db, words, style)
        except KeyboardInterrupt:
            say(["", "Cancelled."])
        except Error as error:
            progress.clear()
            click.echo(click.style("Error: ", fg="red") + safe(str(error)), err=True)
    _warn_of_open_transaction(db)


def _run(db: Database, script: str, style: str) -> None:
    started = time.monotonic()
    with cancellable(db):
        for result in db.stream(script):
            print_result(db, result, style)
            if not result.has_rows:
                say([_acknowledgement(result)])
    seconds = time.monotonic() - started
    if seconds > _SLOW_SECONDS:
        click.secho(f"{seconds:.1f} s", dim=True, err=True)


def _acknowledgement(result: Result) -> str:
    """Say what ran, as in `INSERT: 3 rows`."""
    row = result.fetchone() if result.columns == ["Count"] else None
    if row is None:
        return result.command
    return f"{result.command}: {counted(row[0], 'row')}"


def _command(text: str) -> list[str] | None:
    """Return a shell command's name and its argument, or None if the text is SQL."""
    text = text.strip().removesuffix(";")
    if text.lower() in _WORDS:
        return [text.lower()]
    if text.startswith((".", "\\")):  # psql's backslash does for the dot
        return text[1:].split(maxsplit=1)
    return None


def _carry_out(db: Database, words: list[str], style: str) -> None:
    match words:
        case ["tables"]:
            _run(db, _TABLES, style)
        case ["models"]:
            _run(db, models_query(style), style)
        case ["summary", name]:
            show(db.summary(name))
        case ["help" | "?"]:
            click.echo(_HELP)
        case _:
            raise Error(f"The shell has no command '.{' '.join(words)}'. Type .help for those that it has.")


def is_complete(text: str) -> bool:
    """Whether Enter should run the text: it ends in a semicolon that is outside any string or comment."""
    if not text.strip() or _command(text) is not None:
        return True
    try:
        tokens = tokenize(text)
    except Error:  # running it shows the message
        return True
    return bool(tokens) and tokens[-1].text == ";"


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=has_focus(DEFAULT_BUFFER))
    def enter(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None  # keeps the choice
        elif is_complete(buffer.text):
            buffer.validate_and_handle()
        else:
            buffer.newline(copy_margin=False)

    return keys


def _history(db: Database) -> History:
    try:
        path = Path.home() / ".footsql_history"
        check_outputs(db.path, [path])
        path.touch(mode=0o600)  # statements may hold private data
    except (OSError, RuntimeError, Error):
        return InMemoryHistory()
    return FileHistory(path)


def _warn_of_open_transaction(db: Database) -> None:
    with suppress(duckdb.Error):  # an aborted one has already said that it failed
        if db.engine.in_transaction():
            say(["The open transaction was not committed, so it is undone."])
