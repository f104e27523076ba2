"""`footsql plot`."""

from typing import Any

import click

from footsql.cli.context import open_existing_database, say
from footsql.cli.topics import topic_options


def _split(context: click.Context, option: click.Parameter, text: str | None) -> list[str] | None:
    """Read a list such as `a, b`."""
    if text is None:
        return None
    return [part.strip() for part in text.split(",")]


def _probabilities(context: click.Context, option: click.Parameter, text: str | None) -> list[float] | None:
    """Read a list such as `7%, 0.15`."""
    probabilities = []
    for part in _split(context, option, text) or []:
        number = click.FLOAT(part.removesuffix("%"), option)
        probabilities.append(number / 100 if part.endswith("%") else number)
    return probabilities or None


def _settings(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str] | None:
    """Read each `COLUMN=VALUE`."""
    settings = {}
    for text in texts:
        column, equals, value = text.partition("=")
        if not equals:
            raise click.BadParameter("write COLUMN=VALUE, as in is_header=true.")
        settings[column.strip()] = value.strip()
    return settings or None


@click.command()
@click.argument("kind")
@click.argument("names", nargs=-1, metavar="[MODEL]...")
@click.option("-o", "--output", metavar="FILE", help="A .png, .svg or .pdf file.  [default: KIND.png]")
@click.option("-x", "--x", metavar="COLUMN", help="The column along the bottom, for fit and binned.")
@click.option(
    "--at", multiple=True, callback=_settings, metavar="COLUMN=VALUE", help="Hold a column, for fit and pitch."
)
@click.option("--columns", callback=_split, metavar="A,B,...", help="The columns, for pairs.")
@click.option(
    "--levels", callback=_probabilities, metavar="P,Q,...", help="The contours, for pitch.  [default: 7%,15%,30%]"
)
@click.option("--source", metavar="SQL", help="A table, view or query to draw instead of the usual rows.")
@click.option("--where", metavar="SQL", help="Draw only the rows that meet this condition.")
@click.option("--group", metavar="LABEL", help="One group of a grouped model, such as E0,2021-22.")
@topic_options
@click.option("--title", help="Replaces the picture's own title.")
def plot(kind: str, names: tuple[str, ...], output: str | None, **options: Any) -> None:
    """Draw a picture of models or data. Several models go side by side.

    \b
    pairs [TABLE]          every numeric column against every other
    fit MODEL...           the rows, the fitted curve, its band and its peak
    binned MODEL...        observed rates in bins, with the fitted curve
    residuals MODEL...     residuals against fitted values
    qq MODEL...            residuals against a normal distribution
    coefficients MODEL...  estimates with their intervals
    calibration MODEL...   observed against predicted
    roc MODEL...           true against false positives
    pitch MODEL...         xG contours on a pitch
    shots [MODEL]          a shot map, sized by xG

    \b
    race, scorelines       --match
    network                --match or --team
    shots, heatmap         --match, --team or --player
    trend                  --team or --player
    ratings, origins       --team
    radar, ageing          --player
    positions, strengths   --league
    """
    from footsql import report
    from footsql.report.files import picture_format, save_picture

    output = output or f"{kind}.png"
    picture_format(output)  # refuses an unknown ending before any work is done
    with open_existing_database() as db:
        figure = report.plot(db, kind, *names, **options)
        path = save_picture(db, figure, output)
        say([f"Wrote {path}."])
