"""The `footsql` command group."""

import atexit
import gc
import io
import logging
import os
import sys
from importlib import import_module
from typing import Any

import click

from footsql.cli.context import safe, say
from footsql.errors import Error, suggest

# Each command, and the module of `footsql.cli` that defines it.
_COMMANDS = {
    "backup": "admin",
    "demo": "demo",
    "fetch": "load",
    "load": "load",
    "migrate": "admin",
    "models": "models",
    "plot": "plot",
    "refresh": "refresh",
    "report": "report",
    "serve": "serve",
    "sql": "sql",
    "unload": "load",
    "users": "users",
}


class _Footsql(click.Group):
    """Imports a command only when it is asked for, and turns footsql's errors into click's."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            hint = suggest(cmd_name, _COMMANDS)
            if hint and not ctx.resilient_parsing:
                ctx.fail(f"No such command '{cmd_name}'.{hint}")
            return None
        module = import_module(f"footsql.cli.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Error as error:
            raise click.ClickException(safe(str(error))) from error
        except click.UsageError as error:  # these quote arguments, which a pattern may have filled with file names
            message = error.format_message()
            if safe(message) != message:
                raise click.UsageError(safe(message), error.ctx) from error
            raise


class _Log(logging.Handler):
    """Warnings, and the server's log of what failed, may quote a user's text too."""

    def emit(self, record: logging.LogRecord) -> None:
        say([self.format(record)])


@click.group(cls=_Footsql, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option(
    "--db", envvar="FOOTSQL_DB", default="footsql.duckdb", metavar="PATH", show_default=True, show_envvar=True,
    help="The database file.",
)  # fmt: skip
@click.option(
    "--plugin", "plugins", multiple=True, type=click.Path(exists=True, dir_okay=False),
    help="A Python file that registers model types or table functions. May be repeated.",
)  # fmt: skip
@click.version_option(package_name="footsql")
def cli(db: str, plugins: tuple[str, ...]) -> None:
    """Football statistics in SQL. New here? Run `footsql demo`."""
    for plugin in plugins:
        from footsql.database.plugins import load_file

        load_file(plugin)


def main() -> None:
    _start_and_end_quickly()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot spell every player's name
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s", handlers=[_Log()])
    logging.captureWarnings(True)
    # Left to read the arguments, click on Windows would expand each *, ? and %NAME%, even in SQL.
    arguments = [_with_home(argument) for argument in sys.argv[1:]]
    cli(arguments, prog_name="footsql")


def _start_and_end_quickly() -> None:
    gc.set_threshold(50_000)  # by default, importing pandas alone sets off 150 collections that free little
    atexit.register(gc.freeze)  # nor is there any use in the collections at exit
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")  # or each BLAS that is loaded spins a core for a while


def _with_home(argument: str) -> str:
    """Windows' shells leave ~ to the program."""
    return os.path.expanduser(argument) if argument.startswith(("~/", "~\\")) else argument  # noqa: PTH111
