"""The `footsql` command group."""

import io
import sys
from importlib import import_module
from typing import Any

import click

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
    "report": "report",
    "serve": "serve",
    "sql": "sql",
    "unload": "load",
    "users": "users",
}


class _Footsql(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            if (hint := suggest(cmd_name, _COMMANDS)) and not ctx.resilient_parsing:
                ctx.fail(f"No such command '{cmd_name}'.{hint}")
            return None
        command: click.Command = getattr(import_module(f"footsql.cli.{_COMMANDS[cmd_name]}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Error as error:
            from footsql.database.display import printable

            raise click.ClickException(printable(str(error), keep="\n")) from error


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
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot spell every player's name
        sys.stdout.reconfigure(errors="backslashreplace")
    cli(prog_name="footsql")
