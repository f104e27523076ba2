"""The simulated league that ships with footsql."""

from footsql.engine import Engine
from footsql.load import loader
from footsql.load.report import Load
from footsql.resources import bundled


def load_sample(engine: Engine) -> list[Load]:
    """Load the sample's seasons, shots, players and passes. A second call changes nothing."""
    folder = bundled("data")
    return [
        *loader.load_seasons(engine, [folder / "seasons"], None, None),
        *loader.load_shots(engine, [folder / "shots.csv"], None, None, None, {}),
        *loader.load_players(engine, [folder / "players.csv"], "SIM", "2023-24"),
        *loader.load_table(engine, "passes", [folder / "passes.csv"]),
    ]
