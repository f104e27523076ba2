"""`footsql users`."""

from typing import TYPE_CHECKING

import click

from footsql.cli.context import database_path, say, standard_input
from footsql.errors import Error

if TYPE_CHECKING:
    from footsql.server.access.accounts import Accounts


def _accounts() -> "Accounts":
    from footsql.server.access.accounts import Accounts

    return Accounts(database_path())


@click.group()
def users() -> None:
    """Manage the server's accounts. A running server follows at once."""


@users.command()
@click.argument("name")
@click.option(
    "--role", type=click.Choice(["reader", "analyst"]), required=True,
    help="A reader queries. An analyst also makes models, views and tables.",
)  # fmt: skip
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input instead of making one.")
def add(name: str, role: str, password_stdin: bool) -> None:
    """Add an account, and print its new password."""
    from footsql.server.access.accounts import new_password

    password = _read_password() if password_stdin else new_password()
    _accounts().add(name, role, password)
    if password_stdin:
        say([f"Added the {role} '{name}'."])
    else:
        say([f"Added the {role} '{name}'. The password is shown only now:"])
        click.echo(password)


def _read_password() -> str:
    try:
        return standard_input().readline().rstrip("\r\n")
    except UnicodeDecodeError as error:
        raise Error("The password is not UTF-8 text. Send it as UTF-8.") from error


@users.command("list")
def list_() -> None:
    """List the accounts and their roles."""
    accounts = _accounts().all()
    if not accounts:
        say(["There are no accounts yet. Add one with `footsql users add`."])
        return
    width = max(len(account.name) for account in accounts)
    for account in accounts:
        click.echo(f"{account.name:{width}}  {account.role}")


@users.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove an account and end its connections. What it has made stays."""
    _accounts().remove(name)
    say([f"Removed '{name}'."])
