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

    try:
        password = standard_input().readline().rstrip("\r\n") if password_stdin else new_password()
    except UnicodeDecodeError as error:
        raise Error("The password is not UTF-8 text. Send it as UTF-8.") from error
    _accounts().add(name, role, password)
    say([f"Added the {role} '{name}'." + ("" if password_stdin else " The password is shown only now:")])
    if not password_stdin:
        click.echo(password)


@users.command("list")
def list_() -> None:
    """List the accounts and their roles."""
    accounts = _accounts().all()
    for account in accounts:
        click.echo(f"{account.name:{max(len(other.name) for other in accounts)}}  {account.role}")
    if not accounts:
        say(["There are no accounts yet. Add one with `footsql users add`."])


@users.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove an account and end its connections. What it has made stays."""
    _accounts().remove(name)
    say([f"Removed '{name}'."])
